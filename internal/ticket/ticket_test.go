package ticket

import (
	"errors"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"gptui/exchange"
	"gptui/exchange/decimal"
	"gptui/internal/engine"
	"gptui/internal/view"
	"gptui/journal"
	"gptui/journal/record"
	"gptui/risk"
	"gptui/risk/calibration"
)

// rig is the real engine on made-up bars, so that what a draft promises can be held against what then happens.
type rig struct {
	*testing.T
	books   *engine.Portfolio
	session *view.Session
	now     exchange.Time
	prices  map[string]float64
	sigma   float64 // of a bar
	volume  float64
	funding exchange.Ticker
	random  *rand.Rand
}

const tick = 0.01

func newRig(t *testing.T) *rig {
	r := &rig{
		T: t, books: engine.NewPortfolio(exchange.Minute), session: view.New(record.Header{Interval: exchange.Minute}),
		now: exchange.Day.Span(20_000), prices: map[string]float64{"AUSDT": 1000, "BUSDT": 1000}, sigma: 0.001, volume: 1e4,
		random: rand.New(rand.NewPCG(1, 2)),
	}
	books := map[string]risk.Policy{risk.Main: risk.DefaultPolicy(risk.Main), risk.Manual: risk.DefaultPolicy(risk.Manual)}
	r.step(record.Start{Time: r.now, Settings: record.Settings{Capital: 10_000, Gate: risk.DefaultLimits(), Costs: risk.DefaultCosts(), Books: books}})
	for _, name := range []string{"AUSDT", "BUSDT"} {
		r.step(record.Listing{Time: r.now, Watched: true, Market: exchange.Market{
			Symbol: name, BaseAsset: name[:1], QuoteAsset: "USDT", TickSize: decimal.FromFloat(tick), StepSize: decimal.New(1, 5),
		}})
		r.step(record.Status{Time: r.now, Status: exchange.Status{Symbol: name, State: exchange.StateLive}})
	}
	r.close(150)
	return r
}

func (r *rig) fold(records []record.Record) {
	u := view.Update{Seq: r.session.Seq}
	for _, rec := range records {
		u.Seq++
		u.Entries = append(u.Entries, journal.Entry{Seq: u.Seq, Record: rec})
		if e, isEvent := rec.(record.Event); isEvent && e.Kind == record.KindRefused {
			r.Fatal(e.Text())
		}
	}
	r.session.Apply(u)
}

func (r *rig) step(input record.Input) { r.fold(r.books.Step(input)) }

// close ends some bars at the present prices. The symbols' outcomes are the same, as if they moved as one.
func (r *rig) close(bars int) {
	for range bars {
		var closing engine.Close
		miss := r.random.NormFloat64()
		for _, name := range []string{"AUSDT", "BUSDT"} {
			p, s := r.prices[name], r.sigma
			closing.Bars = append(closing.Bars, engine.ClosedBar{
				Bar: record.Bar{Symbol: name, Phase: record.PhaseLive, Bar: exchange.Bar{OpenTime: r.now, Open: p, High: p, Low: p, Close: p, Volume: r.volume}},
				ModelOutput: engine.ModelOutput{
					Outcome: &record.Outcome{Time: r.now - exchange.Minute.Span(1), Symbol: name, Score: calibration.Score{Model: calibration.Mark{Miss: miss}}},
					Forecast: &record.Forecast{Time: r.now, Symbol: name, Phase: record.PhaseLive, Prediction: record.Prediction{
						Sigma: s, Bands: record.Bands{-3 * s, -2 * s, -s, s, 2 * s, 3 * s},
					}},
				},
			})
		}
		r.now = r.now.Add(time.Minute)
		r.fold(r.books.StepClose(closing))
	}
}

func (r *rig) quote(symbol string) exchange.Quote {
	return exchange.Quote{Time: r.now + 1, Bid: r.prices[symbol], Ask: r.prices[symbol] + tick}
}

// trade moves A's market to a bid, which fills whatever it reaches.
func (r *rig) trade(bid float64) {
	r.prices["AUSDT"] = bid
	r.now++
	r.step(record.Quote{Symbol: "AUSDT", Quote: r.quote("AUSDT")})
}

func (r *rig) desk() Desk {
	return Desk{Session: r.session, Book: r.session.Book(risk.Manual), Now: r.now, Ticker: func(symbol string) exchange.Ticker {
		ticker := r.funding
		ticker.Quote = r.quote(symbol)
		return ticker
	}}
}

func (r *rig) draft(form Form) *Draft {
	r.Helper()
	if form.Symbol == "" {
		form.Symbol = "AUSDT"
	}
	d := r.desk().Draft(form)
	if d.Problem != nil {
		r.Fatalf("%+v: %v", form, d.Problem)
	}
	return d
}

func (r *rig) send(c record.Command) {
	quote := r.quote(c.Symbol)
	c.Time, c.Bid, c.Ask = quote.Time, quote.Bid, quote.Ask
	r.step(c)
}

func (r *rig) place(form Form) *Draft {
	r.Helper()
	form.Symbol = "AUSDT"
	d := r.draft(form)
	r.send(r.desk().Command(form, d))
	return d
}

func (r *rig) near(what string, got, want, tolerance float64) {
	r.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		r.Errorf("%s is %v, want %v", what, got, want)
	}
}

func (r *rig) net() float64 { return r.desk().Book.Net().Float() }

func TestWhatADraftPromisesIsWhatTheEngineBooks(t *testing.T) {
	for _, c := range []struct {
		name   string
		before *Form
		form   Form
		bids   []float64
		target bool
	}{
		{"a stop", nil, Form{Size: "risk 40", Stop: "980"}, []float64{980}, false},
		{"a short's stop", nil, Form{Short: true, Size: "risk 0.4%", Stop: "1020"}, []float64{1020 - tick}, false},
		{"a target", nil, Form{Size: "2", Target: "1030"}, []float64{1031}, true},
		{"a limit entry", nil, Form{Entry: "990", Size: "risk 40", Stop: "1%"}, []float64{989, 980.1}, false},
		{"a stop entry", nil, Form{Entry: "1010", Size: "risk 40", Stop: "1000"}, []float64{1010 - tick, 1000}, false},
		{"an addition", &Form{Size: "1", Stop: "980"}, Form{Size: "risk 40"}, []float64{980}, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := newRig(t)
			if c.before != nil {
				r.place(*c.before)
			}
			d := r.place(c.form)
			if d.Rests {
				r.near("the waiting order's result at its stop", r.desk().Waiting(r.desk().Book.Orders[0]).AtStop, d.AtStop, 1e-9)
			}
			for _, bid := range c.bids {
				r.trade(bid)
			}
			if c.target {
				r.near("the result at the target", r.net(), d.AtTarget, 0.01)
				return
			}
			r.near("the promised result at the stop", d.AtStop, -40, 0.01)
			r.near("the result at the stop", r.net(), -40, 0.05)
		})
	}
}

func TestAProposalLosesItsBudgetWithCostsAndNoMore(t *testing.T) {
	r := newRig(t)
	d := r.draft(Form{Hold: "1h"})
	r.near("the loss in a shock", d.AtTail, -50, 0.3)
	r.near("the book's risk", d.RiskAfter.TailLoss, 50, 0.01)
	r.near("the expected result", d.Expected, -d.Cost, 1e-9)
	if d.AtTail < -50 || d.Cap != risk.CapTail || d.Cost < 4 {
		t.Errorf("%v at the tail, with costs of %v, set by %v", d.AtTail, d.Cost, d.Cap)
	}
}

func TestAHedgeFreesBudgetAndMoreOfTheSameFindsNone(t *testing.T) {
	r := newRig(t)
	first := r.place(Form{Hold: "1h"})
	if hedge := r.draft(Form{Symbol: "BUSDT", Short: true, Hold: "1h"}); hedge.Quantity.Float() > -first.Quantity.Float() {
		t.Errorf("against %v, a hedge is proposed at %v", first.Quantity, hedge.Quantity)
	}
	if more := r.desk().Draft(Form{Symbol: "BUSDT", Hold: "1h"}); more.Quantity.Float() > 0.01 {
		t.Errorf("in a full book, %v more is proposed", more.Quantity)
	}
}

func TestTheRiskThatADraftPromisesIsTheBooksAfterwards(t *testing.T) {
	r := newRig(t)
	for _, form := range []Form{
		{Short: true, Size: "0.6", Hold: "8h"}, {Entry: "980", Size: "0.3"}, {Size: "1", Hold: "1h"}, {Short: true, Size: "0.1"},
	} {
		promised := r.place(form).RiskAfter.TailLoss
		r.near("the book's risk", r.desk().Risk().TailLoss, promised, 0.01)
	}
}

func TestBandsThatCollapseInAFrozenMarketRaiseNoSize(t *testing.T) {
	r := newRig(t)
	form := Form{Hold: "1h", Stop: "2 sigma"}
	sound := r.draft(form)
	for r.volume = 0; r.sigma > 0.00005; r.sigma *= 0.95 {
		r.close(1)
	}
	frozen := r.draft(form)
	if frozen.Outlook.Doubt != risk.RuleSettled || frozen.Quantity.GreaterThan(sound.Quantity) || frozen.Stop > sound.Stop {
		t.Errorf("doubt %q, size %v for %v, stop %v for %v", frozen.Outlook.Doubt, frozen.Quantity, sound.Quantity, frozen.Stop, sound.Stop)
	}
	r.now = r.now.Add(time.Hour)
	if doubt := r.draft(form).Outlook.Doubt; doubt != risk.RuleFeed {
		t.Errorf("an hour with no bar gives the doubt %q", doubt)
	}
}

func TestALossLimitThatComesBeforeTheStopIsShown(t *testing.T) {
	r := newRig(t)
	d := r.place(Form{Size: "50%", Stop: "10%"})
	if d.Limit != record.CauseDailyLoss || r.desk().Standing("AUSDT").Limit != d.Limit {
		t.Fatalf("the limit is %q", d.Limit)
	}
	for _, c := range []struct {
		above  float64
		halted bool
	}{{0.1, false}, {-0.1, true}} {
		r.prices["AUSDT"] = d.LimitPrice + c.above
		if r.close(1); r.desk().Book.Halts.DailyLoss != c.halted {
			t.Errorf("%v from %v, halted is not %v", c.above, d.LimitPrice, c.halted)
		}
	}
}

func TestAProposalStaysWithinWhatTheDayHasLeft(t *testing.T) {
	r := newRig(t)
	r.place(Form{Size: "risk 190", Stop: "950"})
	r.trade(950)
	r.close(1)
	d := r.draft(Form{Hold: "1h", Stop: "2 sigma"})
	if r.near("the loss at the stop", d.AtStop, -10, 0.1); d.Cap != CapLossLimit || d.Limit != "" {
		t.Errorf("set by %q, and closed by %q", d.Cap, d.Limit)
	}
}

func TestFundingIsCountedUntilTheDeadline(t *testing.T) {
	r := newRig(t)
	r.funding = exchange.Ticker{FundingRate: 0.001, FundingTime: r.now.Add(2 * time.Hour), FundingEvery: 8 * exchange.Hour}
	for hold, want := range map[string]float64{"1h": 0, "3h": 1, "11h": 2, "": 3} {
		d := r.draft(Form{Size: "1", Hold: hold})
		r.near("a long's funding over "+hold, d.Funding, want, 0.001)
		r.near("its expected result", d.Expected, -d.Cost-want, 0.001)
		r.near("a short's", r.draft(Form{Size: "1", Hold: hold, Short: true}).Funding, -want, 0.001)
	}
}

func TestEveryWayToWriteAField(t *testing.T) {
	r := newRig(t)
	for size, want := range map[string]float64{"0.5": 0.5, "0.5 a": 0.5, "1,500 USDT": 1.5, "10%": 1, "500usdt": 0.5} {
		r.near(size, r.draft(Form{Size: size}).Quantity.Float(), want, 1e-4)
	}
	hour := 0.001 * math.Sqrt(60)
	for stop, want := range map[string]float64{
		"950": 950, "2%": 980, "-2 %": 980, "2 sigma": 1000 * math.Exp(-2*hour), "1.5σ": 1000 * math.Exp(-1.5*hour), "4s": 1000 * math.Exp(-4*hour), "none": 0,
	} {
		r.near(stop, r.draft(Form{Size: "1", Hold: "1h", Stop: stop}).Stop, want, 0.02)
	}
	r.near("2r", r.draft(Form{Size: "1", Short: true, Stop: "1010", Target: "2R"}).Target, 980, 0.03)
	r.near("a trail's first stop", r.draft(Form{Size: "1", Trail: "1%"}).Exits.Stop, 990, 0.02)
	for entry, want := range map[string]risk.OrderType{
		"": risk.Market, "market": risk.Market, "990": risk.Limit, "1,010": risk.Stop, "1010 limit": risk.Limit, "1%": risk.Limit, "stop 1%": risk.Stop,
	} {
		if got := r.draft(Form{Size: "1", Entry: entry}).Type; got != want {
			t.Errorf("%q makes a %s order", entry, got)
		}
	}
}

func TestMistakesAreRefusedWithTheirReason(t *testing.T) {
	r := newRig(t)
	for form, want := range map[Form]string{
		{Size: "1,5"}: "write the size", {Size: "0,500"}: "write the size", {Size: "-1"}: "write the size", {Size: "NaN"}: "write the size",
		{Size: "5 eur"}: "write the size", {Size: "1e99"}: "write the size", {Size: "0"}: "minimum", {Size: "200%"}: "max_leverage",
		{Size: "risk 50"}: "needs a stop", {Size: "risk 50", Stop: "1100"}: "no size", {Target: "2r"}: "needs a stop",
		{Stop: "+2%"}: "must be below", {Stop: "150%"}: "not at a possible price", {Stop: "soon"}: "write the stop",
		{Trail: "300"}: "write the trail", {Trail: "80%"}: "trail must be", {Hold: "-1h"}: "holding time", {Hold: "99w"}: "at most a year",
		{Entry: "990 stop"}: "already past",
	} {
		form.Symbol = "AUSDT"
		if problem := r.desk().Draft(form).Problem; problem == nil || !strings.Contains(problem.Error(), want) {
			t.Errorf("%+v: got %v, want %q", form, problem, want)
		}
	}
	if _, err := Level("stop", "2 sigma", 100, false, nil); !errors.Is(err, ErrNoForecast) {
		t.Errorf("sigmas with no bands: %v", err)
	}
}

func TestExitsAreChangedAndRemoved(t *testing.T) {
	for _, c := range []struct {
		form Form
		drop risk.ExitSet
		want risk.Exits
	}{
		{Form{Stop: "970"}, 0, risk.Exits{Stop: 970, Target: 1050, Trail: 0.05}},
		{Form{}, risk.ExitTrail | risk.ExitTarget, risk.Exits{Stop: 960}},
		{Form{}, risk.ExitStop, risk.Exits{Target: 1050}},
		{Form{Trail: "1%"}, risk.ExitStop, risk.Exits{Stop: 990, Target: 1050, Trail: 0.01}},
	} {
		r := newRig(t)
		r.place(Form{Size: "1", Hold: "1h", Stop: "960", Target: "1050", Trail: "5%"})
		c.form.Symbol = "AUSDT"
		d, command := r.desk().SetExits(c.form, c.drop|risk.ExitDeadline)
		r.send(command)
		got := r.desk().Book.Position("AUSDT").Exits
		if got.From, d.Exits.From = 0, 0; got != c.want || d.Exits != c.want || d.Problem != nil {
			t.Errorf("%+v %+v: promised %+v (%v), got %+v", c.form, c.drop, d.Exits, d.Problem, got)
		}
	}
}

func TestARestingEntryIsAmendedOrReplaced(t *testing.T) {
	r := newRig(t)
	r.place(Form{Entry: "990", Size: "9", Stop: "980"})
	only := func() risk.Order {
		if orders := r.desk().Book.Orders; len(orders) != 1 {
			t.Fatalf("the orders are %+v", orders)
		}
		return r.desk().Book.Orders[0]
	}
	id := only().ID
	if r.place(Form{Entry: "985", Size: "9", Stop: "980", Replaces: id}); only().ID != id || only().Price != 985 {
		t.Errorf("amended to %+v", only())
	}
	if r.place(Form{Entry: "985", Size: "9", Stop: "980", Trail: "1%", Replaces: id}); only().Plan.Trail != 0.01 {
		t.Errorf("it has no trail: %+v", only())
	}
	if r.place(Form{Entry: "985", Size: "9", Trail: "1%", Replaces: id}); only().Plan != (risk.Plan{Stop: 975.15, Trail: 0.01}) {
		t.Errorf("its trail does not start afresh: %+v", only())
	}
	if r.place(Form{Entry: "985", Size: "9", Replaces: id}); only().ID != id || only().Plan != (risk.Plan{}) {
		t.Errorf("its exits stay: %+v", only())
	}
	if r.place(Form{Entry: "1010", Size: "9", Replaces: id}); only().Type != risk.Stop || only().ID != id {
		t.Errorf("it is still a limit order: %+v", only())
	}
	if r.place(Form{Size: "9", Replaces: id}); r.desk().Book.Position("AUSDT").Quantity.IsZero() {
		t.Error("it did not fill at the market")
	}
}

func TestAnEntryBeyondThePositionsStopOpensANewPosition(t *testing.T) {
	r := newRig(t)
	r.place(Form{Size: "1", Stop: "980"})
	if d := r.draft(Form{Entry: "970", Size: "1"}); !d.Afresh || d.Exits.Stop != 0 {
		t.Errorf("it counts on a stop that will have gone: %+v", d.Exits)
	}
	d := r.place(Form{Entry: "970", Size: "risk 40", Stop: "950"})
	r.near("the promised result at the stop", d.AtStop, -40, 0.01)
	r.near("the waiting order's", r.desk().Waiting(r.desk().Book.Orders[1]).AtStop, -40, 0.01)
	r.trade(980)
	first := r.net()
	r.trade(969)
	r.trade(950)
	r.near("the second position's result", r.net()-first, -40, 0.05)
}

func TestNoFormGivesAFigureThatIsNotANumber(t *testing.T) {
	levels := []string{"", "", "0.001", "1e15", "1e-20", "990", "1010", "99.9999%", "+1e14%", "0%", "0 sigma", "1e9 sigma", "limit", "stop 0", "1e9r", "1%"}
	sizes := []string{"", "0", "1", "1e15", "1e15 usdt", "1e15%", "risk 1%", "risk 1e15", "1e-20"}
	for _, held := range []Form{{}, {Size: "1", Stop: "980"}, {Size: "1", Short: true}} {
		r := newRig(t)
		if held.Size != "" {
			r.place(held)
		}
		of := func(choices ...string) string { return choices[r.random.IntN(len(choices))] }
		for i := range 1000 {
			form := Form{
				Symbol: "AUSDT", Short: i%2 == 0, Entry: of(levels...), Hold: of("", "1s", "1h", "9999d"), Size: of(sizes...),
				Stop: of(levels...), Target: of(levels...), Trail: of("", "", "1%", "200%", "9 sigma"),
			}
			d := r.desk().Draft(form)
			sum := d.AtStop + d.AtTarget + d.AtTail + d.Expected + d.Cost + d.FillChance + d.RiskAfter.TailLoss
			if d.Problem == nil && (math.IsNaN(sum) || math.IsInf(sum, 0) || form.Stop == "0.001" && d.Exits.Stop == 0 && !d.Reduces()) {
				t.Fatalf("%+v gives %+v", form, d)
			}
			r.desk().SetExits(form, 0)
		}
	}
}
