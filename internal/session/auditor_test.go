package session

import (
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/shopspring/decimal"

	"gptui/exchange"
	"gptui/exchange/sim"
	"gptui/journal"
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

// auditor keeps books of its own from the fills, and compares bars with the exchange's.
// Nothing NaN gets past it, because the journal refuses such records.
type auditor struct {
	*testing.T
	server   *sim.Server
	settings journal.Settings

	last     map[string]journal.Bar
	afresh   map[string]bool // a boundary may skip bars
	state    map[string]exchange.State
	ledgers  map[string]*ledger
	quote    journal.Quote
	openGap  bool // a hole between bars that no event has named yet
	mayEnter map[string]bool

	fills, lateFits, failedFits, gaps int64
}

type ledger struct {
	cash, costs decimal.Decimal
	held, mark  map[string]decimal.Decimal
	account     risk.Account
}

func newAuditor(t *testing.T, server *sim.Server, settings journal.Settings) *auditor {
	a := &auditor{
		T: t, server: server, settings: settings, ledgers: map[string]*ledger{},
		last: map[string]journal.Bar{}, afresh: map[string]bool{}, state: map[string]exchange.State{},
	}
	for name := range settings.Books {
		a.ledgers[name] = &ledger{cash: risk.Decimal(settings.Capital), held: map[string]decimal.Decimal{}, mark: map[string]decimal.Decimal{}}
	}
	return a
}

// step checks one transaction, given the quotes that were read during it.
func (a *auditor) step(read []exchange.Quote, records ...journal.Record) {
	a.mayEnter = map[string]bool{}
	for _, record := range records {
		switch r := record.(type) {
		case journal.Start:
			clear(a.state)
		case journal.Boundary:
			a.afresh[r.Symbol] = true
		case journal.Status:
			a.state[r.Symbol] = r.State
		case journal.Bar:
			a.bar(r)
		case journal.Event:
			a.openGap = a.openGap && r.Kind != journal.KindGap
		case journal.Fit:
			a.lateFits += int64(min(r.LateBars, 1))
			a.failedFits += int64(min(len(r.Failure), 1))
		case journal.Quote:
			a.quote = r
			if !slices.ContainsFunc(read, func(q exchange.Quote) bool { return q.Bid == r.Bid && q.Ask == r.Ask }) {
				a.Errorf("%+v was read before the step that used it", r)
			}
		case journal.Fill:
			a.fill(r)
		case journal.Position:
			a.position(r)
		case journal.Equity:
			a.equity(r)
		}
	}
	if a.openGap {
		a.Error("a gap went unrecorded")
	}
}

func (a *auditor) bar(bar journal.Bar) {
	from := bar.OpenTime
	if last, seen := a.last[bar.Symbol]; seen {
		if bar.OpenTime-last.OpenTime >= a.server.Interval().Span(2) {
			a.openGap = true
			a.gaps++
		}
		if !a.afresh[bar.Symbol] || bar.OpenTime <= last.OpenTime {
			from = last.OpenTime + 1
		}
	}
	if bar.Phase != journal.PhaseWarmUp || !a.afresh[bar.Symbol] || from != bar.OpenTime {
		if truth := a.server.Closed(bar.Symbol, from); len(truth) == 0 || truth[0] != bar.Bar {
			a.Errorf("recorded %+v, but the exchange's next closed bar is %+v", bar, truth[:min(len(truth), 1)])
		}
	}
	a.last[bar.Symbol], a.afresh[bar.Symbol], a.mayEnter[bar.Symbol] = bar, false, bar.Phase == journal.PhaseLive
}

func (a *auditor) fill(fill journal.Fill) {
	a.fills++
	l, policy := a.ledgers[fill.Book], a.settings.Books[fill.Book]
	switch last := a.last[fill.Symbol]; {
	case a.state[fill.Symbol] != exchange.StateLive || !a.quote.Valid():
		a.Errorf("%+v filled on a feed that is %s, at %+v", fill, a.state[fill.Symbol], a.quote)
	case a.quote.Symbol != fill.Symbol || math.Abs(fill.Mid.InexactFloat64()/a.quote.Mid()-1) > 1e-12:
		a.Errorf("%+v did not fill at %+v", fill, a.quote)
	case fill.Time < last.OpenTime+a.server.Interval().Span(1):
		a.Errorf("%+v filled before the close of %+v", fill, last)
	}
	held := l.held[fill.Symbol].Add(fill.Quantity)
	if held.Abs().GreaterThan(l.held[fill.Symbol].Abs()) {
		if fill.Reason != risk.ReasonTicket && !a.mayEnter[fill.Symbol] {
			a.Errorf("%+v entered without a live bar in its step", fill)
		}
		if l.account.Halts.Any() && exchange.Day.Floor(fill.Time) == l.account.Day {
			a.Errorf("%+v entered through %+v", fill, l.account.Halts)
		}
		// Sized at the close, filled at the quote: the price may have moved between them.
		value := held.Abs().Mul(decimal.Min(fill.Mid, risk.Decimal(a.last[fill.Symbol].Close)))
		for symbol, other := range l.held {
			if symbol != fill.Symbol {
				value = value.Add(other.Abs().Mul(l.mark[symbol]))
			}
		}
		if most := policy.MaxLeverage * l.account.Stake(policy); value.InexactFloat64() > most*(1+1e-9) {
			a.Errorf("%+v takes the book to %s, over %v", fill, value, most)
		}
	}
	l.held[fill.Symbol] = held
	l.cash = l.cash.Sub(fill.Quantity.Mul(fill.Mid)).Sub(fill.Cost())
	l.costs = l.costs.Add(fill.Cost())
}

func (a *auditor) position(p journal.Position) {
	l := a.ledgers[p.Book]
	if l.mark[p.Symbol] = p.Mark; !p.Quantity.Equal(l.held[p.Symbol]) {
		a.Errorf("%+v, but its fills sum to %s", p, l.held[p.Symbol])
	}
}

func (a *auditor) equity(e journal.Equity) {
	l, policy := a.ledgers[e.Book], a.settings.Books[e.Book]
	worth := l.cash
	for symbol, held := range l.held {
		worth = worth.Add(held.Mul(l.mark[symbol]))
	}
	if !e.Cash.Equal(l.cash) || !e.Costs().Equal(l.costs) || !e.Equity.Equal(worth) {
		a.Errorf("%+v, but its fills give cash %s, costs %s and equity %s", e, l.cash, l.costs, worth)
	}
	atClose := len(a.mayEnter) > 0 && e.Costs().Equal(l.account.Costs())
	lost := func(share float64, from decimal.Decimal) bool {
		return share > 0 && worth.InexactFloat64() < from.InexactFloat64()*(1-share)-1e-9
	}
	if atClose && (lost(policy.DailyLoss, e.DayStart) && !e.Halts.DailyLoss || lost(policy.MaxDrawdown, e.Peak) && !e.Halts.Drawdown) {
		a.Errorf("%+v is past a loss limit and not halted", e)
	}
	l.account = e.Account
}
