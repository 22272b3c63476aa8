package alert

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"gptui/exchange"
	"gptui/internal/config"
	"gptui/internal/session"
	"gptui/journal"
	"gptui/journal/record"
	"gptui/risk"
)

// quoteEvery is how often prices are checked. The forming bar's high and low catch what falls between.
const quoteEvery = 200 * time.Millisecond

// market is what alerts need of a session.
type market interface {
	LiveState() (session.LiveState, error)
	Tell(record.Event) error
}

// priceAlerts is the list of price alerts. Every event of KindAlert passes through it, because
// each carries the whole list: the latest is all that a restart or a screen needs to read.
type priceAlerts struct {
	session  market
	interval exchange.Interval
	spell    func(string) string

	mu       sync.Mutex
	standing []record.PriceAlert // replaced whole, since events share it
	changes  []record.Event      // what the config changed, still to be told
}

// StandingIn finds the price alerts in a journal's Context.
func StandingIn(entries []journal.Entry) []record.PriceAlert {
	for _, entry := range slices.Backward(entries) {
		if event, ok := entry.Record.(record.Event); ok && event.Kind == record.KindAlert {
			return event.Standing
		}
	}
	return nil
}

// newPriceAlerts goes on from an earlier run's list. It sets the config's alerts that are new, and drops those that it no longer has.
func newPriceAlerts(s market, interval exchange.Interval, spell func(string) string, earlier []record.PriceAlert, configured []config.PriceAlert) *priceAlerts {
	p := &priceAlerts{session: s, interval: interval, spell: spell}
	liveState, _ := s.LiveState() // it fails only once the session has ended
	var wanted []record.PriceAlert
	for _, c := range configured {
		a := record.PriceAlert{Symbol: spell(c.Symbol), From: interval.Floor(liveState.Now) + interval.Span(1), FromConfig: true}
		above, below := a, a
		above.Price, above.Above, below.Price = c.Above, true, c.Below
		wanted = append(wanted, above, below)
	}
	for _, a := range earlier {
		if !a.FromConfig || slices.ContainsFunc(wanted, sameAs(a)) {
			p.standing = append(p.standing, a)
		} else {
			p.changes = append(p.changes, priceEvent(a, record.CauseAlertDropped))
		}
	}
	for _, a := range wanted {
		if a.Price > 0 && !slices.ContainsFunc(p.standing, sameAs(a)) {
			p.standing, p.changes = append(p.standing, a), append(p.changes, priceEvent(a, record.CauseAlertSet))
		}
	}
	return p
}

func sameAs(a record.PriceAlert) func(record.PriceAlert) bool {
	return func(b record.PriceAlert) bool {
		return a.Symbol == b.Symbol && a.Price == b.Price && a.Above == b.Above && a.FromConfig == b.FromConfig
	}
}

func priceEvent(a record.PriceAlert, cause record.Cause) record.Event {
	return record.Event{Symbol: a.Symbol, Cause: cause, Particulars: record.Particulars{Price: risk.Price(a.Price)}}
}

// tell records an event of KindAlert.
func (p *priceAlerts) tell(event record.Event) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.replace(p.standing, event)
}

// replace makes a list the standing one, if the event that tells of it can be recorded. The caller holds mu.
func (p *priceAlerts) replace(standing []record.PriceAlert, event record.Event) error {
	event.Kind, event.Standing = record.KindAlert, standing
	if err := p.session.Tell(event); err != nil {
		return err
	}
	p.standing = standing
	return nil
}

// set adds an alert, which waits for a rise if its price is above the market's.
func (p *priceAlerts) set(symbol string, price float64) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	liveState, err := p.session.LiveState()
	symbol = p.spell(symbol)
	ticker, watched := liveState.Tickers[symbol]
	switch {
	case err != nil:
		return err
	case !watched:
		return risk.Refusal{Cause: risk.NotWatched}
	case !(price > 0 && price <= risk.MaxPrice):
		return errors.New("an alert needs a price above zero")
	case !ticker.Quote.Valid():
		return risk.Refusal{Cause: risk.NoQuote}
	case p.find(symbol, price) >= 0:
		return nil
	case len(p.standing) >= config.MaxPriceAlerts:
		return fmt.Errorf("a session has at most %d price alerts", config.MaxPriceAlerts)
	}
	a := record.PriceAlert{Symbol: symbol, Price: price, Above: price > ticker.Quote.Mid(), From: p.interval.Floor(liveState.Now)}
	// The forming bar counts unless it may have been there before the alert was set.
	if forming := ticker.Forming; forming.OpenTime != a.From || reaches(a, forming.Low, forming.High) {
		a.From += p.interval.Span(1)
	}
	return p.replace(append(slices.Clone(p.standing), a), priceEvent(a, record.CauseAlertSet))
}

func (p *priceAlerts) drop(symbol string, price float64) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	at := p.find(p.spell(symbol), price)
	if at < 0 {
		return errors.New("there is no alert at that price")
	}
	return p.replace(p.without(at), priceEvent(p.standing[at], record.CauseAlertDropped))
}

// split has the session settle a jump in a price, and puts the symbol's alerts into its new units.
// The lock keeps any price in those from being judged meanwhile.
func (p *priceAlerts) split(symbol string, newPerOld float64, settle func() error) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if err := settle(); err != nil || newPerOld == 1 {
		return err
	}
	symbol = p.spell(symbol)
	var converted []record.PriceAlert
	waits := func(a record.PriceAlert) bool { return a.Symbol == symbol && !a.Reached }
	for at := slices.IndexFunc(p.standing, waits); at >= 0; at = slices.IndexFunc(p.standing, waits) {
		a := p.standing[at]
		if err := p.replace(p.without(at), priceEvent(a, record.CauseAlertDropped)); err != nil {
			return err
		}
		a.Price, a.FromConfig = risk.Price(a.Price/newPerOld).Float(), false
		converted = append(converted, a)
	}
	for _, a := range converted {
		if err := p.replace(append(slices.Clone(p.standing), a), priceEvent(a, record.CauseAlertSet)); err != nil {
			return err
		}
	}
	return nil
}

func (p *priceAlerts) find(symbol string, price float64) int {
	return slices.IndexFunc(p.standing, func(a record.PriceAlert) bool { return a.Symbol == symbol && a.Price == price && !a.Reached })
}

// without returns the list as it is once one alert has ended.
func (p *priceAlerts) without(at int) []record.PriceAlert {
	standing := slices.Clone(p.standing)
	if standing[at].FromConfig {
		standing[at].Reached = true
		return standing
	}
	return slices.Delete(standing, at, at+1)
}

func reaches(a record.PriceAlert, low, high float64) bool {
	return !a.Reached && (a.Above && high >= a.Price || !a.Above && low <= a.Price)
}

// fire ends each alert that has been reached. The caller holds mu.
func (p *priceAlerts) fire(at exchange.Time, late bool, reached func(record.PriceAlert) bool) {
	for i := slices.IndexFunc(p.standing, reached); i >= 0; i = slices.IndexFunc(p.standing, reached) {
		event := priceEvent(p.standing[i], record.CauseFellTo)
		if event.Time, event.Late = at, late; p.standing[i].Above {
			event.Cause = record.CauseRoseTo
		}
		if p.replace(p.without(i), event) != nil {
			return // the session has ended, and its next run finds the price in the bars
		}
	}
}

func barReaches(a record.PriceAlert, bar exchange.Bar) bool {
	return bar.OpenTime >= a.From && reaches(a, bar.Low, bar.High)
}

// checkBar takes a closed bar, which may be one that was missed.
func (p *priceAlerts) checkBar(bar record.Bar) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.fire(bar.OpenTime+p.interval.Span(1), bar.Phase != record.PhaseLive, func(a record.PriceAlert) bool {
		return a.Symbol == bar.Symbol && barReaches(a, bar.Bar)
	})
}

func (p *priceAlerts) checkQuotes(liveState session.LiveState) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.fire(liveState.Now, false, func(a record.PriceAlert) bool {
		ticker := liveState.Tickers[a.Symbol]
		mid := ticker.Quote.Mid()
		return ticker.Quote.Valid() && (reaches(a, mid, mid) || barReaches(a, ticker.Forming))
	})
}

// followQuotes runs until the session or ctx ends.
func (p *priceAlerts) followQuotes(ctx context.Context) {
	for _, change := range p.changes {
		if p.tell(change) != nil {
			return
		}
	}
	poll := time.NewTicker(quoteEvery)
	defer poll.Stop()
	for {
		liveState, err := p.session.LiveState()
		if err != nil {
			return
		}
		p.checkQuotes(liveState)
		select {
		case <-poll.C:
		case <-ctx.Done():
			return
		}
	}
}
