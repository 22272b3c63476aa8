package trades

import (
	"maps"
	"slices"

	"gptui/journal/record"
)

// BuyAndHold splits the capital equally among the symbols that the books can trade, and pays no
// costs. It buys each when the books first could: at the close of its first live bar with a forecast,
// or with a book that traded it sooner.
//
// It needs the Listings, the splits, each symbol's first Fill and first live Forecast after its Bar, and any
// later Bars, so a sample of a session gives the same figures as the whole. The zero value has bought nothing.
type BuyAndHold struct {
	currency string
	symbols  map[string]*holding
	gain     float64
}

type holding struct{ bought, last float64 }

// Add takes in the next record.
func (h *BuyAndHold) Add(rec record.Record) {
	switch r := rec.(type) {
	case record.Listing:
		if h.symbols == nil {
			h.currency, h.symbols = r.Market.QuoteAsset, map[string]*holding{}
		}
		if h.symbols[r.Market.Symbol] == nil && r.Market.TradesIn(h.currency) {
			h.symbols[r.Market.Symbol] = &holding{}
		}
	case record.Bar:
		if s := h.symbols[r.Symbol]; s != nil {
			if s.bought > 0 {
				h.gain += (r.Close - s.last) / s.bought
			}
			s.last = r.Close
		}
	case record.Forecast:
		if s := h.symbols[r.Symbol]; s != nil && s.bought == 0 && r.Phase == record.PhaseLive {
			s.bought = s.last
		}
	case record.Fill:
		if s := h.symbols[r.Symbol]; s != nil && s.bought == 0 {
			s.bought = r.Mid.Float()
			s.last = s.bought
		}
	case record.Command:
		if newPerOld, splits := SplitOf(&r); splits && h.symbols[r.Symbol] != nil {
			s := h.symbols[r.Symbol]
			s.bought, s.last = s.bought/newPerOld, s.last/newPerOld
		}
	}
}

// Restart counts from the latest prices, as if what it holds had been bought only now.
func (h *BuyAndHold) Restart() {
	h.gain = 0
	for _, s := range h.symbols {
		if s.bought > 0 {
			s.bought = s.last
		}
	}
}

// Symbols lists, in order, those that it has bought.
func (h *BuyAndHold) Symbols() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(h.symbols)), func(name string) bool { return h.symbols[name].bought == 0 })
}

// Gain is the sum of the symbols' returns so far. A symbol's part of the capital waits in cash until it
// is bought, so a curve is each moment's Gain over the number of Symbols at the curve's end.
func (h *BuyAndHold) Gain() float64 { return h.gain }

// Return is the result so far, as a share of the capital.
func (h *BuyAndHold) Return() float64 { return h.gain / float64(max(len(h.Symbols()), 1)) }
