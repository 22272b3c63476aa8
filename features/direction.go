package features

import (
	"math"

	"gptui/exchange"
)

// DirectionNames names the row of Direction.Next.
func DirectionNames() []string {
	return []string{"return", "drift_4", "close_place", "volume_side", "taker_side"}
}

var directionRate = Rate(4)

// Direction makes the inputs that may foretell the sign of the next move. Each lies in
// [-1, 1], so that one wild bar cannot lever the forecast. The zero value has seen no bar.
type Direction struct {
	row   []float64
	state struct {
		Drift  drift
		Volume surprise
	}
}

// Next takes in a move, with the scale that is forecast for the next one, and returns
// its row, which the next call overwrites.
func (f *Direction) Next(m Move, scale float64) []float64 {
	s := &f.state
	f.row = append(f.row[:0],
		math.Tanh(m.Return/scale),
		math.Tanh(s.Drift.next(m.Return, directionRate)/scale/2),
		math.Tanh((m.Range-2*logRatio(m.High, m.Close)-m.Return)/scale),
		math.Tanh(3*s.Volume.next(m.Volume, m.Has(exchange.FieldVolume))),
		imbalance(m.Bar))
	return f.row
}

// MarshalBinary saves the state.
func (f *Direction) MarshalBinary() ([]byte, error) { return save(&f.state) }

// UnmarshalBinary restores the state.
func (f *Direction) UnmarshalBinary(data []byte) error { return restore(data, &f.state) }
