package engine

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shopspring/decimal"

	"gptui/exchange"
	"gptui/internal/forecast"
	"gptui/journal"
	"gptui/risk"
)

var dec = decimal.RequireFromString

// rig drives a desk with forecasts of the test's choosing.
type rig struct {
	*testing.T
	desk     *Desk
	settings journal.Settings
	now      exchange.Time
	all      []journal.Entry
}

// Means for a sigma of 1%: one that opens every gate, one that is under cost, and none.
const strong, weak, none = 0.005, 0.002, 0.0

func newRig(t *testing.T, symbols ...string) *rig {
	r := &rig{T: t, desk: NewDesk(exchange.Minute), now: exchange.Day.Span(20_000)}
	r.settings = journal.Settings{Capital: 10_000, Gate: risk.DefaultLimits(), Costs: risk.DefaultCosts(), Books: map[string]risk.Policy{}}
	r.settings.Gate.SettleBars = 1
	for _, name := range []string{risk.Main, risk.Eager, risk.Manual} {
		r.settings.Books[name] = risk.DefaultPolicy(name)
	}
	r.apply(journal.Start{Time: r.now, Settings: r.settings})
	for _, name := range symbols {
		market := exchange.Market{Symbol: name, QuoteAsset: name[1:], StepSize: dec("0.01"), MinNotional: dec("5")}
		r.apply(journal.Listing{Time: r.now, Market: market, Watched: true})
		r.state(name, exchange.StateLive)
	}
	return r
}

func (r *rig) step(input journal.Input, model Modelled) []journal.Record {
	out := slices.Clone(r.desk.Apply(input, model))
	for _, record := range out {
		r.all = append(r.all, journal.Entry{Record: record})
	}
	return out
}

func (r *rig) apply(input journal.Input) []journal.Record { return r.step(input, Modelled{}) }

func (r *rig) state(symbol string, state exchange.State) {
	r.apply(journal.Status{Time: r.now, Status: exchange.Status{Symbol: symbol, State: state}})
}

func (r *rig) barIn(phase journal.Phase, symbol string, price, mean float64) journal.Decision {
	bar := exchange.Bar{OpenTime: r.now, Open: price, High: price, Low: price, Close: price, Volume: 1e6}
	f := forecast.Forecast{Mean: mean, Sigma: 0.01, Bands: forecast.Bands{-0.04, -0.02, -0.01, 0.01, 0.02, 0.04}}
	f.Ahead = []forecast.Horizon{{Bars: 15, Bands: f.Bands}, {Bars: 60, Bands: f.Bands}}
	made := Modelled{Forecast: &journal.Forecast{Time: r.now, Symbol: symbol, Phase: phase, Forecast: f}}
	r.now = r.now.Add(time.Minute)
	return only[journal.Decision](r.step(journal.Bar{Symbol: symbol, Phase: phase, Bar: bar}, made))[0]
}

func (r *rig) bar(price, mean float64) journal.Decision {
	return r.barIn(journal.PhaseLive, "AUSD", price, mean)
}

func (r *rig) quoteOf(symbol string, price float64) []journal.Record {
	return r.apply(journal.Quote{Symbol: symbol, Quote: exchange.Quote{Time: r.now, Bid: price, Ask: price}})
}

func (r *rig) command(c journal.Command) []journal.Record {
	c.Time, c.Symbol = r.now, "AUSD"
	return r.apply(c)
}

func (r *rig) ticket(quantity string, stop, target float64) {
	r.command(journal.Command{Action: journal.ActionTicket, Ticket: risk.Ticket{Quantity: dec(quantity), Stop: stop, Target: target, Hold: time.Hour}})
}

// wantFills offers a quote and compares the fills, each as "book quantity reason".
func (r *rig) wantFills(price float64, want ...string) {
	r.Helper()
	var got []string
	for _, f := range only[journal.Fill](r.quoteOf("AUSD", price)) {
		text := f.Book + " " + f.Quantity.String() + " " + string(f.Reason)
		if f.Late {
			text += " late"
		}
		got = append(got, text)
	}
	if !slices.Equal(got, want) {
		r.Errorf("fills at %v: got %q, want %q", price, got, want)
	}
}

func (r *rig) wantRefusal(records []journal.Record, want string) {
	r.Helper()
	events := only[journal.Event](records)
	if len(only[journal.Fill](records)) > 0 || len(events) == 0 || events[0].Kind != journal.KindRefused || !strings.Contains(events[0].Text, want) {
		r.Errorf("got %+v, want only a refusal that says %q", records, want)
	}
}

// restart replaces the desk with one rebuilt from the records.
func (r *rig) restart() {
	r.desk = NewDesk(exchange.Minute)
	r.desk.Restore(r.all)
	r.apply(journal.Start{Time: r.now, Settings: r.settings})
}

func only[T journal.Record](records []journal.Record) (found []T) {
	for _, record := range records {
		if r, ok := record.(T); ok {
			found = append(found, r)
		}
	}
	return found
}

func TestBooksFollowTheirGates(t *testing.T) {
	r := newRig(t, "AUSD")
	if d := r.bar(100, weak); d.Side != risk.Flat || d.Reason != risk.RuleCost || d.Size.Cap != risk.CapTail || d.Others[0].Side != risk.Long {
		t.Errorf("under cost: %+v", d)
	}
	r.wantFills(100, "eager 12.75 gate") // 0.5% of 10,000 over a loss of 1-exp(-0.04)
	r.bar(100, strong)
	r.wantFills(100, "main 12.75 gate")
	r.bar(100, 0.00101)
	r.wantFills(100, "main -12.75 gate") // eager's target is within a quarter
	r.bar(100, -strong)
	r.wantFills(100, "main -12.24 gate", "eager -12.75 gate", "eager -12.25 gate")
	r.bar(100, none)
	r.wantFills(100, "main 12.24 gate", "eager 12.25 gate")

	if main := r.desk.book(risk.Main).account; main.Trades != 2 || !main.Gross().IsZero() || !main.Net().Equal(main.Costs().Neg()) || !main.Cash.Equal(main.Equity) {
		t.Errorf("two round trips at one price: %+v", main)
	}
}

func TestOnlyLiveBarsOnAFreshFeedTrade(t *testing.T) {
	r := newRig(t, "AUSD")
	if d := r.barIn(journal.PhaseWarmUp, "AUSD", 100, strong); d.Side != risk.Long {
		t.Errorf("a warm-up bar is judged %s, want long as in a backtest", d.Side)
	}
	r.wantFills(100)
	r.bar(100, strong)
	r.wantRefusal(r.quoteOf("AUSD", 0), "no fresh quote")
	r.wantFills(100) // the entry has expired
	r.bar(100, weak)
	r.wantFills(100, "eager 12.75 gate")

	r.state("AUSD", exchange.StateStale)
	if d := r.bar(100, strong); d.Reason != risk.RuleFeed {
		t.Errorf("on a stale feed the reason is %q", d.Reason)
	}
	r.wantFills(100)
	r.state("AUSD", exchange.StateLive)
	r.wantFills(100, "eager -12.75 gate") // the exit has waited
}

func TestAbsenceFlattensAutomaticBooksAndChecksStops(t *testing.T) {
	r := newRig(t, "AUSD")
	r.bar(100, weak)
	r.ticket("1", 95, 0)
	r.wantFills(100, "eager 12.75 gate", "manual 1 ticket")
	r.restart()
	r.barIn(journal.PhaseCatchUp, "AUSD", 94, strong)
	r.barIn(journal.PhaseCatchUp, "AUSD", 101, strong)
	r.wantFills(101)
	r.state("AUSD", exchange.StateLive)
	r.wantFills(102, "eager -12.75 absence late", "manual -1 stop late")
	if away := r.desk.book(risk.Manual).account.Away; !away.Equal(dec("2")) {
		t.Errorf("made %s while away, want 2", away)
	}
}

func TestTicketsEndByTheirPlan(t *testing.T) {
	r := newRig(t, "AUSD")
	r.bar(100, none)
	r.ticket("-2.019", 105, 90)
	r.wantFills(100, "manual -2.01 ticket")
	r.wantFills(104)
	r.wantFills(90, "manual 2.01 target")

	r.ticket("1", 0, 0)
	r.wantFills(100, "manual 1 ticket")
	r.ticket("-3", 0, 0)
	r.wantFills(100, "manual -1 ticket", "manual -2 ticket")
	r.now = r.now.Add(time.Hour)
	r.wantFills(100, "manual 2 time")

	r.ticket("101", 0, 0)
	r.wantRefusal(r.quoteOf("AUSD", 100), "max_leverage")
	r.ticket("0.04", 0, 0)
	r.wantRefusal(r.quoteOf("AUSD", 100), "minimum")
}

func TestHaltsBlockEntriesButNeverExits(t *testing.T) {
	r := newRig(t, "AUSD")
	r.bar(100, none)
	r.ticket("0.05", 0, 0)
	r.wantFills(100, "manual 0.05 ticket")
	r.command(journal.Command{Action: journal.ActionHalt})
	r.restart()
	r.state("AUSD", exchange.StateLive)
	if d := r.bar(50, strong); d.Reason != risk.RuleHalt {
		t.Errorf("after a restart the reason is %q, want the halt", d.Reason)
	}
	r.ticket("1", 0, 0)
	r.wantRefusal(r.quoteOf("AUSD", 50), "halted")
	r.command(journal.Command{Action: journal.ActionClose})
	r.wantFills(50, "manual -0.05 operator") // under the minimum, too
	r.command(journal.Command{Action: journal.ActionResume})
	if d := r.bar(50, strong); d.Side != risk.Long {
		t.Errorf("after resuming the gate is shut by %q", d.Reason)
	}
}

func TestLossLimitsTripByThemselvesAndSurviveARestart(t *testing.T) {
	r := newRig(t, "AUSD")
	r.bar(100, none)
	r.ticket("90", 0, 0)
	r.wantFills(100, "manual 90 ticket")
	r.bar(85, none)
	r.wantFills(85, "manual -90 loss limit")
	r.restart()
	halts := &r.desk.book(risk.Manual).account.Halts
	if *halts != (risk.Halts{DailyLoss: true, Drawdown: true}) || r.desk.book(risk.Main).account.Halts.Any() {
		t.Fatalf("halts are %+v, want both limits in this book alone", *halts)
	}
	r.command(journal.Command{Action: journal.ActionClearDrawdown, Book: risk.Manual})
	r.now = exchange.Day.Span(20_001).Add(-2 * time.Minute)
	if r.bar(85, none); *halts != (risk.Halts{DailyLoss: true}) {
		t.Errorf("at 23:59: %+v", *halts)
	}
	if r.bar(85, none); halts.Any() {
		t.Errorf("at midnight: %+v", *halts)
	}
}

func TestSymbolsShareABooksBudgetAndCurrency(t *testing.T) {
	r := newRig(t, "AUSD", "BUSD", "CEUR")
	if d := r.barIn(journal.PhaseLive, "CEUR", 100, strong); d.Side != risk.Long || r.desk.WantsQuote("CEUR") {
		t.Errorf("another currency must be judged but not traded: %+v", d)
	}
	r.bar(100, strong)
	if d := r.barIn(journal.PhaseLive, "BUSD", 100, strong); !d.Size.Quantity.IsZero() || d.Size.Cap != risk.CapTail {
		t.Errorf("an order in AUSD has used the tail budget, yet BUSD gets %+v", d.Size)
	}
	if r.desk.WantsQuote("BUSD") {
		t.Error("an order for nothing was placed")
	}
}

func TestADayEndsWithTheLastCloseOfEverythingHeld(t *testing.T) {
	for _, order := range [][]string{{"AUSD", "BUSD"}, {"BUSD", "AUSD"}} {
		r := newRig(t, order...)
		r.now = exchange.Day.Span(20_001).Add(-2 * time.Minute)
		r.bar(100, none)
		r.ticket("90", 0, 0)
		r.wantFills(100, "manual 90 ticket")
		for _, symbol := range order {
			r.now = exchange.Day.Span(20_001).Add(-time.Minute)
			r.barIn(journal.PhaseLive, symbol, 95, none)
		}
		if a := r.desk.book(risk.Manual).account; a.Day != r.now || !a.DayStart.Equal(a.Equity) || a.Halts.Any() {
			t.Errorf("%v: yesterday's loss counts against today: %+v", order, a)
		}
		r.wantFills(95, "manual -90 loss limit")
	}
}

func TestABarThatNeverComesDoesNotHoldTheDayOpen(t *testing.T) {
	r := newRig(t, "AUSD", "BUSD")
	r.now = exchange.Day.Span(20_001).Add(-2 * time.Minute)
	r.bar(100, none)
	r.ticket("1", 0, 0)
	r.wantFills(100, "manual 1 ticket")
	r.barIn(journal.PhaseLive, "BUSD", 100, none)
	r.barIn(journal.PhaseLive, "BUSD", 100, none)
	if day := r.desk.book(risk.Manual).account.Day; day != exchange.Day.Span(20_001) {
		t.Errorf("at 00:01 the trading day is still %s", day)
	}
}

func TestABarEndsATicketOnlyIfQuotesWereMissed(t *testing.T) {
	r := newRig(t, "AUSD")
	r.bar(100, none)
	r.ticket("1", 0, 105)
	r.wantFills(100, "manual 1 ticket")
	r.bar(105, none) // a trade at the ask, which no bid reached
	r.wantFills(101)

	r.state("AUSD", exchange.StateStale)
	r.apply(journal.Status{Time: r.now.Add(time.Second), Status: exchange.Status{Symbol: "AUSD", State: exchange.StateLive}})
	r.bar(105, none)
	r.wantFills(101, "manual -1 target late")
}
