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

// MaxSparseCells is the most rows × inducing points that FitSparse takes. It keeps 16 bytes or more for each.
const MaxSparseCells = 1 << 27

// FitSparse maximises the collapsed bound (Titsias 2009) times the priors, over the hyperparameters and the
// inducing points, by L-BFGS. That bound is the ELBO of the sparse variational GP at its optimal q(u).
// An evaluation costs O(nm²). On an error, or when ctx ends, the model is left as it was.
func (m *Model) FitSparse(ctx context.Context, x matrix.Dense, y []float64, o FitOptions) (FitResult, error) {
	if err := m.checkSparse(x, y); err != nil {
		return FitResult{}, err
	}
	if x.Rows*m.Inducing.Rows > MaxSparseCells {
		return FitResult{}, fmt.Errorf("gp: a sparse fit with %d inducing points takes at most %d rows, not %d: fit on fewer, or on minibatches",
			m.Inducing.Rows, MaxSparseCells/m.Inducing.Rows, x.Rows)
	}
	return m.search(ctx, newCollapsed(m, x, y, true).evaluate, y, !o.FixInducing, o)
}

// Bound returns the collapsed lower bound on the log marginal likelihood of the data.
func (m *Model) Bound(x matrix.Dense, y []float64) (float64, error) {
	if err := m.checkSparse(x, y); err != nil {
		return 0, err
	}
	loss, err := newCollapsed(m, x, y, false).forward()
	return -loss, err
}

func (m *Model) checkSparse(x matrix.Dense, y []float64) error {
	if err := m.check(x, y); err != nil {
		return err
	}
	return m.checkInducing(x.Cols)
}

// collapsed computes the negative of the collapsed bound. With Kuu = RᵀR, U = R⁻¹, A = Kfu U, Φ = AᵀA, b = Aᵀy,
// noise s, B = I + Φ/s and c = B⁻¹b/s, twice that is
//
//	n log 2πs + log|B| + (yᵀy - bᵀc)/s + (tr Kff - tr Φ)/s.
type collapsed struct {
	model *Model
	lanes []lane
	rows  float64
	yy    float64
	noise float64

	uu      kernel.Block
	jitter  float64
	r, u, v matrix.Dense // R, U and Uᵀ
	phi     matrix.Dense // Φ
	rb, vb  matrix.Dense // the factor of B and its inverse transposed
	b, c    []float64
	weights []float64 // Uc: the posterior mean at x is k(x,Z)·weights
	misfit  float64   // (yᵀy - bᵀc + tr Kff - tr Φ)/s

	h, g        matrix.Dense // B⁻¹ - I + ccᵀ, and U h Uᵀ
	own         gradient     // through Kuu
	moveZ       bool
	scratch     [par.MaxWorkers]scratch
	sum, spread par.Func
}

// lane is a run of rows whose sums one goroutine forms. Lanes depend only on the size of the problem
// and are added up in order, so the result does not depend on the number of cores.
type lane struct {
	strips []strip
	phi    matrix.Dense
	b      []float64
	trace  float64
	gradient
}

// strip is as many rows as stay in cache.
type strip struct {
	x     matrix.Dense
	y     []float64
	block kernel.Block
	k     matrix.Dense // owned by block
}

type gradient struct {
	params []float64
	z      matrix.Dense
}

type scratch struct {
	a, b matrix.Dense
	diag []float64
}

// newCollapsed lays out the work. Only if keep is set does each strip keep its covariances, as evaluate needs.
func newCollapsed(m *Model, x matrix.Dense, y []float64, keep bool) *collapsed {
	const stripCells, maxLanes = 1 << 14, 16
	z := m.Inducing
	c := &collapsed{
		model: m, rows: float64(x.Rows), yy: simd.Dot(y, y), uu: m.Kernel.NewBlock(),
		b: make([]float64, z.Rows), c: make([]float64, z.Rows), weights: make([]float64, z.Rows),
	}
	c.sum, c.spread = c.sumLane, c.spreadLane
	newGradient := func() gradient {
		return gradient{make([]float64, len(m.Kernel.Params())), matrix.New(z.Rows, z.Cols)}
	}
	c.own = newGradient()
	height := min(max(stripCells/z.Rows, 64), 256)
	strips := max(1, (x.Rows+height-1)/height)
	c.lanes = make([]lane, min(strips, maxLanes, max(4, strips/4*2)))
	for i := range c.lanes {
		l := &c.lanes[i]
		l.b, l.gradient = make([]float64, z.Rows), newGradient()
		linalg.Resize(&l.phi, z.Rows, z.Rows)
		first, rows := i*x.Rows/len(c.lanes), (i+1)*x.Rows/len(c.lanes)-i*x.Rows/len(c.lanes)
		var block kernel.Block
		for j, count := 0, (rows+height-1)/height; j < count; j++ {
			if keep || j == 0 {
				block = m.Kernel.NewBlock()
			}
			from, to := first+j*rows/count, first+(j+1)*rows/count
			l.strips = append(l.strips, strip{x: x.Slice(from, to), y: y[from:to], block: block})
		}
	}
	for _, square := range []*matrix.Dense{&c.u, &c.v, &c.phi, &c.rb, &c.vb, &c.h, &c.g} {
		linalg.Resize(square, z.Rows, z.Rows)
	}
	return c
}

// forward returns the negative bound and leaves the factors of the posterior in c.
func (c *collapsed) forward() (float64, error) {
	z := c.model.Inducing
	c.noise = c.model.Noise.Value()
	c.uu.Bind(z)
	var err error
	if c.jitter, err = factor(&c.r, c.uu.Fill(z), 0, minJitter); err != nil {
		return 0, err
	}
	linalg.InverseT(c.v, c.r)
	linalg.Transpose(c.u, c.v)

	par.Run(len(c.lanes), c.sum)
	c.phi.Zero()
	clear(c.b)
	var trace float64
	for i := range c.lanes {
		l := &c.lanes[i]
		simd.Combine(c.phi, 1, c.phi, 1, l.phi)
		simd.Axpy(c.b, 1, l.b)
		trace += l.trace
	}
	linalg.Mirror(c.phi)

	simd.Combine(c.rb, 1/c.noise, c.phi, 0, c.phi)
	linalg.AddDiagonal(c.rb, 1)
	if !linalg.Cholesky(c.rb) {
		return 0, ErrSingular
	}
	linalg.InverseT(c.vb, c.rb)
	simd.Scale(c.c, 1/c.noise, c.b)
	linalg.SolveVecT(c.rb, c.c)
	linalg.SolveVec(c.rb, c.c)
	linalg.VecMul(c.weights, c.c, c.v, linalg.LowerB)
	c.misfit = (c.yy - simd.Dot(c.b, c.c) + trace - linalg.Trace(c.phi)) / c.noise
	return (c.rows*math.Log(2*math.Pi*c.noise) + linalg.LogDet(c.rb) + c.misfit) / 2, nil
}

// sumLane forms one lane's share of Φ, b and tr Kff.
func (c *collapsed) sumLane(worker, i int) {
	l, w := &c.lanes[i], &c.scratch[worker]
	l.trace = 0
	for j := range l.strips {
		s := &l.strips[j]
		s.block.Bind(c.model.Inducing)
		s.k = s.block.Fill(s.x)
		linalg.Resize(&w.a, s.k.Rows, s.k.Cols)
		linalg.Mul(w.a, 1, s.k, c.u, 0, linalg.UpperB)
		earlier := float64(min(j, 1))
		linalg.Mul(l.phi, 1, w.a, w.a, earlier, linalg.TransA|linalg.UpperC)
		linalg.Mul(matrix.RowVector(l.b), 1, matrix.RowVector(s.y), w.a, earlier, linalg.Plain)
		linalg.Grow(&w.diag, s.x.Rows)
		s.block.Diag(w.diag, s.x)
		for _, v := range w.diag {
			l.trace += v
		}
	}
}

// evaluate is the objective. With h = B⁻¹ - I + ccᵀ, the gradients of the negative bound are
//
//	by Kfu: (Kfu U h Uᵀ - y (Uc)ᵀ)/s,  by Kuu: U (h + Φ/s) Uᵀ/2,  by each element of diag Kff: 1/2s.
func (c *collapsed) evaluate(grad []float64, dz matrix.Dense) (float64, error) {
	loss, err := c.forward()
	if err != nil {
		return 0, err
	}
	linalg.Mul(c.h, 1, c.vb, c.vb, 0, linalg.TransA|linalg.LowerB|linalg.UpperC)
	linalg.Mirror(c.h)
	linalg.AddDiagonal(c.h, -1)
	linalg.AddOuter(c.h, 1, c.c, c.c)
	linalg.Sandwich(c.g, c.h, c.v, linalg.LowerB, &c.scratch[0].a)
	noise := len(grad) - 1
	grad[noise] += (c.rows + linalg.Trace(c.h) - c.misfit) / 2

	c.moveZ = dz.Rows > 0
	par.Run(len(c.lanes)+1, c.spread)
	c.own.addTo(grad[:noise], dz)
	for i := range c.lanes {
		c.lanes[i].addTo(grad[:noise], dz)
	}
	return loss, nil
}

// spreadLane carries the gradient back through one lane, or for the last piece through Kuu.
func (c *collapsed) spreadLane(worker, i int) {
	w := &c.scratch[worker]
	if i == len(c.lanes) {
		linalg.Resize(&w.a, c.h.Rows, c.h.Cols)
		simd.Combine(w.a, 0.5, c.h, 0.5/c.noise, c.phi)
		linalg.Sandwich(w.a, w.a, c.v, linalg.LowerB, &w.b)
		linalg.AddDiagonal(w.a, c.jitter*linalg.Trace(w.a)/float64(w.a.Rows))
		dz := c.own.reset(c.moveZ)
		c.uu.Backward(w.a, c.own.params, dz, dz)
		return
	}
	l := &c.lanes[i]
	dz := l.reset(c.moveZ)
	for j := len(l.strips) - 1; j >= 0; j-- {
		s := &l.strips[j]
		linalg.Resize(&w.a, s.k.Rows, s.k.Cols)
		linalg.Mul(w.a, 1/c.noise, s.k, c.g, 0, linalg.Plain)
		linalg.AddOuter(w.a, -1/c.noise, s.y, c.weights)
		s.block.Backward(w.a, l.params, matrix.Dense{}, dz)
		linalg.Grow(&w.diag, s.x.Rows)
		for k := range w.diag {
			w.diag[k] = 0.5 / c.noise
		}
		s.block.DiagBackward(w.diag, s.x, l.params, matrix.Dense{})
	}
}

// reset clears g and returns where the gradient of the inducing points goes: nowhere if they stay put.
func (g *gradient) reset(moveZ bool) matrix.Dense {
	clear(g.params)
	if !moveZ {
		return matrix.Dense{}
	}
	clear(g.z.Data)
	return g.z
}

func (g *gradient) addTo(params []float64, dz matrix.Dense) {
	simd.Axpy(params, 1, g.params)
	if dz.Rows > 0 {
		simd.Combine(dz, 1, dz, 1, g.z)
	}
}
