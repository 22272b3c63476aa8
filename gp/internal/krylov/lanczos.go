package krylov

import (
	"context"
	"math"
	"math/rand/v2"

	"gptui/gp/internal/linalg"
	"gptui/gp/internal/simd"
	"gptui/gp/matrix"
)

// InverseRoot returns an S of n columns with SᵀS = Q(QᵀAQ)⁻¹Qᵀ, which never exceeds A⁻¹. Q is the basis that block
// Lanczos builds, with full reorthogonalisation, from a fixed random start. It grows until what is left of A's
// spectrum lies under floor, and then the result is complete, or until it has maxRank vectors, rounded up to whole
// blocks. Rank k costs k products with A and O(nk²).
func InverseRoot(ctx context.Context, a Operator, n, maxRank int, floor float64) (root matrix.Dense, complete bool, err error) {
	limit := min(n, (maxRank+Width-1)/Width*Width)
	l := lanczos{random: rand.New(rand.NewPCG(1, 1)), basis: matrix.New(0, n), block: matrix.New(n, Width)}
	for i := range l.block.Data {
		l.block.Data[i] = l.random.NormFloat64()
	}
	source := l.block.Clone()
	a(l.block, source) // leans the start toward the large eigenvalues
	var panels []matrix.Dense
	for l.basis.Rows < limit && !complete {
		if err := ctx.Err(); err != nil {
			return root, false, err
		}
		added := min(Width, limit-l.basis.Rows)
		l.extend(added)
		source.Copy(l.block)
		a(l.block, source)
		panel := l.orthogonalise().View(0, 0, l.basis.Rows, added).Clone()
		panels = append(panels, panel)
		complete = l.basis.Rows == n || linalg.Trace(panel.Slice(panel.Rows-added, panel.Rows)) < floor*float64(added)
	}
	t := matrix.New(l.basis.Rows, l.basis.Rows) // the upper triangle of QᵀAQ
	for i, panel := range panels {
		t.View(0, i*Width, panel.Rows, panel.Cols).Copy(panel)
	}
	if !linalg.Cholesky(t, t, 0) {
		return root, false, ErrStalled
	}
	linalg.SolveT(t, l.basis)
	return l.basis, complete, nil
}

type lanczos struct {
	random       *rand.Rand
	basis        matrix.Dense // Qᵀ
	block        matrix.Dense
	coefficients matrix.Dense
}

// orthogonalise removes from the block its part in the basis, and returns the coefficients of that part.
func (l *lanczos) orthogonalise() matrix.Dense {
	linalg.Resize(&l.coefficients, l.basis.Rows, Width)
	if l.basis.Rows > 0 {
		simd.Product(l.coefficients, 1, l.basis, l.block, 0)
		for i := 0; i < l.basis.Rows; i += Width { // a few rows at a time, which are read in order
			end := min(i+Width, l.basis.Rows)
			simd.ProductT(l.block, -1, l.basis.Slice(i, end), l.coefficients.Slice(i, end), 1)
		}
	}
	return l.coefficients
}

// extend makes the first count columns of the block, which has been orthogonalised once, the next vectors of
// the basis. It leaves them in the block too.
func (l *lanczos) extend(count int) {
	n, rank := l.basis.Cols, l.basis.Rows
	l.basis.Data = append(l.basis.Data, make([]float64, count*n)...)
	fresh, block := matrix.Of(count, n, l.basis.Data[rank*n:]), l.block.View(0, 0, n, count)
	for pass := range 2 {
		if pass > 0 {
			l.orthogonalise()
		}
		linalg.Transpose(fresh, block)
		for i := range count {
			l.normalise(fresh.Row(i), fresh.Slice(0, i))
		}
		linalg.Transpose(block, fresh)
	}
	l.basis.Rows += count
}

// normalise makes v a unit vector at right angles to the rows of others. If nothing is left of it, a random one takes its place.
func (l *lanczos) normalise(v []float64, others matrix.Dense) {
	const negligible = 1e-20
	for range 2 {
		before := simd.Dot(v, v)
		for i := range others.Rows {
			simd.Axpy(v, -simd.Dot(v, others.Row(i)), others.Row(i))
		}
		if after := simd.Dot(v, v); after > negligible*before {
			simd.Scale(v, 1/math.Sqrt(after), v)
			return
		}
		for i := range v {
			v[i] = l.random.NormFloat64()
		}
	}
}
