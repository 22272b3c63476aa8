package forecast

import (
	"math"
	"slices"
	"testing"

	"gptui/exchange"
	"gptui/exchange/sim"
	"gptui/journal/record"
	"gptui/risk/calibration"
)

// walker drives a stream on a schedule of refits, as the engine does.
type walker struct {
	testing.TB
	settings record.Model
	stream   *Stream
	bars     int
	pending  Refit
	due      int
	// fits holds every search's result. Those that are there beforehand are installed with no search.
	fits     []record.FitResult
	installs int
	failures int
	frozen   bool // no refit starts
}

func newWalker(tb testing.TB, settings record.Model, interval exchange.Interval) *walker {
	tb.Helper()
	settings, err := Resolve(settings)
	if err != nil {
		tb.Fatal(err)
	}
	stream, err := New(settings, interval)
	if err != nil {
		tb.Fatal(err)
	}
	return &walker{TB: tb, settings: settings, stream: stream}
}

// quick returns settings with which a model slides and refits within a few hundred bars.
func quick(name string) record.Model {
	return record.Model{Name: name, Window: MinWindow, Inducing: 16, RefitEvery: 110, RefitLag: 7}
}

func (w *walker) walk(bars []exchange.Bar) []Result {
	w.Helper()
	results := make([]Result, len(bars))
	for i, bar := range bars {
		if w.pending != nil && w.bars == w.due {
			w.install()
		}
		var err error
		if results[i], err = w.stream.Step(bar); err != nil {
			w.Fatal(err)
		}
		if w.bars++; w.pending == nil && !w.frozen && (w.bars == 256 || w.bars > 256 && w.bars%w.settings.RefitEvery == 0) {
			w.pending, w.due = w.stream.Refit(), w.bars+w.settings.RefitLag
		}
	}
	return results
}

func (w *walker) install() {
	w.Helper()
	refit := w.pending
	w.pending = nil
	if w.installs == len(w.fits) {
		fit, err := refit.Search(w.Context())
		if err != nil {
			w.failures++
			return
		}
		w.fits = append(w.fits, fit)
	}
	if err := refit.Install(w.fits[w.installs].Parameters); err != nil {
		w.Fatal(err)
	}
	w.installs++
}

func simulated(process sim.Process, count int) []exchange.Bar {
	series, _ := process.Series("BTCUSDT", exchange.Day.Span(20_000), count)
	return series.Bars
}

func tallyOf(results []Result) (tally calibration.Tally) {
	for _, r := range results {
		if r.Score != nil {
			tally.Add(*r.Score)
		}
	}
	return tally
}

// shareOf is the share of forecasts that something is true of.
func shareOf(results []Result, is func(*record.Prediction) bool) (share float64) {
	for _, r := range results {
		if r.Forecast != nil && is(r.Forecast) {
			share += 1 / float64(len(results))
		}
	}
	return share
}

func unhealthy(f *record.Prediction) bool { return f.Miscalibration > 1 }

// checkSound fails unless every number of every result is finite and in order.
func checkSound(t *testing.T, results []Result) {
	t.Helper()
	for i, r := range results {
		var sum float64
		if s := r.Score; s != nil {
			for _, mark := range []calibration.Mark{s.Model, s.Uncorrected, s.Baseline} {
				sum += mark.Miss + mark.LogScore + mark.Pinball
			}
		}
		if f := r.Forecast; f != nil {
			sum += f.Mean + f.Sigma + f.MeanError + f.ScaleError + f.Miscalibration
			if !(f.Sigma > 0 && f.ProbUp >= 0 && f.ProbUp <= 1 && f.Novelty >= 0 && f.Novelty <= 1) {
				t.Fatalf("bar %d: out of range: %+v", i, f)
			}
			for _, b := range []record.Bands{f.Bands, f.Uncorrected, f.Baseline, f.Ahead[0].Bands, f.Ahead[1].Bands, f.BandsAhead(40_000)} {
				if sum += b[0] + b[5]; !slices.IsSorted(b[:]) || b.Lo(1) == b.Hi(1) {
					t.Fatalf("bar %d: bands %v", i, b)
				}
			}
		}
		if math.IsNaN(sum) || math.IsInf(sum, 0) {
			t.Fatalf("bar %d: not finite: %+v %+v", i, r.Score, r.Forecast)
		}
	}
}
