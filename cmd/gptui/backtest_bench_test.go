package main

import "testing"

// BenchmarkRerun times a backtest whose forecasts are in the cache, from reading the file to printing the report.
func BenchmarkRerun(b *testing.B) {
	const bars = 100_000
	args := []string{"backtest", marketFile(b, "BTCUSDT", bars), "--model", "ewma", "--strategy", "trend", "--json"}
	gptui(b, args...)
	for b.Loop() {
		if got := gptui(b, args...); got.code != 0 {
			b.Fatal(got.stderr)
		}
	}
	b.ReportMetric(float64(b.N*bars)/b.Elapsed().Seconds(), "bars/s")
}
