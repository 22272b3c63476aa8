package gp

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"gptui/gp/internal/linalg"
	"gptui/gp/internal/simd"
	"gptui/gp/matrix"
)

// MaxInducing is the most inducing points that a model may have.
const MaxInducing = 2048

// PoolPerInducing is how many rows ChooseInducing looks at for each point that it is asked for.
const PoolPerInducing = 16

// ChooseInducing sets Inducing to at most count rows of x. Each is the row whose variance under the kernel, given
// those before it, is greatest: a pivoted Cholesky factorisation. It takes fewer if they leave no variance to explain.
// It looks at a fixed random sample of PoolPerInducing × count rows, in O(count³).
func (m *Model) ChooseInducing(x matrix.Dense, count int) error {
	return m.chooseInducing(x, count, floats.MaxIdx)
}

// drawInducing is ChooseInducing with each row drawn at random, in proportion to its variance (randomly pivoted
// Cholesky). The greatest variance is often an outlier's, and a point that starts there never comes back to the crowd.
func (m *Model) drawInducing(x matrix.Dense, count int, random *rand.Rand) error {
	return m.chooseInducing(x, count, func(variances []float64) (pivot int) {
		left := random.Float64() * floats.Sum(variances)
		for j, v := range variances {
			if v > 0 && left >= 0 {
				pivot, left = j, left-v
			}
		}
		return pivot
	})
}

// chooseInducing calls pick with the variance that is left in each row, of which some is positive.
func (m *Model) chooseInducing(x matrix.Dense, count int, pick func(variances []float64) int) error {
	if count < 1 || count > MaxInducing {
		return fmt.Errorf("gp: the number of inducing points must be from 1 to %d, not %d", MaxInducing, count)
	}
	pool, _ := sample(x, nil, PoolPerInducing*count, 0)
	residual := make([]float64, pool.Rows)
	if err := m.check(pool, residual); err != nil {
		return err
	}
	block := m.Kernel.NewBlock()
	block.Bind(pool)
	block.Diag(residual, pool)
	if floats.HasNaN(residual) {
		return ErrSingular
	}
	negligible := minJitter * slices.Max(residual)

	var r matrix.Dense
	linalg.Resize(&r, min(count, pool.Rows), pool.Rows)
	z := matrix.New(r.Rows, x.Cols)
	for i := range z.Rows {
		pivot := pick(residual)
		copy(z.Row(i), pool.Row(pivot))
		row, scale := r.Slice(i, i+1), 1/math.Sqrt(residual[pivot])
		row.Copy(block.Fill(z.Slice(i, i+1)))
		simd.ProductT(row, -scale, r.View(0, pivot, i, 1), r.Slice(0, i), scale)
		exhausted := true
		for j, v := range r.Row(i) {
			residual[j] -= v * v
			if residual[j] > negligible {
				exhausted = false
			} else {
				residual[j] = 0
			}
		}
		if exhausted {
			z = matrix.Of(i+1, z.Cols, z.Data)
			break
		}
	}
	m.Inducing = z
	return nil
}

// checkInducing refuses inducing points that do not suit rows of the given width.
func (m *Model) checkInducing(width int) error {
	z := m.Inducing
	switch {
	case z.Rows == 0:
		return errors.New("gp: the model has no inducing points: call ChooseInducing first")
	case z.Rows > MaxInducing:
		return fmt.Errorf("gp: %d inducing points are over the limit of %d", z.Rows, MaxInducing)
	case z.Cols != width:
		return fmt.Errorf("gp: the inducing points have %d inputs but the rows have %d", z.Cols, width)
	}
	return nil
}
