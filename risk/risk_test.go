package risk

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"gptui/exchange/decimal"
	"gptui/risk/joint"

	"gptui/exchange"
)

var dec = decimal.MustParse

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
		account.Apply(&position, DefaultCosts().Take(quantity, quote, 0), 0, false)
		account.Apply(&position, DefaultCosts().Take(quantity.Neg(), quote, 0), 0, false)

		wantDecimal(t, "spread", account.Spread, "0.04")
		wantDecimal(t, "slippage", account.Slippage, "0.02")
		wantDecimal(t, "fees", account.Fees, "0.40000002")
		wantDecimal(t, "gross", account.Gross(), "0")
		wantDecimal(t, "cash", account.Cash, "9999.53999998")
		wantDecimal(t, "result", position.Result, "-0.46000002")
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
		quantity := decimal.New(random.Int64N(2000)-1000, 3)
		if position.Quantity.Add(quantity).Sign()*position.Quantity.Sign() < 0 {
			quantity = position.Quantity.Neg()
		}
		account.Apply(&position, DefaultCosts().Take(quantity, exchange.Quote{Bid: bid, Ask: bid + 0.01}, 0), 0, false)
		account.Gain(position.Revalue(Price(bid+1), 0), false)
		if want := account.Cash.Add(position.Quantity.Mul(position.Mark)); !account.Equity.Equal(want) {
			t.Fatalf("step %d: equity %s, want %s", step, account.Equity, want)
		}
	}
}

func TestGateNamesTheFirstRuleThatFails(t *testing.T) {
	open := Facts{FeedFresh: true, SettledBars: 100, Mean: -0.003, Sigma: 0.01}
	gate := Gate{DefaultLimits(), DefaultCosts(), DefaultPolicy(Main)}
	if side, reason := gate.Policy.Decide(gate.Checks(open), false, open.Mean); side != Short || reason != "" {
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
		if side, reason := gate.Policy.Decide(gate.Checks(facts), facts.Halted, facts.Mean); side != Flat || reason != want {
			t.Errorf("got %s %s, want flat %s", side, reason, want)
		}
	}
	gate.Policy, open.Mean = DefaultPolicy(Eager), 0.0021
	if side, _ := gate.Policy.Decide(gate.Checks(open), false, open.Mean); side != Long {
		t.Errorf("eager is %s under cost, want long", side)
	}
}

func TestSizeTakesTheLeastCap(t *testing.T) {
	volume := func(v float64) []exchange.Bar { return []exchange.Bar{{Close: 50_000, Volume: v}} }
	for _, c := range []struct {
		cap      Cap
		z        float64
		chance   Opportunity
		others   Exposure
		quantity string
	}{
		{CapConfidence, 0.125, Opportunity{TailMove: 0.002, Recent: volume(100)}, Exposure{}, "0.025"},
		{CapLeverage, 3, Opportunity{TailMove: 0.002, Short: true}, Exposure{Value: 7500}, "-0.05"},
		{CapTail, 3, Opportunity{TailMove: 0.03}, Exposure{}, "0.03333"},
		{CapTail, 3, Opportunity{TailMove: 0.03}, Exposure{Positions: []joint.Position{tailPosition("ETH", 2000, 0.03, 0)}}, "0"},
		{CapVolume, 3, Opportunity{TailMove: 0.002, Recent: volume(0.5)}, Exposure{}, "0.025"},
	} {
		c.chance.Market, c.chance.Price, c.chance.Confidence = btc, 50_000, c.z
		size := DefaultPolicy(Main).Size(10_000, c.others, c.chance)
		if size.Cap != c.cap || !size.Quantity.Equal(dec(c.quantity)) {
			t.Errorf("got %s by %s, want %s by %s", size.Quantity, size.Cap, c.quantity, c.cap)
		}
	}
}

func TestRoundToLot(t *testing.T) {
	wantDecimal(t, "exact lots", RoundToLot(decimal.FromFloat(0.3), exchange.Market{StepSize: dec("0.1")}), "0.3")
	wantDecimal(t, "a short", RoundToLot(dec("-0.000019"), btc), "-0.00001")
	wantDecimal(t, "no known step", RoundToLot(dec("123456.123456789"), exchange.Market{}), "123456.1234")

	capped := btc
	capped.MaxMarketQuantity = dec("71.234567")
	size := Policy{MaxLeverage: 1}.Size(1e9, Exposure{}, Opportunity{Market: capped, Price: 50_000, Confidence: Unlimited})
	wantDecimal(t, "the largest market order", size.Quantity, "71.23456")
}

func TestSettledBarsRestartAfterAGapOrALull(t *testing.T) {
	for pattern, want := range map[string]int{"xxxxxx": 6, "xxx xx": 2, "xx....xx": 4, "xx.....xx": 2, "xxx.....": 0} {
		var bars []exchange.Bar
		for i, c := range pattern {
			if c != ' ' {
				bars = append(bars, exchange.Bar{OpenTime: exchange.Minute.Span(i), Volume: indicator(c == 'x')})
			}
		}
		if got := SettledBars(bars, exchange.Minute.Span(strings.Index(pattern, " ")+1)); got != want {
			t.Errorf("%q: got %d, want %d", pattern, got, want)
		}
	}
}

func TestLossLimits(t *testing.T) {
	policy, account := DefaultPolicy(Main), NewAccount(dec("10000"), 0)
	closeAt := func(equity string, want Halts) {
		t.Helper()
		account.Equity = dec(equity)
		if got := account.TestLimits(policy, 0); got != want {
			t.Errorf("at %s: tripped %+v, want %+v", equity, got, want)
		}
	}
	closeAt("10500", Halts{})
	closeAt("9800.01", Halts{})
	closeAt("9800", Halts{DailyLoss: true})
	closeAt("9450", Halts{Drawdown: true})
	if !account.StartDay(exchange.Day.Span(1)) || !account.LiftDailyHalt(exchange.Day.Span(1)) || account.Halts != (Halts{Drawdown: true}) {
		t.Errorf("after midnight: %+v, want only the drawdown halt", account.Halts)
	}
	account.ClearDrawdown()
	closeAt("9400", Halts{})
}

func TestTicketValidation(t *testing.T) {
	quote, book := exchange.Quote{Bid: 50_000, Ask: 50_000.01}, NewBook(Manual, NewAccount(dec("10000"), 0))
	market := btc
	market.MaxMarketQuantity = dec("0.15")
	for want, ticket := range map[string]Ticket{
		"stop must be below":   {Quantity: dec("0.1"), Plan: Plan{Stop: 51_000}},
		"stop must be above":   {Quantity: dec("-0.1"), Plan: Plan{Stop: 49_000}},
		"target must be above": {Quantity: dec("0.1"), Plan: Plan{Target: 49_000}},
		"minimum of 5 USDT":    {Quantity: dec("0.00009")},
		"maximum of 0.15 BTC":  {Quantity: dec("0.16")},
		"max_leverage":         {Type: Limit, Quantity: dec("0.3"), Price: 40_000},
		"holding time":         {Quantity: dec("0.1"), Plan: Plan{Hold: -time.Hour}},
		"trail":                {Quantity: dec("0.1"), Plan: Plan{Trail: 2}},
		"must be prices":       {Quantity: dec("0.1"), Plan: Plan{Stop: math.NaN()}},
	} {
		if err := book.CheckTicket(ticket.Rounded(market), DefaultPolicy(Manual), market, quote); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAllocationIsFairWithinTheCapsAndInAnyOrder(t *testing.T) {
	random, policy := rand.New(rand.NewPCG(5, 6)), DefaultPolicy(Main)
	for range 300 {
		wanted := make([]Opportunity, 1+random.IntN(6))
		for i := range wanted {
			wanted[i] = Opportunity{Price: 1, TailMove: 0.02 * random.Float64(), Confidence: random.Float64()}
		}
		sizes := policy.Allocate(1e4, Exposure{}, wanted)
		var leverage, tail, asked float64
		for i, size := range sizes {
			leverage, tail, asked = leverage+size.Share, tail+size.Share*wanted[i].TailMove, asked+wanted[i].Confidence
		}
		if full := leverage > 1-1e-9 || tail > policy.TailBudget-1e-12 || math.Abs(leverage-asked) < 1e-9; leverage > 1+1e-9 || tail > policy.TailBudget+1e-12 || !full {
			t.Fatalf("%+v use %v of the leverage and %v of the tail budget", wanted, leverage, tail)
		}
		slices.Reverse(wanted)
		for i, size := range policy.Allocate(1e4, Exposure{}, wanted) {
			if was := sizes[len(sizes)-1-i]; size.Share != was.Share {
				t.Fatalf("in the other order %v became %v", was.Share, size.Share)
			}
		}
	}
}

func TestTickIsInferredFromPrices(t *testing.T) {
	for want, prices := range map[float64][]float64{0.025: {4.1e-7, 3.9e-7, 4e-7}, 0.0025: {99.5, 101.25, 100}, 0: {100.0001, 100.0002, 100}} {
		var bars []exchange.Bar
		for _, p := range prices {
			bars = append(bars, exchange.Bar{Open: p, High: p, Low: p, Close: p})
		}
		if got := Tick(exchange.Market{}, bars); math.Abs(got-want) > 1e-12 {
			t.Errorf("%v: got %v, want %v", prices, got, want)
		}
	}
}

func TestMoneyAllocatesNothing(t *testing.T) {
	for price, quantity := range map[float64]decimal.Decimal{67_412.51: dec("0.12345678"), 0.00001234: dec("40518638.57"), 101.2300033569336: dec("7.5")} {
		account, costs := NewAccount(dec("10000"), 0), DefaultCosts()
		allocations := testing.AllocsPerRun(10, func() {
			var position Position
			account.Apply(&position, costs.Take(quantity, costs.QuoteAround(price), 0), 0, false)
			account.Gain(position.Revalue(Price(price*0.999), 0), false)
			account.TestLimits(Policy{DailyLoss: 0.02, MaxDrawdown: 0.1}, 0)
			account.Apply(&position, costs.Make(quantity.Neg(), price), 0, false)
		})
		if allocations > 0 {
			t.Errorf("a round trip at %v allocates %v times", price, allocations)
		}
	}
}
