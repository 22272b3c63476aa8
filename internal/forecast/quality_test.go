package forecast

import (
	"math"
	"os"
	"slices"
	"testing"

	"gptui/exchange"
	"gptui/exchange/candles"
	"gptui/exchange/sim"
	"gptui/internal/realdata"
	"gptui/journal/record"
	"gptui/risk/calibration"
)

func TestPlantedEdgeIsFound(t *testing.T) {
	const from = 4000
	series, truths := sim.Process{Seed: 7, Edge: 0.05}.Series("BTCUSDT", 0, 7000)
	results := newWalker(t, Defaults(), exchange.Minute).walk(series.Bars)
	// Comparing means, not outcomes, leaves the luck of the noise out.
	var planted, missed float64
	for i := from; i < len(results); i++ {
		truth, off := truths[i].Mean, truths[i].Mean-results[i].Score.Mean
		planted, missed = planted+truth*truth, missed+off*off
	}
	if recovered := 1 - missed/planted; recovered < 0.7 {
		t.Errorf("recovered %.2f of the planted R², want 0.7", recovered)
	}
}

func TestWithNoEdgeTheBandsAreSoundAndTheGateStaysShut(t *testing.T) {
	bars := simulated(sim.Process{Seed: 8}, 5000)
	w := newWalker(t, Defaults(), exchange.Minute)
	results := w.walk(bars)
	tally := tallyOf(results)
	if tally.Verdict() != calibration.Good || tally.Skill() <= 0 || tally.R2() < -0.0015 {
		t.Errorf("verdict %q, skill %.4f, R² %.4f", tally.Verdict(), tally.Skill(), tally.R2())
	}
	for i, ahead := range tally.Ahead {
		if share := ahead.Share(1); ahead.Count < 4500 || math.Abs(share-calibration.Nominal(1)) > 0.05 {
			t.Errorf("%d bars ahead: %+v", calibration.Horizons[i], ahead)
		}
	}
	for name, is := range map[string]func(*record.Prediction) bool{
		"confident":  func(f *record.Prediction) bool { return math.Abs(f.Mean) >= 0.1*f.Sigma },
		"unfamiliar": func(f *record.Prediction) bool { return f.Novelty > 0.8 },
		"unhealthy":  unhealthy,
	} {
		if share := shareOf(results, is); share >= 0.01 {
			t.Errorf("%s on %.1f%% of bars", name, 100*share)
		}
	}

	last := bars[len(bars)-1]
	crash := exchange.Bar{OpenTime: last.OpenTime + exchange.Minute.Span(1), Open: last.Close, High: last.Close, Low: 0.95 * last.Close, Close: 0.96 * last.Close, Volume: 100 * last.Volume}
	if novelty := w.walk([]exchange.Bar{crash})[0].Forecast.Novelty; novelty <= 0.8 {
		t.Errorf("a crash has novelty %.2f", novelty)
	}
}

// TestHealthAndRecovery gives a model the true sigma, and then half or twice that.
func TestHealthAndRecovery(t *testing.T) {
	const sound, runs = 2000, 10
	var falseAlarms float64
	for seed := range uint64(runs) {
		series, truths := sim.Process{Seed: seed}.Series("BTCUSDT", 0, sound+601)
		w, factor := newWalker(t, quick("ewma"), exchange.Minute), 1.0
		w.stream.model = &scripted{say: func() prediction { return prediction{scale: factor * truths[w.bars+1].Sigma} }}
		falseAlarms += shareOf(w.walk(series.Bars[:sound]), unhealthy) / runs

		factor = []float64{0.5, 2}[seed%2]
		after := w.walk(series.Bars[sound : sound+600])
		if shareOf(after[:100], unhealthy) == 0 {
			t.Errorf("seed %d: sigma times %v raised no alarm in 100 bars", seed, factor)
		}
		late := tallyOf(after[300:])
		if shown := late.Model.Share(1); math.Abs(shown-calibration.Nominal(1)) > 0.1 || late.Pinball.Model >= late.Pinball.Uncorrected {
			t.Errorf("seed %d: 300 bars after sigma times %v, %.2f are outside 1 sigma; pinball %+v", seed, factor, shown, late.Pinball)
		}
	}
	if falseAlarms >= 0.01 {
		t.Errorf("a sound model is unhealthy on %.2f%% of bars", 100*falseAlarms)
	}
}

func TestTextbookIsNormalAndNeverCorrected(t *testing.T) {
	for _, r := range newWalker(t, quick("textbook"), exchange.Minute).walk(simulated(sim.Process{Seed: 1}, 320))[270:] {
		if f := r.Forecast; f.Bands != f.Uncorrected || math.Abs((f.Bands.Hi(3)-f.Mean)/f.Sigma-3) > 1e-9 {
			t.Fatalf("%+v", f)
		}
	}
}

func standStill(b *exchange.Bar, price float64) {
	*b = exchange.Bar{OpenTime: b.OpenTime, Open: price, High: price, Low: price, Close: price}
}

func TestAwkwardMarkets(t *testing.T) {
	reprice := func(b *exchange.Bar, f func(float64) float64) {
		b.Open, b.High, b.Low, b.Close = f(b.Open), f(b.High), f(b.Low), f(b.Close)
	}
	markets := map[string]func(i int, b *exchange.Bar){
		"one tick": func(_ int, b *exchange.Bar) { reprice(b, func(p float64) float64 { return math.Round(p/100) / 1e8 }) },
		"no volume": func(_ int, b *exchange.Bar) {
			b.Volume, b.TakerBuyVolume, b.Trades = 0, 0, 0
			b.Missing = exchange.FieldVolume | exchange.FieldTakerBuyVolume | exchange.FieldTrades
		},
		"closes only": func(_ int, b *exchange.Bar) { standStill(b, b.Close) },
		"still for hours": func(i int, b *exchange.Bar) {
			if i > 270 && i < 560 {
				standStill(b, 65_000)
			}
		},
		"still at first": func(i int, b *exchange.Bar) {
			if i < 300 {
				standStill(b, 65_000)
			}
		},
		"one absurd bar": func(i int, b *exchange.Bar) {
			if i == 300 {
				b.High, b.Close, b.Low, b.Volume = 1e300, 1e300, 1e-300, 1e300
			}
		},
	}
	names := []string{"svgp", "garch", "arima", "ewma"}
	if os.Getenv("GPTUI_LONG") != "" {
		names = append(names, "exact", "ski", "deep", "enkf", "lstm-gp")
	}
	for market, spoil := range markets {
		bars := simulated(sim.Process{Seed: 5}, 600)
		for i := range bars {
			spoil(i, &bars[i])
		}
		for _, name := range names {
			t.Run(market+"/"+name, func(t *testing.T) {
				results := newWalker(t, quick(name), exchange.Minute).walk(bars)
				checkSound(t, results)
				if slices.ContainsFunc(results[340:], func(r Result) bool { return r.Forecast == nil }) {
					t.Error("a bar went without a forecast")
				}
			})
		}
	}
}

func TestNewListingAtAnyInterval(t *testing.T) {
	for _, interval := range []exchange.Interval{exchange.Second, 10 * exchange.Minute, exchange.Day, exchange.Week} {
		series, truths := sim.Process{Seed: 6, Interval: interval}.Series("BTCUSDT", 0, 301)
		settings := Defaults()
		settings.RefitLag = MaxRefitLag
		f := newWalker(t, settings, interval).walk(series.Bars[:300])[299].Forecast
		if f == nil || math.Abs(math.Log(f.Sigma/truths[300].Sigma)) > math.Ln2 {
			t.Errorf("%s: the true sigma is %v, the forecast %+v", interval, truths[300].Sigma, f)
		}
	}
}

func TestRecordedMarkets(t *testing.T) {
	if os.Getenv("GPTUI_LONG") == "" {
		t.Skip("set GPTUI_LONG=1 to walk whole files")
	}
	for _, name := range []string{"BTCUSDT-1m-2021-crash", "ETHUSDT-1m-2023-outage", "SOLUSDT-1h-2020-2023", "BTCUSDT-1d-2017-2026", "BTCUSDC-1m-illiquid"} {
		t.Run(name, func(t *testing.T) {
			series, _, err := candles.Read(t.Context(), []string{realdata.Path(t, "market/"+name+".csv.gz")}, candles.Options{})
			if err != nil {
				t.Fatal(err)
			}
			results := newWalker(t, Defaults(), series[0].Interval).walk(series[0].Bars)
			checkSound(t, results)
			if tally := tallyOf(results); tally.Verdict() != calibration.Good || tally.Skill() < 0 {
				t.Errorf("verdict %q, skill %.4f, %+v", tally.Verdict(), tally.Skill(), tally.Model)
			}
		})
	}
}
