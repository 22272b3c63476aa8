package report

import (
	"io"
	"testing"

	"gptui/risk"
)

// benchBars is few enough that the records stay in the cache, as a backtest's batches do.
const benchBars = 2000

// BenchmarkFold has one position held throughout, as a slow strategy does, and eager trading on most bars.
func BenchmarkFold(b *testing.B) {
	for name, market := range map[string]run{"holding": {holds: true}, "busy": {edge: 0.3}} {
		b.Run(name, func(b *testing.B) {
			market.costs, market.bars = risk.DefaultCosts(), benchBars
			records := market.records()
			b.ReportAllocs()
			for b.Loop() {
				fold := NewFold(header, Span{})
				for _, rec := range records {
					fold.Add(rec)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*benchBars), "ns/bar")
			b.ReportMetric(float64(len(records))/benchBars, "records/bar")
		})
	}
}

// BenchmarkResult costs the same for any number of bars.
func BenchmarkResult(b *testing.B) {
	fold := NewFold(header, Span{})
	for _, rec := range (run{edge: 0.3, costs: risk.DefaultCosts(), bars: 4000}).records() {
		fold.Add(rec)
	}
	b.ReportAllocs()
	for b.Loop() {
		r, err := fold.Result(risk.Eager)
		if err == nil {
			err = r.Page().WriteText(io.Discard)
		}
		if err != nil {
			b.Fatal(err)
		}
	}
}

func TestFoldAllocatesOnlyToGrow(t *testing.T) {
	records, fold := run{edge: 0.3, costs: risk.DefaultCosts(), bars: 2000}.records(), NewFold(header, Span{})
	if allocations := testing.AllocsPerRun(1, func() {
		fold = NewFold(header, Span{})
		for _, rec := range records {
			fold.Add(rec)
		}
	}); allocations > 1000 { // well under one a bar, with the race detector too
		t.Errorf("%v allocations for %d bars", allocations, fold.bars)
	}
}
