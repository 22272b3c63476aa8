// Package krylov solves with, and approximates, a positive definite matrix that is known only by its products.
//
// Vectors travel in blocks of Width columns, so that every product is a small matrix product.
package krylov

import (
	"context"
	"errors"
	"math"

	"gptui/gp/internal/linalg"
	"gptui/gp/matrix"
)

// Width is the number of columns in a block.
const Width = 8

// Operator sets dst to a symmetric positive definite matrix times src. Both are blocks with no gaps between rows.
type Operator func(dst, src matrix.Dense)

// ErrStalled means that conjugate gradients did not converge: the matrix is too close to singular.
var ErrStalled = errors.New("conjugate gradients did not converge")

const maxIterations = 1000

// columns holds one number for each column of a block.
type columns [Width]float64

// Solver runs preconditioned conjugate gradients on the columns of a block side by side.
// The zero value is ready, and keeps its memory between solves.
type Solver struct {
	r, z, p, q  matrix.Dense
	norms       columns   // bᵀP⁻¹b
	alpha, beta []columns // of each iteration; zero once a column has converged
}

// Solve sets x = A⁻¹b, given products with A and with the inverse of a preconditioner P. Each column's
// residual falls to tolerance times its first, in the norm of P⁻¹.
func (s *Solver) Solve(ctx context.Context, x, b matrix.Dense, a, precondition Operator, tolerance float64) error {
	for _, block := range []*matrix.Dense{&s.r, &s.z, &s.p, &s.q} {
		linalg.Resize(block, b.Rows, Width)
	}
	x.Zero()
	s.r.Copy(b)
	precondition(s.z, s.r)
	s.p.Copy(s.z)
	s.norms, s.alpha, s.beta = dots(s.r, s.z), s.alpha[:0], s.beta[:0]
	rz := s.norms
	for range maxIterations {
		if err := ctx.Err(); err != nil {
			return err
		}
		a(s.q, s.p)
		var alpha, beta columns
		for j, curvature := range dots(s.p, s.q) {
			if rz[j] >= 0 && rz[j] <= tolerance*tolerance*s.norms[j] {
				continue
			}
			alpha[j] = rz[j] / curvature
			if !(alpha[j] > 0 && alpha[j] <= math.MaxFloat64) {
				return ErrStalled
			}
		}
		if alpha == (columns{}) {
			return nil
		}
		s.advance(x, &alpha)
		precondition(s.z, s.r)
		for j, next := range dots(s.r, s.z) {
			if alpha[j] > 0 {
				beta[j], rz[j] = max(0, next)/rz[j], max(0, next)
			}
		}
		s.turn(&beta)
		s.alpha, s.beta = append(s.alpha, alpha), append(s.beta, beta)
	}
	return ErrStalled
}

func row(m matrix.Dense, i int) *columns { return (*columns)(m.Data[i*Width:]) }

func (s *Solver) advance(solution matrix.Dense, alpha *columns) {
	for i := range solution.Rows {
		x, r, p, q := row(solution, i), row(s.r, i), row(s.p, i), row(s.q, i)
		for j, step := range alpha {
			x[j] += step * p[j]
			r[j] -= step * q[j]
		}
	}
}

func (s *Solver) turn(beta *columns) {
	for i := range s.p.Rows {
		p, z := row(s.p, i), row(s.z, i)
		for j, keep := range beta {
			p[j] = z[j] + keep*p[j]
		}
	}
}

// dots returns the inner products of the matching columns of two blocks.
func dots(a, b matrix.Dense) (sums columns) {
	var all [Width * Width]float64
	linalg.Mul(matrix.Of(Width, Width, all[:]), 1, a, b, 0, linalg.TransA)
	for j := range sums {
		sums[j] = all[j*Width+j]
	}
	return sums
}

// LogQuadrature returns cᵀ log(P^-½ A P^-½) c with c = P^-½ b, for one column b of the last Solve. For b drawn
// from N(0, P) its expectation is log|A| - log|P|. The steps of conjugate gradients give the Lanczos
// tridiagonal matrix T, and the value is bᵀP⁻¹b × (log T)₁₁ (Gardner et al. 2018).
func (s *Solver) LogQuadrature(column int) float64 {
	var diagonal, beside []float64
	var carried float64
	for i := 0; i < len(s.alpha) && s.alpha[i][column] > 0; i++ {
		alpha, beta := s.alpha[i][column], s.beta[i][column]
		diagonal, beside = append(diagonal, 1/alpha+carried), append(beside, math.Sqrt(beta)/alpha)
		carried = beta / alpha
	}
	return s.norms[column] * logCorner(diagonal, beside)
}

// logCorner returns the first element of the logarithm of a positive definite tridiagonal matrix T. It sums
// log λ = ∫ t/(1+t) - t/(λ+t) d(log t) by the trapezoid rule, whose error is about exp(-2π²/step), and takes
// the first element of each (T + tI)⁻¹ from a continued fraction. That is linear in the size of T; eigenvectors are cubic.
func logCorner(diagonal, beside []float64) (sum float64) {
	const step, reach = 0.75, 45.0
	for u := -reach; u <= reach && len(diagonal) > 0; u += step {
		t, pivot := math.Exp(u), math.Inf(1)
		for i := len(diagonal) - 1; i >= 0; i-- {
			pivot = diagonal[i] + t - beside[i]*beside[i]/pivot
		}
		sum += step * (t/(1+t) - t/pivot)
	}
	return sum
}
