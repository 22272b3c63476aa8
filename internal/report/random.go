package report

import (
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"gptui/exchange"
	"gptui/internal/research/stats"
	"gptui/risk/calibration"
)

// RandomEntries compares a book with the same trades begun at random times: the same symbols, sides,
// sizes, holding times and costs.
//
// On average those earn what the book's mean position would have, held throughout, so none has to be
// drawn. The book's lead over that position is summed by period across its symbols. The spread of those
// sums gives the range of luck, and so allows for symbols that move together and for wild spells.
type RandomEntries struct {
	// Net is their mean result, and 95% of them lie between Lo and Hi.
	Net float64      `json:"net"`
	Lo  stats.Number `json:"lo"`
	Hi  stats.Number `json:"hi"`
	// P is the share of them that would do as well as the book.
	P stats.Number `json:"p"`

	z float64 // the book's lead, in standard errors
}

// market is a symbol's prices from the moment that the books could trade it.
type market struct {
	returns stats.Periods // from close to close
	bars    int
	// priceBars sums the price at the start of each bar but the latest.
	priceBars   float64
	start, last float64 // the close before the latest bar, and its own
	opened      exchange.Time
}

func (m *market) add(bar int, opened exchange.Time, from, to float64) {
	m.returns.Add(bar, to/from-1)
	m.bars++
	m.priceBars += m.start
	m.start, m.last, m.opened = from, to, opened
}

// priceBarsAt is priceBars up to a moment in the latest bar or the next.
func (m *market) priceBarsAt(t, barLength exchange.Time) float64 {
	bars := min(max(float64(t-m.opened)/float64(barLength), 0), 2)
	return m.priceBars + m.start*min(bars, 1) + m.last*max(bars-1, 0)
}

// exposure sums the signed value of a book's position in one symbol over the bars.
type exposure struct {
	held      float64
	valueBars float64
	priceBars float64 // the market's, when held last changed
}

func (e *exposure) change(held, priceBars float64) {
	*e = exposure{held, e.valueBars + e.held*(priceBars-e.priceBars), priceBars}
}

// randomEntries tests a book's results by period, before costs.
func (s *Fold) randomEntries(b *book, gross []float64, costs float64) RandomEntries {
	lead, barLength := slices.Clone(gross), s.header.Interval.Span(1)
	for _, name := range slices.Sorted(maps.Keys(b.exposures)) {
		if e, m := *b.exposures[name], &s.symbols[name].market; m.bars > 0 {
			e.change(0, m.priceBarsAt(m.opened+barLength, barLength))
			floats.AddScaled(lead, -e.valueBars/float64(m.bars), s.tradedPeriods(&m.returns))
		}
	}
	z, ahead := float64(stats.DieboldMariano(lead).Statistic), floats.Sum(lead)
	net, luck := floats.Sum(gross)-ahead-costs, 1.96*math.Abs(ahead/z)
	return RandomEntries{Net: net, Lo: stats.Number(net - luck), Hi: stats.Number(net + luck), P: stats.Number(calibration.Normal(-z)), z: z}
}
