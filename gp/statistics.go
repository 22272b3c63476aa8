package gp

import (
	"gptui/gp/internal/linalg"
	"gptui/gp/internal/simd"
	"gptui/gp/matrix"
)

// statistics are all that the collapsed bound needs of the rows. Each is a sum over them.
type statistics struct {
	rows     float64      // n
	yy       float64      // yᵀy
	traceKff float64      // tr Kff
	phi      matrix.Dense // Φ = AᵀA
	b        []float64    // Aᵀy
}

func newStatistics(size int) statistics {
	s := statistics{b: make([]float64, size)}
	linalg.Resize(&s.phi, size, size)
	return s
}

// blend sets s to keep × s + weight × other.
func (s *statistics) blend(keep, weight float64, other statistics) {
	s.rows = keep*s.rows + weight*other.rows
	s.yy = keep*s.yy + weight*other.yy
	s.traceKff = keep*s.traceKff + weight*other.traceKff
	simd.Combine(s.phi, keep, s.phi, weight, other.phi)
	simd.Combine(matrix.RowVector(s.b), keep, matrix.RowVector(s.b), weight, matrix.RowVector(other.b))
}

// route is a way to Φ. All give the same but for rounding.
type route int

const (
	// whitenRows forms each row of A = Kfu U, and sums Φ = AᵀA. It is always accurate.
	whitenRows route = iota
	// whitenSum takes Φ = Uᵀ(Kuf Kfu)U. That saves a product for every row, but squares the condition number.
	whitenSum
	// whitenCentredSum does so after taking a typical row from each of Kfu. Long length scales make Kuu
	// ill conditioned, but they also leave little of Kfu about its centre.
	whitenCentredSum
)

// sumRows sets the statistics, by the quickest route that loses no digit that matters.
func (c *collapsed) sumRows(kuu matrix.Dense) {
	c.route = c.chooseRoute(kuu)
	sum := c.sumLanes()
	if c.route == whitenCentredSum && !c.wellConditioned(linalg.Trace(sum.phi)/float64(len(c.y)*kuu.Rows)) {
		c.route = whitenRows // the rows scatter more widely than the inducing points foretold
		sum = c.sumLanes()
	}
	c.rows, c.yy, c.traceKff = float64(len(c.y)), simd.Dot(c.y, c.y), sum.trace
	if c.route == whitenRows {
		c.phi.Copy(sum.phi)
		copy(c.b, sum.b)
		return
	}
	linalg.VecMul(c.b, sum.b, c.u, linalg.UpperB)
	linalg.Sandwich(c.phi, sum.phi, c.u, linalg.UpperB, &c.scratch[0].a)
	if c.route == whitenCentredSum {
		c.restoreCentre(sum.total)
	}
}

func (c *collapsed) chooseRoute(kuu matrix.Dense) route {
	variance := jitterScale(kuu)
	switch {
	case !c.searching || len(c.y) < 3*kuu.Rows:
		return whitenRows
	case c.wellConditioned(variance * variance):
		return whitenSum
	case c.wellConditioned(c.centreOn(kuu)):
		return whitenCentredSum
	}
	return whitenRows
}

// wellConditioned reports whether Φ may be had by whitening a sum of rows whose elements have a mean square of scatter.
// Rounding then moves the bound by about ε scatter tr Kuu⁻¹/s a row.
func (c *collapsed) wellConditioned(scatter float64) bool {
	const epsilon, harmless = 1e-16, 1e-9
	return epsilon*scatter*squares(c.v)/c.noise < harmless
}

// centreOn sets centre to the mean row of Kuu, and returns the mean square of Kuu about it.
func (c *collapsed) centreOn(kuu matrix.Dense) float64 {
	w, size := &c.scratch[0], float64(kuu.Rows)
	linalg.VecMul(c.centre, w.repeat(1/size, kuu.Rows), kuu, linalg.Plain)
	return squares(w.less(kuu, c.centre)) / (size * size)
}

// restoreCentre adds to Φ what centring left out: pqᵀ + qpᵀ, with p = Uᵀcentre and q = Uᵀtotal - np/2,
// where total is the sum of the rows of Kfu.
func (c *collapsed) restoreCentre(total []float64) {
	w := &c.scratch[0]
	linalg.Resize(&w.a, 2, len(total))
	p, q := w.a.Row(0), w.a.Row(1)
	linalg.VecMul(p, c.centre, c.u, linalg.UpperB)
	linalg.VecMul(q, total, c.u, linalg.UpperB)
	simd.Axpy(q, -c.rows/2, p)
	linalg.AddOuter(c.phi, 1, p, q)
	linalg.AddOuter(c.phi, 1, q, p)
}

// squares returns the sum of the squares of a's elements.
func squares(a matrix.Dense) (sum float64) {
	for i := range a.Rows {
		sum += simd.Dot(a.Row(i), a.Row(i))
	}
	return sum
}
