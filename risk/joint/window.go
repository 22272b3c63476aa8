package joint

import (
	"math"

	"gptui/exchange"
)

// Closes is how many of each symbol's latest returns a Window uses. Adding just those rebuilds it.
const Closes = 400

// Window holds the symbols' recent standardised returns. The zero value is empty and ready.
// Only Add and Forget change it, so its other methods may run side by side.
type Window struct{ symbols map[string]*series }

// series is one symbol's returns, oldest first.
type series struct {
	times   []exchange.Time
	returns []float64
}

// Add records a symbol's return over one bar, standardised to be about normal, as
// calibration.Mark.Miss is. Symbols may come in any order. A return that is not
// finite, or no later than the symbol's last, is left out.
func (w *Window) Add(at exchange.Time, symbol string, standardised float64) {
	s := w.symbols[symbol]
	if s == nil {
		if w.symbols == nil {
			w.symbols = map[string]*series{}
		}
		s = &series{}
		w.symbols[symbol] = s
	}
	count := len(s.times)
	if math.IsNaN(standardised) || math.IsInf(standardised, 0) || count > 0 && at <= s.times[count-1] {
		return
	}
	if count == 2*Closes {
		s.times = append(s.times[:0], s.times[Closes:]...)
		s.returns = append(s.returns[:0], s.returns[Closes:]...)
	}
	s.times = append(s.times, at)
	s.returns = append(s.returns, max(-maxReturn, min(standardised, maxReturn)))
}

// maxReturn keeps one wild bar from deciding a correlation.
const maxReturn = 4

// Forget drops a symbol's returns.
func (w *Window) Forget(symbol string) { delete(w.symbols, symbol) }

// recent is the part of a symbol's series that counts.
func (w *Window) recent(symbol string) series {
	s := w.symbols[symbol]
	if s == nil {
		return series{}
	}
	from := max(len(s.times)-Closes, 0)
	return series{s.times[from:], s.returns[from:]}
}
