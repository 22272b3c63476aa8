package gp

import (
	"math"
	"slices"

	"gptui/gp/internal/linalg"
	"gptui/gp/internal/simd"
	"gptui/gp/kernel"
	"gptui/gp/matrix"
)

// Explore tries ever shorter length scales on a sample of at most 512 rows, and leaves the model at the likeliest, which
// may be where it was. Call it before a cold fit to a few inputs: from a long length scale fine detail looks
// like noise, and a search stays there. It does nothing if the rows are too sparse to show such detail.
func (m *Model) Explore(x matrix.Dense, y []float64) error {
	const maxRows = 512
	if err := m.check(x, y); err != nil {
		return err
	}
	some, targets := sample(x, y, maxRows, 0)
	m.explore(some, targets, math.Pow(float64(some.Rows), 1/float64(x.Cols)), func() (float64, error) {
		likelihood, err := m.LogMarginal(some, targets)
		return -likelihood, err
	})
	return nil
}

// explore shortens the length scales, with the noise that neighbouring rows show, down to the range of
// each input over cells. It keeps the values with the lowest loss, and returns how many it tried.
func (m *Model) explore(x matrix.Dense, y []float64, cells float64, loss func() (float64, error)) (tried int) {
	const shrink = 5
	params, ladder := m.Params(), [][]float64{m.Values()}
	for i, p := range params {
		if p.Role != kernel.Length || !p.InInputUnits() || p.Fixed {
			continue
		}
		shortest := span(x, p.Input) / cells
		for rung := 1; shortest > 0 && p.Value()/math.Pow(shrink, float64(rung)) > shortest; rung++ {
			if rung == len(ladder) {
				ladder = append(ladder, slices.Clone(ladder[rung-1]))
			}
			for _, values := range ladder[rung:] {
				values[i] = p.Raw - float64(rung)*math.Log(shrink)
			}
		}
	}
	if len(ladder) == 1 {
		return 0
	}
	best, lowest, noise := ladder[0], math.Inf(1), math.Log(roughness(x, y))
	set := func(values []float64) {
		for i, p := range params {
			p.Raw = values[i]
		}
	}
	for rung, values := range ladder {
		if rung > 0 && !m.Noise.Fixed {
			values[len(values)-1] = noise
		}
		set(values)
		if value, err := loss(); err == nil && value < lowest {
			best, lowest = values, value
		}
	}
	set(best)
	return len(ladder)
}

// span returns the range of one input.
func span(x matrix.Dense, input int) float64 {
	lo, hi := math.Inf(1), math.Inf(-1)
	for i := range x.Rows {
		lo, hi = min(lo, x.At(i, input)), max(hi, x.At(i, input))
	}
	return hi - lo
}

// roughness estimates the noise as half the mean squared difference of targets between some rows and their nearest neighbours.
func roughness(x matrix.Dense, y []float64) float64 {
	const strip = 256
	count := min(x.Rows, 128)
	picked, turned, distances := matrix.New(count, x.Cols), matrix.New(x.Cols, count), matrix.New(strip, count)
	for j := range count {
		copy(picked.Row(j), x.Row(j*x.Rows/count))
	}
	linalg.Transpose(turned, picked)
	nearest, differences := slices.Repeat([]float64{math.Inf(1)}, count), make([]float64, count)
	for first := 0; first < x.Rows; first += strip {
		rows := min(strip, x.Rows-first)
		simd.Distances(distances.Slice(0, rows), x.Slice(first, first+rows), turned)
		for i := range rows {
			for j, d := range distances.Row(i) {
				if d < nearest[j] && first+i != j*x.Rows/count {
					nearest[j], differences[j] = d, y[first+i]-y[j*x.Rows/count]
				}
			}
		}
	}
	return max(simd.Dot(differences, differences)/float64(2*count), 1e-4*meanSquare(y))
}
