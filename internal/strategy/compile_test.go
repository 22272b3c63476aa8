package strategy

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"gptui/exchange"
)

func TestMistakesAreReportedAtTheirColumn(t *testing.T) {
	for _, c := range []struct {
		source string
		column int
		want   string
	}{
		{"sma(clse, 20) > 1", 5, `unknown name "clse": did you mean close?`},
		{"close > sma(close, fats)", 20, "did you mean fast?"},
		{"close > SMA(close, 2)", 9, `unknown function "SMA": did you mean sma?`},
		{"close > stddev(close, 2)", 9, "did you mean stdev?"},
		{"ETHUSDT.clos > 1", 9, "did you mean close?"},
		{`"ÉTÉ".close > opne`, 15, "did you mean open?"},
		{"rsi(14) < 30", 1, "write rsi(series, n)"},
		{"atr > 1", 1, "write atr(n)"},
		{"close(1) > 1", 1, "close[1]"},
		{"close.open > 1", 1, "only a symbol"},
		{"close[-1] > close", 7, "cannot see a later bar"},
		{"close[fast - slow] > close", 12, "cannot see a later bar"},
		{"sma(close, 0) > 1", 12, "must be whole"},
		{"sma(close, fast / 4) > 1", 17, "this is 0.5"},
		{"sma(close, 1 / 0) > 1", 14, "must be whole"},
		{"sma(close, hour) > 1", 12, "changes from bar to bar"},
		{"sma(close, 1000001) > 1", 12, "to 1000000"},
		{"sma(close, 600000) > sma(close, 500000)", 22, "windows may hold at most"},
		{"highest(profit, 5) > 0", 9, "highest cannot take the position"},
		{"side[1] > 0", 1, "cannot take the position"},
		{"ETHUSDT.side > 0", 9, "own symbol's position"},
		{`sigma("soon") > 0`, 7, "a horizon is"},
		{"sigma(1d) > 0", 8, "goes in quotes"},
		{`close > "100"`, 9, "text can only be"},
		{"close", 1, "must be true or false"},
		{"close > 1 and volume", 15, `"and" needs true or false`},
		{"not close > open", 5, "write not (a > b)"},
		{"close = open", 7, "write =="},
		{"close > 1 AND open > 1", 11, "write and"},
		{"(close > 1", 11, "at the end: the expression ends too soon"},
		{"close > 1)", 10, `unexpected ")"`},
		{"hour in 22..2", 9, "write hour >= 22 or hour <= 2"},
		{"hour in 5", 6, "needs a list"},
		{"all([1, 2], # > close)", 1, `unknown function "all"`},
		{"let x = 1; x > 0", 5, "rules have only"},
		{" ", 1, "empty"},
		{"close > 1" + strings.Repeat(" ", MaxCharacters), MaxCharacters + 1, "at most 2000 characters"},
		{strings.Repeat("-", 2*MaxParts) + "1", MaxParts + 1, "at most 500 parts"},
	} {
		_, err := Compile([]Expression{{Name: "long", Source: c.source, Condition: true}}, map[string]float64{"fast": 2, "slow": 4})
		mistake, ok := errors.AsType[*Error](err)
		if !ok || mistake.Column != c.column || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.50s: got %v, want column %d and %s", c.source, err, c.column, c.want)
		}
	}
}

func TestNestedComparisonsCannotExplode(t *testing.T) {
	source := "close"
	for range 100 { // the parser shares the middle of a chain between two comparisons
		source = "0 < (" + source + ") < 2"
	}
	if _, err := Compile([]Expression{{Source: source}}, nil); err == nil || !strings.Contains(err.Error(), "parts") {
		t.Errorf("got %v", err)
	}
}

func TestBadParamsAreRefused(t *testing.T) {
	for name, value := range map[string]float64{"close": 1, "n": math.Inf(1)} {
		if _, err := Compile(nil, map[string]float64{name: value}); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s = %v: got %v", name, value, err)
		}
	}
}

func TestEqualPartsAreComputedOnce(t *testing.T) {
	program := compile(t, "sma(close, fast) > sma(close, 2 * fast)", "sma(close, 4) < sma(close, 2)", "bb_upper(close, slow, 2)")
	if len(program.newOfSeries) != 3 || program.expressions[0].result != program.expressions[1].result {
		t.Errorf("got %d indicators, want two averages and a deviation, with one comparison", len(program.newOfSeries))
	}
}

func TestProgramSaysWhatItNeeds(t *testing.T) {
	program := compile(t, `ETHUSDT.close > "BTC-USD".sma(close, 5)[2] and ETHUSDT.atr(1) > 0`)
	if !slices.Equal(program.Symbols(), []string{"ETHUSDT", "BTC-USD"}) || program.ReadsForecasts() || program.ReadsPosition() {
		t.Errorf("got %v, %+v", program.Symbols(), program.needs)
	}
	if program = compile(t, "close", "profit > ETHUSDT.sigma"); !program.ReadsForecasts() || !program.ReadsPosition() {
		t.Errorf("got %+v", program.needs)
	}
	for source, want := range map[string]int{"close": 1, "sma(close, 5)[2]": 7, "crossover(close, sma(sma(open, 3), 4))": 7, "vwap": 25} {
		if got := compile(t, source).WarmupBars(exchange.Hour); got != want {
			t.Errorf("%s: got %d bars to warm up, want %d", source, got, want)
		}
	}
}

func TestOverlaysAreThePartsOnThePriceScale(t *testing.T) {
	for source, want := range map[string]string{
		"crossover(ema(close, fast), ema(close, slow))":            "ema(close, fast); ema(close, slow)",
		"close > highest(high, 20)[1] or close[1] < open":          "highest(high, 20)[1]",
		"close < highest(close, 9) - 3 * atr(9)":                   "highest(close, 9) - 3 * atr(9)",
		"(close - sma(close, 9)) / atr(9) > 1":                     "sma(close, 9)",
		"close > (highest(high, 9) + lowest(low, 9)) / 2":          "(highest(high, 9) + lowest(low, 9)) / 2",
		"close > hi2[1] and vwap > vwap(5) and vwap > 1":           "hi2[1]; vwap; vwap(5)",
		"rsi(close, 9) > 70 and sma(volume, 9) > macd(close,2,3)":  "",
		"ETHUSDT.sma(close, 9) > ETHUSDT.vwap and sigma > 0":       "",
		"close < entry_price - atr(9) or low < bb_lower(low,9,2) ": "bb_lower(low, 9, 2)",
	} {
		if got := strings.Join(compile(t, source).Overlays(), "; "); got != want {
			t.Errorf("%s: got %q, want %q", source, got, want)
		}
	}
}

func FuzzCompile(f *testing.F) {
	for _, source := range []string{`sum(close > open, 3) ?? ETHUSDT.hi2("1d")[1]`, "hour not in 1..4 ? 2 ^ -side : x?.y", "close | sma(2)", "if true { 1 } else { 2 }"} {
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		program, err := Compile([]Expression{{Source: source}}, nil)
		if err != nil {
			if strings.ContainsAny(err.Error(), "\n\x1b") {
				t.Errorf("the error is not one printable line: %q", err)
			}
			return
		}
		state := program.NewState()
		state.Step(Frame{Bar: &exchange.Bar{Close: 1}, Prediction: forecastOf(0.01), Others: make([]Market, len(program.Symbols())), Interval: exchange.Hour})
		for _, part := range state.Explain(0, Position{Side: 1, EntryPrice: 2}) {
			if math.IsInf(part.Value, 0) || part.Condition && !math.IsNaN(part.Value) && part.Value != 0 && part.Value != 1 {
				t.Errorf("got %+v", part)
			}
		}
	})
}
