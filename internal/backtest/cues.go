package backtest

import (
	"cmp"
	"fmt"
	"slices"

	"gptui/exchange"
	"gptui/internal/strategy/signals"
	"gptui/journal/record"
)

// Cue is an input that comes between closes.
type Cue struct {
	// At puts it before the first close that ends later.
	At    exchange.Time
	Input record.Input
	// Order is the recorded order that a command amends or cancels.
	Order *record.Order
}

func (h History) withCues(more []Cue) History {
	h.Cues = slices.Concat(h.Cues, more)
	slices.SortStableFunc(h.Cues, func(a, b Cue) int { return cmp.Compare(a.At, b.At) })
	return h
}

// WithSignals adds directions, in order of time, for every signal book. Each acts at the first open
// of its symbol that is not before its time and follows a live bar.
func (h History) WithSignals(all []signals.Signal) (History, error) {
	h.Series = slices.Clone(h.Series)
	symbols := h.Symbols()
	for _, signal := range all {
		at := slices.Index(symbols, signal.Symbol)
		if at < 0 {
			return h, fmt.Errorf("there is a signal for %.40q, which is not among the bars: add its file, or name the bars with --symbol", signal.Symbol)
		}
		h.Series[at].signals = append(h.Series[at].signals, signal)
	}
	return h, nil
}

// WithFunding makes a symbol a perpetual with the given settlements.
func (h History) WithFunding(symbol string, settlements []exchange.Funding) History {
	var cues []Cue
	first := h.Series[slices.Index(h.Symbols(), symbol)].First
	for _, settlement := range settlements {
		if settlement.Time >= first {
			cues = append(cues, h.fundingCue(record.Funding{Symbol: symbol, Funding: settlement}))
		}
	}
	return h.AsPerpetual(symbol).withCues(cues)
}

// fundingCue puts a settlement after the bar in which it fell, which may fill an order before it.
func (h History) fundingCue(f record.Funding) Cue {
	return Cue{At: h.Interval.Floor(f.Time + h.Interval.Span(1) - 1), Input: f}
}

// AsPerpetual makes a symbol a perpetual.
func (h History) AsPerpetual(symbol string) History {
	h.Series = slices.Clone(h.Series)
	for i := range h.Series {
		if market := &h.Series[i].Market; market.Symbol == symbol && market.Kind != exchange.Perpetual {
			market.Kind, market.MaintenanceMargin = exchange.Perpetual, exchange.DefaultMaintenanceMargin
		}
	}
	return h
}
