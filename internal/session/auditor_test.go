package session

import (
	"fmt"
	"math"
	"slices"
	"sync"
	"testing"
	"time"

	"gptui/exchange"
	"gptui/exchange/decimal"
	"gptui/exchange/sim"
	"gptui/journal/record"
	"gptui/risk"
)

// spiedFeed notes the quotes that the session has read since its last step.
type spiedFeed struct {
	exchange.Feed
	mutex sync.Mutex
	read  []exchange.Quote
}

func (f *spiedFeed) Ticker(symbol string) exchange.Ticker {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	ticker := f.Feed.Ticker(symbol)
	f.read = append(f.read, ticker.Quote)
	return ticker
}

func (f *spiedFeed) take() []exchange.Quote {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	read := f.read
	f.read = nil
	return read
}

// auditor keeps books of its own from the fills, and holds prices against the exchange's.
// Nothing NaN gets past it, because the journal refuses such records.
type auditor struct {
	*testing.T
	server   *sim.Server
	settings record.Settings
	// mayOmitIdleBars is true of a venue that has no row for a minute without a trade.
	mayOmitIdleBars bool

	last     map[string]record.Bar
	newModel map[string]bool // a boundary may skip bars
	state    map[string]exchange.State
	ledgers  map[string]*ledger
	openGap  bool // a hole between bars that no event has named yet
	mayEnter map[string]bool

	// The input in hand: a quote, or bars and how long they are.
	quote   record.Quote
	bars    map[string]exchange.Bar
	span    exchange.Time
	due     int // bars of its close that are still to come
	awaited []string
	isClose bool

	fills, restingFills, peaks, lateFits, failedFits, gaps, payments int64
}

type ledger struct {
	cash, costs decimal.Decimal
	held, mark  map[string]decimal.Decimal
	filledAt    map[string]exchange.Time
	orders      map[risk.OrderID]risk.Order // those that work
	filled      risk.Order                  // the last that did
	account     risk.Account
	entered     map[string]float64 // in this transaction: the price at which each entry was sized
}

func newAuditor(t *testing.T, server *sim.Server, settings record.Settings) *auditor {
	a := &auditor{
		T: t, server: server, settings: settings, ledgers: map[string]*ledger{},
		last: map[string]record.Bar{}, newModel: map[string]bool{}, state: map[string]exchange.State{},
	}
	for name := range settings.Books {
		capital := decimal.FromFloat(settings.Capital)
		a.ledgers[name] = &ledger{
			cash: capital, account: risk.NewAccount(capital, 0), held: map[string]decimal.Decimal{}, mark: map[string]decimal.Decimal{},
			filledAt: map[string]exchange.Time{}, orders: map[risk.OrderID]risk.Order{}, entered: map[string]float64{},
		}
	}
	return a
}

// step checks one transaction, given the quotes that were read during it.
func (a *auditor) step(read []exchange.Quote, records ...record.Record) {
	a.mayEnter = map[string]bool{}
	for _, next := range records {
		if _, isInput := next.(record.Input); isInput && a.due == 0 {
			a.endInput()
		}
		switch r := next.(type) {
		case record.Start:
			clear(a.state)
		case record.Boundary:
			a.newModel[r.Symbol] = true
		case record.Status:
			a.state[r.Symbol] = r.State
		case record.Close:
			a.due, a.awaited = r.Bars, r.Awaited
		case record.Bar:
			a.bar(r)
		case record.FineBar:
			a.bars[r.Symbol], a.span = r.Bar, r.Interval.Span(1)
		case record.Event:
			a.openGap = a.openGap && r.Kind != record.KindGap
		case record.Fit:
			a.lateFits += int64(min(r.LateBars, 1))
			a.failedFits += int64(min(len(r.Failure), 1))
		case record.Command:
			a.takeQuote(r.Quote(), read)
			a.mayEnter[r.Symbol] = a.mayEnter[r.Symbol] || r.Action == record.ActionSignal
		case record.Quote:
			a.takeQuote(r, read)
		case record.Order:
			a.order(r)
		case record.Fill:
			a.fill(r)
		case record.Payment:
			l := a.ledgers[r.Book]
			l.cash, l.costs = l.cash.Sub(r.Amount), l.costs.Add(r.Amount)
		case record.Position:
			if held := a.ledgers[r.Book].held[r.Symbol]; !r.Quantity.Equal(held) {
				a.Errorf("%+v, but its fills sum to %s", r, held)
			}
		case record.Equity:
			a.equity(r)
		}
	}
	a.endInput()
	a.checkLeverage()
	if a.openGap {
		a.Error("a gap went unrecorded")
	}
}

func (a *auditor) takeQuote(quote record.Quote, read []exchange.Quote) {
	a.quote = quote
	if quote.Valid() && !slices.ContainsFunc(read, func(q exchange.Quote) bool { return q.Bid == quote.Bid && q.Ask == quote.Ask }) {
		a.Errorf("%+v was read before the step that used it", quote)
	}
}

// endInput checks what an input has left: whole exits, and no order that its bars went through.
func (a *auditor) endInput() {
	for name, l := range a.ledgers {
		for _, o := range l.orders {
			if o.Exit && !o.Quantity.Neg().Equal(l.held[o.Symbol]) {
				a.Errorf("%s holds %s, and has the exit %+v", name, l.held[o.Symbol], o)
			}
			bar, closed := a.bars[o.Symbol]
			if closed && o.From <= bar.OpenTime && o.Reason != risk.ReasonAbsence && (o.Reason != risk.ReasonRule || !o.Late) && tradedThrough(o, bar.Low, bar.High) {
				a.Errorf("%s's %+v has outlasted %+v", name, o, bar)
			}
		}
	}
	a.quote, a.bars, a.awaited, a.isClose = record.Quote{}, map[string]exchange.Bar{}, nil, false
}

func tradedThrough(o risk.Order, low, high float64) bool {
	switch o.Type {
	case risk.Limit:
		return o.Buys() && low < o.Price || !o.Buys() && high > o.Price
	case risk.Stop:
		return o.Buys() && high >= o.Price || !o.Buys() && low <= o.Price
	}
	return true
}

func (a *auditor) bar(bar record.Bar) {
	from := bar.OpenTime
	if last, seen := a.last[bar.Symbol]; seen {
		if bar.OpenTime-last.OpenTime >= a.server.Interval().Span(2) {
			a.openGap = true
			a.gaps++
		}
		if !a.newModel[bar.Symbol] || bar.OpenTime <= last.OpenTime || a.involved(bar.Symbol) {
			from = last.OpenTime + 1
		}
	}
	if bar.Phase != record.PhaseWarmUp || !a.newModel[bar.Symbol] || from != bar.OpenTime {
		truth := a.server.Closed(bar.Symbol, from)
		for len(truth) > 1 && truth[0].Volume == 0 && truth[0].OpenTime < bar.OpenTime && a.mayOmitIdleBars {
			truth = truth[1:]
		}
		if len(truth) == 0 || truth[0] != bar.Bar {
			a.Errorf("recorded %+v, but the exchange's next closed bar is %+v", bar, truth[:min(len(truth), 1)])
		}
	}
	a.last[bar.Symbol], a.newModel[bar.Symbol], a.mayEnter[bar.Symbol] = bar, false, bar.Phase == record.PhaseLive
	a.bars[bar.Symbol], a.span, a.due, a.isClose = bar.Bar, a.server.Interval().Span(1), max(a.due-1, 0), true
}

func (a *auditor) involved(symbol string) bool {
	for _, l := range a.ledgers {
		if !l.held[symbol].IsZero() {
			return true
		}
	}
	return false
}

func (a *auditor) order(o record.Order) {
	l := a.ledgers[o.Book]
	if _, works := l.orders[o.ID]; works == (o.Status == record.OrderPlaced) && o.Status != record.OrderRefused {
		a.Errorf("%+v is out of turn", o)
	}
	if l.orders[o.ID] = o.Order; !o.Status.Works() {
		delete(l.orders, o.ID)
	}
	if o.Status == record.OrderFilled {
		l.filled = o.Order
	}
}

func (a *auditor) fill(fill record.Fill) {
	a.fills++
	l := a.ledgers[fill.Book]
	if fill.Order != l.filled.ID || fill.Time < l.filled.From {
		a.Errorf("%+v does not follow from %+v", fill, l.filled)
	}
	if fill.Reason != risk.ReasonWriteOff {
		a.checkPrice(fill, l.filled)
	}
	held := l.held[fill.Symbol].Add(fill.Quantity)
	if held.Abs().GreaterThan(l.held[fill.Symbol].Abs()) {
		if fill.Reason != risk.ReasonTicket && !a.mayEnter[fill.Symbol] {
			a.Errorf("%+v entered without a live bar in its step", fill)
		}
		if halts := l.account.Halts; halts.Operator || halts.Drawdown || halts.DailyLoss && fill.Time < l.account.HaltedUntil {
			a.Errorf("%+v entered through %+v", fill, halts)
		}
		if l.filled.Type == risk.Market { // sized at the close or the quote: the price may have moved between them
			l.entered[fill.Symbol] = min(fill.Mid.Float(), a.last[fill.Symbol].Close)
		}
	}
	l.held[fill.Symbol], l.mark[fill.Symbol], l.filledAt[fill.Symbol] = held, fill.Mid, max(fill.Time, l.filledAt[fill.Symbol])
	l.cash = l.cash.Sub(fill.Quantity.Mul(fill.Mid)).Sub(fill.Cost())
	l.costs = l.costs.Add(fill.Cost())
}

// checkPrice requires that the market reached a fill's order, and that it got no better price than it could have.
func (a *auditor) checkPrice(fill record.Fill, o risk.Order) {
	low, high := a.quote.Bid, a.quote.Ask
	if bar, byBar := a.bars[fill.Symbol]; byBar {
		low, high = bar.Low, bar.High
		if fill.Time < bar.OpenTime || fill.Time >= bar.OpenTime+a.span {
			a.Errorf("%+v lies outside %+v", fill, bar)
		}
	} else if a.state[fill.Symbol] != exchange.StateLive || !a.quote.Valid() || a.quote.Symbol != fill.Symbol {
		a.Errorf("%+v filled on a feed that is %s, at %+v", fill, a.state[fill.Symbol], a.quote)
	} else if fill.Time < a.last[fill.Symbol].OpenTime+a.server.Interval().Span(1) {
		a.Errorf("%+v filled before the close of %+v", fill, a.last[fill.Symbol])
	}
	price, side := fill.Price.Float(), float64(fill.Quantity.Sign())
	best := map[bool]float64{true: low, false: high}[o.Buys()]
	switch {
	case fill.Maker && (price != o.Price || !tradedThrough(o, low, high)),
		o.Type == risk.Stop && (side*(price-o.Price) < 0 || !tradedThrough(o, low, high)),
		o.Type == risk.Limit && side*(price-o.Price) > 0,
		side*(price-best) < 0:
		a.Errorf("%+v filled %+v between %v and %v", fill, o, low, high)
	case o.Type != risk.Market:
		a.restingFills++
	}
}

// checkLeverage runs once a transaction's exits have filled too. One that must wait may leave its book over the cap.
func (a *auditor) checkLeverage() {
	for name, l := range a.ledgers {
		policy, value, waiting := a.settings.Books[name], 0.0, false
		for symbol, held := range l.held {
			price := min(l.mark[symbol].Float(), a.last[symbol].Close)
			value += math.Abs(held.Float()) * price
			waiting = waiting || !held.IsZero() && a.state[symbol] != exchange.StateLive
		}
		for _, o := range l.orders {
			waiting = waiting || o.Closing()
		}
		// Costs and a bar's move since the sizing have changed the equity.
		if most := 1.05 * policy.MaxLeverage * l.account.Stake(policy); len(l.entered) > 0 && !waiting && value > most {
			a.Errorf("%s holds %v after entering %v, over %v", name, value, l.entered, most)
		}
		clear(l.entered)
	}
}

func (a *auditor) equity(e record.Equity) {
	l, policy := a.ledgers[e.Book], a.settings.Books[e.Book]
	worth := l.cash
	for symbol, held := range l.held {
		if last := a.last[symbol]; last.OpenTime+a.server.Interval().Span(1) > l.filledAt[symbol] ||
			a.isClose && a.bars[symbol] == last.Bar && last.OpenTime+a.span == l.filledAt[symbol] {
			l.mark[symbol] = risk.Price(last.MarkPrice())
		}
		worth = worth.Add(held.Mul(l.mark[symbol]))
	}
	if !e.Cash.Equal(l.cash) || !e.Costs().Equal(l.costs) || !e.Equity.Equal(worth) {
		a.Errorf("%+v, but its fills give cash %s, costs %s and equity %s", e, l.cash, l.costs, worth)
	}
	lost := func(share float64, from decimal.Decimal) bool {
		return share > 0 && worth.Float() < from.Float()*(1-share)-1e-6
	}
	closed := a.closeTime()
	if valued := a.isClose && !e.Interim && a.awaited == nil && e.TradedAt < closed+a.span; valued &&
		(lost(policy.DailyLoss, e.DayStart) && !e.Halts.DailyLoss || lost(policy.MaxDrawdown, e.Peak) && !e.Halts.Drawdown) {
		a.Errorf("%+v is past a loss limit and not halted", e)
	}
	tripped := e.Halts.DailyLoss && !l.account.Halts.DailyLoss || e.Halts.Drawdown && !l.account.Halts.Drawdown
	if e.Peak.GreaterThan(l.account.Peak) || tripped {
		a.peaks++
		if truth := a.trueEquity(l, closed); !a.isClose || !e.Equity.Equal(truth) || !tripped && !e.Peak.Equal(truth) {
			a.Errorf("%+v sets a peak or trips a limit, but at %s the book was worth %s", e, closed, truth)
		}
	}
	l.account = e.Account
}

func (a *auditor) closeTime() exchange.Time {
	for _, bar := range a.bars {
		return bar.OpenTime + a.span
	}
	return 0
}

// trueEquity values a book at the exchange's own prices of one moment, whether or not the session has had them.
func (a *auditor) trueEquity(l *ledger, at exchange.Time) decimal.Decimal {
	worth := l.cash
	for symbol, held := range l.held {
		price := l.mark[symbol]
		for _, bar := range a.server.Closed(symbol, a.last[symbol].OpenTime) {
			if a.state[symbol] == exchange.StateHalted && bar.OpenTime > a.last[symbol].OpenTime {
				break // it keeps its last price until the session hears that it trades again
			}
			if closed := bar.OpenTime + a.span; closed <= at && closed > l.filledAt[symbol] {
				price = decimal.FromFloat(bar.Close)
				if last := a.last[symbol]; last.OpenTime == bar.OpenTime {
					price = risk.Price(last.MarkPrice())
				}
			} else if closed > at+a.span && bar.OpenTime == a.last[symbol].OpenTime && !held.IsZero() {
				a.Errorf("at %s, %s counts at the later price of %+v", at, symbol, bar)
			}
		}
		worth = worth.Add(held.Mul(price))
	}
	return worth
}

// checkFunding requires that each of the exchange's settlements was charged once, on what the fills say was held at its instant.
func (a *auditor) checkFunding(records []record.Record) {
	fills, due := only[record.Fill](records), map[string]float64{}
	for symbol, last := range a.last {
		for _, settled := range a.server.Funded(symbol, someDay.Add(-time.Hour)) {
			for _, fill := range fills {
				if fill.Symbol == symbol && fill.Time < settled.Time && settled.Time < last.OpenTime-a.server.Interval().Span(2) {
					due[fmt.Sprint(fill.Book, symbol, settled.Time)] += fill.Quantity.Float() * settled.Rate
				}
			}
		}
	}
	for _, paid := range only[record.Payment](records) {
		if key := fmt.Sprint(paid.Book, paid.Symbol, paid.Time); due[key] != 0 {
			a.payments++
			due[key] -= paid.Amount.Float() / paid.Mark.Float()
		}
	}
	for key, left := range due {
		if math.Abs(left) > 1e-9 {
			a.Errorf("%s: the funding is out by %v of the base asset", key, left)
		}
	}
}
