package view

import (
	"slices"
	"testing"

	"gptui/exchange"
	"gptui/journal"
	"gptui/journal/record"
	"gptui/risk"
)

// That a seek folds to the same as playing through is tested on whole frames, in package tui.

func folded(records ...record.Record) *Session {
	s, u := New(record.Header{}), Update{}
	for _, rec := range records {
		u.Seq++
		u.Entries = append(u.Entries, journal.Entry{Seq: u.Seq, Record: rec})
	}
	s.Apply(u)
	return s
}

func TestFloodsPushOutNeitherNotesNorTheGoodFit(t *testing.T) {
	records := []record.Record{record.Event{Kind: record.KindNote}, record.Fit{Symbol: "A", Time: 7}}
	for i := range 2 * KeepBars {
		records = append(records, record.Event{Kind: record.KindFill}, record.Fill{}, record.Fit{Symbol: "A", Failure: "no"},
			record.Bar{Symbol: "A", Bar: exchange.Bar{OpenTime: exchange.Time(i)}})
	}
	s := folded(records...)
	a := s.Symbol("A")
	got := []int{len(s.Events), len(s.Fills), len(a.Fits), len(a.Bars)}
	if want := []int{1 + journal.ContextEvents, journal.ContextFills, journal.ContextFits, KeepBars}; !slices.Equal(got, want) {
		t.Errorf("kept %v events, fills, fits and bars; want %v", got, want)
	}
	if s.Events[0].Kind != record.KindNote || a.GoodFit.Time != 7 {
		t.Errorf("the oldest event is %+v and the good fit %+v", s.Events[0], a.GoodFit)
	}
}

func TestNearness(t *testing.T) {
	confidence := risk.Check{Rule: risk.RuleConfidence, Value: 0.05, Limit: 0.1}
	cost, stale := risk.Check{Rule: risk.RuleCost, Value: 5, Limit: 20}, risk.Check{Rule: risk.RuleFeed}
	for _, c := range []struct {
		checks  []risk.Check
		skipped []risk.Rule
		want    float64
	}{
		{[]risk.Check{{Rule: risk.RuleCost, Pass: true}}, nil, 1},
		{[]risk.Check{confidence, cost}, nil, 0.25},
		{[]risk.Check{confidence, cost}, []risk.Rule{risk.RuleCost}, 0.5},
		{[]risk.Check{confidence, stale}, nil, 0},
	} {
		if got := (Bar{Decision: &record.Decision{Checks: c.checks}}).Nearness(c.skipped); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestCurveHoldsItsValueUntilTheNextPoint(t *testing.T) {
	got := Curve{{10, 1}, {25, 2}, {40, 3}}.Sample(0, 40, 5)
	if want := []float64{0, 1, 1, 2, 3}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
