// Package alert tells the operator what matters while they look away. Beside a running session it
// watches for their prices, rules and odds, which it records as events. It sends the events that
// they have chosen to a command and to URLs.
package alert

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"gptui/exchange"
	"gptui/internal/config"
	"gptui/internal/direction"
	"gptui/internal/session"
	"gptui/journal"
	"gptui/journal/record"
)

// Alerts is settings that have been checked.
type Alerts struct {
	settings     config.Alerts
	destinations []destination
	rules        []rule
}

// New checks that every destination could be used, and every rule run on bars of the interval.
func New(settings config.Alerts, interval exchange.Interval) (*Alerts, error) {
	destinations, err := destinationsOf(settings)
	if err != nil {
		return nil, err
	}
	rules, err := compileRules(settings.Rules, interval)
	if err != nil {
		return nil, err
	}
	return &Alerts{settings, destinations, rules}, nil
}

// Plans lists the rules, for a session to load the history that they look back on.
func (a *Alerts) Plans() (plans []*direction.Plan) {
	for _, r := range a.rules {
		plans = append(plans, r.plan)
	}
	return plans
}

// Watcher is a session with its alerts. As a session.Control it also takes the commands for price
// alerts, and says which destinations are failing.
type Watcher struct {
	session *session.Session
	prices  *priceAlerts
	closes  *closeAlerts
	senders []*sender
	// unwatched has the symbols that alerts name and the session does not watch.
	unwatched []string
}

// Watch readies the alerts of a session that has been opened but is not yet running. Spell gives
// a symbol as it was typed the session's name for it.
func (a *Alerts) Watch(s *session.Session, spell func(string) string) (*Watcher, error) {
	w := &Watcher{session: s}
	past, err := s.Reader().Context(journal.End, 0)
	if err != nil {
		return nil, err
	}
	interval := s.Reader().Header().Interval
	w.prices = newPriceAlerts(s, interval, spell, StandingIn(past), a.settings.Prices)
	w.closes = newCloseAlerts(s, a, spell, w.prices)
	w.unwatched = a.unwatched(s, spell)
	for _, to := range a.destinations {
		w.senders = append(w.senders, &sender{to: to, wants: a.settings.Wants})
	}
	return w, nil
}

func (a *Alerts) unwatched(s *session.Session, spell func(string) string) (symbols []string) {
	for _, price := range a.settings.Prices {
		symbols = append(symbols, price.Symbol)
	}
	for _, r := range a.rules {
		symbols = slices.Concat(symbols, r.Symbols, r.plan.Others)
	}
	liveState, _ := s.LiveState() // it fails only once the session has ended
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(symbols))), func(symbol string) bool {
		_, watched := liveState.Tickers[spell(symbol)]
		return watched
	})
}

// Run watches and sends until the session has ended and all is sent, or until ctx ends.
// Its error names the alerts that were left unsent.
func (w *Watcher) Run(ctx context.Context) error {
	var all sync.WaitGroup
	unsent := make([]error, len(w.senders))
	for i, sender := range w.senders {
		all.Go(func() { unsent[i] = sender.follow(ctx, w.session) })
	}
	all.Go(func() { w.prices.followQuotes(ctx) })
	all.Go(func() { w.closes.follow(ctx) })
	for _, symbol := range w.unwatched {
		w.session.Warn(fmt.Errorf("an alert names %s, and cannot fire until that is on the watchlist", symbol))
	}
	all.Wait()
	return errors.Join(unsent...)
}

// LiveState implements session.Control.
func (w *Watcher) LiveState() (session.LiveState, error) {
	liveState, err := w.session.LiveState()
	for _, sender := range w.senders {
		if failure := sender.failure.Load(); failure != nil {
			liveState.AlertFailures = append(liveState.AlertFailures, *failure)
		}
	}
	return liveState, err
}

// Symbols lists those that the venue trades.
func (w *Watcher) Symbols() ([]string, error) { return w.session.Symbols() }

// Send implements session.Control.
func (w *Watcher) Send(command record.Command) error {
	switch command.Action {
	case record.ActionAlert:
		return w.prices.set(command.Symbol, command.Ticket.Price)
	case record.ActionDropAlert:
		return w.prices.drop(command.Symbol, command.Ticket.Price)
	case record.ActionSplit:
		return w.prices.split(command.Symbol, command.NewPerOld, func() error { return w.session.Send(command) })
	}
	return w.session.Send(command)
}
