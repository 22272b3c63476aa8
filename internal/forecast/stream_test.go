package forecast

import (
	"context"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gptui/exchange"
	"gptui/exchange/sim"
	"gptui/features"
	"gptui/journal/record"
)

func checkSame(t *testing.T, what string, got, want []Result) {
	t.Helper()
	for i := range want {
		if !reflect.DeepEqual(got[i], want[i]) {
			t.Fatalf("%s: result %d is\n%+v %+v, want\n%+v %+v", what, i, got[i].Score, got[i].Forecast, want[i].Score, want[i].Forecast)
		}
	}
}

// restored returns a walker that goes on from w's saved state.
func (w *walker) restored() *walker {
	w.Helper()
	state, err := w.stream.MarshalBinary()
	if err != nil {
		w.Fatal(err)
	}
	twin := newWalker(w.TB, w.settings, exchange.Minute)
	if err := twin.stream.UnmarshalBinary(state); err != nil {
		w.Fatal(err)
	}
	twin.bars, twin.frozen = w.bars, w.frozen
	return twin
}

func TestEveryModelIsCausalAndRepeatable(t *testing.T) {
	const cut = 300 // between two refits
	bars := slices.Delete(simulated(sim.Process{Seed: 1}, 355), 280, 285)
	otherFuture := slices.Concat(bars[:cut], simulated(sim.Process{Seed: 2}, 355)[cut+5:])
	all := map[string]record.Model{}
	for _, name := range Models() {
		all[name] = quick(name)
	}
	for _, name := range []string{"svgp", "textbook"} {
		s := quick(name)
		s.PCA, s.Anchored = 4, true
		all[name+" anchored on components"] = s
	}
	for name, settings := range all {
		t.Run(name, func(t *testing.T) {
			w := newWalker(t, settings, exchange.Minute)
			want := w.walk(bars[:cut])
			twin := w.restored()
			want = append(want, w.walk(bars[cut:])...)
			checkSound(t, want)
			if f := want[270].Forecast; f == nil || len(f.Inputs) != len(w.stream.InputNames()) || w.failures > 0 {
				t.Fatalf("after %d failed fits, the forecast is %+v for inputs %v", w.failures, f, w.stream.InputNames())
			}
			if want[279].Score == nil || want[280].Score != nil || want[281].Score == nil {
				t.Error("only the return across the gap should go unscored")
			}
			checkSame(t, "restored", twin.walk(bars[cut:]), want[cut:])

			replay := newWalker(t, settings, exchange.Minute)
			replay.fits = w.fits
			checkSame(t, "with recorded fits", replay.walk(bars), want)
			checkSame(t, "with another future", newWalker(t, settings, exchange.Minute).walk(otherFuture[:cut+10]), want[:cut])
		})
	}
}

func TestFitDescribesItself(t *testing.T) {
	bars := simulated(sim.Process{Seed: 1}, 300)
	for i := range bars {
		bars[i].Missing, bars[i].Trades, bars[i].TakerBuyVolume = exchange.FieldTrades|exchange.FieldTakerBuyVolume, 0, 0
	}
	settings := quick("svgp")
	settings.Kernel = "linear + rbf(level, trades)" // a kernel may name an input that the bars lack
	w := newWalker(t, settings, exchange.Minute)
	w.walk(bars)
	if len(w.fits) != 1 || len(w.fits[0].Parts) != 2 {
		t.Fatalf("fits: %+v", w.fits)
	}
	for _, part := range w.fits[0].Parts {
		var sum float64
		for _, share := range part.Relevance {
			if sum += share.Value; slices.Contains([]string{"trades", "imbalance", "taker_side"}, share.Name) {
				t.Errorf("%s ranks %s, which the bars lack", part.Name, share.Name)
			}
		}
		if math.Abs(sum-1) > 1e-9 || part.Rows < minFitRows || len(part.Hyperparameters) == 0 {
			t.Errorf("relevance sums to %v in %+v", sum, part)
		}
	}
}

func TestWindowRollsUnlessAnchored(t *testing.T) {
	bars := simulated(sim.Process{Seed: 1}, 450)
	for anchored, want := range map[bool]int{false: MinWindow, true: 440} {
		settings := quick("garch")
		settings.Anchored = anchored
		w := newWalker(t, settings, exchange.Minute)
		w.walk(bars)
		if got := w.fits[len(w.fits)-1].Parts[0].Rows; got != want {
			t.Errorf("anchored %v: fitted on %d rows, want %d", anchored, got, want)
		}
	}
}

func TestSearchRunsBesideTheStream(t *testing.T) {
	bars := simulated(sim.Process{Seed: 3}, 345)
	w := newWalker(t, quick("svgp"), exchange.Minute)
	w.walk(bars[:300])
	twin := w.restored()
	w.walk(bars[300:330])
	done := make(chan record.FitResult)
	go func(refit Refit) {
		fit, _ := refit.Search(t.Context())
		done <- fit
	}(w.pending)
	got := w.walk(bars[330:337])
	w.fits = append(w.fits, <-done)
	checkSame(t, "searched apart", append(got, w.walk(bars[337:])...), twin.walk(bars[300:])[30:])
}

func TestFailedRefitsChangeNothingAndMemoryStaysBounded(t *testing.T) {
	bars := simulated(sim.Process{Seed: 4}, MinWindow+maxRowsSinceFit+150)
	for _, name := range []string{"svgp", "garch"} {
		w := newWalker(t, quick(name), exchange.Minute)
		w.walk(bars[:300])
		twin := w.restored()
		w.frozen, twin.frozen = true, true
		stale := w.stream.Refit()
		if err := stale.Install([]byte("{not a fit")); err == nil {
			t.Errorf("%s installed nonsense", name)
		}
		checkSame(t, name+" after a failure", w.walk(bars[300:310]), twin.walk(bars[300:310]))

		last := len(bars) - 10
		checkSound(t, w.walk(bars[310:last]))
		checkSame(t, name+" restored with an old fit", w.restored().walk(bars[last:last+5]), w.walk(bars[last:last+5]))
		if err := stale.Install(w.fits[0].Parameters); err == nil || !strings.Contains(err.Error(), "older than the window") {
			t.Errorf("%s: a fit older than the window gave %v", name, err)
		}
	}
}

func TestSearchStopsWithItsContext(t *testing.T) {
	w := newWalker(t, quick("svgp"), exchange.Minute)
	w.walk(simulated(sim.Process{Seed: 1}, 256))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := w.pending.Search(ctx); err == nil {
		t.Error("the search ran on")
	}
}

func TestDamagedStateIsRefused(t *testing.T) {
	w := newWalker(t, quick("svgp"), exchange.Minute)
	w.walk(simulated(sim.Process{Seed: 1}, 270))
	state, err := w.stream.MarshalBinary()
	if err != nil {
		t.Fatal(err)
	}
	flipped := slices.Clone(state)
	flipped[len(state)/2]++
	for _, data := range [][]byte{nil, state[:3], state[:len(state)/2], flipped} {
		if newWalker(t, w.settings, exchange.Minute).stream.UnmarshalBinary(data) == nil {
			t.Errorf("%d damaged bytes were accepted", len(data))
		}
	}
	for _, other := range []string{"ewma", "garch", "textbook"} {
		if newWalker(t, quick(other), exchange.Minute).stream.UnmarshalBinary(state) == nil {
			t.Errorf("%s accepted the state of svgp", other)
		}
	}
}

// scripted is a model that says what a test tells it to.
type scripted struct {
	ewma
	say func() prediction
}

func (s *scripted) step(features.Move) (prediction, bool, error) { return s.say(), true, nil }

func TestErrorsNameTheFeatureAndTheBar(t *testing.T) {
	bars := simulated(sim.Process{Seed: 1}, 3)
	stream, input := newWalker(t, quick("ewma"), exchange.Minute).stream, math.NaN()
	stream.model = &scripted{say: func() prediction { return prediction{scale: 0.001, inputs: []float64{input}} }}
	if _, err := stream.Step(bars[0]); err == nil || err.Error() != "bar of 2024-10-04T00:00:00Z: feature deviation is NaN" {
		t.Errorf("got %v", err)
	}
	input, bars[1].Low = 0, -1
	if _, err := stream.Step(bars[1]); err == nil {
		t.Error("a negative price was accepted")
	}
	if r, err := stream.Step(bars[2]); err != nil || r.Forecast == nil || r.Score != nil {
		t.Errorf("after the errors: %+v, %v", r, err)
	}
}

func BenchmarkWalk(b *testing.B) {
	bars := simulated(sim.Process{Seed: 1}, 20_000)
	for name, count := range map[string]int{"svgp": len(bars), "garch": len(bars), "ewma": len(bars), "textbook": 1000} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				newWalker(b, record.Model{Name: name, RefitLag: 20}, exchange.Minute).walk(bars[:count])
			}
			b.ReportMetric(float64(b.N*count)/b.Elapsed().Seconds(), "bars/s")
		})
	}
}

// BenchmarkFullWindow times the parts of the default model once its window is full.
func BenchmarkFullWindow(b *testing.B) {
	generator := sim.Process{Seed: 1}.Generator("BTCUSDT", 0)
	w := newWalker(b, Defaults(), exchange.Minute)
	step := func() {
		bar, _ := generator.Next()
		w.walk([]exchange.Bar{bar})
	}
	for range w.settings.Window + 250 {
		step()
	}
	b.Run("refit", func(b *testing.B) {
		for b.Loop() {
			w.pending = w.stream.Refit()
			w.install()
		}
	})
	b.Run("save and restore", func(b *testing.B) {
		for b.Loop() {
			w.restored()
		}
		state, _ := w.stream.MarshalBinary()
		b.ReportMetric(float64(len(state)), "state-bytes")
	})
	b.Run("step", func(b *testing.B) {
		w.frozen = true
		for b.Loop() {
			step()
		}
	})
}
