package trades

import (
	"math"
	"slices"
	"testing"
	"time"

	"gptui/exchange"
	"gptui/exchange/decimal"
	"gptui/internal/engine"
	"gptui/journal/record"
	"gptui/risk"
)

const (
	coin     = "BTCUSDT"
	midnight = exchange.Time(1_700_006_400_000)
)

// desk trades by hand on the real portfolio, with a fee of 10 bp and no other cost.
type desk struct {
	*engine.Portfolio
	fold   *Fold
	notes  Notes
	hold   BuyAndHold
	now    exchange.Time
	closed []Trade
}

func newDesk() *desk {
	d := &desk{Portfolio: engine.NewPortfolio(exchange.Hour), fold: NewFold(exchange.Hour), now: midnight}
	d.take(d.Step(record.Start{Time: midnight, Settings: record.Settings{
		Capital: 1e6, Costs: risk.Costs{FeeBps: 10}, Books: map[string]risk.Policy{risk.Manual: risk.DefaultPolicy(risk.Manual)},
	}}))
	d.take(d.Step(record.Listing{Time: midnight, Market: exchange.Market{Symbol: coin, TickSize: decimal.New(1, 9)}, Watched: true}))
	d.take(d.Step(record.Status{Time: midnight, Status: exchange.Status{Symbol: coin, State: exchange.StateLive}}))
	return d
}

func (d *desk) take(records []record.Record) {
	for _, rec := range records {
		d.fold.Add(rec, func(t Trade) { d.closed = append(d.closed, t) })
		d.hold.Add(rec)
		if command, ok := rec.(record.Command); ok {
			d.notes.Add(command)
		}
	}
}

func (d *desk) bar(open, high, low, last float64) {
	bar := record.Bar{Symbol: coin, Phase: record.PhaseLive, Bar: exchange.Bar{OpenTime: d.now, Open: open, High: high, Low: low, Close: last}}
	d.take(d.StepClose(engine.Close{Bars: []engine.ClosedBar{{Bar: bar}}}))
	d.now += exchange.Hour.Span(1)
}

// ticket trades at a price, half-way through the forming bar.
func (d *desk) ticket(quantity int64, price float64, plan risk.Plan, seen risk.Range, note string) {
	d.take(d.Step(record.Command{
		Action: record.ActionTicket, Symbol: coin, Ticket: risk.Ticket{Quantity: decimal.New(quantity, 0), Plan: plan}, Text: note,
		Time: d.now.Add(30 * time.Minute), Bid: price, Ask: price, Seen: seen,
	}))
}

func near(t *testing.T, what string, got, want float64) {
	t.Helper()
	if !(math.Abs(got-want) < 1e-6) {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func TestAStoppedTradeCountsOnlyPricesThatItSaw(t *testing.T) {
	d := newDesk()
	d.ticket(10, 100, risk.Plan{Stop: 96}, risk.Range{Low: 80, High: 101}, "breakout")
	d.bar(90, 103, 80, 102) // the low came before the entry
	d.bar(102, 105, 99, 104)
	d.bar(104, 120, 50, 60) // the stop came first
	d.take(d.Step(record.Command{Action: record.ActionNote, Symbol: coin, Time: d.now, Bar: midnight + exchange.Hour.Span(1), Text: "too late"}))
	d.take(d.Step(record.Command{Action: record.ActionNote, Symbol: coin, Time: d.now, Bar: d.now, Text: "another day"}))
	if len(d.closed) != 1 || len(d.fold.Open()) != 0 {
		t.Fatalf("closed %v, open %v", d.closed, d.fold.Open())
	}
	trade := &d.closed[0]
	r, _ := trade.R()
	near(t, "net", trade.Net.Float(), -40-1-0.96)
	near(t, "R", r, -41.96/40)
	near(t, "worst", trade.Worst, -0.04)
	near(t, "best", trade.Best, 0.05)
	near(t, "fixed return", trade.FixedReturn, trade.Return())
	if note := d.notes.On(trade, exchange.Hour); note != "breakout; too late" || trade.ExitReason != risk.ReasonStop || trade.EntryReason != risk.ReasonTicket {
		t.Errorf("got %q in %+v", note, trade)
	}
}

func TestAddingAndReversing(t *testing.T) {
	d := newDesk()
	d.ticket(-10, 100, risk.Plan{}, risk.Range{}, "")
	d.bar(100, 100, 90, 90)
	d.ticket(-10, 90, risk.Plan{Stop: 99}, risk.Range{}, "")
	d.bar(90, 92, 80, 80)
	d.ticket(25, 80, risk.Plan{}, risk.Range{Low: 75, High: 81}, "")
	d.bar(80, 88, 75, 84)

	short, long := d.closed[0], d.fold.Open()[0]
	near(t, "quantity", short.Quantity.Float(), 20)
	near(t, "entry", short.EntryPrice, 95)
	near(t, "exit", short.ExitPrice, 80)
	near(t, "net", short.Net.Float(), 300-3.5)
	near(t, "value", short.Value, 1800)
	near(t, "best", short.Best, 0.25)
	near(t, "fixed return", short.FixedReturn, 0.2-0.0018)
	if _, known := short.R(); known || short.Side != risk.Short {
		t.Errorf("a later stop set the risk of %+v", short)
	}
	near(t, "open net", long.Net.Float(), 20-0.4)
	near(t, "open price", long.ExitPrice, 84)
	near(t, "open best", long.Best, 0.1)
	near(t, "open worst", long.Worst, 0)
}

func TestAPositionFromBeforeTheFirstRecordIsLeftOut(t *testing.T) {
	fold := NewFold(exchange.Hour)
	for _, held := range []int64{1, 0} {
		sale := record.Fill{Symbol: coin, Reason: risk.ReasonTicket, Held: decimal.New(held, 0), Execution: risk.Execution{Quantity: decimal.New(-1, 0)}}
		fold.Add(sale, func(trade Trade) { t.Errorf("made up %+v", trade) })
	}
	if open := fold.Open(); open != nil {
		t.Errorf("made up %+v", open)
	}
}

func TestBuyAndHoldStartsWhenTheBooksCan(t *testing.T) {
	var hold BuyAndHold
	for _, name := range []string{"AAAUSDT", "BBBUSDT", "ADABTC", "NEWUSDT"} {
		hold.Add(record.Listing{Market: exchange.GuessMarket(name)})
	}
	bar := func(symbol string, price float64, forecast record.Phase) {
		hold.Add(record.Bar{Symbol: symbol, Bar: exchange.Bar{Close: price}})
		if forecast != "" {
			hold.Add(record.Forecast{Symbol: symbol, Phase: forecast})
		}
	}
	bar("AAAUSDT", 1, "")
	bar("AAAUSDT", 5, record.PhaseWarmUp)
	bar("AAAUSDT", 10, record.PhaseLive)
	bar("AAAUSDT", 15, record.PhaseLive)
	bar("BBBUSDT", 100, record.PhaseLive)
	bar("BBBUSDT", 90, record.PhaseCatchUp)
	bar("ADABTC", 1, record.PhaseLive)
	bar("ADABTC", 9, record.PhaseLive)
	bar("NEWUSDT", 3, "")
	near(t, "return", hold.Return(), (0.5-0.1)/2)
	if got := hold.Symbols(); !slices.Equal(got, []string{"AAAUSDT", "BBBUSDT"}) {
		t.Errorf("it holds %v", got)
	}
	hold.Restart()
	bar("AAAUSDT", 18, record.PhaseLive)
	near(t, "return since the restart", hold.Return(), 0.2/2)
}

func TestATradeAndBuyAndHoldGoOnThroughASplit(t *testing.T) {
	d := newDesk()
	d.ticket(10, 100, risk.Plan{Stop: 80}, risk.Range{}, "")
	d.bar(100, 120, 100, 120)
	d.take(d.Step(record.Command{Action: record.ActionSplit, Symbol: coin, Time: d.now, NewPerOld: 4}))
	near(t, "open net", d.fold.Open()[0].Net.Float(), 199)
	d.bar(30, 35, 24, 32)
	d.ticket(-40, 33, risk.Plan{}, risk.Range{}, "")
	if len(d.closed) != 1 {
		t.Fatalf("got %+v", d.closed)
	}
	trade := d.closed[0]
	near(t, "net", trade.Net.Float(), 320-1-1.32)
	near(t, "entry", trade.EntryPrice, 25)
	near(t, "quantity", trade.Quantity.Float(), 40)
	near(t, "stop", trade.Stop, 20)
	near(t, "worst", trade.Worst, -0.04)
	near(t, "best", trade.Best, 0.4)
	near(t, "buy and hold, bought with the first fill", d.hold.Return(), 0.28)
}

func TestLateNewsOfFundingGoesToTheTradeThatWasOpen(t *testing.T) {
	for _, next := range []int64{0, 10, -10} {
		d := newDesk()
		d.take(d.Step(record.Listing{Time: d.now, Market: exchange.Market{Symbol: coin, Kind: exchange.Perpetual}, Watched: true}))
		d.take(d.Step(record.Status{Time: d.now, Status: exchange.Status{Symbol: coin, State: exchange.StateLive}}))
		d.ticket(10, 100, risk.Plan{}, risk.Range{}, "")
		d.bar(100, 100, 100, 100)
		d.ticket(-10, 100, risk.Plan{}, risk.Range{}, "")
		if next != 0 {
			d.ticket(next, 100, risk.Plan{}, risk.Range{}, "")
		}
		d.take(d.Step(record.Funding{Symbol: coin, Funding: exchange.Funding{Time: d.now, Rate: 0.01, Mark: 100}}))
		d.bar(100, 100, 100, 100)
		if len(d.closed) != 1 {
			t.Fatalf("closed %+v", d.closed)
		}
		near(t, "the closed trade's funding", d.closed[0].Funding.Float(), 10)
		near(t, "its net", d.closed[0].Net.Float(), -12)
		for _, open := range d.fold.Open() {
			near(t, "the next trade's net", open.Net.Float(), -1)
		}
	}
}
