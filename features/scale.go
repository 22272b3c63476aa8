package features

import (
	"math"

	"gptui/exchange"
)

// ScaleNames names the row of Scale.Next.
func ScaleNames() []string {
	return []string{
		"size", "size_5", "level", "body_10", "body_60",
		"run_1", "run_4", "run_30", "run_100", "drift_30",
		"room_8", "room_40", "above_low",
		"clock", "season", "season_past",
		"volume", "trades", "imbalance",
	}
}

// The number in an input's name is its half-life in bars.
var (
	unitRate, floorRate, levelRate = Rate(30), Rate(300), Rate(2500)

	sizeRates    = [...]float64{Rate(5), Rate(10), Rate(60)}
	runRates     = [...]float64{Rate(1.5), Rate(4), Rate(30), Rate(100)}
	channelRates = [...]float64{Rate(8), Rate(40)}
)

// floorShare is the share of the long-run size that is added to every size before its log is
// taken, so that a bar that hardly moved is not an outlier.
const floorShare = 0.05

// Scale makes the inputs that foretell the size of the next move. Sizes and distances
// are measured in Units, so that a row means the same at any level of volatility.
type Scale struct {
	calendar calendar
	row      []float64
	state    struct {
		Unit                float64
		Recent, Long, Level Average
		Size, Body          [len(sizeRates)]Average
		Runs                [len(runRates)]drift
		Channels            [len(channelRates)]channel
		Volume, Trades      surprise
		Seasons             seasons
	}
}

// NewScale returns a Scale that has seen no bar.
func NewScale(interval exchange.Interval) *Scale { return &Scale{calendar: newCalendar(interval)} }

// Unit is the recent average size of a move, as of the last row. It is positive.
func (f *Scale) Unit() float64 { return f.state.Unit }

// Next takes in a move and returns its row, which the next call overwrites.
func (f *Scale) Next(m Move) []float64 {
	s, size := &f.state, m.Size()
	s.Recent.Add(size, unitRate)
	s.Long.Add(size, floorRate)
	s.Level.Add(size, levelRate)
	for i, rate := range sizeRates {
		s.Size[i].Add(size, rate)
		s.Body[i].Add(math.Abs(m.Return), rate)
	}
	floor := max(floorShare*s.Long.Mean, m.Tick/10)
	s.Unit = s.Recent.Mean + floor
	relative := func(a, b float64) float64 { return math.Log((a + floor) / (b + floor)) }

	row := append(f.row[:0],
		relative(size, s.Recent.Mean), relative(s.Size[0].Mean, s.Recent.Mean), relative(s.Recent.Mean, s.Level.Mean),
		relative(s.Body[1].Mean, s.Size[1].Mean), relative(s.Body[2].Mean, s.Size[2].Mean))
	var runs [len(runRates)]float64
	for i, rate := range runRates {
		runs[i] = Clamp(s.Runs[i].next(m.Return, rate)/s.Unit, maxUnits)
		row = append(row, math.Abs(runs[i]))
	}
	row = append(row, runs[2])
	for i, rate := range channelRates {
		c := &s.Channels[i]
		c.add(m, rate)
		row = append(row, math.Log(min(c.Above, c.Below)/s.Unit+0.3)) // the constants keep the logs finite
	}
	row = append(row, math.Log(s.Channels[0].Below/s.Unit+0.5))
	clock, season, past := f.calendar.next(&s.Seasons, m.OpenTime, math.Log(size+2*floor))
	f.row = append(row, clock, season, past,
		s.Volume.next(m.Volume, m.Has(exchange.FieldVolume)),
		s.Trades.next(float64(m.Trades), m.Has(exchange.FieldTrades)),
		math.Abs(imbalance(m.Bar)))
	return f.row
}

// MarshalBinary saves the state.
func (f *Scale) MarshalBinary() ([]byte, error) { return save(&f.state) }

// UnmarshalBinary restores the state.
func (f *Scale) UnmarshalBinary(data []byte) error { return restore(data, &f.state) }
