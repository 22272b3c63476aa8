package alert

import (
	"context"
	"fmt"

	"gptui/exchange"
	"gptui/internal/direction"
	"gptui/internal/session"
	"gptui/internal/view"
	"gptui/journal"
	"gptui/journal/record"
)

// closeAlerts takes each closed bar to the alerts that wait for one.
type closeAlerts struct {
	session *session.Session
	prices  *priceAlerts
	rules   []*ruleWatch
	odds    *oddsWatch // nil if none are wanted
	view    *view.Session

	gathered barClose
	anyLive  bool // since the odds were last judged
}

func newCloseAlerts(s *session.Session, a *Alerts, spell func(string) string, prices *priceAlerts) *closeAlerts {
	c := &closeAlerts{session: s, prices: prices, view: view.New(s.Reader().Header())}
	for _, r := range a.rules {
		c.rules = append(c.rules, newRuleWatch(r, s.Reader(), spell))
	}
	if a.settings.StopChance > 0 || a.settings.TargetChance > 0 {
		c.odds = &oddsWatch{stopChance: a.settings.StopChance, targetChance: a.settings.TargetChance}
	}
	return c
}

// follow runs until the session or ctx ends, or the journal cannot be read.
func (c *closeAlerts) follow(ctx context.Context) {
	types := journal.Bars
	if len(c.rules) > 0 {
		types |= journal.Forecasts | journal.Histories
	}
	for rec, err := range c.session.Follow(ctx, types) {
		if err == nil {
			err = c.take(rec)
		}
		if err != nil {
			c.session.Warn(fmt.Errorf("alerts on closed bars have stopped: %w", err))
			return
		}
	}
}

func (c *closeAlerts) take(rec record.Record) error {
	switch r := rec.(type) {
	case record.Bar:
		c.prices.checkBar(r)
		if r.OpenTime != c.gathered.open || c.gathered.markets == nil {
			if err := c.judgeRules(); err != nil {
				return err
			}
			c.gathered = barClose{r.OpenTime, map[string]direction.Market{}, map[string]bool{}}
		}
		live := r.Phase == record.PhaseLive
		c.gathered.markets[r.Symbol], c.gathered.live[r.Symbol] = direction.Market{Bar: &r.Bar}, live
		c.anyLive = c.anyLive || live
	case record.Forecast:
		if market, found := c.gathered.markets[r.Symbol]; found {
			c.gathered.markets[r.Symbol] = direction.Market{Bar: market.Bar, Prediction: &r.Prediction}
		}
	case record.History: // longer bars to warm up on
		if err := c.judgeRules(); err != nil {
			return err
		}
		for _, rule := range c.rules {
			clear(rule.trackers)
		}
	case nil:
		if err := c.judgeRules(); err != nil {
			return err
		}
		return c.judgeOdds()
	}
	return nil
}

func (c *closeAlerts) judgeRules() error {
	gathered := c.gathered
	c.gathered = barClose{}
	for _, rule := range c.rules {
		event, err := rule.step(gathered)
		if err != nil {
			return err
		}
		if event != nil {
			c.tell(*event)
		}
	}
	return nil
}

func (c *closeAlerts) judgeOdds() error {
	if c.odds == nil || !c.anyLive {
		return nil
	}
	c.anyLive = false
	liveState, err := c.session.LiveState()
	if err != nil {
		return err
	}
	update, err := view.Read(c.session.Reader(), c.view.Cursor(), liveState.Seq, view.Want{MostInFull: exchange.MaxSymbols})
	if err != nil {
		return err
	}
	c.view.Apply(update)
	for _, event := range c.odds.step(c.view, liveState.Now) {
		c.tell(event)
	}
	return nil
}

func (c *closeAlerts) tell(event record.Event) {
	_ = c.prices.tell(event) // it fails only once the session has ended
}
