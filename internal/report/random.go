package report

import (
	"cmp"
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
// None has to be drawn: their mean result follows from the market's mean return over the book's holding
// time. The range of luck comes from the book's lead over its mean position, summed by period across
// its symbols, and so allows for symbols that move together and for wild spells.
type RandomEntries struct {
	// Net is their mean result, and 95% of them lie between Lo and Hi.
	Net float64      `json:"net"`
	Lo  stats.Number `json:"lo"`
	Hi  stats.Number `json:"hi"`
	// P is the share of them that would do as well as the book.
	P stats.Number `json:"p"`

	z float64 // the book's lead, in standard errors
}

// market is a symbol's returns from the moment that the books could trade it.
type market struct {
	returns stats.Periods // from close to close
	grown   float64       // what one unit has become
	growth  prices        // its path
	opened  exchange.Time // the latest bar
}

func (m *market) add(bar int, opened exchange.Time, change float64) {
	m.returns.Add(bar, change)
	m.grown, m.opened = cmp.Or(m.grown, 1)*(1+change), opened
	m.growth.add(PricePoint{Close: m.grown})
}

// barsAt counts its bars up to a moment in the latest or the next.
func (m *market) barsAt(t, barLength exchange.Time) float64 {
	if m.growth.bars == 0 {
		return 0
	}
	return float64(m.growth.bars-1) + min(max(float64(t-m.opened)/float64(barLength), 0), 2)
}

// meanReturn is what holding for so many bars made a bar, over every start. A holding that
// passes the last bar goes on from the first.
func (m *market) meanReturn(holdBars float64) float64 {
	points, bars := m.growth.points, float64(m.growth.bars)
	steps := min(int(math.Round(holdBars/bars*float64(len(points)))), len(points))
	if steps < 2 { // too short to compound
		return floats.Sum(m.returns.Sums) / bars
	}
	var sum float64
	for i, start := range points {
		end := points[(i+steps)%len(points)].Close
		if i+steps >= len(points) {
			end *= m.grown
		}
		sum += end/start.Close - 1
	}
	return sum / (float64(steps) * bars)
}

// exposure sums a book's holdings in one symbol, each from one fill to the next and at its first value.
type exposure struct {
	value, since float64 // of the present one; since is in the market's bars
	valueBars    float64 // negative for shorts
	// The ratio of these is the holding time, in bars, that most of the money was held for.
	weightedBars, weight float64
}

func (e *exposure) change(value, now float64) {
	bars := now - e.since
	weight := math.Abs(e.value) * bars
	*e = exposure{value, now, e.valueBars + e.value*bars, e.weightedBars + weight*bars, e.weight + weight}
}

// randomEntries tests a book's results by period, before costs.
func (s *Fold) randomEntries(b *book, gross []float64, costs float64) RandomEntries {
	lead, theirs := slices.Clone(gross), 0.0
	for _, name := range slices.Sorted(maps.Keys(b.exposures)) {
		e, m := *b.exposures[name], &s.symbols[name].market
		bars := float64(m.growth.bars)
		e.change(0, max(bars, e.since))
		if bars > 0 && e.weight > 0 {
			theirs += e.valueBars * m.meanReturn(e.weightedBars/e.weight)
			floats.AddScaled(lead, -e.valueBars/bars, s.tradedPeriods(&m.returns))
		}
	}
	luck := math.Abs(floats.Sum(lead) / float64(stats.DieboldMariano(lead).Statistic)) // one standard error
	net, z := theirs-costs, (floats.Sum(gross)-theirs)/luck
	return RandomEntries{Net: net, Lo: stats.Number(net - 1.96*luck), Hi: stats.Number(net + 1.96*luck), P: stats.Number(calibration.Normal(-z)), z: z}
}
