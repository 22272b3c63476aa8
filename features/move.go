// Package features turns bars into named rows of model inputs. Every statistic is
// updated one bar at a time and looks backward only, and every value is finite on flat
// bars, on bars with no volume and across gaps. Each type saves and restores its whole state.
package features

import (
	"encoding/binary"
	"math"
	"time"

	"gptui/exchange"
)

// Move is a bar seen as a change in price. Its numbers are differences of log prices.
type Move struct {
	exchange.Bar
	// Follows is true if no trading is missing since the last bar: it came directly before, or before a closure.
	Follows bool
	// Closed is the length of the night, weekend or holiday just before the bar, and
	// Closing that of the one expected after it. Each is 0 if there is none.
	Closed, Closing time.Duration
	// Return runs from the last close to this one, or from the open if the bar does not follow.
	Return float64
	// Range runs from the low to the high.
	Range float64
	// Tick is the step of the price grid as a share of the close, inferred from the bars so far.
	Tick float64
}

// Size is how far the price moved: the average of the range and the absolute return.
func (m Move) Size() float64 { return (m.Range + math.Abs(m.Return)) / 2 }

// Tape turns one symbol's bars into moves.
type Tape struct {
	interval exchange.Interval
	state    struct {
		OpenTime exchange.Time
		Close    float64
		Grid     grid
		Closures closures
	}
}

// NewTape returns a tape that has seen no bar.
func NewTape(interval exchange.Interval) *Tape { return &Tape{interval: interval} }

// Next takes in the next bar, which must be valid.
func (t *Tape) Next(bar exchange.Bar) Move {
	s := &t.state
	m, step := Move{Bar: bar}, t.interval.Span(1)
	if end := s.OpenTime + step; s.Close > 0 {
		if s.Closures.learn(end, bar.OpenTime) {
			m.Closed = bar.OpenTime.Sub(end)
		}
		m.Follows = bar.OpenTime == end || m.Closed > 0
	}
	m.Closing = s.Closures.expected(bar.OpenTime + step)
	from := bar.Open
	if m.Follows {
		from = s.Close
	}
	m.Return, m.Range = logRatio(bar.Close, from), logRatio(bar.High, bar.Low)
	m.Tick = s.Grid.next(bar, from)
	s.OpenTime, s.Close = bar.OpenTime, bar.Close
	return m
}

// MarshalBinary saves the state.
func (t *Tape) MarshalBinary() ([]byte, error) { return save(&t.state) }

// UnmarshalBinary restores the state.
func (t *Tape) UnmarshalBinary(data []byte) error { return restore(data, &t.state) }

// maxMove bounds a log ratio of prices, so that one absurd bar cannot overflow what follows.
const maxMove = 20

func logRatio(a, b float64) float64 { return Clamp(math.Log(a/b), maxMove) }

func save[T any](state *T) ([]byte, error) { return binary.Append(nil, binary.LittleEndian, state) }

func restore[T any](data []byte, state *T) error {
	_, err := binary.Decode(data, binary.LittleEndian, state)
	return err
}
