package grid

import (
	"gptui/gp/internal/linalg"
	"gptui/gp/internal/simd"
	"gptui/gp/matrix"
)

// Covariance is the Kronecker product of one symmetric Toeplitz matrix for each axis of a grid.
// Its operands have a row for each node, krylov.Width columns and no gaps between rows.
type Covariance struct {
	// Lags holds the first row of each axis's matrix. Call Update after changing it.
	Lags [][]float64
	axes []toeplitz
	a, b matrix.Dense // scratch
}

// toeplitz is one axis's matrix T. Operands are viewed as slabs, one above another, each with a row for each of its nodes.
type toeplitz interface {
	set(lags []float64)
	// mul sets each slab of dst to T times that of src.
	mul(dst, src matrix.Dense)
	// correlate sets dst to the gradient, by the lags, of the sum over the slabs of trace(aᵀ T b).
	correlate(dst []float64, a, b matrix.Dense)
}

// NewCovariance returns the covariance of g, with lags of zero.
func (g Grid) NewCovariance() *Covariance {
	c := new(Covariance)
	for _, a := range g {
		c.Lags = append(c.Lags, make([]float64, a.Size))
		if len(g) == 1 {
			c.axes = append(c.axes, newCirculant(a.Size))
		} else { // short axes multiply faster in full
			c.axes = append(c.axes, &full{matrix.New(a.Size, a.Size), matrix.New(a.Size, a.Size), matrix.Dense{}})
		}
	}
	return c
}

// Update takes in Lags.
func (c *Covariance) Update() {
	for j, axis := range c.axes {
		axis.set(c.Lags[j])
	}
}

// slabs views m as axis j's operand.
func (c *Covariance) slabs(m matrix.Dense, j int) matrix.Dense {
	cols := m.Cols
	for _, lags := range c.Lags[j+1:] {
		cols *= len(lags)
	}
	return matrix.Of(m.Rows*m.Cols/cols, cols, m.Data)
}

// mulExcept returns src times the matrices of all axes but one, in scratch memory.
func (c *Covariance) mulExcept(src matrix.Dense, skipped int) matrix.Dense {
	for j, axis := range c.axes {
		if j != skipped {
			c.a, c.b = c.b, c.a
			linalg.Grow(&c.a.Data, src.Rows*src.Cols)
			dst := matrix.Of(src.Rows, src.Cols, c.a.Data)
			axis.mul(c.slabs(dst, j), c.slabs(src, j))
			src = dst
		}
	}
	return src
}

// Mul sets dst = K src. For g nodes a column costs O(g log g) on one axis, and O(g × the sum of the sizes) on several.
func (c *Covariance) Mul(dst, src matrix.Dense) {
	c.axes[0].mul(c.slabs(dst, 0), c.slabs(c.mulExcept(src, 0), 0))
}

// Gradient sets dst to the gradient of trace(aᵀ K b) by the lags of axis j.
func (c *Covariance) Gradient(dst []float64, j int, a, b matrix.Dense) {
	c.axes[j].correlate(dst, c.slabs(a, j), c.slabs(c.mulExcept(b, j), j))
}

// Row sets dst to one row of K.
func (c *Covariance) Row(dst []float64, node int) {
	dst[0] = 1
	for j, filled := len(c.Lags)-1, 1; j >= 0; j-- {
		lags := c.Lags[j]
		at := node % len(lags)
		for i := len(lags) - 1; i >= 0; i-- {
			if lag := lags[max(i-at, at-i)]; filled == 1 {
				dst[i] = lag
			} else {
				simd.Scale(dst[i*filled:][:filled], lag, dst[:filled])
			}
		}
		node, filled = node/len(lags), filled*len(lags)
	}
}

type full struct{ t, products, turned matrix.Dense }

func (f *full) set(lags []float64) {
	for i := range lags {
		copy(f.t.Row(i)[i:], lags)
	}
	linalg.Mirror(f.t)
}

func (f *full) mul(dst, src matrix.Dense) {
	for i, n := 0, f.t.Rows; i < src.Rows; i += n {
		linalg.Mul(dst.Slice(i, i+n), 1, f.t, src.Slice(i, i+n), 0, linalg.Plain)
	}
}

func (f *full) correlate(dst []float64, a, b matrix.Dense) {
	n := f.t.Rows
	linalg.Resize(&f.turned, b.Cols, n)
	for i := 0; i < a.Rows; i += n {
		linalg.Transpose(f.turned, b.Slice(i, i+n))
		linalg.Mul(f.products, 1, a.Slice(i, i+n), f.turned, float64(min(i, 1)), linalg.Plain)
	}
	clear(dst)
	for i := range n {
		for j, v := range f.products.Row(i) {
			dst[max(i-j, j-i)] += v
		}
	}
}
