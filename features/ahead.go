package features

import (
	"math"

	"gptui/exchange"
)

// The columns of an AheadRow. A number in a name is a half-life in bars. Each is near 0 in a usual market.
const (
	AheadConstant = iota
	// The logs of average sizes, with the season taken out, over that of the last 64 bars.
	AheadSize1
	AheadSize4
	AheadSize16
	AheadSize256
	AheadSize1024
	AheadSize4096
	// How much of each move holds until the close.
	AheadBody16
	AheadBody1024
	// How uneven the sizes have been.
	AheadRough64
	AheadRough1024
	// How far the price has drifted in typical moves, each with and without its sign.
	AheadDrift4
	AheadRun4
	AheadDrift30
	AheadRun30
	AheadDrift200
	AheadRun200
	// AheadTrending is how far short runs have gone over the long run, which tells trends from chop.
	AheadTrending
	// The log size that goes with the time: of the last bar, and of the coming ones by the day's and week's patterns.
	AheadSeasonNow
	AheadSeasonDay
	AheadSeasonWeek

	AheadWidth
)

// AheadRow holds the inputs that foretell the size of the moves over many bars.
type AheadRow [AheadWidth]float64

// maxAheadInput keeps a market unlike any other from being extrapolated to.
const maxAheadInput = 3

var (
	rate16, rate64, rate1024 = Rate(16), Rate(64), Rate(1024)

	aheadSizeRates  = [...]float64{Rate(1), Rate(4), rate16, Rate(256), rate1024, Rate(4096)}
	aheadDriftRates = [...]float64{Rate(4), Rate(30), Rate(200)}
	aheadUnitRates  = [...]float64{Rate(30), Rate(30), Rate(200)} // of the sizes that the drifts are measured in
	jumpRate        = Rate(40)                                    // in closures
)

// Ahead makes the inputs of the models that look many bars ahead. It leaves the jumps across
// closures out of its sizes, and learns them apart.
type Ahead struct {
	step   exchange.Time
	season season
	state  struct {
		Row                       AheadRow
		Size                      float64
		Unit, Long, Normal        Average
		Sizes                     [len(aheadSizeRates)]Average
		Body16, Body1024          Average
		Square64, Square1024, Run Average
		Drifts                    [len(aheadDriftRates)]drift
		DriftUnits                [len(aheadDriftRates)]Average
		Jump                      Average // of the squared return across a closure, in units
		Season                    seasonState
	}
}

// NewAhead returns an Ahead that has seen no bar.
func NewAhead(interval exchange.Interval) *Ahead {
	return &Ahead{step: interval.Span(1), season: newSeason(interval)}
}

// Next takes in a move.
func (f *Ahead) Next(m *Move) {
	s, row := &f.state, &f.state.Row
	body := math.Abs(m.Return)
	if m.Closed > 0 {
		inside := logRatio(m.Close, m.Open)
		jump := Clamp((m.Return-inside)/s.Unit.Mean, maxJumpUnits)
		s.Jump.Add(jump*jump, jumpRate)
		body = math.Abs(inside)
	}
	span := max(m.Range, body) // a daily bar may open far from the last close
	s.Long.Add((span+body)/2, floorRate)
	floor := max(floorShare*s.Long.Mean, m.Tick/10)
	s.Size = (span+body)/2 + floor
	s.Normal.Add(s.Size, aheadSizeRates[len(aheadSizeRates)-1])

	row[AheadConstant], row[AheadSeasonNow] = 1, f.season.next(&s.Season, m, m.OpenTime+f.step, math.Log(s.Size))
	adjust := math.Exp(-row[AheadSeasonNow])
	size := s.Size * adjust
	s.Unit.Add(size, rate64)
	unit := s.Unit.Mean
	for i, rate := range aheadSizeRates {
		s.Sizes[i].Add(size, rate)
		row[AheadSize1+i] = math.Log(s.Sizes[i].Mean / unit)
	}
	// The constants below centre each input.
	s.Body16.Add((body+floor)*adjust, rate16)
	s.Body1024.Add((body+floor)*adjust, rate1024)
	row[AheadBody16] = math.Log(s.Body16.Mean/s.Sizes[AheadSize16-AheadSize1].Mean) + 0.3
	row[AheadBody1024] = math.Log(s.Body1024.Mean/s.Sizes[AheadSize1024-AheadSize1].Mean) + 0.3
	s.Square64.Add(size*size, rate64)
	s.Square1024.Add(size*size/(unit*unit), rate1024)
	row[AheadRough64] = math.Log(s.Square64.Mean/(unit*unit))/2 - 0.15
	row[AheadRough1024] = math.Log(s.Square1024.Mean)/2 - 0.2
	for i, rate := range aheadDriftRates {
		s.DriftUnits[i].Add(s.Size, aheadUnitRates[i])
		moved := Clamp(s.Drifts[i].next(m.Return, rate)/s.DriftUnits[i].Mean, maxUnits)
		row[AheadDrift4+2*i], row[AheadRun4+2*i] = moved/2, math.Abs(moved)/2-0.4
	}
	s.Run.Add(2*math.Abs(row[AheadDrift4]), rate1024)
	row[AheadTrending] = math.Log(s.Run.Mean/0.75 + 0.001)
	for i, x := range row {
		row[i] = Clamp(x, maxAheadInput)
	}
}

// maxJumpUnits bounds one closure's say in the size of the next ones.
const maxJumpUnits = 100

// Over fills in the row for so many trading bars ahead. It returns the variance, in squared
// units for each bar, that the closures among them add.
func (f *Ahead) Over(bars int, row *AheadRow) (jumpVariance float64) {
	s := &f.state
	c := f.season.ahead(&s.Season, bars)
	*row = s.Row
	row[AheadSeasonDay], row[AheadSeasonWeek] = math.Log(c.day)/2, math.Log(c.both/c.day)/2
	return c.closures * s.Jump.Mean / float64(bars)
}

// Size is that of the last move, with a floor that keeps it positive.
func (f *Ahead) Size() float64 { return f.state.Size }

// Unit is the recent average of Size, with the season taken out.
func (f *Ahead) Unit() float64 { return f.state.Unit.Mean }

// Normal is the average of Size over thousands of bars.
func (f *Ahead) Normal() float64 { return f.state.Normal.Mean }

// Busy returns the busiest stretch of the next 24 hours, or zero if none stands out.
func (f *Ahead) Busy() Busy { return f.season.busy(&f.state.Season) }

// MarshalBinary saves the state.
func (f *Ahead) MarshalBinary() ([]byte, error) { return save(&f.state) }

// UnmarshalBinary restores the state.
func (f *Ahead) UnmarshalBinary(data []byte) error { return restore(data, &f.state) }
