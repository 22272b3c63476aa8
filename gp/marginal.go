package gp

import (
	"context"
	"fmt"
	"math"

	"gptui/gp/internal/linalg"
	"gptui/gp/internal/par"
	"gptui/gp/internal/simd"
	"gptui/gp/kernel"
	"gptui/gp/matrix"
)

// MaxExactRows is the most rows that the exact GP takes. It needs 16n² bytes for n rows.
const MaxExactRows = 10_000

// FitExact maximises the marginal likelihood times the priors by L-BFGS. An evaluation costs O(n³).
// On an error, or when ctx ends, the model is left as it was.
func (m *Model) FitExact(ctx context.Context, x matrix.Dense, y []float64, o FitOptions) (FitResult, error) {
	if err := m.checkExact(x, y); err != nil {
		return FitResult{}, err
	}
	return m.search(ctx, newMarginal(m, x, y, true).evaluate, y, false, o)
}

// LogMarginal returns the log marginal likelihood of the data under the exact GP.
func (m *Model) LogMarginal(x matrix.Dense, y []float64) (float64, error) {
	if err := m.checkExact(x, y); err != nil {
		return 0, err
	}
	loss, err := newMarginal(m, x, y, false).forward()
	return -loss, err
}

func (m *Model) checkExact(x matrix.Dense, y []float64) error {
	if err := checkExactRows(x.Rows); err != nil {
		return err
	}
	return m.check(x, y)
}

func checkExactRows(n int) error {
	if n > MaxExactRows {
		return fmt.Errorf("gp: the exact GP takes at most %d rows, not %d: use fewer, or a sparse model", MaxExactRows, n)
	}
	return nil
}

// marginal computes the negative log marginal likelihood, (yᵀC⁻¹y + log|C| + n log 2π)/2 with C = K + noise I.
type marginal struct {
	model *Model
	y     []float64
	tiles []tile // the upper triangle of K

	k      matrix.Dense // K, and later the inverse of r transposed
	r      matrix.Dense // the factor of C, and later C⁻¹
	jitter float64
	alpha  []float64 // r⁻ᵀy, and later C⁻¹y
	shift  float64   // the gradient through the jitter, on each element of the diagonal

	keep         bool                         // each tile keeps its covariances from the forward pass to the backward pass
	blocks       [par.MaxWorkers]kernel.Block // serve the tiles otherwise
	scratch      [par.MaxWorkers]matrix.Dense
	fill, spread par.Func
}

// tile is the block of K whose first element is (i, j).
type tile struct {
	i, j  int
	x, z  matrix.Dense
	block kernel.Block // if kept
	grad  []float64
}

func newMarginal(m *Model, x matrix.Dense, y []float64, searching bool) *marginal {
	const side = 128
	n, params := x.Rows, len(m.Kernel.Params())
	e := &marginal{model: m, y: y, keep: searching && worthKeeping(m.Kernel, n*n/2), alpha: make([]float64, n)}
	e.fill, e.spread = e.fillTile, e.spreadTile
	linalg.Resize(&e.k, n, n)
	for i := 0; i < n; i += side {
		for j := i; j < n; j += side {
			rows, columns := x.Slice(i, min(i+side, n)), x.Slice(j, min(j+side, n))
			e.tiles = append(e.tiles, tile{i: i, j: j, x: rows, z: columns, grad: make([]float64, params)})
		}
	}
	return e
}

// forward returns the negative log marginal likelihood and leaves the factor in r and r⁻ᵀy in alpha.
func (e *marginal) forward() (float64, error) {
	par.Run(len(e.tiles), e.fill)
	var err error
	if e.jitter, err = factor(&e.r, e.k, e.model.Noise.Value(), 0); err != nil {
		return 0, err
	}
	copy(e.alpha, e.y)
	linalg.SolveVecT(e.r, e.alpha)
	return (simd.Dot(e.alpha, e.alpha) + linalg.LogDet(e.r) + float64(len(e.y))*math.Log(2*math.Pi)) / 2, nil
}

func (e *marginal) fillTile(worker, i int) {
	t := &e.tiles[i]
	e.k.View(t.i, t.j, t.x.Rows, t.z.Rows).Copy(e.bind(worker, t).Fill(t.x))
}

// bind returns the block that serves t, ready to fill.
func (e *marginal) bind(worker int, t *tile) kernel.Block {
	block := &e.blocks[worker]
	if e.keep {
		block = &t.block
	}
	if *block == nil {
		*block = e.model.Kernel.NewBlock()
	}
	(*block).Bind(t.z)
	return *block
}

// evaluate is the objective. The gradient by C is (C⁻¹ - ααᵀ)/2.
func (e *marginal) evaluate(grad []float64, _ matrix.Dense) (float64, error) {
	loss, err := e.forward()
	if err != nil {
		return 0, err
	}
	linalg.SolveVec(e.r, e.alpha)
	linalg.InverseT(e.k, e.r)
	linalg.Mul(e.r, 1, e.k, e.k, 0, linalg.TransA|linalg.LowerB|linalg.UpperC)
	trace := (linalg.Trace(e.r) - simd.Dot(e.alpha, e.alpha)) / 2
	e.shift = trace * e.jitter / float64(len(e.y))
	par.Run(len(e.tiles), e.spread)
	noise := len(grad) - 1
	for i := range e.tiles {
		simd.Axpy(grad[:noise], 1, e.tiles[i].grad)
	}
	grad[noise] += trace * e.model.Noise.Value()
	return loss, nil
}

func (e *marginal) spreadTile(worker, i int) {
	t := &e.tiles[i]
	inverse := e.r.View(t.i, t.j, t.x.Rows, t.z.Rows)
	weight := 1.0 // a tile off the diagonal stands for its mirror image too
	if t.i == t.j {
		weight = 0.5
		linalg.Mirror(inverse)
	}
	linalg.Resize(&e.scratch[worker], inverse.Rows, inverse.Cols)
	dk := e.scratch[worker]
	simd.Combine(dk, weight, inverse, 0, inverse)
	linalg.AddOuter(dk, -weight, e.alpha[t.i:][:dk.Rows], e.alpha[t.j:][:dk.Cols])
	if t.i == t.j {
		linalg.AddDiagonal(dk, e.shift)
	}
	clear(t.grad)
	block := t.block
	if !e.keep {
		block = e.bind(worker, t)
		block.Fill(t.x)
	}
	block.Backward(dk, t.grad, matrix.Dense{}, matrix.Dense{})
}
