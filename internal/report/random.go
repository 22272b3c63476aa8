package report

import (
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"gptui/exchange"
	"gptui/internal/research/stats"
	"gptui/risk/calibration"
)

// RandomEntries compares a book with the same trades begun at random times: the same symbols, sides,
// sizes, holding times and costs.
//
// The range of luck comes from the book's lead over its mean position, summed by period across its
// symbols, and so allows for symbols that move together and for wild spells. Long holdings compound,
// which skews luck, so those are also moved through the history all together, and the wider range counts.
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
	logReturns stats.Periods
	returns    float64 // the sum of the simple ones
	bars       int
	first      int           // bar of the period
	opened     exchange.Time // the latest bar
}

func (m *market) add(bar int, opened exchange.Time, growth float64) {
	if m.bars == 0 {
		m.first = bar
	}
	m.logReturns.Add(bar, math.Log(growth))
	m.returns, m.bars, m.opened = m.returns+growth-1, m.bars+1, opened
}

// barsAt counts its bars up to a moment in the latest or the next.
func (m *market) barsAt(t, barLength exchange.Time) float64 {
	if m.bars == 0 {
		return 0
	}
	return float64(m.bars-1) + min(max(float64(t-m.opened)/float64(barLength), 0), 2)
}

// maxHoldings is how many are kept of a book. Any that has more holds too briefly for them to compound.
const maxHoldings = 4096

// holding is a position from one fill to the next, at its first value, which is negative for a short.
type holding struct {
	symbol   string
	value    float64
	from, to int     // bars of the period
	since    float64 // the market's bars at from
}

// holdings is the fold of what a book held.
type holdings struct {
	open      map[string]holding
	valueBars map[string]float64 // by symbol
	past      latest[holding]
}

func (h *holdings) change(next holding) {
	if was := h.open[next.symbol]; was.value != 0 {
		h.valueBars[next.symbol] += was.value * max(next.since-was.since, 0)
		was.to = next.from
		h.past.add(was, maxHoldings)
	}
	h.open[next.symbol] = next
}

// randomEntries tests a book's results by period, before costs.
func (s *Fold) randomEntries(h *holdings, gross []float64, costs float64) RandomEntries {
	lead, mean, all := slices.Clone(gross), 0.0, h.past.all()
	for _, name := range slices.Sorted(maps.Keys(h.open)) {
		open, m := h.open[name], &s.symbols[name].market
		open.to = math.MaxInt
		all = append(all, open)
		if bars := float64(m.bars); bars > 0 {
			position := (h.valueBars[name] + open.value*max(bars-open.since, 0)) / bars
			mean += position * m.returns
			floats.AddScaled(lead, -position, s.tradedPeriods(&m.logReturns))
		}
	}
	made := floats.Sum(gross)
	luck := math.Abs(floats.Sum(lead) / float64(stats.DieboldMariano(lead).Statistic)) // one standard error
	lo, hi, z := math.Inf(1), math.Inf(-1), math.Inf(1)
	if h.past.count <= maxHoldings {
		if moved := s.moved(all); moved != nil {
			mean, lo, hi = stat.Mean(moved, nil), stat.Quantile(0.025, stat.Empirical, moved, nil), stat.Quantile(0.975, stat.Empirical, moved, nil)
			// Neighbouring moves are much alike, so their far tail is too thin to go by alone.
			z = min(distuv.UnitNormal.Quantile(max(stat.CDF(made, stat.Empirical, moved, nil), 0.5)), max(0, (made-mean)/stat.StdDev(moved, nil)))
		}
	}
	lo, hi, z = min(lo, mean-1.96*luck), max(hi, mean+1.96*luck), min(z, (made-mean)/luck)
	return RandomEntries{Net: mean - costs, Lo: stats.Number(lo - costs), Hi: stats.Number(hi - costs), P: stats.Number(calibration.Normal(-z)), z: z}
}

// moved returns, in order, what the holdings would have made if all had begun the same time later, going on
// from the first period after the last. It is nil if most of the money was held for too few periods to tell.
func (s *Fold) moved(all []holding) []float64 {
	const moves, leastPeriods = 500, 4
	length, end := s.periodBars(), len(s.holdGains.Sums)
	markets := map[string]*market{}
	var weight, weightedPeriods float64
	for i := range all {
		h := &all[i]
		markets[h.symbol] = &s.symbols[h.symbol].market
		h.from, h.to = max(h.from, markets[h.symbol].first)/length, min(h.to/length, end)
		held := float64(max(h.to-h.from, 0))
		weight, weightedPeriods = weight+math.Abs(h.value)*held, weightedPeriods+math.Abs(h.value)*held*held
	}
	if weightedPeriods <= leastPeriods*weight {
		return nil
	}
	begin, growths := s.growthsTwice(markets)
	results, periods := make([]float64, moves), end-begin
	for _, h := range all {
		growth := growths[h.symbol]
		for i := 0; i < moves && h.to > h.from; i++ {
			// Short moves are left out: one back in time would let a rule act on what it had yet to see.
			from := (h.from - begin + periods/20 + i*periods*9/10/moves) % periods
			results[i] += h.value * (growth[from+h.to-h.from]/growth[from] - 1)
		}
	}
	slices.Sort(results)
	return results
}

// growthsTwice is what one unit in each market has become at the start of each period from begin, over two
// rounds of their history. All keep one calendar, or they would stop moving together. So before its first
// bar a market borrows the moves of the last to begin before it, with its own drift.
func (s *Fold) growthsTwice(markets map[string]*market) (begin int, growths map[string][]float64) {
	names := slices.Sorted(maps.Keys(markets))
	slices.SortStableFunc(names, func(a, b string) int { return markets[a].first - markets[b].first })
	growths = map[string][]float64{}
	var older []float64
	for i, name := range names {
		returns, first := s.periods(&markets[name].logReturns), markets[name].first/s.periodBars()
		if i == 0 {
			begin = first
		}
		if first > begin {
			borrowed := returns[begin:first]
			copy(borrowed, older[begin:first])
			floats.AddConst(stat.Mean(returns[first:], nil)-stat.Mean(borrowed, nil), borrowed)
		}
		growth := slices.Concat([]float64{0}, returns[begin:], returns[begin:])
		for i, sum := range floats.CumSum(growth, growth) {
			growth[i] = math.Exp(sum)
		}
		older, growths[name] = returns, growth
	}
	return begin, growths
}
