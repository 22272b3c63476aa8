package gp

import (
	"context"
	"math"

	"gptui/gp/internal/linalg"
	"gptui/gp/internal/par"
	"gptui/gp/internal/simd"
	"gptui/gp/kernel"
	"gptui/gp/matrix"
)

// FitSparse maximises the collapsed bound (Titsias 2009) times the priors, over the hyperparameters and the
// inducing points, by L-BFGS. That bound is the ELBO of the sparse variational GP at its optimal q(u).
// An evaluation costs O(nm²), in bounded memory. On an error, or when ctx ends, the model is left as it was.
func (m *Model) FitSparse(ctx context.Context, x matrix.Dense, y []float64, o FitOptions) (FitResult, error) {
	if err := m.checkSparse(x, y); err != nil {
		return FitResult{}, err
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
//
// It works in three steps: gather sums over the rows, solve finds the optimal q(u), and spread carries gradients back.
type collapsed struct {
	model     *Model
	y         []float64
	lanes     []lane
	searching bool // gradients will be wanted, and the last digits will not
	keep      bool // each strip keeps its covariances from gather to spread

	// Set by gather.
	noise   float64
	uu      kernel.Block
	jitter  float64
	r, u, v matrix.Dense // R, U and Uᵀ
	whiten  bool         // the lanes sum A and not Kfu
	centred bool         // they take centre from each row of Kfu
	centre  []float64
	phi     matrix.Dense // Φ
	b       []float64
	trace   float64 // tr Kff

	// Set by solve.
	rb, vb  matrix.Dense // the factor of B and its inverse transposed
	c       []float64
	weights []float64 // Uc: the posterior mean at x is k(x,Z)·weights
	misfit  float64   // (yᵀy - bᵀc + tr Kff - tr Φ)/s

	// Read by spread, which says what they are.
	h, middle matrix.Dense

	g                      matrix.Dense // U h Uᵀ
	own                    gradient     // through Kuu
	moveZ                  bool
	scratch                [par.MaxWorkers]scratch
	gatherTask, spreadTask par.Func
}

// newCollapsed lays out the work. It keeps x and y, and reads them afresh in each gather.
func newCollapsed(m *Model, x matrix.Dense, y []float64, searching bool) *collapsed {
	size := m.Inducing.Rows
	c := &collapsed{
		model: m, y: y, searching: searching, keep: searching && worthKeeping(m.Kernel, x.Rows*size),
		uu: m.Kernel.NewBlock(), own: newGradient(m), centre: make([]float64, size),
		b: make([]float64, size), c: make([]float64, size), weights: make([]float64, size),
	}
	c.gatherTask, c.spreadTask = c.gatherLane, c.spreadLane
	c.lanes = newLanes(m, x, y)
	for _, square := range []*matrix.Dense{&c.u, &c.v, &c.phi, &c.rb, &c.vb, &c.h, &c.middle, &c.g} {
		linalg.Resize(square, size, size)
	}
	return c
}

// gather factors Kuu and forms Φ, b and tr Kff.
func (c *collapsed) gather() error {
	z := c.model.Inducing
	c.noise = c.model.Noise.Value()
	c.uu.Bind(z)
	kuu := c.uu.Fill(z)
	var err error
	if c.jitter, err = factor(&c.r, kuu, 0, minJitter); err != nil {
		return err
	}
	linalg.InverseT(c.v, c.r)
	linalg.Transpose(c.u, c.v)
	variance := jitterScale(kuu)
	careful := !c.searching || len(c.y) < 3*z.Rows
	plain := !careful && c.wellConditioned(variance*variance)
	c.centred = !careful && !plain && c.wellConditioned(c.centreOn(kuu))
	c.whiten = !plain && !c.centred
	sum := c.sumLanes()
	if c.centred && !c.wellConditioned(linalg.Trace(sum.phi)/float64(len(c.y)*z.Rows)) {
		c.centred, c.whiten = false, true // the rows scatter more widely than the inducing points foretold
		sum = c.sumLanes()
	}
	if c.trace = sum.trace; c.whiten {
		c.phi.Copy(sum.phi)
		copy(c.b, sum.b)
	} else {
		c.whitenSums(sum)
	}
	return nil
}

func (c *collapsed) sumLanes() *lane {
	par.Run(len(c.lanes), c.gatherTask)
	sum := &c.lanes[0]
	for i := 1; i < len(c.lanes); i++ {
		sum.add(&c.lanes[i])
	}
	linalg.Mirror(sum.phi)
	return sum
}

// centreOn sets centre to the mean row of Kuu, and returns the mean square of Kuu about it.
func (c *collapsed) centreOn(kuu matrix.Dense) float64 {
	w, size := &c.scratch[0], float64(kuu.Rows)
	linalg.VecMul(c.centre, w.repeat(1/size, kuu.Rows), kuu, linalg.Plain)
	return squares(w.less(kuu, c.centre)) / (size * size)
}

// wellConditioned reports whether Φ may be had from Uᵀ(DᵀD)U, where D is Kfu, centred or not. That saves a product
// for every row but squares the condition number, which moves the bound by about ε scatter tr Kuu⁻¹/s a row, for a mean
// square of D of scatter. Long length scales make tr Kuu⁻¹ large, but they make the centred scatter small.
func (c *collapsed) wellConditioned(scatter float64) bool {
	const epsilon, harmless = 1e-16, 1e-9
	return epsilon*scatter*squares(c.v)/c.noise < harmless
}

// squares returns the sum of the squares of a's elements.
func squares(a matrix.Dense) (sum float64) {
	for i := range a.Rows {
		sum += simd.Dot(a.Row(i), a.Row(i))
	}
	return sum
}

// whitenSums sets b, and Φ = Uᵀ(DᵀD)U. Centring adds pqᵀ + qpᵀ, with p = Uᵀcentre and q = Uᵀ(Kuf 1) - np/2.
func (c *collapsed) whitenSums(sum *lane) {
	w := &c.scratch[0]
	linalg.VecMul(c.b, sum.b, c.u, linalg.UpperB)
	linalg.Sandwich(c.phi, sum.phi, c.u, linalg.UpperB, &w.a)
	if !c.centred {
		return
	}
	linalg.Resize(&w.a, 2, len(c.b))
	p, q := w.a.Row(0), w.a.Row(1)
	linalg.VecMul(p, c.centre, c.u, linalg.UpperB)
	linalg.VecMul(q, sum.total, c.u, linalg.UpperB)
	simd.Axpy(q, -float64(len(c.y))/2, p)
	linalg.AddOuter(c.phi, 1, p, q)
	linalg.AddOuter(c.phi, 1, q, p)
}

// solve finds the optimal q(u) for what was gathered and returns the negative bound.
func (c *collapsed) solve() (float64, error) {
	simd.Combine(c.rb, 1/c.noise, c.phi, 0, c.phi)
	if !linalg.Cholesky(c.rb, c.rb, 1) {
		return 0, ErrSingular
	}
	linalg.InverseT(c.vb, c.rb)
	simd.Scale(c.c, 1/c.noise, c.b)
	linalg.SolveVecT(c.rb, c.c)
	linalg.SolveVec(c.rb, c.c)
	linalg.VecMul(c.weights, c.c, c.v, linalg.LowerB)
	c.misfit = (simd.Dot(c.y, c.y) - simd.Dot(c.b, c.c) + c.trace - linalg.Trace(c.phi)) / c.noise
	return (float64(len(c.y))*math.Log(2*math.Pi*c.noise) + linalg.LogDet(c.rb) + c.misfit) / 2, nil
}

// forward returns the negative bound and leaves the factors of the posterior in c.
func (c *collapsed) forward() (float64, error) {
	if err := c.gather(); err != nil {
		return 0, err
	}
	return c.solve()
}

// moments sets h = B⁻¹ - I + ccᵀ, the second moment of the whitened q(u) less that of its prior.
func (c *collapsed) moments() {
	linalg.Mul(c.h, 1, c.vb, c.vb, 0, linalg.TransA|linalg.LowerB|linalg.UpperC)
	linalg.Mirror(c.h)
	linalg.AddDiagonal(c.h, -1)
	linalg.AddOuter(c.h, 1, c.c, c.c)
}

// evaluate is the objective. For the collapsed bound, middle = (h + Φ/s)/2.
func (c *collapsed) evaluate(grad []float64, dz matrix.Dense) (float64, error) {
	loss, err := c.forward()
	if err != nil {
		return 0, err
	}
	c.moments()
	simd.Combine(c.middle, 0.5, c.h, 0.5/c.noise, c.phi)
	noise := len(grad) - 1
	grad[noise] += (float64(len(c.y)) + linalg.Trace(c.h) - c.misfit) / 2
	c.spread(grad[:noise], dz)
	return loss, nil
}

// spread adds, once after each gather, the gradients by the kernel's hyperparameters and by the inducing points
// (unless dz is empty) of a loss whose gradients are, for symmetric h and middle,
//
//	by Kfu: (Kfu U h Uᵀ - y weightsᵀ)/s,  by Kuu: U middle Uᵀ,  by each element of diag Kff: 1/2s.
func (c *collapsed) spread(grad []float64, dz matrix.Dense) {
	linalg.Sandwich(c.g, c.h, c.v, linalg.LowerB, &c.scratch[0].a)
	c.moveZ = dz.Rows > 0
	par.Run(len(c.lanes)+1, c.spreadTask)
	c.own.addTo(grad, dz)
	for i := range c.lanes {
		c.lanes[i].addTo(grad, dz)
	}
}

// spreadInducing carries the gradient back through Kuu and its jitter.
func (c *collapsed) spreadInducing(w *scratch) {
	linalg.Resize(&w.a, c.h.Rows, c.h.Cols)
	linalg.Sandwich(w.a, c.middle, c.v, linalg.LowerB, &w.b)
	linalg.AddDiagonal(w.a, c.jitter*linalg.Trace(w.a)/float64(w.a.Rows))
	dz := c.own.reset(c.moveZ)
	c.uu.Backward(w.a, c.own.params, dz, dz)
}
