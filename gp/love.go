package gp

import (
	"context"
	"fmt"
	"slices"

	"gptui/gp/internal/krylov"
	"gptui/gp/internal/linalg"
	"gptui/gp/internal/simd"
	"gptui/gp/matrix"
)

// cacheFloor is the eigenvalue, as a multiple of the noise, under which a Lanczos cache has nothing left to gain.
const cacheFloor = 1.01

// LOVE is an exact posterior whose variances come from a low-rank Lanczos cache (Pleiss et al. 2018). With a cache of
// rank k it keeps nk numbers and Predict costs O(nk), where Exact has n² of both. The mean is exact, and the
// variance is never too small.
type LOVE struct {
	*predictor
	alpha    []float64    // (K + noise I)⁻¹y
	root     matrix.Dense // root rootᵀ ≈ (K + noise I)⁻¹
	form     linalg.Form  // of root
	complete bool
}

// LOVE returns the posterior as it now stands, with a cache whose rank is at most about maxRank. It costs O(n²k).
func (e *Exact) LOVE(ctx context.Context, maxRank int) (*LOVE, error) {
	if maxRank < 1 || e.Len() == 0 {
		return nil, fmt.Errorf("gp: a cache needs rows and a positive rank, not %d and %d", e.Len(), maxRank)
	}
	root, complete, err := krylov.InverseRoot(ctx, factored(e.r()), e.Len(), maxRank, cacheFloor*e.ridge)
	if err != nil {
		return nil, singularIfStalled(err)
	}
	l := &LOVE{alpha: slices.Clone(e.beta), complete: complete}
	l.predictor = newPredictor(e.model, e.inputs().Clone(), l.project)
	linalg.SolveVec(e.r(), l.alpha)
	if n := e.Len(); n <= maxRank && 2*root.Rows > n {
		// The factor's inverse is an exact root, and as a triangle it is the cheaper one.
		root, l.form = matrix.New(n, n), linalg.UpperB
		linalg.InverseT(root, e.r())
	}
	linalg.Resize(&l.root, root.Cols, root.Rows)
	linalg.Transpose(l.root, root)
	return l, nil
}

// factored multiplies by rᵀr, reading the upper triangle of r once.
func factored(r matrix.Dense) krylov.Operator {
	const strip = 8
	corner, half := matrix.New(strip, strip), matrix.New(strip, krylov.Width)
	return func(dst, src matrix.Dense) {
		dst.Zero()
		for i, n := 0, r.Rows; i < n; i += strip {
			end := min(i+strip, n)
			triangle, rest, half := corner.View(0, 0, end-i, end-i), r.View(i, end, end-i, n-end), half.Slice(0, end-i)
			for j := range triangle.Rows {
				copy(triangle.Row(j)[j:], r.Row(i + j)[i+j:])
			}
			simd.Product(half, 1, triangle, src.Slice(i, end), 0)
			simd.Product(half, 1, rest, src.Slice(end, n), 1)
			simd.ProductT(dst.Slice(i, end), 1, triangle, half, 1)
			simd.ProductT(dst.Slice(end, n), 1, rest, half, 1)
		}
	}
}

// Complete reports whether the cache holds all that matters. If it is too small for that, variances are too large.
func (l *LOVE) Complete() bool { return l.complete }

func (l *LOVE) project(w *workspace, k matrix.Dense) {
	simd.MatVec(w.mean, k, l.alpha)
	linalg.Resize(&w.explained, k.Rows, l.root.Cols)
	linalg.Mul(w.explained, 1, k, l.root, 0, l.form)
}
