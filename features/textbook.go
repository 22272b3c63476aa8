package features

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat"

	"gptui/exchange"
)

// TextbookBars is how many bars Textbook looks back over; its rows before then are padded with zeros.
const TextbookBars = 50

const textbookLags = 10

// TextbookNames names the row of Textbook.Next.
func TextbookNames() []string {
	var names []string
	for lag := range textbookLags {
		names = append(names, fmt.Sprintf("return_%d", lag))
	}
	return append(names, "deviation_ratio", "volume_z", "imbalance", "day_sin", "day_cos")
}

// Textbook makes the inputs of the usual recipe for a GP on returns. The zero value has seen no bar.
type Textbook struct {
	row   []float64
	state struct{ Returns, Volumes [TextbookBars]float64 } // newest first
}

// Next takes in a move and returns its row, which the next call overwrites.
func (f *Textbook) Next(m Move) []float64 {
	returns, volumes := f.state.Returns[:], f.state.Volumes[:]
	copy(returns[1:], returns)
	copy(volumes[1:], volumes)
	returns[0], volumes[0] = m.Return, m.Volume
	volumeMean, volumeDeviation := stat.MeanStdDev(volumes, nil)
	day := exchange.Day.Span(1)
	sin, cos := math.Sincos(2 * math.Pi * float64(m.OpenTime%day) / float64(day))
	f.row = append(append(f.row[:0], returns[:textbookLags]...),
		quotient(stat.StdDev(returns[:textbookLags], nil), stat.StdDev(returns, nil)),
		quotient(m.Volume-volumeMean, volumeDeviation),
		imbalance(m.Bar), sin, cos)
	return f.row
}

// MarshalBinary saves the state.
func (f *Textbook) MarshalBinary() ([]byte, error) { return save(&f.state) }

// UnmarshalBinary restores the state.
func (f *Textbook) UnmarshalBinary(data []byte) error { return restore(data, &f.state) }

// quotient is a over a deviation, or 0 if there is no deviation to speak of.
func quotient(a, deviation float64) float64 {
	if q := a / deviation; !math.IsNaN(q) && !math.IsInf(q, 0) {
		return q
	}
	return 0
}
