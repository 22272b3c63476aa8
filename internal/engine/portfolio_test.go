package engine

import (
	"fmt"
	"testing"
	"time"

	"gptui/exchange"
	"gptui/journal/record"
	"gptui/risk"
)

func TestBooksFollowTheirGates(t *testing.T) {
	r := newRig(t, nil, "AUSD")
	trade := func(mean float64, want ...string) record.Decision {
		t.Helper()
		d := r.bar(100, mean)
		r.quote("AUSD", 100)
		r.wantFills(want...)
		return d
	}
	// 0.5% of 10,000 over a loss of 1-exp(-0.04) and a round trip
	if d := trade(weak, "eager 12.07 gate 100"); d.Reason != risk.RuleCost || d.Size.Cap != risk.CapTail || d.Others[0].Side != risk.Long {
		t.Errorf("under cost: %+v", d)
	}
	trade(strong, "main 12.07 gate 100")
	trade(0.00101, "main -12.07 gate 100") // eager's target is within a quarter
	trade(-strong, "main -11.62 gate 100", "eager -12.07 gate 100", "eager -11.62 gate 100")
	trade(none, "main 11.62 gate 100", "eager 11.62 gate 100")

	if main := r.book(risk.Main); main.Trades != 2 || !main.Gross().IsZero() || !main.Net().Equal(main.Costs().Neg()) || !main.Cash.Equal(main.Equity) {
		t.Errorf("two round trips at one price: %+v", main.Account)
	}
}

func TestOnlyLiveBarsOnAFreshFeedTrade(t *testing.T) {
	r := newRig(t, nil, "AUSD")
	if d := only[record.Decision](r.closeIn(record.PhaseWarmUp, flat("AUSD", 100, strong)))[0]; d.Side != risk.Long || r.WantsQuote("AUSD") {
		t.Errorf("a warm-up bar is judged %s, want long as in a backtest, and no order", d.Side)
	}
	r.bar(100, strong)
	r.wantRefusal(r.quote("AUSD", 0), risk.NoQuote)
	r.quote("AUSD", 100)
	r.wantFills() // the entry has expired
	r.bar(100, weak)
	r.quote("AUSD", 100)
	r.wantFills("eager 12.07 gate 100")

	r.feed("AUSD", exchange.StateStale)
	if d := r.bar(100, strong); d.Reason != risk.RuleFeed {
		t.Errorf("on a stale feed the reason is %q", d.Reason)
	}
	r.quote("AUSD", 100)
	r.wantFills()
	r.feed("AUSD", exchange.StateLive)
	r.quote("AUSD", 100)
	r.wantFills("eager -12.07 gate 100") // the exit has waited
}

func TestAnAbsenceClosesAForecastsPositionAtTheFirstQuote(t *testing.T) {
	r := newRig(t, nil, "AUSD")
	r.bar(100, weak)
	r.quote("AUSD", 100)
	r.skipFills()
	r.restart()
	r.missed(flat("AUSD", 94, strong))
	r.missed(flat("AUSD", 101, strong))
	r.wantFills()
	r.feed("AUSD", exchange.StateLive)
	r.quote("AUSD", 102)
	r.wantFills("eager -12.07 absence 102 late")
	if away := r.book(risk.Eager).Away; !away.Equal(dec("24.14")) {
		t.Errorf("made %s while away, want 24.14", away)
	}
}

func TestSymbolsShareTheCapsWhateverTheirNames(t *testing.T) {
	for _, names := range [][2]string{{"AUSD", "ZUSD"}, {"ZUSD", "AUSD"}} {
		r := newRig(t, nil, names[0], names[1], "CEUR")
		sizes := map[string]risk.Size{}
		for _, d := range only[record.Decision](r.live(flat(names[0], 100, strong), flat(names[1], 50, strong), flat("CEUR", 100, strong))) {
			sizes[d.Symbol] = d.Size
		}
		// Each has half of the tail budget, and a symbol that cannot be traded none of it.
		if a, b := sizes[names[0]], sizes[names[1]]; !a.Quantity.Equal(dec("6.03")) || !b.Quantity.Equal(dec("12.07")) || r.WantsQuote("CEUR") {
			t.Errorf("%v: sizes are %+v and %+v", names, a, b)
		}
	}
}

func TestAPositionThatStaysKeepsItsPartOfTheCaps(t *testing.T) {
	r := newRig(t, func(s *record.Settings) {
		s.Books[risk.Main] = risk.Policy{Role: risk.RoleModel, RiskFraction: 1, MaxLeverage: 1, Skip: risk.SkippableRules()}
	}, "AUSD", "BUSD")
	r.live(flat("AUSD", 100, 0.006), flat("BUSD", 100, none))
	r.quote("AUSD", 100)
	r.live(flat("AUSD", 100, 0.006), flat("BUSD", 100, 0.009))
	r.quote("AUSD", 100)
	r.quote("BUSD", 100)
	if main := r.book(risk.Main); !main.Position("AUSD").Quantity.Equal(dec("60")) || !main.Position("BUSD").Quantity.Equal(dec("39.93")) {
		t.Errorf("it holds %s and %s, want the 60 that it had and what that leaves", main.Position("AUSD").Quantity, main.Position("BUSD").Quantity)
	}
}

func hedged(t *testing.T) *rig {
	r := newRig(t, nil, "AUSD", "BUSD")
	r.live(flat("AUSD", 100, none), flat("BUSD", 100, none))
	r.buy("AUSD", "49", 100, risk.Plan{})
	r.buy("BUSD", "-49", 100, risk.Plan{})
	r.skipFills()
	return r
}

func TestAHedgedBookIsValuedWhole(t *testing.T) {
	for name, move := range map[string]func(*rig){
		"together": func(r *rig) { r.live(flat("AUSD", 105, none), flat("BUSD", 105, none)) },
		"the long first": func(r *rig) {
			open := r.clock
			r.closeAt(open, record.PhaseLive, []string{"BUSD"}, flat("AUSD", 105, none))
			r.closeAt(open, record.PhaseLive, nil, flat("BUSD", 105, none))
		},
		"the long three bars late": func(r *rig) {
			open := r.clock
			for i := range 3 {
				r.closeAt(open+exchange.Minute.Span(i), record.PhaseCatchUp, []string{"AUSD"}, flat("BUSD", 105+float64(i), none))
			}
			for i := range 3 {
				r.closeAt(open+exchange.Minute.Span(i), record.PhaseCatchUp, nil, flat("AUSD", 105+float64(i), none))
			}
		},
	} {
		r := hedged(t)
		move(r)
		if b := r.manual(); b.Halts.Any() || b.Interim || !b.Peak.Equal(b.Capital) || !b.Gross().IsZero() || len(b.Orders) > 0 {
			t.Errorf("%s: %+v", name, b.Account)
		}
	}
}

func TestASymbolWithNoBarCountsAtItsLastPrice(t *testing.T) {
	r := hedged(t)
	r.live(flat("AUSD", 95, none))
	if !r.manual().Halts.DailyLoss {
		t.Error("a bar that is not awaited kept the limit from tripping")
	}
}

func TestLossLimitsTripByThemselvesAndSurviveARestart(t *testing.T) {
	r := newRig(t, nil, "AUSD")
	r.bar(100, none)
	r.buy("AUSD", "90", 100, risk.Plan{})
	r.order("AUSD", 100, risk.Ticket{Type: risk.Limit, Quantity: dec("1"), Price: 50})
	r.bar(85, none)
	r.quote("AUSD", 85)
	r.wantFills("manual 90 ticket 100", "manual -90 loss limit 85")
	r.restart()
	halts := &r.manual().Halts
	if *halts != (risk.Halts{DailyLoss: true, Drawdown: true}) || r.book(risk.Main).Halts.Any() || len(r.manual().Orders) > 0 {
		t.Fatalf("halts are %+v with orders %+v, want both limits in this book alone", *halts, r.manual().Orders)
	}
	r.command("AUSD", 85, record.Command{Action: record.ActionClearDrawdown, Book: risk.Manual})
	r.clock = (someMidnight + exchange.Day.Span(1)).Add(-2 * time.Minute)
	if r.bar(85, none); *halts != (risk.Halts{DailyLoss: true}) {
		t.Errorf("at 23:59: %+v", *halts)
	}
	if r.bar(85, none); halts.Any() {
		t.Errorf("at midnight: %+v", *halts)
	}
}

func TestALimitThatTripsAtMidnightHoldsForABar(t *testing.T) {
	r := newRig(t, nil, "AUSD")
	r.clock = (someMidnight + exchange.Day.Span(1)).Add(-2 * time.Minute)
	r.bar(100, strong)
	r.quote("AUSD", 100)
	r.skipFills()
	if d := r.bar(81, strong); d.Reason != risk.RuleHalt {
		t.Errorf("as the limit trips, the gate says %s %q", d.Side, d.Reason)
	}
	r.quote("AUSD", 81)
	r.wantFills("main -12.07 loss limit 81")
	if d := r.bar(81, strong); d.Side != risk.Long {
		t.Errorf("a bar into the new day, the gate is shut by %q", d.Reason)
	}
}

func TestADayEndsWithTheLastCloseOfEverythingHeld(t *testing.T) {
	r := hedged(t)
	last := (someMidnight + exchange.Day.Span(1)).Add(-time.Minute)
	r.closeAt(last, record.PhaseLive, []string{"BUSD"}, flat("AUSD", 101, none))
	r.closeAt(last, record.PhaseLive, nil, flat("BUSD", 102, none))
	if b := r.manual(); b.Day != r.clock || !b.DayStart.Equal(b.Equity) {
		t.Errorf("yesterday's loss counts against today: %+v", b.Account)
	}
	r.wantSaid("net result of 2024-10-04: manual -59.78")
}

func TestANewSymbolsHistoryLeavesTheBooksDayAlone(t *testing.T) {
	r := newRig(t, nil, "AUSD", "BUSD")
	r.bar(100, none)
	r.buy("AUSD", "1", 100, risk.Plan{})
	r.closeAt(someMidnight+exchange.Day.Span(3), record.PhaseWarmUp, nil, flat("BUSD", 100, none))
	if day := r.manual().Day; day != someMidnight {
		t.Errorf("its day is %s, though its own bars have still to come", day)
	}
}

func TestABookWithNothingLeftStops(t *testing.T) {
	r := newRig(t, nil, "AUSD")
	r.bar(100, -weak)
	r.quote("AUSD", 100)
	r.bar(1000, -weak)
	r.quote("AUSD", 1000)
	r.bar(1000, -weak)
	r.quote("AUSD", 1000)
	r.wantFills("eager -11.62 gate 100", "eager 11.62 loss limit 1000")
	r.wantRefusal(r.command("AUSD", 1000, record.Command{Action: record.ActionClearDrawdown, Book: risk.Eager}), risk.NoEquity)
}

func TestTheCostCheckCountsTheTickAndTheRealSpread(t *testing.T) {
	r := newRig(t, nil, "AUSD")
	r.bar(100, strong)
	records := r.apply(record.Quote{Symbol: "AUSD", Quote: exchange.Quote{Time: r.clock, Bid: 99.8, Ask: 100.2}})
	r.wantFills("eager 12.07 gate 100.2")
	if refusal := only[record.Event](records)[0].Refusal(); refusal.Cause != risk.WideSpread {
		t.Errorf("main was told %v", refusal)
	}
	r.apply(record.Listing{Time: r.clock, Watched: true, Market: exchange.Market{Symbol: "AUSD", QuoteAsset: "USD", TickSize: dec("1")}})
	r.feed("AUSD", exchange.StateLive)
	if d := r.bar(100, strong); d.Reason != risk.RuleCost {
		t.Errorf("with a tick of 100 bp the gate says %s %q", d.Side, d.Reason)
	}
}

func TestEveryBookIsExplainedAndAnIdleOneWritesNothing(t *testing.T) {
	r := newRig(t, func(s *record.Settings) {
		for i := range 29 {
			policy := risk.DefaultPolicy("")
			policy.Confidence = float64(i) / 100
			s.Books[fmt.Sprint("book", i)] = policy
		}
	}, "AUSD")
	r.clock = (someMidnight + exchange.Day.Span(1)).Add(-time.Minute)
	records := r.live(flat("AUSD", 100, 0.0005))
	d := only[record.Decision](records)[0]
	if len(records) != 3 || d.Others != nil {
		t.Errorf("32 idle books wrote %+v", records)
	}
	for book, want := range map[string]risk.Rule{"book3": risk.RuleCost, "book9": risk.RuleConfidence, risk.Main: risk.RuleConfidence} {
		if got := d.VerdictOf(book, r.settings); got.Side != risk.Flat || got.Reason != want {
			t.Errorf("%s: %+v, want %s", book, got, want)
		}
	}
	d = r.bar(100, 0.0025)
	if open, shut := d.VerdictOf("book20", r.settings), d.VerdictOf("book28", r.settings); open.Size.Cap != risk.CapTail || shut.Reason != risk.RuleConfidence {
		t.Errorf("got %+v and %+v", open, shut)
	}
	for _, check := range d.ChecksOf("book28", r.settings) {
		if own := check.Rule == risk.RuleConfidence; check.Pass == own || own && check.Limit != 0.28 {
			t.Errorf("book28's check is %+v", check)
		}
	}
}

func TestARoleAndNotANameTakesTickets(t *testing.T) {
	r := newRig(t, func(s *record.Settings) { s.Books["mine"] = risk.DefaultPolicy(risk.Manual) }, "AUSD")
	r.bar(100, none)
	ticket := record.Command{Action: record.ActionTicket, Book: "mine", Ticket: risk.Ticket{Quantity: dec("1")}}
	r.command("AUSD", 100, ticket)
	r.bar(100, none)
	r.restart()
	r.wantFills("mine 1 ticket 100")
	ticket.Book = risk.Main
	r.wantRefusal(r.command("AUSD", 100, ticket), risk.NotManual)
	if orders := r.book("mine").Orders; len(orders) > 0 {
		t.Errorf("a restart placed %+v", orders)
	}
}
