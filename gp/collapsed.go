package gp

import (
	"context"
	"math"

	"gptui/gp/internal/linalg"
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
	c := newCollapsed(m, x, y, true)
	c.keep = c.keep && o.maxEvaluations() >= evaluationsToRepayKeeping
	return m.search(ctx, c.evaluate, y, !o.FixInducing, o)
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

// collapsed computes the bound of Titsias (2009) and its gradients. For a noise variance s, the bound is
//
//	F = log N(y | 0, Qff + sI) - tr(Kff - Qff)/2s,  where Qff = Kfu Kuu⁻¹ Kuf,
//
// and it is reached at q(u) = N(Kuu Σ Kuf y/s, Kuu Σ Kuu), where Σ = (Kuu + Kuf Kfu/s)⁻¹. The paper writes
// Knn, Knm and Kmm for Kff, Kfu and Kuu, and σ² for s.
//
// Everything here is whitened, which keeps it well conditioned, and nothing n×n is ever formed:
//
//	Kuu = RᵀR,  U = R⁻¹  m×m  so Kuu⁻¹ = UUᵀ
//	A = Kfu U            n×m  so Qff = AAᵀ
//	Φ = AᵀA,  b = Aᵀy    m×m, m
//	B = I + Φ/s          m×m  so Σ = U B⁻¹ Uᵀ
//	c = B⁻¹b/s           m    so Uᵀu ~ N(c, B⁻¹) under q
//
// There are four steps: gather forms Φ and b, solve finds q(u), terms gives F, and evaluate its gradients.
// How the rows are summed quickly is the business of statistics.go and lanes.go.
type collapsed struct {
	model *Model
	noise float64 // s

	// Set by factorKuu.
	uu      kernel.Block
	jitter  float64
	r, u, v matrix.Dense // R, U and Uᵀ

	statistics // set by gather

	// Set by solve.
	rb, vb  matrix.Dense // the factor of B and its inverse transposed, so B⁻¹ = vbᵀvb
	c       []float64
	weights []float64 // Uc = Σ Kuf y/s: the posterior mean at x is k(x,Z)·weights

	h, middle matrix.Dense // see spread
	sweep
}

// newCollapsed lays out the work. It keeps x and y, and reads them afresh in each gather.
// A search wants gradients, and can do without the last digits.
func newCollapsed(m *Model, x matrix.Dense, y []float64, searching bool) *collapsed {
	size := m.Inducing.Rows
	c := &collapsed{model: m, uu: m.Kernel.NewBlock(), statistics: newStatistics(size), c: make([]float64, size), weights: make([]float64, size)}
	for _, square := range []*matrix.Dense{&c.u, &c.v, &c.rb, &c.vb, &c.h, &c.middle} {
		linalg.Resize(square, size, size)
	}
	c.planSweep(x, y, searching)
	return c
}

// factorKuu sets R, U and Uᵀ, and returns Kuu.
func (c *collapsed) factorKuu() (kuu matrix.Dense, err error) {
	c.uu.Bind(c.model.Inducing)
	kuu = c.uu.Fill(c.model.Inducing)
	if c.jitter, err = factor(&c.r, kuu, 0, minJitter); err != nil {
		return kuu, err
	}
	linalg.InverseT(c.v, c.r)
	linalg.Transpose(c.u, c.v)
	return kuu, nil
}

// gather takes in the model as it now stands, and forms the statistics of the rows.
func (c *collapsed) gather() error {
	c.noise = c.model.Noise.Value()
	kuu, err := c.factorKuu()
	if err != nil {
		return err
	}
	c.sumRows(kuu)
	return nil
}

// solve finds the optimal q(u) for some statistics.
func (c *collapsed) solve(s statistics) error {
	simd.Combine(c.rb, 1/c.noise, s.phi, 0, s.phi)
	if !linalg.Cholesky(c.rb, c.rb, 1) { // B = I + Φ/s
		return ErrSingular
	}
	linalg.InverseT(c.vb, c.rb)
	simd.Scale(c.c, 1/c.noise, s.b) // c = B⁻¹b/s
	linalg.SolveVecT(c.rb, c.c)
	linalg.SolveVec(c.rb, c.c)
	linalg.VecMul(c.weights, c.c, c.v, linalg.LowerB) // Uc
	return nil
}

// boundTerms add up to F. The first three are log N(y | 0, Qff + sI).
type boundTerms struct{ constant, logDet, quadratic, trace float64 }

func (t boundTerms) sum() float64 { return t.constant + t.logDet + t.quadratic + t.trace }

// terms returns F for the statistics that were last solved for.
func (c *collapsed) terms(s statistics) boundTerms {
	return boundTerms{
		constant: -s.rows / 2 * math.Log(2*math.Pi),
		// |Qff + sI| = sⁿ|B|, by the determinant lemma.
		logDet: -(s.rows*math.Log(c.noise) + linalg.LogDet(c.rb)) / 2,
		// yᵀ(Qff + sI)⁻¹y = (yᵀy - bᵀc)/s, by Woodbury's identity.
		quadratic: -(s.yy - simd.Dot(s.b, c.c)) / (2 * c.noise),
		// tr Qff = tr Φ.
		trace: -(s.traceKff - linalg.Trace(s.phi)) / (2 * c.noise),
	}
}

// forward returns the loss, -F, and leaves q(u) in c.
func (c *collapsed) forward() (float64, error) {
	if err := c.gather(); err != nil {
		return 0, err
	}
	if err := c.solve(c.statistics); err != nil {
		return 0, err
	}
	return -c.terms(c.statistics).sum(), nil
}

// moments sets h = B⁻¹ + ccᵀ - I, the second moment of the whitened q(u) less that of its prior.
func (c *collapsed) moments() {
	linalg.Mul(c.h, 1, c.vb, c.vb, 0, linalg.TransA|linalg.LowerB|linalg.UpperC)
	linalg.Mirror(c.h)
	linalg.AddDiagonal(c.h, -1)
	linalg.AddOuter(c.h, 1, c.c, c.c)
}

// evaluate is the objective. Since q(u) is at its optimum, the gradients of -F are those with q(u) held still:
//
//	by log s:  (n + tr h)/2 + quadratic + trace
//	by Kuu:    U (h + Φ/s) Uᵀ/2
//	by Kfu and by the diagonal of Kff: see spread
func (c *collapsed) evaluate(grad []float64, dz matrix.Dense) (float64, error) {
	loss, err := c.forward()
	if err != nil {
		return 0, err
	}
	c.moments()
	terms, noise := c.terms(c.statistics), len(grad)-1
	grad[noise] += (c.rows+linalg.Trace(c.h))/2 + terms.quadratic + terms.trace
	simd.Combine(c.middle, 0.5, c.h, 0.5/c.noise, c.phi)
	c.spread(grad[:noise], dz)
	return loss, nil
}
