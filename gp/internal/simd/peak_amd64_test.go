//go:build !noasm

package simd

import "testing"

// BenchmarkPeak measures the most that one core can do: fused multiply-adds that touch no memory.
func BenchmarkPeak(b *testing.B) {
	const rounds, chains = 100_000, 12
	for l := avx2; l <= supported(); l++ {
		spin, lanes := spinAVX2, 4
		if l == avx512 {
			spin, lanes = spinAVX512, 8
		}
		b.Run(l.String(), func(b *testing.B) {
			for b.Loop() {
				spin(rounds)
			}
			b.ReportMetric(float64(2*lanes*chains*rounds)*float64(b.N)/float64(b.Elapsed().Nanoseconds()), "GFLOP/s")
		})
	}
}
