package horizon

import (
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"gptui/exchange"
	"gptui/exchange/sim"
	"gptui/features"
	"gptui/internal/forecast/archive"
	"gptui/journal/record"
	"gptui/risk/calibration"
)

// walker drives a model as a stream does, with an EWMA for the next bar.
type walker struct {
	model    *Model
	tape     *features.Tape
	variance features.Average
	tally    calibration.Tally
}

func newWalker(interval exchange.Interval) *walker {
	return &walker{model: New(interval), tape: features.NewTape(interval)}
}

func (w *walker) walk(bars []exchange.Bar) []record.Prediction {
	forecasts := make([]record.Prediction, len(bars))
	for i, bar := range bars {
		move, score := w.tape.Next(bar), calibration.Score{}
		w.model.Step(&move, 0.5, &score)
		w.tally.Add(score)
		w.variance.Add(move.Return*move.Return, 0.03)
		s := math.Sqrt(w.variance.Mean) + 1e-9
		forecasts[i] = record.Prediction{Sigma: s, Bands: record.Bands{-5 * s, -2.1 * s, -0.85 * s, 0.85 * s, 2.1 * s, 5 * s}}
		w.model.Extend(&forecasts[i], 0)
	}
	return forecasts
}

func (w *walker) persist(a *archive.Archive) {
	a.Values(&w.variance)
	a.Object(w.tape)
	w.model.Persist(a)
}

func simulated(seed uint64, interval exchange.Interval, count int) []exchange.Bar {
	series, _ := sim.Process{Seed: seed, Interval: interval}.Series("BTCUSDT", exchange.Day.Span(20_000), count)
	return series.Bars
}

func TestLadderAndItsBars(t *testing.T) {
	for interval, want := range map[exchange.Interval]struct {
		ladder []int
		wants  []Want
	}{
		exchange.Minute:     {[]int{1, 5, 15, 60, 240, 1440, 10080, 43200}, longerBars[1:]},
		exchange.Hour:       {[]int{1, 4, 24, 168, 720}, longerBars[2:]},
		7 * exchange.Minute: {[]int{1, 2, 9, 34, 206, 1440, 6171}, nil},
		exchange.Week:       {[]int{1, 4, 16, 64}, nil},
	} {
		if m := New(interval); !slices.Equal(m.ladder, want.ladder) || !slices.Equal(m.Wants(), want.wants) {
			t.Errorf("%s: %v from %v", interval, m.ladder, m.Wants())
		}
	}
	for _, interval := range append(exchange.Intervals(), exchange.Second/10, 45*exchange.Minute, 5*exchange.Hour, 3*exchange.Day) {
		f := newWalker(interval).walk(simulated(1, interval, 150))[149]
		if rungs := len(f.Outlook.Spreads); rungs > calibration.MaxRungs || !(f.Over(100).Sigma > f.Over(10).Sigma) {
			t.Errorf("%s: %+v", interval, f.Outlook)
		}
	}
}

// Loaded history runs on into the future here, as a careless caller's might.
func TestNoForecastChangesWhenLaterBarsDo(t *testing.T) {
	const start, cut = 1500, 2003
	bars := simulated(1, 15*exchange.Minute, 2600)
	other := slices.Concat(bars[:cut], simulated(2, 15*exchange.Minute, len(bars))[cut:])
	run := func(bars []exchange.Bar) []record.Prediction {
		w := newWalker(15 * exchange.Minute)
		forecasts := w.walk(bars[start : cut-1])
		for _, want := range w.model.Wants() {
			if err := w.model.Load(want.Interval, exchange.Aggregate(bars, 15*exchange.Minute, want.Interval)); err != nil {
				t.Fatal(err)
			}
		}
		return append(forecasts, w.walk(bars[cut-1:])...)
	}
	a, b := run(bars), run(other)
	if !reflect.DeepEqual(a[:cut-start], b[:cut-start]) || reflect.DeepEqual(a[cut-start], b[cut-start]) {
		t.Error("the forecasts should part at the first bar that differs, and no sooner")
	}
}

func TestLoadedHistoryIsAsGoodAsWalkingThroughIt(t *testing.T) {
	const interval, day = 5 * exchange.Minute, 288
	bars := simulated(3, interval, 80*day+7)
	last := len(bars) - 1
	want := newWalker(interval).walk(bars)[last]

	w := newWalker(interval)
	if before := w.walk(bars[last-2000 : last]); !before[1999].Over(7 * day).Young {
		t.Error("a week of history is enough for a week ahead")
	}
	for _, want := range w.model.Wants() {
		// The loaded bars stop short, and the model's own fill the rest.
		if err := w.model.Load(want.Interval, exchange.Aggregate(bars[:78*day], interval, want.Interval)); err != nil {
			t.Fatal(err)
		}
	}
	got := w.walk(bars[last:])[0]
	for _, days := range []int{7, 30} {
		if p, q := got.Over(days*day), want.Over(days*day); math.Abs(p.Sigma/q.Sigma-1) > 0.02 || p.Young != (days == 30) {
			t.Errorf("%d days: %+v, want %+v", days, p, q)
		}
	}
}

func TestBadHistoryIsRefused(t *testing.T) {
	w, bars := newWalker(exchange.Minute), simulated(1, exchange.Minute, 200)
	w.walk(bars)
	before, _ := archive.Save(w.persist)
	for want, err := range map[string]error{
		"no use for 4h":      w.model.Load(4*exchange.Hour, nil),
		"no 1h bar opens":    w.model.Load(exchange.Hour, bars),
		"not a positive num": w.model.Load(exchange.Hour, []exchange.Bar{bars[0], {}}),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if after, _ := archive.Save(w.persist); !slices.Equal(before, after) {
		t.Error("the model changed")
	}
}

func TestRestoredModelGoesOnBitForBit(t *testing.T) {
	const interval, cut = 15 * exchange.Minute, 1001
	bars := simulated(4, interval, 1500)
	w, twin := newWalker(interval), newWalker(interval)
	w.walk(bars[:cut])
	state, err := archive.Save(w.persist)
	if err == nil {
		err = archive.Restore(state, twin.persist)
	}
	if err != nil {
		t.Fatal(err)
	}
	w.tally = calibration.Tally{}
	if !reflect.DeepEqual(w.walk(bars[cut:]), twin.walk(bars[cut:])) || w.tally != twin.tally {
		t.Error("the restored model differs")
	}
}

// checkCalibrated holds the horizons up to so many bars to their chances, and the races to within 3 points and their own noise.
func checkCalibrated(t *testing.T, tally *calibration.Tally, upToBars int) {
	t.Helper()
	for _, h := range tally.Horizons() {
		if h.Bars == 1 || h.Bars > upToBars {
			continue
		}
		if h.Verdict() != calibration.Good {
			t.Errorf("%d bars: %s: %+v", h.Bars, h.Verdict(), h.Ends)
		}
		for level, chance := range calibration.TouchChances {
			if low, high := h.TouchedInterval(level); h.HasPaths && (low > 1.1*chance || high < 0.9*chance) {
				t.Errorf("%d bars: the %v level was touched by %.3f", h.Bars, chance, h.Touched[level])
			}
		}
	}
	for decile, r := range tally.Races {
		if noise := 1 / math.Sqrt(float64(r.Count)); math.Abs(r.Observed()-r.Forecast()) > max(0.03, 1.5*noise) {
			t.Errorf("decile %d: the stop came first in %.3f of %d races, against %.3f", decile+1, r.Observed(), r.Count, r.Forecast())
		}
	}
}

func TestSimulatedMarketIsCalibrated(t *testing.T) {
	w := newWalker(exchange.Minute)
	w.walk(simulated(5, exchange.Minute, 20_000))
	checkCalibrated(t, &w.tally, 240)
}

func TestRecordedMarketsAreCalibrated(t *testing.T) {
	if os.Getenv("GPTUI_LONG") == "" {
		t.Skip("set GPTUI_LONG=1 to walk whole files")
	}
	for _, period := range []string{"1m-2026-04", "1h-2020-2023", "4h-to-2026"} {
		var all calibration.Tally
		for _, coin := range []string{"BTC", "ETH", "SOL", "BNB", "XRP"} {
			series := recorded(t, "market/"+coin+"USDT-"+period)
			w := newWalker(series.Interval)
			w.walk(series.Bars)
			checkCalibrated(t, &w.tally, 168)
			all = all.Plus(w.tally)
		}
		for _, r := range all.Races {
			t.Logf("%s: %6d races, stop first %.3f against %.3f", period, r.Count, r.Observed(), r.Forecast())
		}
	}
}

// sessionMarket trades from 14:30 to 21:00 on weekdays. Its first hour moves twice as much as the rest,
// and each night as much as 36 bars.
func sessionMarket(days int) (bars []exchange.Bar) {
	const interval, steps = 5 * exchange.Minute, 16
	random, price := rand.New(rand.NewPCG(7, 8)), 100.0
	for day := range days {
		open := exchange.Day.Span(20_000+day) + exchange.Minute.Span(870)
		if weekday := open.UTC().Weekday(); weekday == time.Saturday || weekday == time.Sunday {
			continue
		}
		price *= math.Exp(0.006 * random.NormFloat64())
		for i := range 78 {
			bar, sigma := exchange.Bar{OpenTime: open + interval.Span(i), Open: price, High: price, Low: price}, 0.001
			if i < 12 {
				sigma *= 2
			}
			for range steps {
				price *= math.Exp(sigma / math.Sqrt(steps) * random.NormFloat64())
				bar.High, bar.Low = max(bar.High, price), min(bar.Low, price)
			}
			bar.Close = price
			bars = append(bars, bar)
		}
	}
	return bars
}

func TestHorizonsCountTradingBars(t *testing.T) {
	bars := sessionMarket(200)
	forecasts := newWalker(5 * exchange.Minute).walk(bars)
	const sessionVariance = 36 + 12*4 + 66 // in squares of 0.001
	for _, c := range []struct {
		bar, ahead int
		variance   float64
	}{
		{30, 12, 12}, {71, 12, 6 + 36 + 6*4}, {50, 48, 27 + 36 + 12*4 + 9},
		{30, 288, 288.0 / 78 * sessionVariance}, {30, 2016, 2016.0 / 78 * sessionVariance}, {30, 8640, 8640.0 / 78 * sessionVariance},
	} {
		var ratio float64
		for day := 1; day <= 30; day++ {
			bands := forecasts[len(bars)-78*day+c.bar].BandsAhead(c.ahead)
			ratio += (bands.Hi(2) - bands.Lo(2)) / (4 * 0.001 * math.Sqrt(c.variance)) / 30
		}
		if ratio < 0.85 || ratio > 1.2 {
			t.Errorf("%d bars from bar %d of the day: the band is %.2f times the true one", c.ahead, c.bar, ratio)
		}
	}
	at := len(bars) - 78 + 60
	for bars[at].OpenTime.UTC().Weekday() == time.Friday {
		at -= 78
	}
	busy := forecasts[at].Outlook.Busy
	if start := bars[at+1].OpenTime.Add(time.Duration(busy.InMinutes) * time.Minute).UTC(); start.Hour() != 14 || busy.Minutes > 120 || busy.Ratio.Float() < 1.3 {
		t.Errorf("busy from %s: %+v", start, busy)
	}
}

func TestRows(t *testing.T) {
	var out strings.Builder
	rows := NewRows(&out, []int{4})
	f := record.Forecast{Symbol: "=X", Prediction: record.Prediction{Sigma: 1, Bands: record.Bands{-3, -2, -1, 1, 2, 3}}}
	if rows.Write(record.Outcome{}, f) != nil || rows.WritePath(0, "basket", record.Path{Bars: 4, Sigma: 1, Bands: f.Bands}) != nil || rows.Flush() != nil {
		t.Fatal("could not write")
	}
	want := rowsHeader + "1970-01-01T00:00:00Z,'=X,4,0,1.99992,-6,-4,-2,2,4,6,-4.6526,-3.2898,-1.349,1.349,3.2898,4.6526\n" +
		"1970-01-01T00:00:00Z,basket,4,0,1,-3,-2,-1,1,2,3,,,,,,\n"
	if out.String() != want {
		t.Errorf("got\n%s", out.String())
	}
}

func BenchmarkStep(b *testing.B) {
	bars := simulated(1, exchange.Minute, 10_000)
	for b.Loop() {
		newWalker(exchange.Minute).walk(bars)
	}
	b.ReportMetric(float64(b.N*len(bars))/b.Elapsed().Seconds(), "bars/s")
}
