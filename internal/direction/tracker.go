package direction

import (
	"bytes"
	"cmp"
	"encoding"
	"encoding/gob"
	"errors"
	"slices"

	"gptui/exchange"
	"gptui/internal/strategy"
	"gptui/internal/trend"
	"gptui/journal/record"
)

// Market is one symbol's part of a close. Its Bar is nil if it had none.
type Market = strategy.Market

// Tracker follows a Plan through one symbol's bars. It is for one goroutine at a time.
type Tracker struct {
	// Due says that the book has yet to act on the last of the plan's bars. Step sets it, and the book clears it.
	Due bool

	plan *Plan
	last exchange.Time // open time of the latest of the session's bars
	// It has one of these two.
	rule  *strategy.State
	trend *trend.Model
	runs  []run // only for a rule that reads its position
	// The tracker's own symbol comes first in both, and then the plan's Others.
	builders []exchange.Aggregator
	built    []exchange.Bar // the latest longer bar that each has closed

	// forecasts are those of the last close, in the same order, if the plan reads any.
	forecasts []record.Prediction

	closed []exchange.Bar
	others []Market
}

// NewTracker returns a tracker that has seen no bar.
func (p *Plan) NewTracker() *Tracker {
	count := 1 + len(p.Others)
	t := &Tracker{
		plan:     p,
		builders: make([]exchange.Aggregator, count), built: make([]exchange.Bar, count), others: make([]Market, len(p.Others)),
	}
	if p.ReadsForecasts() && p.Interval != p.Session {
		t.forecasts = make([]record.Prediction, count)
	}
	if p.program != nil {
		t.rule = p.program.NewState()
	} else {
		t.trend = trend.New(p.Interval, p.horizon)
	}
	for i := range t.builders {
		t.builders[i] = exchange.Aggregator{From: p.Session, To: p.Interval}
	}
	return t
}

// Last is the open time of the latest bar that the tracker has taken.
func (t *Tracker) Last() exchange.Time { return t.last }

// Step takes one of the session's bars, with the same close's Market for each of the plan's Others.
// It reports whether that closed one of the plan's bars.
func (t *Tracker) Step(own Market, others []Market) (closed bool) {
	t.last = own.Bar.OpenTime
	if t.plan.Interval == t.plan.Session {
		t.take(own, others)
		return true
	}
	closed = t.CloseBefore(own.Bar.OpenTime)
	for i, market := range others {
		t.build(i+1, market)
	}
	if t.build(0, own) {
		t.takeBuilt()
		return true
	}
	return closed
}

// CloseBefore closes the plan's forming bar if that ended by a time, although its last part never came.
func (t *Tracker) CloseBefore(open exchange.Time) (closed bool) {
	forming, begun := t.builders[0].Forming()
	if !begun || forming.OpenTime+t.plan.Interval.Span(1) > open {
		return false
	}
	t.built[0] = t.builders[0].Flush(t.closed[:0])[0]
	t.takeBuilt()
	return true
}

// build adds a symbol's part to its longer bar, and reports whether that closed one.
func (t *Tracker) build(symbol int, part Market) (closed bool) {
	if part.Bar == nil {
		return false
	}
	if t.forecasts != nil {
		t.forecasts[symbol] = *cmp.Or(part.Prediction, &record.Prediction{})
	}
	if t.closed = t.builders[symbol].Add(t.closed[:0], *part.Bar); len(t.closed) == 0 {
		return false
	}
	t.built[symbol] = t.closed[len(t.closed)-1]
	return true
}

// takeBuilt takes the symbol's latest longer bar, beside what the others have of the same period.
func (t *Tracker) takeBuilt() {
	open := t.built[0].OpenTime
	market := func(symbol int) (m Market) {
		if forming, begun := t.builders[symbol].Forming(); begun && forming.OpenTime == open {
			t.built[symbol] = forming
		}
		if built := &t.built[symbol]; built.OpenTime == open && built.Close > 0 {
			m.Bar = built
		}
		if t.forecasts != nil && t.forecasts[symbol].Sigma > 0 {
			m.Prediction = &t.forecasts[symbol]
		}
		return m
	}
	for i := range t.others {
		t.others[i] = market(i + 1)
	}
	t.take(market(0), t.others)
}

// take takes one of the plan's own bars.
func (t *Tracker) take(own Market, others []Market) {
	t.Due = true
	if t.trend != nil {
		t.trend.Step(*own.Bar)
		return
	}
	if t.plan.program.ReadsPosition() {
		t.count(own.Bar.OpenTime)
	}
	t.rule.Step(strategy.Frame{
		Bar: own.Bar, Prediction: own.Prediction, Others: others, Interval: t.plan.Interval, ForecastBars: int(t.plan.Interval / t.plan.Session),
	})
}

// WarmUp takes bars of the plan's own interval that open before a time, from the symbol's history and
// from that of each of the plan's Others. It comes before any Step. Bars from before a split are left out.
func (t *Tracker) WarmUp(own []exchange.Bar, others [][]exchange.Bar, before exchange.Time) {
	own, others = SinceSplit(own), slices.Clone(others)
	for k := range others {
		others[k] = SinceSplit(others[k])
	}
	next := make([]int, len(others))
	for i := 0; i < len(own) && own[i].OpenTime < before; i++ {
		for k, bars := range others {
			for next[k] < len(bars) && bars[next[k]].OpenTime < own[i].OpenTime {
				next[k]++
			}
			t.others[k] = Market{}
			if next[k] < len(bars) && bars[next[k]].OpenTime == own[i].OpenTime {
				t.others[k].Bar = &bars[next[k]]
			}
		}
		t.take(Market{Bar: &own[i]}, t.others)
	}
}

// savedTracker is a Tracker as it is encoded. A forming bar with no price has not begun.
type savedTracker struct {
	Due            bool
	Last           exchange.Time
	Forming, Built []exchange.Bar
	Forecasts      []record.Prediction
	Runs           []run
	Source         []byte
}

type savable interface {
	encoding.BinaryMarshaler
	encoding.BinaryUnmarshaler
}

func (t *Tracker) source() savable {
	if t.trend != nil {
		return t.trend
	}
	return t.rule
}

// MarshalBinary saves the tracker exactly.
func (t *Tracker) MarshalBinary() ([]byte, error) {
	saved := savedTracker{Due: t.Due, Last: t.last, Built: t.built, Runs: t.runs, Forecasts: t.forecasts}
	for i := range t.builders {
		forming, _ := t.builders[i].Forming()
		saved.Forming = append(saved.Forming, forming)
	}
	var err error
	if saved.Source, err = t.source().MarshalBinary(); err != nil {
		return nil, err
	}
	var state bytes.Buffer
	err = gob.NewEncoder(&state).Encode(saved)
	return state.Bytes(), err
}

// Restore returns the tracker that MarshalBinary saved under an equal plan, or a new one for an empty state.
func (p *Plan) Restore(state []byte) (*Tracker, error) {
	t := p.NewTracker()
	if len(state) == 0 {
		return t, nil
	}
	var saved savedTracker
	if err := gob.NewDecoder(bytes.NewReader(state)).Decode(&saved); err != nil {
		return nil, err
	}
	if len(saved.Forming) != len(t.builders) || len(saved.Built) != len(t.built) || len(saved.Forecasts) != len(t.forecasts) {
		return nil, errors.New("the saved state reads other symbols")
	}
	t.Due, t.last, t.built, t.runs = saved.Due, saved.Last, saved.Built, saved.Runs
	t.forecasts = saved.Forecasts
	for i, forming := range saved.Forming {
		if forming.Close > 0 {
			t.builders[i].Add(nil, forming)
		}
	}
	return t, t.source().UnmarshalBinary(saved.Source)
}

// SinceSplit returns the bars after the last jump that looks like a change of units.
func SinceSplit(bars []exchange.Bar) []exchange.Bar {
	for i := len(bars) - 1; i > 0; i-- {
		if _, likely := exchange.UnitsChange(bars[i-1], bars[i]); likely {
			return bars[i:]
		}
	}
	return bars
}
