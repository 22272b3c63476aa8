package features

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gptui/exchange"
	"gptui/exchange/sim"
)

func flatBar(i int, price float64) exchange.Bar {
	return exchange.Bar{OpenTime: exchange.Minute.Span(i), Open: price, High: price, Low: price, Close: price}
}

func TestTapeLeavesOutTheReturnAcrossAGap(t *testing.T) {
	tape := NewTape(exchange.Minute)
	first, second := tape.Next(flatBar(0, 100)), tape.Next(flatBar(1, 110))
	third := tape.Next(exchange.Bar{OpenTime: exchange.Minute.Span(5), Open: 200, High: 400, Low: 200, Close: 300})
	if first.Follows || first.Return != 0 || !second.Follows || second.Return != math.Log(1.1) {
		t.Errorf("got %+v and %+v", first, second)
	}
	if third.Follows || third.Return != math.Log(1.5) || third.Range != math.Ln2 {
		t.Errorf("after the gap: %+v", third)
	}
}

func TestTickFollowsTheGrid(t *testing.T) {
	random, tape, bars := rand.New(rand.NewPCG(1, 1)), NewTape(exchange.Minute), 0
	for _, grid := range []struct{ price, tick float64 }{{100, 0.01}, {100, 0.25}, {67_000, 0.01}, {0.000012, 1e-8}} {
		var m Move
		for range 3 * gridMemory {
			m = tape.Next(flatBar(bars, grid.price+grid.tick*float64(random.IntN(41)-20)))
			bars++
		}
		for range 3 * gridMemory { // standing still forgets nothing
			m = tape.Next(flatBar(bars, m.Close))
			bars++
		}
		if got := m.Tick * m.Close; math.Abs(got/grid.tick-1) > 1e-6 {
			t.Errorf("near %v the tick is %v, want %v", grid.price, got, grid.tick)
		}
	}
}

// maker makes every row that this package offers.
type maker struct {
	tape      *Tape
	scale     *Scale
	direction Direction
	textbook  Textbook
}

func newMaker(i exchange.Interval) *maker { return &maker{tape: NewTape(i), scale: NewScale(i)} }

func (r *maker) next(bar exchange.Bar) []float64 {
	m := r.tape.Next(bar)
	return slices.Concat(r.scale.Next(m), r.direction.Next(m, r.scale.Unit()), r.textbook.Next(m))
}

var allNames = slices.Concat(ScaleNames(), DirectionNames(), TextbookNames())

func TestRowsAreNamedAndFinite(t *testing.T) {
	for _, interval := range append(exchange.Intervals(), 7*exchange.Second, 30*exchange.Day) {
		series, _ := sim.Process{Seed: 1, Interval: interval}.Series("BTCUSDT", -interval.Span(100), 200)
		r := newMaker(interval)
		for i, bar := range series.Bars {
			if i < 60 || i > 130 {
				bar = exchange.Bar{OpenTime: bar.OpenTime, Open: 5, High: 5, Low: 5, Close: 5}
			}
			row := r.next(bar)
			if len(row) != len(allNames) || !(r.scale.Unit() > 0) {
				t.Fatalf("%s: %d inputs for %d names, unit %v", interval, len(row), len(allNames), r.scale.Unit())
			}
			if at := slices.IndexFunc(row, func(x float64) bool { return !(math.Abs(x) < 1e3) }); at >= 0 {
				t.Fatalf("%s, bar %d: %s is %v", interval, i, allNames[at], row[at])
			}
		}
	}
}

func TestRowsDoNotDependOnTheUnitsOfPriceAndVolume(t *testing.T) {
	series, _ := sim.Process{Seed: 2}.Series("BTCUSDT", 0, 300)
	r, twin := newMaker(exchange.Minute), newMaker(exchange.Minute)
	for _, b := range series.Bars {
		want := r.next(b)
		b.Open, b.High, b.Low, b.Close = b.Open/1e6, b.High/1e6, b.Low/1e6, b.Close/1e6
		b.Volume, b.TakerBuyVolume = b.Volume*1e6, b.TakerBuyVolume*1e6
		for j, got := range twin.next(b) {
			if math.Abs(got-want[j]) > 1e-5 {
				t.Fatalf("%s: %s is %v, want %v", b.OpenTime, allNames[j], got, want[j])
			}
		}
	}
}

func TestTextbookStartsWithTheNewestReturn(t *testing.T) {
	var f Textbook
	f.Next(Move{Return: 1})
	row := f.Next(Move{Return: 2, Bar: exchange.Bar{OpenTime: exchange.Hour.Span(30), Volume: 4, TakerBuyVolume: 3}})
	if row[0] != 2 || row[1] != 1 || row[slices.Index(TextbookNames(), "imbalance")] != 0.5 || row[slices.Index(TextbookNames(), "day_sin")] != 1 {
		t.Errorf("got %v", row)
	}
}

func TestClockForetellsTheTopOfTheHour(t *testing.T) {
	f, clock := NewScale(exchange.Minute), slices.Index(ScaleNames(), "clock")
	var last [60]float64
	for i := range 100 * len(last) {
		m := Move{Bar: flatBar(i, 1), Range: 0.001, Tick: 1e-6}
		if i%60 == 0 {
			m.Range *= 3
		}
		last[i%60] = f.Next(m)[clock]
	}
	if others := slices.Max(last[:59]); last[59] < 0.8 || others > 0.2 {
		t.Errorf("before the hour the clock is %v; otherwise at most %v", last[59], others)
	}
}

func TestScaleTargetIsTheLogSizeNearWhatWasExpected(t *testing.T) {
	const unit, expected = 0.001, 0.4
	target := func(logSize float64) float64 {
		size := unit * math.Exp(logSize)
		return ScaleTarget(Move{Return: -size, Range: size}, unit, expected)
	}
	if near := target(0.41); math.Abs(near-0.41) > 1e-4 {
		t.Errorf("got %v, want 0.41", near)
	}
	if low, high := target(-50), target(50); low < -1 || high > 7 {
		t.Errorf("targets run from %v to %v", low, high)
	}
}

func TestScalerDropsWhatNeverVaried(t *testing.T) {
	s := FitScaler([]float64{1, 0.1, 0, 10, 3, 0.1, 0, 30, 1, 0.1, 0, 10, 3, 0.1, 0, 30, 1, 0.1, 0, 10, 3, 0.1, 0, 30}, 4)
	if got := s.Append(nil, []float64{4, 7, 7, -1e9}); !slices.Equal(got, []float64{2, -maxDeviations}) {
		t.Errorf("got %v from %+v", got, s)
	}
}

func TestPCA(t *testing.T) {
	// Deviations of 10 along (0.6, 0.8) and 5 along (0.8, -0.6).
	p, err := FitPCA([]float64{6, 8, -6, -8, 4, -3, -4, 3}, 2, 5)
	if err != nil {
		t.Fatal(err)
	}
	got, want := slices.Concat(p.Shares, p.Loadings, p.Append(nil, []float64{10, 5})), []float64{0.8, 0.2, 0.6, 0.8, 0.8, -0.6, 10, 5}
	if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-12 }) {
		t.Errorf("got %v, want %v", got, want)
	}
	for _, rows := range [][]float64{{1, 2}, {1, 2, 1, 2}, {1, 2, math.NaN(), 3}} {
		if _, err := FitPCA(rows, 2, 1); err == nil {
			t.Errorf("%v has components", rows)
		}
	}
}

func BenchmarkScale(b *testing.B) {
	generator, tape, f := sim.Process{Seed: 1}.Generator("BTCUSDT", 0), NewTape(exchange.Minute), NewScale(exchange.Minute)
	for b.Loop() {
		bar, _ := generator.Next()
		f.Next(tape.Next(bar))
	}
}
