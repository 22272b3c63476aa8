package kernel

import (
	"cmp"
	"math"
	"math/bits"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/stat"

	"gptui/gp/matrix"
)

// spectrum lists the local maxima of a periodogram, highest first.
type spectrum struct {
	span   float64   // of the input
	cycles []float64 // within the span
}

// periodogram transforms y along one input, which need be neither sorted nor evenly spaced: the targets are
// dropped into the cells of a fine grid. A Hann taper keeps the side lobes of one peak from passing for others.
func periodogram(x matrix.Dense, input int, y []float64) spectrum {
	const cellsPerRow, maxCells, padding = 4, 1 << 16, 8
	low, high := math.Inf(1), math.Inf(-1)
	for i := range x.Rows {
		low, high = min(low, x.At(i, input)), max(high, x.At(i, input))
	}
	if !(high > low) {
		return spectrum{span: 1}
	}
	cells := min(1<<bits.Len(uint(cellsPerRow*x.Rows)), maxCells)
	grid, used := make([]complex128, padding*cells), make(map[int]bool)
	mean := stat.Mean(y, nil)
	for i, target := range y {
		at := (x.At(i, input) - low) / (high - low)
		cell, taper := int(math.Round(at*float64(cells))), math.Sin(math.Pi*at)
		grid[cell] += complex((target-mean)*taper*taper, 0)
		used[cell] = true
	}
	fourier.CoefficientsRadix2(grid)

	amplitude := make([]float64, padding*len(used)/2) // up to the Nyquist frequency of the distinct inputs
	for f := range amplitude {
		amplitude[f] = cmplx.Abs(grid[f])
	}
	var peaks []int
	for f := 1; f < len(amplitude)-1; f++ {
		if amplitude[f] > amplitude[f+1] && (f == 1 || amplitude[f] >= amplitude[f-1]) {
			peaks = append(peaks, f)
		}
	}
	slices.SortStableFunc(peaks, func(a, b int) int { return cmp.Compare(amplitude[b], amplitude[a]) })
	s := spectrum{span: high - low}
	for _, f := range peaks {
		s.cycles = append(s.cycles, float64(f)/padding)
	}
	return s
}

// peak returns the period of the peak of the given rank. Past the last peak it returns fractions of the span.
func (s spectrum) peak(rank int) float64 {
	if rank >= len(s.cycles) {
		return s.span / float64(rank+1)
	}
	return s.span / s.cycles[rank]
}

// highest returns the period of the highest peak with at least minCycles cycles.
// If there is none it returns a fraction of the span, a different one for each rank.
func (s spectrum) highest(minCycles float64, rank int) float64 {
	for _, cycles := range s.cycles {
		if cycles >= minCycles {
			return s.span / cycles
		}
	}
	return s.span / float64(rank+1)
}

// take removes the peak at a period, and those at its first harmonics if asked.
func (s *spectrum) take(period float64, withHarmonics bool) {
	const resolution = 1 // cycle
	harmonics := 1.0
	if withHarmonics {
		harmonics = 4
	}
	own := s.span / period
	s.cycles = slices.DeleteFunc(s.cycles, func(cycles float64) bool {
		nearest := max(1, min(math.Round(cycles/own), harmonics))
		return math.Abs(cycles-nearest*own) < resolution
	})
}
