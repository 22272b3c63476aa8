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
	ends     exchange.Time      // when the last bar closes
	funding  []exchange.Funding // if recorded

	base, quoteAsset string
	ids              []string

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
	idle   bool // nothing trades in it, from its open to its close
}

func (m *market) edit(i incident) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.edits = append(m.edits, i)
}

// earliest is when the oldest bar of any interval opens.
func (m *market) earliest() exchange.Time {
	if n := len(m.eras); n > 0 {
		return m.eras[n-1].from
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.tape.at(0).OpenTime
}

func (m *market) maxQuantity() float64 { return m.grid.quantity(9e11 * m.grid.step()) }

// status is Binance's word for why the market does not trade, and empty if it does.
func (m *market) status(now exchange.Time) string {
	m.mu.Lock()
	defer m.mu.Unlock()
	switch {
	case now >= m.ends || covered(m.edits, Delist, now):
		return "BREAK"
	case covered(m.edits, Halt, now):
		return "HALT"
	}
	return ""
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

// rows is oldest for any interval that the server serves.
func (m *market) rows(interval exchange.Interval, from, to exchange.Time, limit int, now exchange.Time) []row {
	switch {
	case interval > m.interval:
		return m.longer(interval, from, to, limit, now)
	case interval < m.interval:
		return m.parts(interval, from, to, limit, now)
	}
	return m.oldest(from, to, limit, now)
}

// newestRows is rows, but returns the last limit of them.
func (m *market) newestRows(interval exchange.Interval, from, to exchange.Time, limit int, now exchange.Time) []row {
	from, to = max(from, interval.Floor(m.earliest())), min(to, now)
	for reach := interval.Span(limit + 1); ; reach *= 2 {
		if rows := m.rows(interval, max(from, to-reach), to, math.MaxInt, now); len(rows) >= limit || to-reach <= from {
			return rows[max(len(rows)-limit, 0):]
		}
	}
}

// forming reports false between bars.
func (m *market) forming(now exchange.Time) (row, bool) {
	rows := m.oldest(now-m.interval.Span(1)+1, now, maxKlines, now)
	if len(rows) == 0 {
		return row{}, false
	}
	return rows[len(rows)-1], !rows[len(rows)-1].closed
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
			price := m.tape.at(m.tape.before(m.idleSince(e.from))).Open
			bar = exchange.Bar{OpenTime: bar.OpenTime, Open: price, High: price, Low: price, Close: price, Missing: bar.Missing}
		case OffGrid:
			bar.OpenTime = opens.Add(min(end.Sub(opens)/4, time.Second))
		default:
			return row{}, false
		}
	}
	idle := isIdle(bar)
	switch {
	case now < bar.OpenTime:
		return row{}, false
	case now < end:
		return row{Bar: m.partial(bar, float64(now-bar.OpenTime)/float64(end-bar.OpenTime)), end: end, idle: idle}, true
	}
	return row{Bar: bar, end: end, closed: true, idle: idle}, true
}

func isIdle(bar exchange.Bar) bool {
	return bar.Has(exchange.FieldVolume) && bar.Volume == 0 && bar.High == bar.Low
}

// idleSince is the start of the unbroken run of faults without trades that t is in.
func (m *market) idleSince(t exchange.Time) exchange.Time {
	for _, e := range slices.Backward(m.edits) {
		if (e.fault == Idle || e.fault == Halt) && e.from < t && t <= e.to {
			t = e.from
		}
	}
	return t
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

// parts is rows for a shorter interval. They follow the same path as the quotes, and add up to the whole.
func (m *market) parts(interval exchange.Interval, from, to exchange.Time, limit int, now exchange.Time) (rows []row) {
	step, to := interval.Span(1), min(to, now)
	for _, whole := range m.oldest(from-m.interval.Span(1)+1, to+step, limit, now+m.interval.Span(1)) {
		path := pathOf(whole.Bar)
		done := func(t exchange.Time) float64 {
			return min(max(float64(t-whole.OpenTime)/float64(whole.end-whole.OpenTime), 0), 1)
		}
		for open := max(interval.Floor(whole.OpenTime), interval.Floor(from+step-1)); open <= to && open < whole.end && len(rows) < limit; open += step {
			part := m.stretch(whole.Bar, &path, done(open), done(min(open+step, now)))
			part.OpenTime = open
			rows = append(rows, row{Bar: part, end: open + step, closed: open+step <= now, idle: whole.idle})
		}
	}
	return rows
}

// stretch is what traded in bar between two shares of its time.
func (m *market) stretch(bar exchange.Bar, path *[pathLegs + 1]float64, begin, end float64) exchange.Bar {
	prices := []float64{m.priceOn(bar, path, begin*pathLegs), m.priceOn(bar, path, end*pathLegs)}
	for turn := math.Ceil(begin * pathLegs); turn < end*pathLegs; turn++ {
		prices = append(prices, m.priceOn(bar, path, turn))
	}
	// Each share is the difference of two rounded totals, so that no rounding is lost.
	share := func(whole, unit float64) float64 {
		upTo := func(done float64) float64 { return math.Round(whole * done * unit) }
		return (upTo(end) - upTo(begin)) / unit
	}
	return exchange.Bar{
		Open: prices[0], High: slices.Max(prices), Low: slices.Min(prices), Close: prices[1], Missing: bar.Missing,
		Volume: share(bar.Volume, 1e8), TakerBuyVolume: share(bar.TakerBuyVolume, 1e8), Trades: int64(share(float64(bar.Trades), 1)),
	}
}

// priceOn is the price at a position on a bar's path, from 0 to pathLegs.
func (m *market) priceOn(bar exchange.Bar, path *[pathLegs + 1]float64, position float64) float64 {
	leg := min(int(position), pathLegs-1)
	price := path[leg] + (path[leg+1]-path[leg])*(position-float64(leg))
	if position == pathLegs {
		return bar.Close
	} else if price == bar.Open || price == bar.High || price == bar.Low { // which may be off the grid
		return price
	}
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
