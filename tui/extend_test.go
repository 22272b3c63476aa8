package tui

import (
	"testing"

	"gptui/internal/engine"
	"gptui/journal/record"
	"gptui/risk"
)

func TestARuleWithNoWordsGoesByItsName(t *testing.T) {
	const rule risk.Rule = "funding_window"
	m := newMarket(t)
	c := m.list("BTC", 67_412.5, 0.01)
	m.run(3, record.PhaseLive)
	for range 2 {
		m.pending = append(m.pending, m.books.StepClose(engine.Close{Bars: []engine.ClosedBar{m.closeBar(c, m.now, record.PhaseLive)}})...)
		m.now += m.reader.Header().Interval.Span(1)
	}
	for i, rec := range m.pending {
		if d, ok := rec.(record.Decision); ok {
			d.Side, d.Reason, d.Checks = risk.Flat, rule, append(d.Checks, risk.Check{Rule: rule, Value: 3, Limit: 2})
			m.pending[i] = d
		}
	}
	m.commit()
	o := m.live().resize(200, 60).sees("shut: funding_window check failed")
	o.keys("enter").sees("✗ funding_window 3.00 > 2.00").keys("5").sees("Bars skipped", "funding_window")
}

func TestAnotherViewGetsItsKey(t *testing.T) {
	o := newMarket(t).live()
	o.keys("7").misses("7 extra")
	o.tabs = append(o.tabs, tab{name: "extra", short: "extra", pane: &calibrationView{}})
	o.keys("7").sees("[7 extra]", "Where outcomes fell")
	o.keys("?").sees("1-7")
}
