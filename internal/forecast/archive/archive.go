// Package archive saves and restores the state of models, bit for bit.
package archive

import (
	"encoding"
	"encoding/binary"
	"errors"
	"hash/crc32"
)

var errDamaged = errors.New("the data is damaged, or is of another model")

// Archive saves or restores state. A type lists its state once, in a persist method that
// serves both ways. After the first error an archive does nothing.
type Archive struct {
	Restoring bool
	data      []byte
	Err       error
}

// Save returns what persist lists, and a checksum.
func Save(persist func(*Archive)) ([]byte, error) {
	var a Archive
	persist(&a)
	return binary.LittleEndian.AppendUint32(a.data, crc32.ChecksumIEEE(a.data)), a.Err
}

// Restore fills what persist lists from data, all of which it must use.
func Restore(data []byte, persist func(*Archive)) error {
	end := len(data) - crc32.Size
	if end < 0 || binary.LittleEndian.Uint32(data[end:]) != crc32.ChecksumIEEE(data[:end]) {
		return errDamaged
	}
	a := Archive{Restoring: true, data: data[:end]}
	persist(&a)
	a.Require(len(a.data) == 0)
	return a.Err
}

// Require fails unless what has been read makes sense.
func (a *Archive) Require(ok bool) {
	if !ok && a.Err == nil {
		a.Err = errDamaged
	}
}

// Values persists what encoding/binary can: pointers to values of fixed size whose fields
// are exported, and slices of a known length.
func (a *Archive) Values(values ...any) {
	for _, value := range values {
		switch {
		case a.Err != nil:
		case a.Restoring:
			var used int
			used, a.Err = binary.Decode(a.data, binary.LittleEndian, value)
			a.data = a.data[used:]
		default:
			a.data, a.Err = binary.Append(a.data, binary.LittleEndian, value)
		}
	}
}

// List persists a slice of such values, and its length.
func List[T any](a *Archive, s *[]T) {
	length := uint32(len(*s))
	a.Values(&length)
	if a.Restoring && a.Err == nil {
		if a.Require(int(length) <= len(a.data)); a.Err != nil {
			return
		}
		*s = make([]T, length)
	}
	a.Values(*s)
}

// marshaler is a type that saves and restores itself.
type marshaler interface {
	encoding.BinaryMarshaler
	encoding.BinaryUnmarshaler
}

// Object persists a marshaler.
func (a *Archive) Object(m marshaler) {
	var data []byte
	if !a.Restoring && a.Err == nil {
		data, a.Err = m.MarshalBinary()
	}
	List(a, &data)
	if a.Restoring && a.Err == nil {
		a.Err = m.UnmarshalBinary(data)
	}
}
