package sim

import (
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"gptui/exchange"
)

// endOfTime is later than any bar, with room left for arithmetic.
const endOfTime = exchange.Time(math.MaxInt64 / 2)

// market is one symbol as the exchange shows it: a tape, cut off at the present and
// edited by the faults that rewrite bars.
type market struct {
	symbol   string
	interval exchange.Interval
	grid     grid
	ends     exchange.Time // when the last bar closes

	mu    sync.Mutex
	tape  tape
	eras  []*era // what came before a synthetic tape, newest first
	edits []incident
}

// row is a bar as it stands at some moment.
type row struct {
	exchange.Bar
	end    exchange.Time // when it closes
	closed bool
}

func (m *market) edit(i incident) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.edits = append(m.edits, i)
}

func (m *market) status(now exchange.Time) string {
	m.mu.Lock()
	defer m.mu.Unlock()
	switch {
	case now >= m.ends || covered(m.edits, Delist, now):
		return "BREAK"
	case covered(m.edits, Halt, now):
		return "HALT"
	}
	return "TRADING"
}

// oldest returns the first limit rows that open from from to to, inclusive.
func (m *market) oldest(from, to exchange.Time, limit int, now exchange.Time) []row {
	m.mu.Lock()
	defer m.mu.Unlock()
	var rows []row
	stop := m.tape.before(min(to, now) + 1)
	// An edit may have moved the bar before from into the range.
	for i := max(m.tape.before(from)-1, 0); i < stop && len(rows) < limit; i++ {
		if r, ok := m.row(i, now); ok && from <= r.OpenTime && r.OpenTime <= to {
			rows = append(rows, r)
		}
	}
	return rows
}

// newest returns the last limit rows that open no later than to, oldest first.
func (m *market) newest(to exchange.Time, limit int, now exchange.Time) []row {
	m.mu.Lock()
	defer m.mu.Unlock()
	var rows []row
	for i := m.tape.before(min(to, now)+1) - 1; i >= 0 && len(rows) < limit; i-- {
		if r, ok := m.row(i, now); ok && r.OpenTime <= to {
			rows = append(rows, r)
		}
	}
	slices.Reverse(rows)
	return rows
}

// forming reports false between bars.
func (m *market) forming(now exchange.Time) (row, bool) {
	rows := m.oldest(now-m.interval.Span(1)+1, now, maxKlines, now)
	if len(rows) == 0 {
		return row{}, false
	}
	return rows[len(rows)-1], !rows[len(rows)-1].closed
}

// idle says that nothing has traded in the forming bar.
func (m *market) idle(now exchange.Time) bool {
	r, _ := m.forming(now)
	return r.Has(exchange.FieldVolume) && r.Volume == 0
}

// quote is one tick wide, with its bid at the last price. It is zero between bars.
func (m *market) quote(now exchange.Time) exchange.Quote {
	r, ok := m.forming(now)
	if !ok {
		return exchange.Quote{}
	}
	bid := m.grid.price(r.Close)
	return exchange.Quote{Time: now, Bid: bid, Ask: m.grid.price(bid + m.grid.tick())}
}

// row reports false for a bar that is still to open or that a fault has removed.
func (m *market) row(i int, now exchange.Time) (row, bool) {
	bar := m.tape.at(i)
	opens := bar.OpenTime
	end := opens + m.interval.Span(1)
	if i+1 < m.tape.length() {
		end = min(end, m.tape.at(i+1).OpenTime)
	}
	for _, e := range m.edits {
		if !e.covers(opens) {
			continue
		}
		switch e.fault {
		case Idle, Halt:
			price := m.tape.at(m.tape.before(e.from)).Open
			bar = exchange.Bar{OpenTime: bar.OpenTime, Open: price, High: price, Low: price, Close: price, Missing: bar.Missing}
		case OffGrid:
			bar.OpenTime = opens.Add(min(end.Sub(opens)/4, time.Second))
		default:
			return row{}, false
		}
	}
	switch {
	case now < bar.OpenTime:
		return row{}, false
	case now < end:
		return row{Bar: m.partial(bar, float64(now-bar.OpenTime)/float64(end-bar.OpenTime)), end: end}, true
	}
	return row{Bar: bar, end: end, closed: true}, true
}

// partial is bar as it stood when the share done of its time had passed.
func (m *market) partial(bar exchange.Bar, done float64) exchange.Bar {
	path := pathOf(bar)
	position := done * pathLegs
	leg := int(position)
	low, high := bar.Low, bar.High
	traded := func(price float64) float64 { return min(max(m.grid.price(price), low), high) }

	bar.Close = m.priceOn(bar, &path, position)
	bar.High = max(bar.Open, bar.Close, traded(slices.Max(path[:leg+1])))
	bar.Low = min(bar.Open, bar.Close, traded(slices.Min(path[:leg+1])))
	lots := math.Pow10(m.grid.quantityDecimals)
	bar.Volume = math.Floor(bar.Volume*done*lots) / lots
	bar.TakerBuyVolume = math.Floor(bar.TakerBuyVolume*done*lots) / lots
	bar.Trades = int64(math.Ceil(float64(bar.Trades) * done))
	return bar
}

// parts returns the first limit closed rows of a shorter interval that open from from to to,
// inclusive. They follow the same path as the quotes.
func (m *market) parts(interval exchange.Interval, from, to exchange.Time, limit int, now exchange.Time) (rows []row) {
	step := interval.Span(1)
	for _, whole := range m.oldest(from-m.interval.Span(1)+1, min(to, now), limit, now+m.interval.Span(1)) {
		path, length := pathOf(whole.Bar), float64(whole.end-whole.OpenTime)
		first := interval.Floor(max(whole.OpenTime, from) + step - 1)
		for open := first; open <= to && open+step <= min(whole.end, now) && len(rows) < limit; open += step {
			begin, end := float64(open-whole.OpenTime)/length*pathLegs, float64(open+step-whole.OpenTime)/length*pathLegs
			prices := []float64{m.priceOn(whole.Bar, &path, begin), m.priceOn(whole.Bar, &path, end)}
			for turn := math.Ceil(begin); turn < end; turn++ {
				prices = append(prices, m.priceOn(whole.Bar, &path, turn))
			}
			rows = append(rows, row{end: open + step, closed: true, Bar: exchange.Bar{
				OpenTime: open, Open: prices[0], High: slices.Max(prices), Low: slices.Min(prices), Close: prices[1],
				Volume: whole.Volume * (end - begin) / pathLegs, Missing: whole.Missing,
			}})
		}
	}
	return rows
}

// priceOn is the price at a position on a bar's path, from 0 to pathLegs.
func (m *market) priceOn(bar exchange.Bar, path *[pathLegs + 1]float64, position float64) float64 {
	leg := min(int(position), pathLegs-1)
	price := path[leg] + (path[leg+1]-path[leg])*(position-float64(leg))
	return min(max(m.grid.price(price), bar.Low), bar.High)
}

const pathLegs = 12

// pathOf invents the prices that lead from bar's open through both extremes to its close.
// The same bar always takes the same path.
func pathOf(bar exchange.Bar) (path [pathLegs + 1]float64) {
	random := rand.New(rand.NewPCG(uint64(bar.OpenTime), math.Float64bits(bar.Close)))
	prices := [...]float64{bar.Open, bar.Low, bar.High, bar.Close}
	if bar.Close < bar.Open {
		prices[1], prices[2] = bar.High, bar.Low
	}
	turns := [...]int{0, 1 + random.IntN(4), pathLegs - 1 - random.IntN(4), pathLegs}
	for t := range 3 {
		from, legs := turns[t], turns[t+1]-turns[t]
		path[from] = prices[t]
		for leg := 1; leg < legs; leg++ {
			line := prices[t] + (prices[t+1]-prices[t])*float64(leg)/float64(legs)
			path[from+leg] = min(max(line+0.15*(bar.High-bar.Low)*random.NormFloat64(), bar.Low), bar.High)
		}
	}
	path[pathLegs] = bar.Close
	return path
}
