package trend

import (
	"encoding/binary"
	"errors"
)

// saved is the fixed part of a model's encoding. The open forecasts follow it.
type saved struct {
	Revision, Interval int64
	State              state
}

var errOtherModel = errors.New("trend: the state is damaged, or is that of another revision, interval or horizon")

// MarshalBinary encodes all that the model has learned: about 750 bytes at ten bars a horizon.
func (m *Model) MarshalBinary() ([]byte, error) {
	data, err := binary.Append(nil, binary.LittleEndian, saved{Revision, int64(m.interval), m.state})
	if err != nil {
		return nil, err
	}
	return binary.Append(data, binary.LittleEndian, m.open)
}

// UnmarshalBinary restores a model that New made with the same arguments. If it fails, the model is unchanged.
func (m *Model) UnmarshalBinary(data []byte) error {
	var s saved
	read, err := binary.Decode(data, binary.LittleEndian, &s)
	if err != nil || s.Revision != Revision || s.Interval != int64(m.interval) || s.State.Returns < 0 || len(data)-read != binary.Size(m.open) {
		return errOtherModel
	}
	m.state = s.State
	_, err = binary.Decode(data[read:], binary.LittleEndian, m.open)
	return err
}
