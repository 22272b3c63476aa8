package features

import "math"

// Momentum says which way the price has been pressing, which is the side that large moves favour.
// The zero value has seen no bar, and its fields are its whole state.
type Momentum struct {
	Drift    drift
	Channels [len(channelRates)]channel
}

// MomentumRow holds the drift of the last bar or two, then the close's place in the range of
// the last 8 and 40 bars or so. Each runs from -1 for falling to 1 for rising.
type MomentumRow [1 + len(channelRates)]float64

// Next takes in a move, with the size of a typical one, and returns its row.
func (f *Momentum) Next(m Move, scale float64) (row MomentumRow) {
	row[0] = math.Tanh(f.Drift.next(m.Return, runRates[0]) / scale)
	for i, rate := range channelRates {
		c := &f.Channels[i]
		c.add(m, rate)
		row[1+i] = (c.Below - c.Above) / (c.Below + c.Above + scale/2)
	}
	return row
}
