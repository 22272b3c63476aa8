package report

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/stat"

	"gptui/exchange"
	"gptui/exchange/decimal"
	"gptui/internal/engine"
	"gptui/internal/page"
	"gptui/journal/record"
	"gptui/risk"
	"gptui/risk/calibration"
)

// desk trades by hand on the real portfolio, at the closes of hourly bars.
type desk struct {
	*engine.Portfolio
	settings record.Settings
	symbols  []string
	records  []record.Record
	now      exchange.Time
	prices   map[string]float64
}

func newDesk(capital float64, costs risk.Costs, symbols ...string) *desk {
	d := &desk{Portfolio: engine.NewPortfolio(exchange.Hour), settings: settings(costs), symbols: symbols, now: midnight, prices: map[string]float64{}}
	d.settings.Capital = capital
	d.settings.Books = map[string]risk.Policy{risk.Manual: {Role: risk.RoleManual, MaxLeverage: 100}}
	d.start()
	return d
}

func (d *desk) apply(in record.Input) { d.records = append(d.records, d.Step(in)...) }

func (d *desk) start() {
	d.apply(record.Start{Time: d.now, Settings: d.settings})
	for _, symbol := range d.symbols {
		market := exchange.GuessMarket(symbol)
		market.TickSize = decimal.New(1, 14)
		d.apply(record.Listing{Time: d.now, Market: market, Watched: true})
		d.feed(symbol, exchange.StateLive)
	}
}

func (d *desk) feed(symbol string, state exchange.State) {
	d.apply(record.Status{Time: d.now, Status: exchange.Status{Symbol: symbol, State: state}})
}

// bar closes every symbol at one price.
func (d *desk) bar(price float64) {
	var bars []engine.ClosedBar
	for _, symbol := range d.symbols {
		open := d.prices[symbol]
		if open == 0 {
			open = price
		}
		bar := exchange.Bar{OpenTime: d.now, Open: open, High: max(open, price), Low: min(open, price), Close: price}
		bars = append(bars, engine.ClosedBar{
			Bar:         record.Bar{Symbol: symbol, Phase: record.PhaseLive, Bar: bar},
			ModelOutput: engine.ModelOutput{Forecast: &record.Forecast{Time: d.now, Symbol: symbol, Phase: record.PhaseLive}},
		})
		d.prices[symbol] = price
	}
	d.records = append(d.records, d.StepClose(engine.Close{Bars: bars})...)
	d.now += exchange.Hour.Span(1)
}

func (d *desk) buy(symbol string, quantity float64, plan risk.Plan) {
	d.apply(record.Command{
		Action: record.ActionTicket, Symbol: symbol, Ticket: risk.Ticket{Quantity: decimal.FromFloat(quantity), Plan: plan},
		Time: d.now, Bid: d.prices[symbol], Ask: d.prices[symbol],
	})
}

func TestReviewOfTradesByHand(t *testing.T) {
	d := newDesk(10_000, risk.Costs{}, coin)
	d.bar(100)
	d.buy(coin, 10, risk.Plan{Stop: 95, Target: 110})
	d.bar(112) // +100, 2 R
	d.bar(100)
	d.buy(coin, -30, risk.Plan{Stop: 102})
	d.bar(104) // -60, -1 R
	for d.now.UTC().Month() == time.November {
		d.bar(100)
	}
	d.buy(coin, 20, risk.Plan{Stop: 99})
	d.apply(record.Command{Action: record.ActionNote, Time: d.now, Symbol: coin, Bar: d.now - exchange.Hour.Span(1), Text: "a hunch"})
	d.bar(98) // -20, -1 R
	d.buy(coin, 1, risk.Plan{})
	d.bar(105)

	r := folded(t, d.records, Span{})
	v := r.Books[risk.Manual].Review
	near(t, "net", v.Net, 20)
	near(t, "win rate", v.WinRate, 1.0/3)
	near(t, "profit factor", v.ProfitFactor, 1.25)
	near(t, "expectancy", v.Expectancy, 20.0/3)
	near(t, "expectancy in R", v.ExpectancyR, 0)
	near(t, "drawdown", v.Drawdown, 80)
	near(t, "net at a fixed size", v.FixedSize.Net, 2000*(0.1-0.02-0.01))
	near(t, "more trades", v.MoreTrades, 26)
	var groups []string
	for _, g := range slices.Concat(v.BySymbol, v.BySide, v.ByMonth, v.ByExitReason) {
		groups = append(groups, fmt.Sprintf("%s %d %.0f", g.Name, g.Closed, g.Net))
	}
	want := "BTCUSDT 3 20, long 2 80, short 1 -60, 2023-11 2 40, 2023-12 1 -20, stop 2 -80, target 1 100"
	if got := strings.Join(groups, ", "); got != want || v.LongestLosingRun != 2 {
		t.Errorf("got %s and a run of %d, want %s", got, v.LongestLosingRun, want)
	}
	if len(v.Trades) != 4 || v.Trades[2].Note != "a hunch" || v.Trades[3].Reason != "open" || v.Trades[3].Net != 7 {
		t.Errorf("the trades are %+v", v.Trades)
	}
	for _, words := range []string{"Review of manual", "target 110.000 +100.00 +2.0 0.00% +10.0%", "a hunch", "at least 26 more", "▲ long ▼ short"} {
		if text := printed(t, r); !strings.Contains(text, words) {
			t.Errorf("no %q in\n%s", words, text)
		}
	}

	november := folded(t, d.records, Span{To: midnight + exchange.Hour.Span(3) + 1}).Books[risk.Manual].Review
	if november.Closed != 2 || len(november.Trades) != 2 {
		t.Errorf("an early span has %+v", november.Trades)
	}
}

func TestChoosingTheBookToReview(t *testing.T) {
	fold := NewFold(header, Span{})
	for _, rec := range (run{edge: 0.3, bars: 100, costs: risk.Costs{FeeBps: 500}}).records() {
		fold.Add(rec)
	}
	usual, _ := fold.Result("")
	if text := printed(t, usual); len(usual.Reviewed) != 0 || !strings.Contains(text, "trades of eager, add --book") {
		t.Errorf("reviewed %v in\n%s", usual.Reviewed, text)
	}
	if chosen, _ := fold.Result(risk.Eager); len(chosen.Books[risk.Eager].Review.Trades) != chosen.Books[risk.Eager].Trades {
		t.Errorf("eager's trades are not all listed")
	}
	if _, err := fold.Result("egaer"); err == nil || !strings.Contains(err.Error(), "main, eager, manual") {
		t.Errorf("got %v", err)
	}
}

// walk is a price with a drift for each bar, and wild and calm spells.
func walk(random *rand.Rand, bars int, drift float64) []float64 {
	prices := []float64{100}
	for i := range bars {
		prices = append(prices, prices[i]*(1+drift+0.004*(1.5+math.Sin(float64(i)/50))*random.NormFloat64()))
	}
	return prices
}

// holdWhen is long 1,000 of each symbol on the bars that a rule picks.
func holdWhen(prices []float64, long func(bar int) bool, symbols ...string) []record.Record {
	d, held := newDesk(10_000, risk.Costs{}, symbols...), 0.0
	for bar, price := range prices[:len(prices)-1] {
		d.bar(price)
		if long(bar) != (held > 0) {
			change := -held
			if held == 0 {
				change = math.Round(1e5/price) / 100
			}
			for _, symbol := range symbols {
				d.buy(symbol, change, risk.Plan{})
			}
			held += change
		}
	}
	return d.records
}

func TestRandomEntriesMatchThoseThatAreDrawn(t *testing.T) {
	const bars, hold, every = 6000, 10, 100
	random := rand.New(rand.NewPCG(1, 1))
	prices := walk(random, bars, 0.0005)
	got := folded(t, holdWhen(prices, func(bar int) bool { return bar%every < hold }, coin), Span{}).Books[risk.Manual].Review.RandomEntries
	nets := make([]float64, 4000)
	for i := range nets {
		for range bars / every {
			at := random.IntN(bars - hold)
			nets[i] += 1000 * (prices[at+hold]/prices[at] - 1)
		}
	}
	mean, spread := stat.MeanStdDev(nets, nil)
	if luck := float64(got.Hi-got.Lo) / 2 / 1.96; math.Abs(got.Net-mean) > 0.1*spread || math.Abs(luck/spread-1) > 0.2 {
		t.Errorf("got %.0f ± %.0f, and drew %.0f ± %.0f", got.Net, luck, mean, spread)
	}
}

func TestMovedHoldingsKeepOneCalendar(t *testing.T) {
	const bars, listed = 2000, 700
	s := NewFold(record.Header{Interval: exchange.Hour}, Span{})
	s.holdGains.Add(bars-1, 0)
	s.begun, s.end = true, exchange.Hour.Span(bars-1)
	prices := walk(rand.New(rand.NewPCG(6, 6)), bars, 0)
	for bar := range bars {
		s.symbol("OLD").market.add(bar, 0, prices[bar+1]/prices[bar])
		if bar >= listed {
			s.symbol("NEW").market.add(bar, 0, prices[bar+1]/prices[bar])
		}
	}
	spread := func(other string) float64 {
		return stat.StdDev(s.moved([]holding{{symbol: "OLD", value: 1, from: 1500, to: 1550}, {symbol: other, value: 1, from: 1500, to: 1550}}), nil)
	}
	if got, want := spread("NEW"), spread("OLD"); math.Abs(got/want-1) > 0.05 {
		t.Errorf("luck in a symbol and its later twin is %.4f, and in twice the one %.4f", got, want)
	}
}

func TestARisingMarketIsNoEdgeEvenInManySymbols(t *testing.T) {
	const runs = 60
	findings, lucky := map[Finding]int{}, 0
	for seed := range uint64(runs) {
		random, long := rand.New(rand.NewPCG(seed, 2)), false
		flip := func(int) bool {
			long = long != (random.IntN(6) == 0)
			return long
		}
		b := folded(t, holdWhen(walk(random, 400, 0.003), flip, "AUSDT", "BUSDT", "CUSDT", "DUSDT"), Span{}).Books[risk.Manual]
		findings[b.Finding]++
		if p := b.Review.RandomEntries.P; p < 0.05 || p > 0.95 {
			lucky++
		}
	}
	if findings[Drift] < runs*0.9 || lucky < 1 || lucky > runs*0.2 {
		t.Errorf("the findings are %v, and %d of %d lie outside the 90%% range", findings, lucky, runs)
	}
}

func TestForesightIsAnEdgeAndAHintOfItNeedsMoreTrades(t *testing.T) {
	prices := walk(rand.New(rand.NewPCG(3, 3)), 4000, 0)
	judge := func(bars int) Book {
		random := rand.New(rand.NewPCG(4, 4))
		hint := func(bar int) bool { return prices[bar+1]/prices[bar]-1+0.05*random.NormFloat64() > 0 }
		return folded(t, holdWhen(prices[:bars], hint, coin), Span{}).Books[risk.Manual]
	}
	early, late := judge(300), judge(4000)
	if more := early.Review.MoreTrades; early.Finding != NoEdge || !(more > 10) || late.Finding != Edge || late.Review.MoreTrades != 0 {
		t.Errorf("%d trades give %q and need %v more; %d give %q", early.Trades, early.Finding, more, late.Trades, late.Finding)
	}
}

func TestHaltsAndOutages(t *testing.T) {
	d := newDesk(10_000, risk.Costs{}, "AUSDT", "BUSDT")
	d.bar(100)
	d.feed("AUSDT", exchange.StateStale)
	d.feed("BUSDT", exchange.StateStale)
	d.now += exchange.Hour.Span(2)
	d.feed("AUSDT", exchange.StateLive)
	d.feed("BUSDT", exchange.StateLive)
	d.bar(100)
	d.now = d.now.Add(20 * time.Minute)
	d.start()
	d.apply(record.Command{Action: record.ActionHalt, Time: d.now})
	d.now = exchange.Hour.Floor(d.now)
	d.bar(100)

	text := printed(t, folded(t, d.records, Span{}))
	for _, words := range []string{
		"01:00 stale feed AUSDT BUSDT 2h", "01:00 missing bars AUSDT BUSDT 2h", "04:00 not running 20m", "04:20 halted by the operator manual 40m so far",
	} {
		if !strings.Contains(text, words) {
			t.Errorf("no %q in\n%s", words, text)
		}
	}
	later := folded(t, d.records, Span{From: midnight + exchange.Hour.Span(2)})
	near(t, "seconds stale in a later span", later.Downtime[StaleFeed].Seconds, 3600)
}

func TestStateStaysBoundedAndTotalsWhole(t *testing.T) {
	const rounds = keptTrades + 500
	d := newDesk(10_000, risk.Costs{}, coin)
	d.bar(100)
	for range rounds {
		d.buy(coin, 1, risk.Plan{})
		d.feed(coin, exchange.StateStale)
		d.bar(101)
		d.feed(coin, exchange.StateLive)
		d.buy(coin, -1, risk.Plan{})
		d.bar(100)
	}
	r := folded(t, d.records, Span{})
	v, prices := r.Books[risk.Manual].Review, r.Prices[coin]
	if v.Closed != rounds || len(v.Trades) != keptTrades || !slices.IsSortedFunc(v.Trades, func(a, b Trade) int { return strings.Compare(a.ExitTime, b.ExitTime) }) {
		t.Errorf("%d closed, %d listed", v.Closed, len(v.Trades))
	}
	if got := r.Downtime[StaleFeed]; got != (Downtime{rounds, rounds * 3600}) || len(r.Interruptions) != keptInterruptions {
		t.Errorf("%+v, with %d listed", got, len(r.Interruptions))
	}
	if len(prices) > maxPricePoints || prices[len(prices)-1].Time != d.now || prices[0].Low != 100 || prices[0].High != 101 {
		t.Errorf("%d prices, from %+v", len(prices), prices[0])
	}
}

func TestSmallResultsStayReadable(t *testing.T) {
	d := newDesk(0.05, risk.Costs{}, "DOGEBTC")
	d.bar(6.92e-7)
	d.buy("DOGEBTC", 1000, risk.Plan{})
	d.bar(7.31e-7)
	d.buy("DOGEBTC", -1000, risk.Plan{})
	d.bar(70e-7)
	r := folded(t, d.records, Span{})
	if text := printed(t, r); !strings.Contains(text, "0.000000731000 +0.000039") || !strings.Contains(text, "manual netted +0.000039") {
		t.Errorf("got\n%s", text)
	}
	if plots := r.curves(); len(plots) != 2 || plots[1].(page.Plot).Series[0].Name != "buy and hold" {
		t.Errorf("buy and hold shares a plot that it flattens: %v", plots)
	}
}

func TestAChartKeepsOneUnitThroughASplit(t *testing.T) {
	d := newDesk(10_000, risk.Costs{}, coin)
	d.bar(100)
	d.buy(coin, 1, risk.Plan{})
	d.bar(100)
	d.buy(coin, -1, risk.Plan{})
	d.bar(100)
	d.buy(coin, 1, risk.Plan{})
	d.bar(100)
	d.apply(record.Command{Action: record.ActionSplit, Time: d.now, Symbol: coin, NewPerOld: 4})
	d.prices[coin] = 25
	d.bar(25)
	r := folded(t, d.records, Span{})
	for _, series := range r.chart(coin, r.Books[risk.Manual].Review.list, terminalTrades).Series {
		near(t, "the highest of "+series.Name, slices.Max(series.Y), 25)
	}
}

func TestAHaltLongAfterTheLastBar(t *testing.T) {
	d := newDesk(10_000, risk.Costs{}, coin)
	d.bar(100)
	d.buy(coin, 1, risk.Plan{})
	d.bar(101)
	d.apply(record.Command{Action: record.ActionHalt, Time: d.now + exchange.Day.Span(100)})
	near(t, "net", folded(t, d.records, Span{}).Books[risk.Manual].Net, 1)
}

func TestHoldingThroughoutIsBuyAndHold(t *testing.T) {
	d := newDesk(10_000, risk.Costs{}, coin)
	for bar, price := range walk(rand.New(rand.NewPCG(5, 5)), 1500, 0.002) {
		d.bar(price)
		if bar == 0 {
			d.buy(coin, 100, risk.Plan{})
		}
	}
	r := folded(t, d.records, Span{})
	near(t, "Sharpe ratio", r.Books[risk.Manual].Sharpe.Value, float64(r.BuyAndHold.Sharpe.Value))
	near(t, "random entries, which can only be the same trade", r.Books[risk.Manual].Review.RandomEntries.Net, r.Books[risk.Manual].Net)
}

func TestFundingIsACost(t *testing.T) {
	d := newDesk(10_000, risk.Costs{}, coin)
	d.apply(record.Listing{Time: d.now, Market: exchange.Market{Symbol: coin, QuoteAsset: "USDT", Kind: exchange.Perpetual}, Watched: true})
	d.feed(coin, exchange.StateLive)
	d.bar(100)
	d.buy(coin, 10, risk.Plan{})
	d.bar(110)
	if text := printed(t, folded(t, d.records, Span{})); !strings.Contains(text, "leave out the funding of BTCUSDT") {
		t.Errorf("no word of the missing rates in\n%s", text)
	}
	d.apply(record.Funding{Symbol: coin, Funding: exchange.Funding{Time: d.now, Rate: 0.01, Mark: 110}})
	d.bar(110)
	d.buy(coin, -10, risk.Plan{})
	r := folded(t, d.records, Span{})
	b := r.Books[risk.Manual]
	for what, got := range map[string]float64{
		"funding": b.Funding, "costs": b.Costs, "gross less net": b.Gross - b.Net, "the trade's funding": b.Review.Trades[0].Funding,
		"what the trade lacks": 100 - b.Review.Net, "what it lacks at a fixed size": 100 - b.Review.FixedSize.Net,
	} {
		near(t, what, got, 11)
	}
	if text := printed(t, r); strings.Contains(text, "leave out the funding") || !strings.Contains(text, "funding paid manual 0.00 0.00 0.00 11.00") {
		t.Errorf("got\n%s", text)
	}
}

func TestAStrategyIsNotJudgedByTheNextBarsGate(t *testing.T) {
	d := newDesk(10_000, risk.Costs{}, coin)
	d.settings.Books["bot"] = risk.Policy{Role: risk.RoleSignal}
	d.start()
	d.bar(100)
	for _, c := range []struct {
		rec  record.Record
		want string
	}{
		{record.Close{}, "bot opened no position: no signal called for one."},
		{record.Decision{Symbol: coin, Others: []record.Verdict{{Book: "bot", Side: risk.Flat, Reason: risk.RuleFeed}}}, "bot opened no position: the feed check stopped it on 1 bar."},
		{record.Event{Kind: record.KindRefused, Book: "bot", Cause: record.Cause(risk.Halted)}, "1 order came to nothing, because entries are halted."},
	} {
		if text := printed(t, folded(t, append(d.records, c.rec), Span{})); !strings.Contains(text, c.want) {
			t.Errorf("no %q in\n%s", c.want, text)
		}
	}
}

func TestTheVerdictNamesTheHorizonAndTheBandAtFault(t *testing.T) {
	var tally calibration.Tally
	tally.Model = calibration.Coverage{Count: 100_000, Outside: [3]int{31_730, 4550, 270}}
	tally.Ahead[1] = calibration.Coverage{Count: 100_000, Outside: [3]int{31_730, 4550, 2000}}
	r := Result{interval: exchange.Minute, Calibration: map[record.Phase]Calibration{record.PhaseLive: Calibrate(tally)}}
	if got, want := r.bandsVerdict(), "The bands for 1h ahead are too narrow: the price left the 3σ band 2.0% of the time, where 0.3% is right."; got != want {
		t.Errorf("got %q", got)
	}
}
