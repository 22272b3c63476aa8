package strategy

import (
	"bytes"
	"errors"
	"fmt"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gptui/exchange"
)

func TestValues(t *testing.T) {
	closes, volumes, others := []float64{10, 12, 11, 11, 14}, []float64{1, 2, -1, 4, 0}, []float64{0, 5, 0, 7, 8}
	for source, want := range map[string]string{
		"close[2]":                            "? ? 10 12 11",
		"-close ^ 2 % 7 + 2 ^ -1":             "-1.5 -3.5 -1.5 -1.5 0.5",
		"round(exp(log(close)) ^ 0.5 * 10)":   "32 35 33 33 37",
		"sum(close > close[1], fast)":         "? ? 1 0 1",
		"10 < close <= 12":                    "0 1 1 1 0",
		"close != 11 ? min(close, 13) : 0":    "10 12 0 0 13",
		"crossover(close, 11)":                "0 1 0 0 1",
		"crossunder(close, 11.5)":             "? 0 1 0 0",
		"hour":                                "22 23 0 1 2",
		"weekday * 10000 + month * 100 + day": "71231 71231 10101 10101 10101",
		"hour in [0, 23]":                     "0 1 1 0 0",
		"hour not in 1..22":                   "0 1 1 0 0",
		"floor(vwap * 100)":                   "1000 1133 ? 1100 1100",

		// An unknown value passes, and leaves nothing behind.
		"sma(volume, 2)":                "? 1.5 ? 3 2",
		"ema(volume, 1)":                "1 2 ? 4 0",
		"volume[1]":                     "? 1 2 ? 4",
		"volume ?? 9":                   "1 2 9 4 0",
		"highest(8 / volume, 2)":        "? 8 ? 4 ?",
		"sqrt(close - 11) >= 0":         "? 1 1 1 1",
		"not (volume > 1)":              "1 0 ? 0 1",
		"volume > 1 and close != 11":    "0 1 0 0 0",
		"volume > 1 and close == 11":    "0 0 ? 1 0",
		"volume > 1 or close == 11":     "0 1 1 1 0",
		"volume > 1 or close != 11":     "1 1 ? 1 1",
		"close > hi2 or mean > 0":       "? ? ? ? ?",
		"ETHUSDT.close":                 "? 5 5 7 8",
		"ETHUSDT.sma(close, 2) + close": "? ? 16 17 21.5",
		"ETHUSDT.atr(1)":                "? ? ? 2 1",
	} {
		state := compile(t, source).NewState()
		var got []string
		for at, price := range closes {
			bar := exchange.Bar{OpenTime: monday + exchange.Hour.Span(at-2), High: price, Low: price, Close: price, Volume: volumes[at]}
			if bar.Volume < 0 {
				bar.Volume, bar.Missing = 0, exchange.FieldVolume
			}
			var other Market
			if price := others[at]; price > 0 {
				other.Bar = &exchange.Bar{High: price, Low: price, Close: price}
			}
			state.Step(Frame{Bar: &bar, Others: []Market{other}, Interval: exchange.Hour})
			got = append(got, strings.Replace(fmt.Sprint(state.Value(0, Position{})), "NaN", "?", 1))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %v, want %s", source, got, want)
		}
	}
}

func TestEqualAveragesDoNotCrossByRounding(t *testing.T) {
	state := compile(t, "sma(close, 3) > sma(close, 6)", "sma(close, 3) == sma(close, 6)", "sma(close, 3) >= sma(close, 6)").NewState()
	random, ticks, ties := rand.New(rand.NewPCG(7, 7)), []int{13_337}, 0
	for at := range 2000 {
		ticks = append(ticks, ticks[at]+random.IntN(3)-1)
		state.Step(Frame{Bar: &exchange.Bar{Close: float64(ticks[at]) / 10_000}})
		if at < 5 {
			continue
		}
		lead := ticks[at] + ticks[at-1] + ticks[at-2] - ticks[at-3] - ticks[at-4] - ticks[at-5]
		for i, want := range []bool{lead > 0, lead == 0, lead >= 0} {
			if got := state.Truth(i, Position{}) == True; got != want {
				t.Fatalf("bar %d, where the fast average leads by %d: comparison %d is %v", at, lead, i, got)
			}
		}
		if lead == 0 {
			ties++
		}
	}
	if ties < 100 {
		t.Errorf("only %d ties", ties)
	}
}

func TestPosition(t *testing.T) {
	state := compile(t, "profit", "bars_held >= 3 and side < 0").NewState()
	state.Step(Frame{Bar: &exchange.Bar{Close: 75}})
	before, _ := state.MarshalBinary()
	for _, c := range []struct {
		position Position
		profit   float64
		truth    Truth
	}{
		{Position{Side: 1, BarsHeld: 3, EntryPrice: 50}, 0.5, False},
		{Position{Side: -1, BarsHeld: 3, EntryPrice: 100}, 0.25, True},
		{Position{}, unknown, False},
	} {
		if profit, truth := state.Value(0, c.position), state.Truth(1, c.position); !same(profit, c.profit) || truth != c.truth {
			t.Errorf("%+v: got %v and %v", c, profit, truth)
		}
		if after, _ := state.MarshalBinary(); !bytes.Equal(before, after) {
			t.Errorf("%+v changed the saved state", c.position)
		}
	}
}

func TestForecastsAreOverTheRulesBars(t *testing.T) {
	forecast := forecastOf(0.01)
	bar, day := forecast.Over(4), forecast.Over(24)
	for source, want := range map[string]float64{
		"sigma": bar.Sigma, "lo1": 200 * math.Exp(bar.Bands.Lo(1)), "hi3": 200 * math.Exp(bar.Bands.Hi(3)),
		`sigma("1d")`: day.Sigma, "sigma(6)": day.Sigma, `sigma("1m")`: 0.01, `lo2("1d")`: 200 * math.Exp(day.Bands.Lo(2)),
		`volatility("1d")`: day.Volatility, `touch(close * 0.95, "1d")`: day.Touch(math.Log(0.95)), `touch(-1, "1d")`: unknown,
	} {
		state := compile(t, source).NewState()
		state.Step(Frame{Bar: &exchange.Bar{Close: 200}, Prediction: forecast, Interval: 4 * exchange.Hour, ForecastBars: 4})
		if got := state.Value(0, Position{}); !near(got, want, 1e-12) {
			t.Errorf("%s: got %v, want %v", source, got, want)
		}
	}
}

// randomSource writes an expression that may use any value and function but the position.
func randomSource(random *rand.Rand, depth int) string {
	pick := func(among []string) string { return among[random.IntN(len(among))] }
	inner := func() string { return randomSource(random, depth-1) }
	owner := pick([]string{"", "", "ETHUSDT."})
	switch choice := random.IntN(5); {
	case depth == 0:
		name := pick(valueNames())
		if sources[name].op == opPosition || name == "profit" {
			name = "close"
		}
		return owner + name
	case choice == 0:
		return "(" + inner() + pick([]string{" + ", " - ", " * ", " / ", " > ", " ?? "}) + inner() + ")"
	case choice == 1:
		return fmt.Sprintf("%s[%d]", inner(), random.IntN(4))
	}
	name := pick(functionNames())
	var arguments []string
	for _, a := range functions[name].arguments {
		if a == argNumber || a == argSeries || a == argPrice {
			arguments = append(arguments, inner())
		} else {
			arguments = append(arguments, fmt.Sprint(1+random.IntN(6)))
		}
	}
	return owner + name + "(" + strings.Join(arguments, ", ") + ")"
}

func valuesOver(program *Program, frames []Frame) []float64 {
	state, values := program.NewState(), make([]float64, len(frames))
	for at, frame := range frames {
		state.Step(frame)
		values[at] = state.Value(0, Position{})
	}
	return values
}

func TestNoExpressionSeesALaterBar(t *testing.T) {
	const bars = 60
	known, changed := 0, 0
	for seed := range uint64(500) {
		random := rand.New(rand.NewPCG(seed, 1))
		source := randomSource(random, 3)
		program, frames, fork := compile(t, source), walk(random, bars), 1+random.IntN(bars-1)
		whole := valuesOver(program, frames)
		otherFuture := valuesOver(program, append(frames[:fork:fork], walk(random, bars)[fork:]...))
		for at := range fork {
			if !same(whole[at], otherFuture[at]) {
				t.Fatalf("%s on bar %d is %v or %v, by what comes from bar %d on", source, at, whole[at], otherFuture[at], fork)
			}
		}
		if !math.IsNaN(whole[fork-1]) {
			known++
		}
		if !same(whole[bars-1], otherFuture[bars-1]) {
			changed++
		}
	}
	if known < 250 || changed < 250 {
		t.Errorf("too few expressions had a value (%d) or followed the bars (%d) to show anything", known, changed)
	}
}

func TestARestoredStateCarriesOnExactly(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 2))
		source := randomSource(random, 3)
		frames := walk(random, 40)
		program, twin := compile(t, source), compile(t, source)
		state := program.NewState()
		for at, want := range valuesOver(program, frames) {
			state.Step(frames[at])
			saved, _ := state.MarshalBinary()
			state = twin.NewState()
			if err := state.UnmarshalBinary(saved); err != nil || !same(state.Value(0, Position{}), want) {
				t.Fatalf("%s on bar %d: got %v, %v, want %v", source, at, state.Value(0, Position{}), err, want)
			}
		}
	}
}

func TestOnlyItsOwnSavedStateLoads(t *testing.T) {
	state := compile(t, "sma(A.close, 3)").NewState()
	saved, _ := state.MarshalBinary()
	for _, other := range []string{"sma(A.close, 4)", "sum(A.close, 3)", "sma(A.open, 3)", "sma(B.close, 3)"} {
		if err := compile(t, other).NewState().UnmarshalBinary(saved); !errors.Is(err, ErrOtherProgram) {
			t.Errorf("%s: got %v", other, err)
		}
	}
	for length := range saved {
		if state.UnmarshalBinary(saved[:length]) == nil {
			t.Errorf("loaded %d of %d bytes", length, len(saved))
		}
	}
	saved[len(saved)-17] = 3 // the place in the window
	if state.UnmarshalBinary(saved) == nil {
		t.Error("loaded a place outside the window")
	}
}

func TestWarmupBarsAreEnough(t *testing.T) {
	frames := walk(rand.New(rand.NewPCG(3, 3)), 1500)
	for _, source := range []string{"ema(close, 30)", "rsi(close, 14)", "100 * atr(14)", "adx(14)", "plus_di(9)", "100 * macd_hist(close, 12, 26, 9)", "ema(rsi(close, 5), 9)[3]"} {
		program := compile(t, source)
		whole, recent := valuesOver(program, frames), valuesOver(program, frames[len(frames)-program.WarmupBars(exchange.Hour):])
		if got, want := recent[len(recent)-1], whole[len(whole)-1]; !near(got, want, 1e-4) {
			t.Errorf("%s: got %v after a warm-up, and %v from all the bars", source, got, want)
		}
	}
}

// everything uses each operation and indicator.
var everything = []string{
	"sma(close, 7) - ema(close, 9) * stdev(close, 5) + sum(volume, 4) / 3", "zscore(rsi(close, 6), 5) + roc(close, 3) * adx(5) + atr(4) * plus_di(3) - minus_di(3)",
	"macd_hist(typical, 3, 8, 4) + bb_upper(close, 6, 1.7) + vwap * vwap(5)", "log(close) + exp(open / 90) + close ^ 1.3 + sqrt(high) % 0.7",
	"highest(hi2, 3) - lowest(ETHUSDT.lo1, 4)[1]", "crossover(close, open) ? profit : hour",
}

// The sum below must come out the same on amd64 and arm64. A change in it changes rules' decisions.
func TestResultsHaveTheSameBitsEverywhere(t *testing.T) {
	state, sum := compile(t, everything...).NewState(), fnv.New64a()
	for _, frame := range walk(rand.New(rand.NewPCG(4, 4)), 500) {
		state.Step(frame)
		for i := range everything {
			fmt.Fprintln(sum, state.Value(i, Position{Side: -1, EntryPrice: 97}))
		}
	}
	if got, want := sum.Sum64(), uint64(0xfbd5a0fc3411a4d8); got != want {
		t.Errorf("got %#x, want %#x", got, want)
	}
}

func TestSteppingAllocatesNothing(t *testing.T) {
	state, frame := compile(t, everything...).NewState(), walk(rand.New(rand.NewPCG(5, 5)), 1)[0]
	allocations := testing.AllocsPerRun(50, func() {
		bar, forecast := *frame.Bar, *forecastOf(0.01)
		state.Step(Frame{Bar: &bar, Prediction: &forecast, Others: []Market{{Bar: &bar}}, Interval: exchange.Hour})
		state.Value(len(everything)-1, Position{Side: 1, EntryPrice: 1})
	})
	if allocations != 0 {
		t.Errorf("got %v allocations a bar", allocations)
	}
}

func BenchmarkStep(b *testing.B) {
	frames := walk(rand.New(rand.NewPCG(6, 6)), 4096)
	for _, c := range [][2]string{
		{"sma-cross", "sma(close, 30) > sma(close, 120)"},
		{"ema-cross", "ema(close, 30) > ema(close, 120)"},
		{"breakout", "close > highest(high, 55)[1] and adx(14) > 20"},
		{"forecast", `close > hi2[1] and volatility("1d") < 1`},
	} {
		b.Run(c[0], func(b *testing.B) {
			state := compile(b, c[1]).NewState()
			for at := 0; b.Loop(); at++ {
				state.Step(frames[at%4096])
				state.Truth(0, Position{})
			}
		})
	}
}
