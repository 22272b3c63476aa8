package report

import (
	"cmp"
	"encoding/json"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"gptui/exchange"
	"gptui/exchange/decimal"
	"gptui/exchange/sim"
	"gptui/internal/engine"
	"gptui/internal/forecast"
	"gptui/journal"
	"gptui/journal/record"
	"gptui/risk"
	"gptui/risk/calibration"
)

const (
	coin     = "BTCUSDT"
	midnight = exchange.Time(1_700_006_400_000)
)

var header = record.Header{Mode: record.ModeBacktest, Interval: exchange.Hour}

func settings(costs risk.Costs) record.Settings {
	s := record.Settings{Capital: 10_000, Model: forecast.Defaults(), Gate: risk.DefaultLimits(), Costs: costs, Books: map[string]risk.Policy{}}
	for _, name := range []string{risk.Main, risk.Eager, risk.Manual} {
		s.Books[name] = risk.DefaultPolicy(name)
	}
	return s
}

// run trades a market's hourly bars on the real portfolio. The forecasts have the true sigma,
// and the true mean plus some noise.
type run struct {
	edge  float64
	holds bool // the forecasts have no noise, and the manual book buys at once
	costs risk.Costs
	bars  int
	phase func(bar int) record.Phase
}

func (r run) records() (records []record.Record) {
	series, truths := sim.Process{Seed: 1, Interval: exchange.Hour, Edge: r.edge}.Series(coin, midnight, r.bars+1)
	portfolio := engine.NewPortfolio(exchange.Hour)
	apply := func(in record.Input) { records = append(records, portfolio.Step(in)...) }
	apply(record.Start{Time: midnight, Settings: settings(r.costs)})
	apply(record.Listing{Time: midnight, Market: exchange.Market{Symbol: coin, QuoteAsset: "USDT"}, Watched: true})
	apply(record.Status{Time: midnight, Status: exchange.Status{Symbol: coin, State: exchange.StateLive}})
	var last *record.Forecast
	for i, bar := range series.Bars[:r.bars] {
		phase := record.PhaseLive
		if r.phase != nil {
			phase = r.phase(i)
		}
		sigma, noise := truths[i+1].Sigma, 0.2*math.Sin(float64(i))
		if r.holds {
			noise = 0
		}
		model := engine.ModelOutput{Forecast: &record.Forecast{Time: bar.OpenTime, Symbol: coin, Phase: phase, Prediction: record.Prediction{
			Mean: truths[i+1].Mean + noise*sigma, Sigma: sigma, Bands: record.Bands{0: -3 * sigma, 5: 3 * sigma},
		}}}
		if last != nil {
			ret := math.Log(bar.Close / series.Bars[i-1].Close)
			model.Outcome = &record.Outcome{Time: last.Time, Symbol: coin, Phase: last.Phase, Score: calibration.Score{
				Return: ret, Mean: last.Mean, Model: calibration.Mark{Miss: (ret - last.Mean) / last.Sigma},
			}}
		}
		closed := engine.ClosedBar{Bar: record.Bar{Symbol: coin, Phase: phase, Bar: bar}, ModelOutput: model}
		records = append(records, portfolio.StepClose(engine.Close{Bars: []engine.ClosedBar{closed}})...)
		last = model.Forecast
		if r.holds && i == 0 {
			apply(record.Command{
				Action: record.ActionTicket, Symbol: coin, Ticket: risk.Ticket{Quantity: decimal.FromFloat(500 / bar.Close)},
				Time: bar.OpenTime + exchange.Hour.Span(1), Bid: bar.Close, Ask: bar.Close,
			})
		}
	}
	return records
}

func folded(t *testing.T, records []record.Record, span Span) Result {
	t.Helper()
	fold := NewFold(header, span)
	for _, rec := range records {
		fold.Add(rec)
	}
	r, err := fold.Result("")
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func printed(t *testing.T, r Result) string {
	t.Helper()
	var out strings.Builder
	if _, err := json.Marshal(r); err != nil {
		t.Fatal(err)
	}
	if err := r.Page().WriteText(&out); err != nil {
		t.Fatal(err)
	}
	return strings.Join(strings.Fields(out.String()), " ")
}

func near[T ~float64](t *testing.T, what string, got T, want float64) {
	t.Helper()
	if !(math.Abs(float64(got)-want) <= 1e-6) {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func TestBooksAgreeWithTheirAccounts(t *testing.T) {
	records := run{edge: 0.2, costs: risk.DefaultCosts(), bars: 300}.records()
	var account risk.Account
	var first, last exchange.Bar
	var peak, drawdown, traded, hours float64
	holding := false
	for _, rec := range records {
		switch r := rec.(type) {
		case record.Equity:
			if r.Book == risk.Eager {
				account, peak = r.Account, max(peak, r.Equity.Float())
				drawdown = max(drawdown, 1-r.Equity.Float()/peak)
			}
		case record.Fill:
			if r.Book == risk.Eager {
				traded, holding = traded+r.Quantity.Abs().Mul(r.Price).Float(), !r.Held.IsZero()
			}
		case record.Bar:
			first, last = cmp.Or(first, r.Bar), r.Bar
			if holding { // through the bar before: this one's fills follow it
				hours++
			}
		}
	}
	if holding {
		hours++
	}
	result := folded(t, records, Span{})
	b := result.Books[risk.Eager]
	near(t, "trades", float64(b.Trades), float64(account.Trades))
	near(t, "gross", b.Gross, account.Gross().Float())
	near(t, "costs", b.Costs, account.Costs().Float())
	near(t, "net", b.Net, account.Net().Float())
	near(t, "drawdown", b.MaxDrawdown, drawdown)
	near(t, "turnover", b.Turnover, traded/10_000)
	near(t, "time in the market", b.TimeInMarket, hours/300)
	near(t, "net at the break-even fee", b.Net+b.Fees-float64(b.BreakEvenFeeBps)*traded/1e4, 0)
	near(t, "buy and hold", result.BuyAndHold.Return, last.Close/first.Close-1)
}

func TestDaysAddUpToTheWhole(t *testing.T) {
	records := run{edge: 0.2, costs: risk.DefaultCosts(), bars: 5 * 24}.records()
	whole := folded(t, records, Span{})
	var sum Book
	var scored int
	for day := range 5 {
		from := midnight + exchange.Day.Span(day)
		r := folded(t, records, Span{from, from + exchange.Day.Span(1)})
		b := r.Books[risk.Eager]
		sum.Net, sum.Costs, sum.Trades = sum.Net+b.Net, sum.Costs+b.Costs, sum.Trades+b.Trades
		sum.TimeInMarket += b.TimeInMarket / 5
		scored += r.live().Tally.Model.Count
		if r.Bars != 24 || r.From != from.String() {
			t.Errorf("day %d has %d bars from %s", day, r.Bars, r.From)
		}
	}
	want := whole.Books[risk.Eager]
	near(t, "net", sum.Net, want.Net)
	near(t, "costs", sum.Costs, want.Costs)
	near(t, "trades", float64(sum.Trades), float64(want.Trades))
	near(t, "time in the market", sum.TimeInMarket, float64(want.TimeInMarket))
	near(t, "scored forecasts", float64(scored), 5*24-1)

	fold := NewFold(header, Span{To: midnight - 1})
	for _, rec := range records {
		fold.Add(rec)
	}
	if _, err := fold.Result(""); err == nil {
		t.Error("a span before the session gave a report")
	}
}

func TestJournalGivesTheSameReportOfADay(t *testing.T) {
	records, path := run{edge: 0.2, costs: risk.DefaultCosts(), bars: 3 * 24}.records(), filepath.Join(t.TempDir(), "run.db")
	writer, err := journal.Create(path, header)
	if err != nil {
		t.Fatal(err)
	}
	if err := cmp.Or(writer.Append(records...), writer.Close()); err != nil {
		t.Fatal(err)
	}
	reader, err := journal.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	for _, span := range []Span{{}, {midnight + exchange.Day.Span(1), midnight + exchange.Day.Span(2)}} {
		got, err := OfJournal(t.Context(), reader, span)
		if err != nil {
			t.Fatal(err)
		}
		if got, want := printed(t, got), printed(t, folded(t, records, span)); got != want {
			t.Errorf("%v:\n got %s\nwant %s", span, got, want)
		}
	}
}

func TestFindings(t *testing.T) {
	for _, c := range []struct {
		run  run
		want Finding
		says string
	}{
		{run{edge: 0, bars: 600}, NoEdge, "no evidence of an edge"},
		{run{edge: 0.3, bars: 600}, Edge, "There is evidence of an edge"},
		{run{edge: 0.3, bars: 600, costs: risk.Costs{FeeBps: 200}}, GrossEdge, "but costs took"},
		{run{edge: 0.3, bars: 40}, TooFewTrades, "too few to judge"},
		{run{bars: 10}, NoTrades, "the settled check shut its gate on 100.0% of bars"},
		{run{bars: 0}, NoTrades, "no live bar yet"},
	} {
		r := folded(t, c.run.records(), Span{})
		if got, text := r.Books[risk.Eager].Finding, printed(t, r); got != c.want || !strings.Contains(text, c.says) {
			t.Errorf("%+v: got %q, want %q and the words %q in\n%s", c.run, got, c.want, c.says, text)
		}
	}
}

func TestWarmUpAndAbsenceStandApart(t *testing.T) {
	r := folded(t, run{edge: 0.4, bars: 200, phase: func(bar int) record.Phase {
		if bar < 50 {
			return record.PhaseWarmUp
		} else if bar >= 100 && bar < 120 {
			return record.PhaseCatchUp
		}
		return record.PhaseLive
	}}.records(), Span{})
	for phase, want := range map[record.Phase]int{record.PhaseWarmUp: 50, record.PhaseCatchUp: 20, record.PhaseLive: 129} {
		if got := r.Calibration[phase].Tally.Model.Count; got != want {
			t.Errorf("%s has %d scores, want %d", phase, got, want)
		}
	}
	text := printed(t, r)
	if r.Bars != 130 || r.From != (midnight+exchange.Hour.Span(50)).String() || r.Books[risk.Eager].Away == 0 ||
		!strings.Contains(text, "while the session was away") || !strings.Contains(text, "came while") {
		t.Errorf("got\n%s", text)
	}
}

func TestWhatIfNamesItsChangesAndHindsight(t *testing.T) {
	original := folded(t, run{edge: 0.2, bars: 60, costs: risk.Costs{FeeBps: 10}}.records(), Span{})
	r := folded(t, run{edge: 0.2, bars: 60, costs: risk.Costs{FeeBps: 2}}.records(), Span{}).Against(original)
	if got := r.WhatIf.Changes; len(got) != 1 || got[0] != (Change{"costs.fee_bps", "10", "2"}) || !strings.Contains(printed(t, r), "HINDSIGHT") {
		t.Errorf("got %v in\n%s", got, printed(t, r))
	}
}

func TestRaceUsesOnlyCommonBars(t *testing.T) {
	entrant := func(name string, first, end int, level float64) (e Entrant) {
		e.Result.Settings.Model.Name = name
		for i := first; i < end; i++ {
			pinball := level + math.Sin(level*float64(i*i))
			if i < 301 {
				pinball = 1e6
			}
			_ = e.Losses.Add(record.Outcome{Time: exchange.Time(i), Phase: record.PhaseLive, Score: calibration.Score{Model: calibration.Mark{Pinball: pinball}}})
		}
		return e
	}
	// In the long race periods have merged, and the one that only the early model forecast whole is left out.
	for end, want := range map[int]int{1000: 699, maxLossPeriods + 100: maxLossPeriods - 202} {
		race := NewRace([]Entrant{entrant("late", 301, end, 2.5), entrant("early", 0, end, 2)})
		if race.Bars != want || race.Models[0].Model != "early" || !race.Models[1].PinballTest.Worse() ||
			!strings.Contains(race.verdict(), "more than chance") {
			t.Errorf("got %d bars and %q", race.Bars, race.verdict())
		}
	}
}

func TestARuleOfAnotherVersionIsReported(t *testing.T) {
	records := run{bars: 50}.records()
	for i, rec := range records {
		if d, ok := rec.(record.Decision); ok {
			d.Side, d.Reason = risk.Flat, "funding"
			records[i] = d
		}
	}
	r := folded(t, records, Span{})
	if text := printed(t, r); !strings.Contains(text, "main funding 49 100.0%") {
		t.Errorf("the rule is not among the reasons in\n%s", text)
	}
	if got, want := r.Books[risk.Main].whyFlat(), ": the funding check shut its gate on 100.0% of bars"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
