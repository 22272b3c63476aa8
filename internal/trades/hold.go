package trades

import (
	"maps"
	"slices"

	"gptui/journal/record"
)

// BuyAndHold splits the capital equally among the symbols that the books can trade, and pays no
// costs. It buys each when the books first could: at the close of its first live bar with a forecast.
//
// It needs the Listings, each symbol's first live Forecast after its Bar, and any later Bars, so a
// sample of a session gives the same figures as the whole. The zero value has bought nothing.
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

// Awaits reports whether a symbol is still to be bought.
func (h *BuyAndHold) Awaits(symbol string) bool {
	s := h.symbols[symbol]
	return s != nil && s.bought == 0
}

// Symbols lists, in order, those that it has bought.
func (h *BuyAndHold) Symbols() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(h.symbols)), h.Awaits)
}

// Gain is the sum of the symbols' returns so far. A symbol's part of the capital waits in cash until it
// is bought, so a curve is each moment's Gain over the number of Symbols at the curve's end.
func (h *BuyAndHold) Gain() float64 { return h.gain }

// Return is the result so far, as a share of the capital.
func (h *BuyAndHold) Return() float64 { return h.gain / float64(max(len(h.Symbols()), 1)) }
