package gp

import (
	"math"

	"gptui/gp/internal/grid"
	"gptui/gp/internal/linalg"
	"gptui/gp/internal/simd"
	"gptui/gp/matrix"
)

// landmarkCount sizes the preconditioner. Doubling it makes each iteration dearer, but often saves three in four of them.
func landmarkCount(rows, nodes int) int {
	const least, most, maxCells = 128, 512, 1 << 23
	return min(max(least, rows/4), most, maxCells/max(rows, nodes))
}

// nystrom is the preconditioner P = l lᵀ + ridge I, where l lᵀ is what some landmark nodes explain of W K Wᵀ.
type nystrom struct {
	landmarks []int
	ridge     float64
	l, m      matrix.Dense // P⁻¹ = (I - m mᵀ)/ridge

	rows, columns, square, r, inverse, t matrix.Dense // scratch
}

// build makes P, in O(n × landmarks²), and returns its log determinant.
func (p *nystrom) build(w *grid.Interpolation, k *grid.Covariance, nodes int, noise float64) (float64, error) {
	n, count := len(w.Targets), len(p.landmarks)
	linalg.Resize(&p.rows, count, nodes)
	linalg.Resize(&p.columns, nodes, count)
	linalg.Resize(&p.square, count, count)
	linalg.Resize(&p.inverse, count, count)
	linalg.Resize(&p.l, n, count)
	linalg.Resize(&p.m, n, count)
	for i, node := range p.landmarks {
		k.Row(p.rows.Row(i), node)
	}
	linalg.Transpose(p.columns, p.rows)
	for i, node := range p.landmarks {
		copy(p.square.Row(i), p.columns.Row(node))
	}
	w.Gather(p.m, p.columns)
	if err := p.whiten(p.l, p.m, 0, 1e-9); err != nil {
		return 0, err
	}
	linalg.Mul(p.square, 1, p.l, p.l, 0, linalg.TransA|linalg.UpperC)
	p.ridge = max(noise, 1e-11*linalg.Trace(p.square)) // with less, rounding would leave I - m mᵀ indefinite
	if err := p.whiten(p.m, p.l, p.ridge, 0); err != nil {
		return 0, err
	}
	return linalg.LogDet(p.r) + float64(n-count)*math.Log(p.ridge), nil
}

// whiten sets dst = src R⁻¹, where R is the factor of square, which it overwrites.
func (p *nystrom) whiten(dst, src matrix.Dense, ridge, jitter float64) error {
	if _, err := factor(&p.r, p.square, ridge, jitter); err != nil {
		return err
	}
	linalg.InverseT(p.inverse, p.r)
	linalg.Transpose(p.square, p.inverse)
	linalg.Mul(dst, 1, src, p.square, 0, linalg.UpperB)
	return nil
}

// precondition sets dst = P⁻¹ src.
func (p *nystrom) precondition(dst, src matrix.Dense) {
	const strip = 32 // rows of m that stay in the first-level cache
	linalg.Resize(&p.t, p.m.Cols, src.Cols)
	for i := 0; i < src.Rows; i += strip {
		end := min(i+strip, src.Rows)
		simd.ProductT(p.t, 1, p.m.Slice(i, end), src.Slice(i, end), float64(min(i, 1)))
	}
	dst.Copy(src)
	simd.Product(dst, -1/p.ridge, p.m, p.t, 1/p.ridge)
}
