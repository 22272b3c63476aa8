package engine

import (
	"maps"
	"math"
	"testing"

	"gptui/exchange"
	"gptui/journal/record"
	"gptui/risk"
)

// ruleRig has a book named mine, which trades a tenth of its capital unless the strategy is sized by risk.
func ruleRig(t *testing.T, s risk.Strategy, symbols ...string) *rig {
	r := newRig(t, func(settings *record.Settings) {
		policy := risk.DefaultPolicy("mine")
		policy.Role, policy.Strategy, policy.FixedStake = risk.RoleRule, s, true
		if s.Long+s.Short == "" {
			policy.Role = risk.RoleSignal
		}
		settings.Books["mine"], settings.Costs.FeeBps = policy, 0
	}, symbols...)
	r.startTrackers()
	return r
}

func (r *rig) startTrackers() {
	for _, f := range r.Followers() {
		for _, symbol := range r.Watched() {
			r.apply(record.DirectionState{Book: f.Book, Symbol: symbol, Key: f.Key})
		}
	}
}

// trade closes a bar of AUSD at a price, quotes that price, and wants some fills.
func (r *rig) trade(price float64, want ...string) {
	r.Helper()
	r.bar(price, none)
	r.quote("AUSD", price)
	r.wantFills(want...)
}

var tenth = risk.Sizing{Percent: 10}

func TestARuleIsHeldWhileTrueAndNeverResized(t *testing.T) {
	r := ruleRig(t, risk.Strategy{Long: "close > 99", Short: "close < 90", Sizing: tenth}, "AUSD")
	r.trade(95)
	r.trade(100, "mine 10 rule 100")
	r.trade(112)
	r.trade(95, "mine -10 rule 95")
	r = ruleRig(t, risk.Strategy{Long: "close > 99", Short: "close <= 99", Sizing: tenth}, "AUSD")
	r.trade(100, "mine 10 rule 100")
	r.trade(98, "mine -10 rule 98", "mine -10.2 rule 98")
}

func TestAnExitExpressionReadsThePosition(t *testing.T) {
	r := ruleRig(t, risk.Strategy{Long: "close == 100", Exit: "bars_held >= 2", Sizing: tenth}, "AUSD")
	r.trade(100, "mine 10 rule 100")
	r.trade(101)
	r.clock += exchange.Minute.Span(30) // time with no bars does not count
	r.trade(102, "mine -10 rule 102")
}

func TestAStoppedRuleWaitsUntilItHasLapsed(t *testing.T) {
	r := ruleRig(t, risk.Strategy{Long: "close > 90", Sizing: tenth, Stop: risk.Distance{Percent: 3}}, "AUSD")
	r.bar(100, none)
	r.quote("AUSD", 110)
	r.wantFills("mine 10 rule 110")
	if stop := r.book("mine").Position("AUSD").Exits.Stop; stop != 106.7 {
		t.Errorf("the stop is at %v, want 3%% under the fill", stop)
	}
	r.quote("AUSD", 106)
	r.wantFills("mine -10 stop 106")
	r.trade(106)
	r.restart()
	r.feed("AUSD", exchange.StateLive)
	r.startTrackers()
	r.trade(106)
	r.trade(85)
	r.trade(100, "mine 10 rule 100")
}

func TestARulesPositionAndStopOutlastAQuit(t *testing.T) {
	r := ruleRig(t, risk.Strategy{Long: "close == 100", Exit: "close > 104", Sizing: tenth, Stop: risk.Distance{Percent: 5}}, "AUSD")
	r.trade(100, "mine 10 rule 100")
	r.command("AUSD", 100, record.Command{Action: record.ActionQuit})
	r.restart()
	r.startTrackers()
	r.missed(flat("AUSD", 105, none))
	r.missed(flat("AUSD", 101, none))
	r.wantFills() // nobody could have sold at the exit's own bar
	if stop := r.book("mine").Position("AUSD").Exits.Stop; stop != 95 {
		t.Errorf("the stop is at %v", stop)
	}
	r.feed("AUSD", exchange.StateLive)
	r.quote("AUSD", 102)
	r.wantFills("mine -10 rule 102 late")
}

func TestARuleOnLongerBarsAsksAgainWhileItsGateIsShut(t *testing.T) {
	r := ruleRig(t, risk.Strategy{Interval: risk.Period{Duration: 3 * exchange.Minute.Duration()}, Long: "high > 104", Sizing: tenth}, "AUSD")
	r.trade(105)
	r.trade(100)
	r.feed("AUSD", exchange.StateStale)
	if d := r.bar(100, none); d.VerdictOf("mine", r.settings).Reason != risk.RuleFeed {
		t.Errorf("the verdict is %+v", d.VerdictOf("mine", r.settings))
	}
	r.feed("AUSD", exchange.StateLive)
	r.trade(100, "mine 10 rule 100")
	r.trade(100)
	r.trade(100, "mine -10 rule 100")
}

func TestRiskSizingGivesEachSymbolAnEqualPart(t *testing.T) {
	r := ruleRig(t, risk.Strategy{Long: "close > BUSD.close"}, "AUSD", "BUSD")
	d := only[record.Decision](r.live(flat("AUSD", 100, none), flat("BUSD", 50, none)))
	tail := risk.TailMove(false, r.symbols["AUSD"].forecast.Over(30).Bands.Lo(3), 0)
	size := d[0].VerdictOf("mine", r.settings).Size
	if want := 0.005 / 2 / (tail + 2e-6); size == nil || math.Abs(size.Share/want-1) > 1e-6 || r.WantsQuote("BUSD") {
		t.Errorf("got %+v, want a share of %v in AUSD alone", size, want)
	}
}

func TestSignals(t *testing.T) {
	r := ruleRig(t, risk.Strategy{Sizing: tenth}, "AUSD")
	signal := func(side risk.Side) []record.Record {
		return r.command("AUSD", 100, record.Command{Action: record.ActionSignal, Side: side})
	}
	r.bar(100, none)
	signal(risk.Long)
	signal(risk.Long)
	r.wantFills("mine 10 signal 100")
	signal(risk.Short)
	r.wantFills("mine -10 signal 100", "mine -10 signal 100")
	r.wantRefusal(signal("up"), risk.BadSide)
	r.wantRefusal(r.command("AUSD", 100, record.Command{Action: record.ActionSignal, Book: risk.Main, Side: risk.Long}), risk.NotSignal)
	r.command("AUSD", 100, record.Command{Action: record.ActionHalt})
	signal(risk.Flat)
	r.wantFills("mine 10 signal 100")
	r.wantRefusal(signal(risk.Long), risk.GateShut)
}

func TestAHedgeFreesTheTailBudget(t *testing.T) {
	share := func(second float64) float64 {
		r := newRig(t, nil, "AUSD", "BUSD")
		for i := range 400 {
			miss := math.Sin(float64(i * i))
			r.returns.Add(exchange.Time(i), "AUSD", miss)
			r.returns.Add(exchange.Time(i), "BUSD", miss+0.2*math.Cos(float64(i*i*i)))
		}
		r.symbols["AUSD"].forecast, r.symbols["BUSD"].forecast = &record.Forecast{}, &record.Forecast{}
		return only[record.Decision](r.live(flat("AUSD", 100, strong), flat("BUSD", 100, second)))[0].Size.Share
	}
	if together, hedged := share(strong), share(-strong); hedged < 1.5*together {
		t.Errorf("a long takes %v beside another long, and only %v beside a short", together, hedged)
	}
}

func TestAMissedReversalEndsAPositionAndAnUnlistedSymbolIsClosed(t *testing.T) {
	r := ruleRig(t, risk.Strategy{Long: "close == 100", Short: "close == 101", Exit: "profit > 1", Sizing: tenth}, "AUSD", "BUSD")
	r.live(flat("AUSD", 100, none), flat("BUSD", 100, none))
	r.live(flat("AUSD", 100, none), flat("BUSD", 100, none))
	r.skipFills()
	policy := r.settings.Books["mine"]
	policy.Symbols, r.settings.Books = []string{"AUSD"}, maps.Clone(r.settings.Books)
	r.settings.Books["mine"] = policy
	r.restart()
	r.startTrackers()
	r.missed(flat("AUSD", 101, none))
	r.missed(flat("AUSD", 102, none))
	for _, symbol := range r.Watched() {
		r.feed(symbol, exchange.StateLive)
		r.quote(symbol, 102)
	}
	r.wantFills("mine -10 rule 102 late", "mine -10 absence 102 late")
}

func TestARuleCountsBarsHeldFromBeforeItsTracker(t *testing.T) {
	r := ruleRig(t, risk.Strategy{Long: "close == 100", Exit: "bars_held >= 4", Sizing: tenth}, "AUSD")
	r.trade(100, "mine 10 rule 100")
	r.trade(101)
	r.trade(101)
	r.startTrackers()
	r.trade(101)
	r.trade(101, "mine -10 rule 101")
}
