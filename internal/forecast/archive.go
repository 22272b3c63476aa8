package forecast

import (
	"encoding"
	"encoding/binary"
	"errors"
	"hash/crc32"
)

var errDamaged = errors.New("the data is damaged, or is of another model")

// archive saves or restores state. A type lists its state once, in a persist method that
// serves both ways. After the first error an archive does nothing.
type archive struct {
	restoring bool
	data      []byte
	err       error
}

// save returns what persist lists, and a checksum.
func save(persist func(*archive)) ([]byte, error) {
	var a archive
	persist(&a)
	return binary.LittleEndian.AppendUint32(a.data, crc32.ChecksumIEEE(a.data)), a.err
}

// restore fills what persist lists from data, all of which it must use.
func restore(data []byte, persist func(*archive)) error {
	end := len(data) - crc32.Size
	if end < 0 || binary.LittleEndian.Uint32(data[end:]) != crc32.ChecksumIEEE(data[:end]) {
		return errDamaged
	}
	a := archive{restoring: true, data: data[:end]}
	persist(&a)
	a.require(len(a.data) == 0)
	return a.err
}

// require fails unless what has been read makes sense.
func (a *archive) require(ok bool) {
	if !ok && a.err == nil {
		a.err = errDamaged
	}
}

// values persists what encoding/binary can: pointers to values of fixed size whose fields
// are exported, and slices of a known length.
func (a *archive) values(values ...any) {
	for _, value := range values {
		switch {
		case a.err != nil:
		case a.restoring:
			var used int
			used, a.err = binary.Decode(a.data, binary.LittleEndian, value)
			a.data = a.data[used:]
		default:
			a.data, a.err = binary.Append(a.data, binary.LittleEndian, value)
		}
	}
}

// list persists a slice and its length.
func list[T float32 | float64 | int32 | byte](a *archive, s *[]T) {
	length := uint32(len(*s))
	a.values(&length)
	if a.restoring && a.err == nil {
		if a.require(int(length) <= len(a.data)); a.err != nil {
			return
		}
		*s = make([]T, length)
	}
	a.values(*s)
}

// marshaler is a type that saves and restores itself.
type marshaler interface {
	encoding.BinaryMarshaler
	encoding.BinaryUnmarshaler
}

// object persists a marshaler.
func (a *archive) object(m marshaler) {
	var data []byte
	if !a.restoring && a.err == nil {
		data, a.err = m.MarshalBinary()
	}
	list(a, &data)
	if a.restoring && a.err == nil {
		a.err = m.UnmarshalBinary(data)
	}
}
