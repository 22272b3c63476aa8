package joint

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gptui/exchange"
)

func name(i int) string { return fmt.Sprint("S", i) }

// market calls add with normal returns of symbols that share one correlation.
func market(symbols, closes int, rho float64, add func(exchange.Time, string, float64)) {
	random := rand.New(rand.NewPCG(1, 2))
	for t := range closes {
		common := random.NormFloat64()
		for i := range symbols {
			add(exchange.Time(t), name(i), math.Sqrt(rho)*common+math.Sqrt(1-rho)*random.NormFloat64())
		}
	}
}

func windowOf(symbols, closes int, rho float64) *Window {
	var w Window
	market(symbols, closes, rho, w.Add)
	return &w
}

// position has normal returns with a sigma of 1%.
func position(i int, value float64) Position {
	return Position{Symbol: name(i), Value: value, Moves: [6]float64{-0.03, -0.02, -0.01, 0.01, 0.02, 0.03}, Sigma: 0.01}
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %v, want %v within %v", what, got, want, tolerance)
	}
}

func TestOnePositionHasItsOwnBand(t *testing.T) {
	p := Position{Symbol: name(0), Value: 200, Moves: [6]float64{-0.09, -0.03, -0.01, 0.012, 0.025, 0.06}, Sigma: 0.014, Cost: 0.002}
	for _, w := range []*Window{{}, windowOf(2, 500, 0.5)} {
		long := w.Risk([]Position{p})
		sold := p
		sold.Value = -200
		short := w.Risk([]Position{sold})
		for i, move := range p.Moves {
			near(t, "a long's edge", long.Bands[i], 200*move, 1e-12)
			near(t, "a short's edge", short.Bands[5-i], -200*move, 1e-12)
		}
		near(t, "sigma", short.Sigma, 2.8, 1e-12)
		near(t, "tail loss", long.TailLoss, 18.4, 1e-12)
		near(t, "share", long.Shares[0], 1, 0)
		near(t, "the largest short", w.Largest(nil, sold, 62), -1000, 1e-9)
	}
}

func TestNothingHeldHasNoRisk(t *testing.T) {
	w := windowOf(2, 500, 0.5)
	for _, positions := range [][]Position{nil, {position(0, 0), position(1, 0)}} {
		r := w.Risk(positions)
		if r.Bands != [6]float64{} || r.TailLoss != 0 || r.Shortfall != 0 || sum(r.Shares) != 0 {
			t.Errorf("risk of %v is %+v", positions, r)
		}
	}
	near(t, "the factor with no budget", w.Shrink(nil, []Position{position(0, 1)}, 0), 0, 0)
}

func TestBandsFollowTheCorrelationAndTheTailIsCautious(t *testing.T) {
	for _, rho := range []float64{0, 0.5, 0.9} {
		for _, side := range []float64{1, -1} {
			r := windowOf(2, 1000, rho).Risk([]Position{position(0, 100), position(1, 100*side)})
			sigma := math.Sqrt(2 + 2*side*rho)
			near(t, fmt.Sprint("hi1 at ", rho, side), r.Bands[3], sigma, 0.15*sigma)
			if r.TailLoss < 3*r.Bands[3] || r.TailLoss > 6 || r.Shortfall < -r.Bands[1] || r.Shortfall > r.TailLoss {
				t.Errorf("correlation %v, side %v: %+v", rho, side, r)
			}
		}
	}
	if r := windowOf(2, 1000, 1).Risk([]Position{position(0, 100), position(1, -100)}); r.TailLoss < 0.9 {
		t.Errorf("a hedge that has never failed risks only %v", r.TailLoss)
	}
}

func TestWhatHistoryDoesNotShowIsTheWorst(t *testing.T) {
	hedge := []Position{position(0, 100), position(1, -100)}
	loss := func(keep func(exchange.Time, string) bool) float64 {
		var w Window
		market(2, 1000, 0.9, func(at exchange.Time, symbol string, z float64) {
			if keep(at, symbol) {
				w.Add(at, symbol, z)
			}
		})
		return w.Risk(hedge).TailLoss
	}
	whole := loss(func(exchange.Time, string) bool { return true })
	near(t, "with no history", loss(func(exchange.Time, string) bool { return false }), 6, 1e-12)
	near(t, "with one symbol's", loss(func(_ exchange.Time, s string) bool { return s == name(0) }), 6, 1e-12)
	near(t, "with five closes", loss(func(at exchange.Time, _ string) bool { return at < 5 }), 6, 0.2)
	near(t, "with no close in common", loss(func(at exchange.Time, s string) bool { return (at%2 == 0) == (s == name(0)) }), 6, 1e-9)
	near(t, "with one bar missing", loss(func(at exchange.Time, s string) bool { return at != 900 || s == name(0) }), whole, 0.03*whole)
	near(t, "after an outage", loss(func(at exchange.Time, _ string) bool { return at < 700 || at > 800 }), whole, 0.1*whole)
}

func TestTheLastClosesRebuildAWindowUnderAnyNamesInAnyOrder(t *testing.T) {
	const symbols = 100
	random := rand.New(rand.NewPCG(3, 4))
	var w, rebuilt Window
	market(symbols, 1234, 0.6, func(at exchange.Time, symbol string, z float64) {
		if random.IntN(200) > 0 {
			w.Add(at, symbol, z)
		}
	})
	var positions, renamed []Position
	for i := range symbols {
		s := w.recent(name(i))
		for k, at := range s.times {
			rebuilt.Add(at, name(symbols-i), s.returns[k])
		}
		value := float64(100 * (random.IntN(5) - 1))
		positions, renamed = append(positions, position(i, value)), append(renamed, position(symbols-i, value))
	}
	slices.Reverse(renamed)
	want, got := w.Risk(positions), rebuilt.Risk(renamed)
	slices.Reverse(got.Shares)
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("rebuilt, the risk is\n%v, want\n%v", got, want)
	}
	near(t, "the sum of the shares", sum(want.Shares), 1, 1e-12)
	near(t, "the factor", rebuilt.Shrink(renamed[60:], renamed[:60], 200), w.Shrink(positions[:40], positions[40:], 200), 0)
}

func TestSizesFillTheBudget(t *testing.T) {
	w := windowOf(4, 600, 0.85)
	held := []Position{position(0, 1000)}
	for _, side := range []float64{1, -1} {
		next := position(1, side)
		next.Cost = 0.002
		next.Value = w.Largest(held, next, 31)
		near(t, "the loss at the largest size", w.Risk(append(held, next)).TailLoss, 31, 1e-9)
		if side > 0 && next.Value > 40 || side < 0 && next.Value > -1000 {
			t.Errorf("beside a long that nearly fills the budget, the largest is %v", next.Value)
		}
	}

	near(t, "more risk in a book over its budget", w.Largest(held, position(1, 1), 5), 0, 0)
	hedge := position(1, w.Largest(held, position(1, -1), 5))
	near(t, "the share of the best hedge", w.Risk(append(held, hedge)).Shares[1], 0, 1e-9)
	if hedge.Value > -500 {
		t.Errorf("a book over its budget may hedge only %v", hedge.Value)
	}

	wanted := []Position{position(1, 900), position(2, -300), position(0, 500)}
	near(t, "the factor with room to spare", w.Shrink(held, wanted, 1000), 1, 0)
	factor := w.Shrink(held, wanted, 45)
	for i := range wanted {
		wanted[i].Value *= factor
	}
	near(t, "the loss once shrunk", w.Risk(append(held, wanted...)).TailLoss, 45, 1e-9)
}

func BenchmarkAdd(b *testing.B) {
	var w Window
	for at := exchange.Time(0); b.Loop(); at++ {
		w.Add(at, "BTCUSDT", 0.5)
	}
}

func BenchmarkShrink(b *testing.B) {
	for _, symbols := range []int{1, 5, 100} {
		w := windowOf(symbols, Closes, 0.7)
		var wanted []Position
		for i := range symbols {
			wanted = append(wanted, position(i, float64(1000+i)))
		}
		b.Run(fmt.Sprint(symbols), func(b *testing.B) {
			for b.Loop() {
				w.Shrink(nil, wanted, 10)
			}
		})
	}
}
