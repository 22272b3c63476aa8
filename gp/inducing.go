package gp

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gptui/gp/internal/linalg"
	"gptui/gp/internal/simd"
	"gptui/gp/matrix"
)

// MaxInducing is the most inducing points that a model may have.
const MaxInducing = 2048

// ChooseInducing sets Inducing to at most count rows of x. Each is the row whose variance under the kernel, given
// those before it, is greatest: a pivoted Cholesky factorisation.
// It takes fewer if they leave no variance to explain. It looks at 16 × count evenly spaced rows, in O(count³).
func (m *Model) ChooseInducing(x matrix.Dense, count int) error {
	if count < 1 || count > MaxInducing {
		return fmt.Errorf("gp: the number of inducing points must be from 1 to %d, not %d", MaxInducing, count)
	}
	pool := matrix.New(min(x.Rows, 16*count), x.Cols)
	for i := range pool.Rows {
		copy(pool.Row(i), x.Row(i*x.Rows/pool.Rows))
	}
	residual := make([]float64, pool.Rows)
	if err := m.check(pool, residual); err != nil {
		return err
	}
	block := m.Kernel.NewBlock()
	block.Bind(pool)
	block.Diag(residual, pool)
	negligible := minJitter * slices.Max(residual)

	var r matrix.Dense
	linalg.Resize(&r, min(count, pool.Rows), pool.Rows)
	z := matrix.New(r.Rows, x.Cols)
	pivot := slices.Index(residual, slices.Max(residual))
	if pivot < 0 {
		return ErrSingular
	}
	for i := range z.Rows {
		copy(z.Row(i), pool.Row(pivot))
		row, scale := r.Slice(i, i+1), 1/math.Sqrt(residual[pivot])
		row.Copy(block.Fill(z.Slice(i, i+1)))
		simd.ProductT(row, -scale, r.View(0, pivot, i, 1), r.Slice(0, i), scale)
		greatest := negligible
		for j, v := range r.Row(i) {
			if residual[j] -= v * v; residual[j] > greatest {
				pivot, greatest = j, residual[j]
			}
		}
		if greatest == negligible {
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
