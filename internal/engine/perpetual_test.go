package engine

import (
	"testing"
	"time"

	"gptui/exchange"
	"gptui/journal/record"
	"gptui/risk"
)

// perpetualRig trades perpetuals for free, at up to ten times the equity and with no loss limits.
func perpetualRig(t *testing.T, symbols ...string) *rig {
	r := newRig(t, func(s *record.Settings) {
		s.Costs.FeeBps, s.Books[risk.Manual] = 0, risk.Policy{Role: risk.RoleManual, MaxLeverage: 10}
	}, symbols...)
	for _, symbol := range symbols {
		market := r.Market(symbol)
		market.Kind, market.MaintenanceMargin, market.TickSize = exchange.Perpetual, 0.01, dec("0.00000001")
		r.apply(record.Listing{Time: r.clock, Market: market, Watched: true})
		r.feed(symbol, exchange.StateLive)
	}
	return r
}

func (r *rig) fund(at exchange.Time, rate, mark float64) []record.Payment {
	return only[record.Payment](r.apply(record.Funding{Symbol: "AUSD", Funding: exchange.Funding{Time: at, Rate: rate, Mark: mark}}))
}

func TestFundingFallsOnWhoeverHeldAtTheInstant(t *testing.T) {
	r := perpetualRig(t, "AUSD")
	r.buy("AUSD", "3", 100, risk.Plan{})
	r.bar(100, none)
	settled := r.clock
	r.clock = r.clock.Add(time.Second)
	r.buy("AUSD", "-10", 100, risk.Plan{})
	r.restart()
	if paid := r.fund(settled, 0.0001, 101.5); len(paid) != 1 || !paid[0].Amount.Equal(dec("0.03045")) {
		t.Errorf("a long of 3 paid %+v", paid)
	}
	if paid := r.fund(settled.Add(time.Hour), 0.0002, 0); !paid[0].Amount.Equal(dec("-0.14")) {
		t.Errorf("a short of 7 paid %+v at the last close", paid)
	}
	if b := r.manual(); !b.Funding.Equal(dec("-0.10955")) || !b.Net().Equal(dec("0.10955")) || !b.Gross().IsZero() {
		t.Errorf("the account is %+v", b.Account)
	}
	if r.Accepts(record.Funding{Symbol: "AUSD", Funding: exchange.Funding{Time: settled}}) {
		t.Error("a settlement would be charged twice")
	}
}

func TestTheCostCheckCountsFundingThatFallsDue(t *testing.T) {
	r := perpetualRig(t, "AUSD")
	r.fund(r.clock.Add(-4*time.Minute), 0.01, 100)
	r.fund(r.clock.Add(-time.Minute), 0.01, 100)
	if d := r.bar(100, strong); d.Reason != risk.RuleCost {
		t.Errorf("before a settlement of 1%%, a long is %s %q", d.Side, d.Reason)
	}
	if d := r.bar(100, strong); d.Side != risk.Long {
		t.Errorf("after it, the gate is shut by %q", d.Reason)
	}
}

func TestAPerpetualIsValuedAtItsMark(t *testing.T) {
	r := perpetualRig(t, "AUSD")
	r.buy("AUSD", "10", 100, risk.Plan{})
	r.keep(r.StepClose(Close{Bars: []ClosedBar{{Bar: record.Bar{
		Symbol: "AUSD", Phase: record.PhaseLive, Mark: 102, Bar: exchange.Bar{OpenTime: r.clock, Open: 100, High: 105, Low: 100, Close: 105},
	}}}}))
	r.restart()
	if b := r.manual(); !b.Equity.Equal(dec("10020")) || !b.Position("AUSD").Mark.Equal(dec("102")) {
		t.Errorf("equity is %s at a mark of %s", b.Equity, b.Position("AUSD").Mark)
	}
}

func TestLiquidation(t *testing.T) {
	// 10,000 + 800(p-100) = 8p at p = 88.3838.
	for want, bar := range map[string]candle{
		"":                                {"AUSD", 100, 100, 88.5, 99, none},
		"manual -800 liquidation 88.3838": {"AUSD", 100, 100, 85, 99, none},
		"manual -800 liquidation 87.9995": {"AUSD", 88, 99, 85, 99, none},
	} {
		r := perpetualRig(t, "AUSD")
		r.settings.Costs.SpreadBps = 0.1
		r.buy("AUSD", "800", 100, risk.Plan{})
		r.restart()
		r.skipFills()
		if r.live(bar); want == "" {
			r.wantFills()
		} else {
			r.wantFills(want)
		}
	}
	r := perpetualRig(t, "AUSD", "BUSD")
	r.buy("AUSD", "400", 100, risk.Plan{})
	r.buy("BUSD", "-400", 100, risk.Plan{})
	r.skipFills()
	r.live(candle{"AUSD", 100, 100, 60, 100, none}, candle{"BUSD", 100, 100, 60, 100, none})
	r.wantFills() // a hedged book may have lost nothing in that wick
}

func TestASplitKeepsAPositionsValueAndExits(t *testing.T) {
	r := newRig(t, nil, "AUSD")
	r.buy("AUSD", "10", 90, risk.Plan{Stop: 84, Target: 120})
	r.order("AUSD", 90, risk.Ticket{Type: risk.Limit, Quantity: dec("1"), Price: 80})
	r.bar(90, none)
	r.skipFills()
	before := r.manual().Equity
	r.clock = r.clock.Add(90 * time.Second)
	r.apply(record.Command{Time: r.clock, Action: record.ActionSplit, Symbol: "AUSD", NewPerOld: 3})
	r.wantFills("manual -10 split 90", "manual 30 split 30")
	r.closeAt(someMidnight.Add(time.Minute), record.PhaseCatchUp, nil, flat("AUSD", 30, none))
	if b := r.manual(); !b.Equity.Equal(before) || len(b.Orders) != 2 || b.Position("AUSD").Exits.Target != 40 {
		t.Errorf("equity went from %s to %s, with the orders %+v", before, b.Equity, b.Orders)
	}
	r.missed(candle{"AUSD", 30, 30, 27, 29, none})
	r.wantFills("manual -30 stop 28 late")
}

func TestLiquidationComesBeforeAFartherExit(t *testing.T) {
	for want, plan := range map[string]risk.Plan{
		"manual -800 liquidation 88.3838": {Stop: 86, Target: 102}, "manual -800 stop 92": {Stop: 92},
	} {
		r := perpetualRig(t, "AUSD")
		r.buy("AUSD", "800", 100, plan)
		r.skipFills()
		r.live(candle{"AUSD", 100, 103, 85, 99, none})
		r.wantFills(want)
	}
}
