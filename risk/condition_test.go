package risk

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gptui/exchange"
)

const calmSigma = 0.0005

// tape is a calm random walk, with a drift added to the returns of some bars and no trade in others.
type tape struct {
	symbol string
	drift  func(bar int) float64
	idle   func(bar int) bool
}

func during(from, to int, drift float64) func(int) float64 {
	return func(bar int) float64 {
		if bar >= from && bar < to {
			return drift
		}
		return 0
	}
}

// turnsOf plays 600 bars, and returns the turns by the bar that made them. Apart gives each symbol a close of its own.
func turnsOf(apart bool, tapes ...tape) map[int][]Turn {
	random, found := rand.New(rand.NewPCG(1, 2)), map[int][]Turn{}
	market, prices := make([]Activity, len(tapes)), slices.Repeat([]float64{100}, len(tapes))
	step := func(bar int) {
		stirs := slices.ContainsFunc(market, func(a Activity) bool { return a.Closed && Stirs(a.Recent, exchange.Minute) })
		if turns := Turns(market, exchange.Minute); stirs && len(turns) > 0 {
			found[bar] = append(found[bar], turns...)
		}
		for i := range market {
			market[i].Closed = false
		}
	}
	for bar := range 600 {
		for i, t := range tapes {
			volume, change := 1.0, calmSigma*random.NormFloat64()
			if t.drift != nil {
				change += t.drift(bar)
			}
			if t.idle != nil && t.idle(bar) {
				volume, change = 0, 0
			}
			prices[i] *= math.Exp(change)
			recent := append(market[i].Recent, exchange.Bar{OpenTime: exchange.Minute.Span(bar), Close: prices[i], Volume: volume})
			recent = recent[max(len(recent)-RecentBars, 0):]
			market[i] = Activity{Symbol: t.symbol, Recent: recent, NormalSigmas: slices.Repeat([]float64{calmSigma}, len(recent)), Closed: true}
			if apart {
				step(bar)
			}
		}
		step(bar)
	}
	return found
}

func TestTurns(t *testing.T) {
	fall, outage := during(200, 230, -0.004), func(bar int) bool { return bar >= 200 && bar < 400 }
	for name, c := range map[string]struct {
		tapes []tape
		near  []int // each turn comes at most five bars after one of these
	}{
		"calm":                 {[]tape{{symbol: "A"}}, nil},
		"a long fall":          {[]tape{{"A", fall, nil}}, []int{200}},
		"all fall":             {[]tape{{"A", fall, nil}, {"B", during(201, 230, -0.002), nil}, {"C", during(206, 230, -0.003), nil}}, []int{200}},
		"opposite moves":       {[]tape{{"A", fall, nil}, {"B", during(210, 215, 0.01), nil}}, []int{200, 210}},
		"a second, like it":    {[]tape{{"A", func(b int) float64 { return during(200, 202, -0.01)(b) + during(240, 242, -0.01)(b) }, nil}}, []int{200}},
		"a second, far worse":  {[]tape{{"A", func(b int) float64 { return during(200, 202, -0.01)(b) + during(245, 250, -0.02)(b) }, nil}}, []int{200, 245}},
		"a second, much later": {[]tape{{"A", func(b int) float64 { return during(200, 202, -0.01)(b) + during(400, 402, -0.01)(b) }, nil}}, []int{200, 400}},
		"an outage":            {[]tape{{"A", nil, outage}, {"B", nil, outage}, {"C", nil, func(b int) bool { return outage(b - 1) }}}, []int{200}},
		"always thin":          {[]tape{{"A", nil, func(b int) bool { return b%20 < 8 }}}, nil},
		"never any volume":     {[]tape{{"A", nil, func(int) bool { return true }}}, nil},
	} {
		for _, apart := range []bool{false, true} {
			turns, inTime, count := turnsOf(apart, c.tapes...), 0, 0
			for bar, made := range turns {
				count += len(made)
				if slices.ContainsFunc(c.near, func(from int) bool { return bar >= from && bar <= from+5 }) {
					inTime++
				}
			}
			if count != len(c.near) || inTime != count {
				t.Errorf("%s, apart %v: got %+v, want turns soon after %v", name, apart, turns, c.near)
			}
		}
	}
}

func TestATurnNamesAllThatMoved(t *testing.T) {
	got := turnsOf(false, tape{"A", during(200, 201, -0.02), nil}, tape{"B", during(200, 201, -0.05), nil}, tape{symbol: "C"})[200]
	if len(got) != 1 || got[0].Symbol != "B" || !slices.Equal(got[0].With, []string{"A"}) || math.Abs(got[0].Change+0.05) > 0.005 {
		t.Errorf("got %+v, want B down 5%% with A", got)
	}
}

func TestAFallIsToldOnceHoweverTheNormalSigmaWavers(t *testing.T) {
	for seed := range uint64(50) {
		random, a, told := rand.New(rand.NewPCG(seed, 0)), Activity{Closed: true}, 0
		for bar := range 100 {
			price := 100 * math.Exp(-0.0012*float64(min(max(bar-70, 0), 15)))
			a.Recent = append(a.Recent, exchange.Bar{OpenTime: exchange.Minute.Span(bar), Close: price, Volume: 1})
			a.NormalSigmas = append(a.NormalSigmas, calmSigma*(0.9+0.2*random.Float64()))
			told += len(Turns([]Activity{a}, exchange.Minute))
		}
		if told != 1 {
			t.Errorf("seed %d: told %d times", seed, told)
		}
	}
}
