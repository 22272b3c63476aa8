package gp

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"gptui/gp/internal/grid"
	"gptui/gp/internal/krylov"
	"gptui/gp/internal/linalg"
	"gptui/gp/internal/simd"
	"gptui/gp/kernel"
	"gptui/gp/matrix"
)

// ErrNotGridded means that a kernel has no Toeplitz or Kronecker form on a grid.
var ErrNotGridded = errors.New("gp: SKI needs a stationary kernel, and on several inputs a product of kernels of one input each")

// solveTolerance is the relative residual at which conjugate gradients stop.
const solveTolerance = 1e-4

// interpolated computes the negative log marginal likelihood under C = W K Wᵀ + noise I, where K is the covariance
// of a grid, from products with C alone (Gardner et al. 2018). One block of conjugate gradients solves for y and for
// probes z drawn from N(0, P). The probes are the same draws at every evaluation, so the estimate is smooth.
type interpolated struct {
	model *Model
	grid  grid.Grid
	w     *grid.Interpolation
	k     *grid.Covariance
	spare float64 // rows that w has turned into pure noise
	noise float64

	block kernel.Block
	lags  matrix.Dense // the nodes along each axis from the first node, one axis after another

	nystrom
	solver    krylov.Solver
	white     matrix.Dense // standard normal draws for the probes: a row for each of w's, then one for each landmark
	b, solved matrix.Dense // y and the probes, and C⁻¹ times them
	u, v      matrix.Dense // blocks on the grid
}

func newInterpolated(m *Model, x matrix.Dense, y []float64, size int) (*interpolated, error) {
	if err := m.checkSKI(x, y, size); err != nil {
		return nil, err
	}
	g := grid.Over(x, size)
	e := &interpolated{model: m, grid: g, k: g.NewCovariance(), block: m.Kernel.NewBlock(), lags: matrix.New(0, x.Cols)}
	for j, axis := range g {
		for i := range axis.Size {
			e.lags.Data = append(e.lags.Data, e.diagonalNode(0)...)
			e.lags.Set(e.lags.Rows, j, axis.First+float64(i)*axis.Step)
			e.lags.Rows++
		}
	}
	e.fillLags()
	if !e.gridded() {
		return nil, ErrNotGridded
	}
	e.w = g.Interpolate(x, y)
	n, nodes := len(e.w.Targets), g.Nodes()
	e.spare = float64(x.Rows - n)
	e.landmarks = e.w.Landmarks(landmarkCount(n, nodes))
	e.b, e.solved = matrix.New(n, krylov.Width), matrix.New(n, krylov.Width)
	e.u, e.v = matrix.New(nodes, krylov.Width), matrix.New(nodes, krylov.Width)
	e.white = matrix.New(n+len(e.landmarks), krylov.Width)
	random := rand.New(rand.NewPCG(1, 1))
	for i := range e.white.Data {
		e.white.Data[i] = random.NormFloat64()
	}
	return e, nil
}

func (m *Model) checkSKI(x matrix.Dense, y []float64, size int) error {
	if x.Cols > MaxSKIInputs {
		return fmt.Errorf("gp: SKI takes at most %d inputs, not %d, since its grid grows as a power of them", MaxSKIInputs, x.Cols)
	}
	if err := m.check(x, y); err != nil {
		return err
	}
	if most := MaxGrid(x.Cols); size < MinGrid || size > most {
		return fmt.Errorf("gp: the grid must have from %d to %d nodes along each of these inputs, not %d", MinGrid, most, size)
	}
	return nil
}

// diagonalNode returns the inputs of the node that is i steps along every axis, or as far as the axis goes.
func (e *interpolated) diagonalNode(i int) []float64 {
	at := make([]float64, len(e.grid))
	for j, axis := range e.grid {
		at[j] = axis.First + float64(min(i, axis.Size-1))*axis.Step
	}
	return at
}

// fillLags makes K from the kernel along each axis. The first axis carries the variance.
func (e *interpolated) fillLags() {
	e.block.Bind(e.lags)
	k := e.block.Fill(e.lags.Slice(0, 1)).Row(0)
	scale, rest := 1.0, k
	for _, lags := range e.k.Lags {
		simd.Scale(lags, scale, rest[:len(lags)])
		scale, rest = 1/k[0], rest[len(lags):]
	}
	e.k.Update()
}

// gridded reports whether K agrees with the kernel itself, at lags short and long between nodes off the axes.
func (e *interpolated) gridded() bool {
	const tolerance = 1e-7
	for i := 1; i < MaxGrid(len(e.grid)); i *= 2 {
		product := 1.0
		for _, lags := range e.k.Lags {
			product *= lags[min(i, len(lags)-1)-1]
		}
		k := kernel.Gram(e.model.Kernel, matrix.RowVector(e.diagonalNode(1)), matrix.RowVector(e.diagonalNode(i)))
		if !(math.Abs(k.At(0, 0)-product) <= tolerance*e.k.Lags[0][0]) {
			return false
		}
	}
	return true
}

// mul sets dst = C src.
func (e *interpolated) mul(dst, src matrix.Dense) {
	e.w.Scatter(e.u, src)
	e.k.Mul(e.v, e.u)
	e.w.Gather(dst, e.v)
	simd.Axpy(dst.Data, e.noise, src.Data)
}

// forward returns the negative log marginal likelihood and leaves C⁻¹y in the first column of solved.
func (e *interpolated) forward(ctx context.Context) (float64, error) {
	e.noise = e.model.Noise.Value()
	e.fillLags()
	logDet, err := e.build(e.w, e.k, e.grid.Nodes(), e.noise)
	if err != nil {
		return 0, err
	}
	n := e.b.Rows
	simd.Scale(e.b.Data, math.Sqrt(e.ridge), e.white.Data[:len(e.b.Data)])
	linalg.Mul(e.b, 1, e.l, e.white.Slice(n, e.white.Rows), 1, linalg.Plain)
	e.b.View(0, 0, n, 1).Copy(matrix.Column(e.w.Targets))
	if err := e.solver.Solve(ctx, e.solved, e.b, e.mul, e.precondition, solveTolerance); err != nil {
		return 0, singularIfStalled(err)
	}
	for j := 1; j < krylov.Width; j++ {
		logDet += e.solver.LogQuadrature(j) / (krylov.Width - 1)
	}
	misfit := e.w.Rest / e.noise
	for i, y := range e.w.Targets {
		misfit += y * e.solved.At(i, 0)
	}
	return (misfit + logDet + e.spare*math.Log(e.noise) + (e.spare+float64(n))*math.Log(2*math.Pi)) / 2, nil
}

func singularIfStalled(err error) error {
	if errors.Is(err, krylov.ErrStalled) {
		return ErrSingular
	}
	return err
}

// backward adds the gradient of the last forward. By C that is (C⁻¹ - ααᵀ)/2, with C⁻¹ ≈ the mean of C⁻¹z (P⁻¹z)ᵀ,
// so it is solved × rightᵀ for the block right made here.
func (e *interpolated) backward(grad []float64) {
	right := matrix.New(e.b.Rows, krylov.Width)
	e.precondition(right, e.b)
	simd.Scale(right.Data, 0.5/(krylov.Width-1), right.Data)
	for i := range right.Rows {
		right.Set(i, 0, -e.solved.At(i, 0)/2)
	}
	noise := len(grad) - 1
	grad[noise] += e.noise*simd.Dot(e.solved.Data, right.Data) + (e.spare-e.w.Rest/e.noise)/2

	e.w.Scatter(e.u, e.solved)
	e.w.Scatter(e.v, right)
	dk, variance := make([]float64, e.lags.Rows), e.k.Lags[0][0]
	rest := dk
	for j, lags := range e.k.Lags {
		own := rest[:len(lags)]
		e.k.Gradient(own, j, e.u, e.v)
		if j > 0 {
			simd.Scale(own, 1/variance, own)
			dk[0] -= simd.Dot(own, lags)
		}
		rest = rest[len(lags):]
	}
	e.block.Backward(matrix.RowVector(dk), grad[:noise], matrix.Dense{}, matrix.Dense{})
}
