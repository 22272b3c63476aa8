package strategy

import (
	"encoding/binary"
	"errors"
	"slices"

	"gptui/exchange"
	"gptui/internal/strategy/indicator"
	"gptui/journal/record"
)

// Frame is what is known when one of a rule's bars closes.
type Frame struct {
	// Bar is the rule's own symbol's, at the rule's interval, and Prediction the forecast made
	// at its close, or nil.
	Bar        *exchange.Bar
	Prediction *record.Prediction
	// Others has one Market for each of Program.Symbols.
	Others []Market
	// Interval is the rule's. ForecastBars is how many of a Prediction's bars make one of the
	// rule's; zero means one.
	Interval     exchange.Interval
	ForecastBars int
}

// Market is another symbol's part of a Frame. If Bar is nil, its values stay as they last were.
type Market struct {
	Bar        *exchange.Bar
	Prediction *record.Prediction
}

func (f *Frame) market(i int32) Market {
	if i == 0 {
		return Market{f.Bar, f.Prediction}
	}
	return f.Others[i-1]
}

// Position is what the rule's book holds of its symbol. The zero Position is flat.
type Position struct {
	Side       int // 1 long, -1 short, 0 flat
	BarsHeld   int // the rule's bars that have closed since the entry
	EntryPrice float64
}

// Truth is the answer of a condition.
type Truth int8

// A condition is Unknown while it depends on a value that is.
const (
	Unknown Truth = iota
	False
	True
)

// State runs a Program over one symbol's bars. It is for one goroutine at a time, even to read.
type State struct {
	program  *Program
	values   []float64
	ofSeries []indicator.OfSeries
	ofBars   []indicator.OfBars
}

// NewState returns a State that has seen no bar.
func (p *Program) NewState() *State {
	s := &State{program: p, values: slices.Clone(p.initial)}
	for _, create := range p.newOfSeries {
		s.ofSeries = append(s.ofSeries, create())
	}
	for _, create := range p.newOfBars {
		s.ofBars = append(s.ofBars, create())
	}
	return s
}

// Step takes the next closed bar. It keeps nothing that the frame points to.
func (s *State) Step(frame Frame) {
	values, steps := s.values, s.program.onBar
	for i := range steps {
		step := &steps[i]
		switch step.op {
		case opOfSeries:
			values[step.out] = finite(s.ofSeries[step.slot].Next(values[step.a]))
		case opBar:
			if bar := frame.market(step.market).Bar; bar != nil {
				values[step.out] = readBar(bar, step.field)
			}
		case opOfBars:
			if bar := frame.market(step.market).Bar; bar != nil {
				values[step.out] = finite(s.ofBars[step.slot].Next(*bar))
			}
		case opClock:
			values[step.out] = readClock(frame.Bar.OpenTime, step.field)
		case opForecast:
			if market := frame.market(step.market); market.Bar != nil {
				values[step.out] = finite(readForecast(market, step.field, step.horizon.forecastBars(&frame), values[step.a]))
			}
		default:
			values[step.out] = step.op.apply(values[step.a], values[step.b], values[step.c])
		}
	}
}

// Value is expression i at the last bar, or NaN if it is unknown. A condition is 1 or 0.
func (s *State) Value(i int, position Position) float64 {
	e := &s.program.expressions[i]
	if e.readsPosition {
		s.setPosition(position)
	}
	return s.values[e.result]
}

// Truth is the answer of expression i, a condition, at the last bar.
func (s *State) Truth(i int, position Position) Truth {
	switch s.Value(i, position) {
	case 1:
		return True
	case 0:
		return False
	}
	return Unknown
}

func (s *State) setPosition(position Position) {
	values, steps := s.values, s.program.onPosition
	for i := range steps {
		step := &steps[i]
		if step.op == opPosition {
			values[step.out] = readPosition(position, step.field)
		} else {
			values[step.out] = step.op.apply(values[step.a], values[step.b], values[step.c])
		}
	}
}

// ErrOtherProgram says that a saved State was made by other expressions or params.
var ErrOtherProgram = errors.New("the saved state is another rule's")

// MarshalBinary saves the State exactly, in about eight bytes for each bar in its windows.
func (s *State) MarshalBinary() ([]byte, error) {
	saver := indicator.NewSaver(binary.LittleEndian.AppendUint64(nil, s.program.fingerprint))
	s.walk(saver)
	return saver.Saved(), nil
}

// UnmarshalBinary loads what MarshalBinary saved into a State from NewState of an equal Program.
// On an error the State is unchanged.
func (s *State) UnmarshalBinary(data []byte) error {
	if len(data) < 8 || binary.LittleEndian.Uint64(data) != s.program.fingerprint {
		return ErrOtherProgram
	}
	loaded, loader := s.program.NewState(), indicator.NewLoader(data[8:])
	loaded.walk(loader)
	if !loader.Loaded() {
		return errors.New("the rule's saved state is damaged")
	}
	*s = *loaded
	return nil
}

func (s *State) walk(c *indicator.Codec) {
	for _, step := range s.program.onBar {
		c.Float(&s.values[step.out])
	}
	for _, each := range s.ofSeries {
		each.Walk(c)
	}
	for _, each := range s.ofBars {
		each.Walk(c)
	}
}
