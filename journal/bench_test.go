package journal

import (
	"fmt"
	"math/rand/v2"
	"os"
	"testing"

	"gptui/exchange"
	"gptui/journal/record"
)

// benchRarity is how seldom the script has a fill, a fit and so on.
const benchRarity = 100

func BenchmarkAppend(b *testing.B) {
	for _, bars := range []int{1, 1000} {
		b.Run(fmt.Sprint("bars=", bars), func(b *testing.B) {
			w, path := created(b)
			s := newScript(benchRarity, "BTCUSDT")
			must(b, w.Append(s.opening()...))
			empty := sizeOf(path)
			batches := make([][]record.Record, 1000/bars)
			for i := range batches {
				batches[i] = s.bars(bars)
			}
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				must(b, w.Append(batches[i%len(batches)]...))
			}
			must(b, w.Close())
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*bars), "ns/bar")
			b.ReportMetric(float64(sizeOf(path)-empty)/float64(b.N*bars), "disk-B/bar")
		})
	}
}

// BenchmarkRead works on 20,000 bars, or on a million with GPTUI_LONG=1.
func BenchmarkRead(b *testing.B) {
	bars := 20_000
	if os.Getenv("GPTUI_LONG") != "" {
		bars = 1_000_000
	}
	const symbol = "BTCUSDT"
	w, path := created(b)
	s := newScript(benchRarity, symbol)
	must(b, w.Append(s.opening()...))
	for range bars / 1000 {
		must(b, w.Append(s.bars(1000)...))
	}
	must(b, w.Close())
	r, last, random := opened(b, path), w.Last(), rand.New(rand.NewPCG(1, 1))
	anywhere := func() Seq { return 5000 + Seq(random.Int64N(int64(last)-10_000)) }
	for _, bench := range []struct {
		name string
		run  func(*testing.B) error
	}{
		{"Context1000", func(*testing.B) error { _, err := r.Context(anywhere(), 1000); return err }},
		{"Curves", func(*testing.B) error { _, err := r.Curves(anywhere(), symbol); return err }},
		{"Range1000Bars", func(b *testing.B) error { at := anywhere(); collect(b, r, at, at+4000, Filter{}); return nil }},
		{"Tail", func(b *testing.B) error { collect(b, r, last-4, End, Filter{Light: true}); return nil }},
		{"TailIdle", func(b *testing.B) error { collect(b, r, last, End, Filter{Light: true}); return nil }},
		{"BarEnd", func(*testing.B) error {
			_, err := r.BarEnd(symbol, testEpoch+exchange.Minute.Span(random.IntN(bars)))
			return err
		}},
		{"GateChange", func(*testing.B) error { _, err := r.Previous(AtGateChange, symbol, anywhere()); return err }},
		{"SessionInfo", func(*testing.B) error { return (&SessionInfo{Path: path}).read() }},
		{"OpenWriter", func(b *testing.B) error {
			w, err := OpenWriter(path)
			must(b, err)
			return w.Close()
		}},
		{"CheckChain", func(b *testing.B) error { return r.CheckChain(b.Context()) }},
	} {
		b.Run(bench.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				must(b, bench.run(b))
			}
		})
	}
}
