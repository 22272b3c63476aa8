package alert

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"gptui/exchange"
	"gptui/internal/config"
	"gptui/internal/session"
	"gptui/journal/record"
	"gptui/risk"
)

// oneMarket is a session on X, in the middle of minute 10.
type oneMarket struct {
	ticker exchange.Ticker
	told   []record.Event
}

func (m *oneMarket) LiveState() (session.LiveState, error) {
	return session.LiveState{Now: exchange.Second.Span(630), Tickers: map[string]session.Ticker{"X": {Ticker: m.ticker}}}, nil
}

func (m *oneMarket) Tell(event record.Event) error {
	m.told = append(m.told, event)
	return nil
}

func (m *oneMarket) trade(p *priceAlerts, price, low, high float64) {
	m.ticker = exchange.Ticker{Quote: exchange.Quote{Bid: price, Ask: price}, Forming: barAt(10, low, high).Bar}
	liveState, _ := m.LiveState()
	p.checkQuotes(liveState)
}

// restart begins a run from what the last one recorded.
func (m *oneMarket) restart(configured ...config.PriceAlert) *priceAlerts {
	var earlier []record.PriceAlert
	if len(m.told) > 0 {
		earlier = m.told[len(m.told)-1].Standing
	}
	p := newPriceAlerts(m, exchange.Minute, strings.ToUpper, earlier, configured)
	for _, change := range p.changes {
		_ = p.tell(change)
	}
	return p
}

func (m *oneMarket) wantFired(t *testing.T, want ...string) {
	t.Helper()
	var got []string
	for _, event := range m.told {
		if (config.Alerts{}).Wants(event) {
			got = append(got, event.Text())
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func barAt(minute int, low, high float64) record.Bar {
	return record.Bar{Symbol: "X", Phase: record.PhaseCatchUp, Bar: exchange.Bar{OpenTime: exchange.Minute.Span(minute), Low: low, High: high}}
}

func TestAPriceAlertFiresOnceOnPricesAfterItWasSet(t *testing.T) {
	m := &oneMarket{}
	p := m.restart()
	m.trade(p, 100, 95, 101)
	for _, price := range []float64{97, 103, 103, 110, 80} {
		if err := p.set("x", price); err != nil {
			t.Fatal(err)
		}
	}
	m.trade(p, 100, 95, 101) // the low came before the alert at 97
	m.trade(p, 100, 95, 104) // a wick between two quotes
	m.trade(p, 105, 95, 105)
	if err := p.drop("x", 80); err != nil || p.drop("x", 80) == nil || p.set("y", 1) == nil {
		t.Errorf("dropping once gave %v, and twice, or setting another symbol's, must fail", err)
	}
	m.wantFired(t, "rose to your alert at 103")

	p = m.restart()
	for _, bar := range []record.Bar{barAt(9, 50, 200), barAt(10, 95, 105), barAt(11, 70, 105), barAt(12, 70, 105)} {
		p.checkBar(bar)
	}
	m.wantFired(t, "rose to your alert at 103", "fell to your alert at 97, while away")
	if len(p.standing) != 1 || p.standing[0].Price != 110 {
		t.Errorf("still waiting: %+v", p.standing)
	}
}

func TestAConfiguredAlertIsNotSetAgainByARestart(t *testing.T) {
	m, configured := &oneMarket{}, config.PriceAlert{Symbol: "X", Above: 105, Below: 90}
	m.trade(m.restart(configured), 106, 80, 106)
	m.trade(m.restart(configured), 106, 80, 106)
	m.wantFired(t, "rose to your alert at 105")
	m.trade(m.restart(), 85, 80, 106)
	m.wantFired(t, "rose to your alert at 105")
	m.trade(m.restart(configured), 85, 80, 106)
	m.wantFired(t, "rose to your alert at 105", "fell to your alert at 90")
}

func TestPriceAlertsGoThroughASplit(t *testing.T) {
	m, configured := &oneMarket{}, config.PriceAlert{Symbol: "X", Below: 80}
	p := m.restart(configured)
	m.trade(p, 100, 100, 100)
	if err := errors.Join(p.set("x", 120), p.split("x", 4, func() error { return nil })); err != nil {
		t.Fatal(err)
	}
	if p.split("x", 4, func() error { return errors.New("refused") }) == nil {
		t.Error("the session's refusal was lost")
	}
	p = m.restart(configured)
	m.trade(p, 25, 25, 25)
	m.wantFired(t)
	m.trade(p, 31, 25, 31)
	m.trade(p, 19, 19, 31)
	m.wantFired(t, "rose to your alert at 30", "fell to your alert at 20")
}

func TestOddsAreToldOnceEachTimeTheyRise(t *testing.T) {
	w, key := &oddsWatch{armed: map[exit]bool{}}, exit{"manual", "X", risk.ReasonStop}
	var told []int
	for i, chance := range []float64{0.9, 0.5, 0.85, 0.78, 0.9, 0.55, 0.7, 0.8} {
		if w.crosses(key, w.armed, chance, 0.8) {
			told = append(told, i)
		}
	}
	if !slices.Equal(told, []int{2, 7}) {
		t.Errorf("told at %v", told)
	}
}
