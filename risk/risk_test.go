package risk

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/shopspring/decimal"

	"gptui/exchange"
)

var dec = decimal.RequireFromString

var btc = exchange.Market{
	Symbol: "BTCUSDT", BaseAsset: "BTC", QuoteAsset: "USDT",
	StepSize: dec("0.00001"), MinQuantity: dec("0.00001"), MaxQuantity: dec("9000"), MinNotional: dec("5"),
}

func wantDecimal(t *testing.T, name string, got decimal.Decimal, want string) {
	t.Helper()
	if !got.Equal(dec(want)) {
		t.Errorf("%s = %s, want %s", name, got, want)
	}
}

func TestRoundTripAtOnePriceLosesExactlyItsCosts(t *testing.T) {
	quote := exchange.Quote{Bid: 99.99, Ask: 100.01}
	for _, quantity := range []decimal.Decimal{dec("2"), dec("-2")} {
		account, position := NewAccount(dec("10000"), 0), Position{}
		account.Apply(&position, DefaultCosts().Execute(quantity, quote))
		account.Apply(&position, DefaultCosts().Execute(quantity.Neg(), quote))

		wantDecimal(t, "spread", account.Spread, "0.04")
		wantDecimal(t, "slippage", account.Slippage, "0.02")
		wantDecimal(t, "fees", account.Fees, "0.400000002")
		wantDecimal(t, "gross", account.Gross(), "0")
		wantDecimal(t, "cash", account.Cash, "9999.539999998")
		wantDecimal(t, "result", position.Result, "-0.460000002")
		if account.Trades != 1 {
			t.Errorf("trades = %d, want 1", account.Trades)
		}
	}
}

func TestEquityAlwaysEqualsCashPlusPosition(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	account, position := NewAccount(dec("10000"), 0), Position{}
	for step := range 500 {
		bid := math.Round(1e4+500*random.NormFloat64()) / 100
		quantity := decimal.New(random.Int64N(2000)-1000, -3)
		if position.Quantity.Add(quantity).Sign()*position.Quantity.Sign() < 0 {
			quantity = position.Quantity.Neg()
		}
		account.Apply(&position, DefaultCosts().Execute(quantity, exchange.Quote{Bid: bid, Ask: bid + 0.01}))
		account.Mark(&position, Decimal(bid+1), false)
		if want := account.Cash.Add(position.Quantity.Mul(position.Mark)); !account.Equity.Equal(want) {
			t.Fatalf("step %d: equity %s, want %s", step, account.Equity, want)
		}
	}
}

func TestGateNamesTheFirstRuleThatFails(t *testing.T) {
	open := Facts{FeedFresh: true, SettledBars: 100, Mean: -0.003, Sigma: 0.01}
	gate := Gate{DefaultLimits(), DefaultCosts(), DefaultPolicy(Main)}
	if side, reason := gate.Decide(gate.Checks(open), open.Mean); side != Short || reason != "" {
		t.Fatalf("got %s %s, want an open gate", side, reason)
	}
	for want, spoil := range map[Rule]func(*Facts){
		RuleFeed:        func(f *Facts) { f.FeedFresh, f.Halted = false, true },
		RuleSettled:     func(f *Facts) { f.SettledBars = 14 },
		RuleModel:       func(f *Facts) { f.ModelAgeBars = 1501 },
		RuleInput:       func(f *Facts) { f.Novelty = math.NaN() },
		RuleCalibration: func(f *Facts) { f.Miscalibration = 1.01 },
		RuleConfidence:  func(f *Facts) { f.Sigma = 0.031 },
		RuleCost:        func(f *Facts) { f.Mean = 0.0021 },
		RuleHalt:        func(f *Facts) { f.Halted = true },
	} {
		facts := open
		spoil(&facts)
		if side, reason := gate.Decide(gate.Checks(facts), facts.Mean); side != Flat || reason != want {
			t.Errorf("got %s %s, want flat %s", side, reason, want)
		}
	}
	gate.Policy, open.Mean = DefaultPolicy(Eager), 0.0021
	if side, _ := gate.Decide(gate.Checks(open), open.Mean); side != Long {
		t.Errorf("eager is %s under cost, want long", side)
	}
}

func TestSizeTakesTheLeastCap(t *testing.T) {
	volume := func(v float64) []exchange.Bar { return []exchange.Bar{{Close: 50_000, Volume: v}} }
	for _, c := range []struct {
		cap      Cap
		z        float64
		chance   Opportunity
		quantity string
	}{
		{CapConfidence, 0.125, Opportunity{TailMove: 0.002, Recent: volume(100)}, "0.025"},
		{CapLeverage, 3, Opportunity{TailMove: 0.002, Short: true, Others: Exposure{Value: 7500}}, "-0.05"},
		{CapTail, 3, Opportunity{TailMove: 0.03}, "0.03333"},
		{CapTail, 3, Opportunity{TailMove: 0.03, Others: Exposure{TailLoss: 60}}, "0"},
		{CapVolume, 3, Opportunity{TailMove: 0.002, Recent: volume(0.5)}, "0.025"},
	} {
		c.chance.Market, c.chance.Price, c.chance.Equity = btc, 50_000, 10_000
		size := DefaultPolicy(Main).Size(c.z, c.chance)
		if size.Cap != c.cap || !size.Quantity.Equal(dec(c.quantity)) {
			t.Errorf("got %s by %s, want %s by %s", size.Quantity, size.Cap, c.quantity, c.cap)
		}
	}
}

func TestRoundToLot(t *testing.T) {
	wantDecimal(t, "exact lots", RoundToLot(Decimal(0.3), exchange.Market{StepSize: dec("0.1")}), "0.3")
	wantDecimal(t, "a short", RoundToLot(dec("-0.000019"), btc), "-0.00001")
	wantDecimal(t, "over the maximum", RoundToLot(dec("-1e6"), btc), "-9000")
}

func TestSettledBarsRestartAfterAGapOrALull(t *testing.T) {
	for pattern, want := range map[string]int{"xxxxxx": 6, "xxx xx": 2, "xx....xx": 4, "xx.....xx": 2, "xxx.....": 0} {
		var bars []exchange.Bar
		for i, c := range pattern {
			if c != ' ' {
				bars = append(bars, exchange.Bar{OpenTime: exchange.Minute.Span(i), Volume: indicator(c == 'x')})
			}
		}
		if got := SettledBars(bars, exchange.Minute); got != want {
			t.Errorf("%q: got %d, want %d", pattern, got, want)
		}
	}
}

func TestLossLimits(t *testing.T) {
	policy, account := DefaultPolicy(Main), NewAccount(dec("10000"), 0)
	closeAt := func(equity string, want Halts) {
		t.Helper()
		account.Equity = dec(equity)
		if got := account.TestLimits(policy); got != want {
			t.Errorf("at %s: tripped %+v, want %+v", equity, got, want)
		}
	}
	closeAt("10500", Halts{})
	closeAt("9800.01", Halts{})
	closeAt("9800", Halts{DailyLoss: true})
	closeAt("9450", Halts{Drawdown: true})
	if !account.StartDay(exchange.Day.Span(1)) || account.Halts != (Halts{Drawdown: true}) {
		t.Errorf("after midnight: %+v, want only the drawdown halt", account.Halts)
	}
	account.ClearDrawdown()
	closeAt("9400", Halts{})
}

func TestTicketValidation(t *testing.T) {
	quote := exchange.Quote{Bid: 50_000, Ask: 50_000.01}
	for want, ticket := range map[string]Ticket{
		"stop must be below":   {Quantity: dec("0.1"), Stop: 51_000, Hold: time.Hour},
		"stop must be above":   {Quantity: dec("-0.1"), Stop: 49_000, Hold: time.Hour},
		"target must be above": {Quantity: dec("0.1"), Target: 49_000, Hold: time.Hour},
		"minimum":              {Quantity: dec("0.00009"), Hold: time.Hour},
		"holding time":         {Quantity: dec("0.1")},
		"must be prices":       {Quantity: dec("0.1"), Stop: math.NaN(), Hold: time.Hour},
	} {
		if err := ticket.Validate(btc, quote); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
