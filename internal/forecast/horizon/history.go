package horizon

import (
	"cmp"
	"fmt"
	"slices"

	"gptui/exchange"
	"gptui/features"
	"gptui/internal/forecast/archive"
)

// Want is a request for the latest closed bars of a longer interval.
type Want struct {
	Interval exchange.Interval
	Bars     int
}

// longerBars lists those from which the longer horizons are learned.
var longerBars = []Want{{exchange.Minute, 3000}, {exchange.Hour, 3000}, {exchange.Day, 1000}}

// history is a level on longer bars, which it builds from the model's own or is given.
type history struct {
	Want
	level      *level
	tape       *features.Tape
	aggregator exchange.Aggregator
	// kept holds the latest bars, from which the level is learned again when more are loaded.
	kept  []keptBar
	state struct {
		// Parts counts the model's own bars in the forming bar, and PartsPerBar averages that over the closed ones.
		Parts       float64
		PartsPerBar features.Average
		// Below is the scale of the horizon just below the level's, as it was when the level last forecast.
		Below float64
	}
}

// keptBar is a bar cut down to what a level reads.
type keptBar struct {
	OpenTime               exchange.Time
	Open, High, Low, Close float64
}

func keep(b exchange.Bar) keptBar { return keptBar{b.OpenTime, b.Open, b.High, b.Low, b.Close} }

func (k keptBar) bar() exchange.Bar {
	return exchange.Bar{OpenTime: k.OpenTime, Open: k.Open, High: k.High, Low: k.Low, Close: k.Close}
}

func newHistory(own exchange.Interval, want Want, horizons []int) *history {
	return &history{
		Want: want, level: newLevel(want.Interval, horizons), tape: features.NewTape(want.Interval),
		aggregator: exchange.Aggregator{From: own, To: want.Interval},
	}
}

var partsRate = features.Rate(50)

// add takes in one of the model's own bars.
func (h *history) add(part exchange.Bar) {
	var room [2]exchange.Bar
	h.state.Parts++
	for _, bar := range h.aggregator.Add(room[:0], keep(part).bar()) {
		if len(h.kept) > 0 {
			h.state.PartsPerBar.Add(h.state.Parts, partsRate)
		}
		h.state.Parts = 0
		if len(h.kept) == 0 || bar.OpenTime > h.kept[len(h.kept)-1].OpenTime {
			h.kept = append(h.kept[max(0, len(h.kept)+1-h.Bars):], keep(bar))
			h.learn(bar)
		}
	}
}

func (h *history) learn(bar exchange.Bar) {
	move := h.tape.Next(bar)
	h.level.step(&move)
	h.state.Below = 0
}

// load merges bars that end by now with those kept, which give way to them, and learns from all of them afresh.
func (h *history) load(bars []exchange.Bar, now exchange.Time) error {
	var merged []keptBar
	for _, bar := range bars {
		if err := bar.Validate(); err != nil {
			return fmt.Errorf("%s bar of %s: %w", h.Interval, bar.OpenTime, err)
		}
		if h.Interval.Floor(bar.OpenTime) != bar.OpenTime {
			return fmt.Errorf("no %s bar opens at %s", h.Interval, bar.OpenTime)
		}
		if bar.OpenTime+h.Interval.Span(1) <= now {
			merged = append(merged, keep(bar))
		}
	}
	if len(merged) == 0 {
		return nil
	}
	merged = append(merged, h.kept...)
	slices.SortStableFunc(merged, func(a, b keptBar) int { return cmp.Compare(a.OpenTime, b.OpenTime) })
	merged = slices.CompactFunc(merged, func(a, b keptBar) bool { return a.OpenTime == b.OpenTime })
	h.kept = merged[max(0, len(merged)-h.Bars):]
	h.level, h.tape = newLevel(h.Interval, h.level.horizons()), features.NewTape(h.Interval)
	for _, k := range h.kept {
		h.learn(k.bar())
	}
	return nil
}

func (h *history) persist(a *archive.Archive) {
	bar, begun := h.aggregator.Forming()
	forming := keep(bar)
	a.Values(&h.state, &forming, &begun)
	if a.Restoring && begun {
		h.aggregator.Add(nil, forming.bar())
	}
	archive.List(a, &h.kept)
	a.Object(h.tape)
	h.level.persist(a)
}
