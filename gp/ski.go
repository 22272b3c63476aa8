package gp

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync"

	"gptui/gp/internal/grid"
	"gptui/gp/internal/krylov"
	"gptui/gp/internal/linalg"
	"gptui/gp/internal/simd"
	"gptui/gp/kernel"
	"gptui/gp/matrix"
)

// MaxSKIInputs is the most inputs that SKI takes.
const MaxSKIInputs = 3

// MinGrid is the fewest nodes that SKI's grid may have along each input.
const MinGrid = 8

// MaxGrid returns the most nodes that SKI's grid may have along each of 1 to MaxSKIInputs inputs.
func MaxGrid(inputs int) int { return [...]int{1 << 16, 256, 32}[inputs-1] }

// DefaultGrid returns a number of nodes along each input that suits the shape of x. One input that is
// evenly spaced gets a node on every row, up to a limit.
func DefaultGrid(x matrix.Dense) int {
	switch x.Cols {
	case 1:
		return max(256, min(x.Rows+2, 2048))
	case 2:
		return 64
	}
	return 24
}

// FitSKI maximises the marginal likelihood times the priors under structured kernel interpolation (KISS-GP; Wilson
// and Nickisch 2015): K ≈ W K_grid Wᵀ, where W interpolates by cubics from a grid of size nodes along each input.
// The grid should have ten nodes to a Matérn length scale, or three to an RBF one. The kernel must be stationary, and
// on several inputs a product of kernels of one input each, as RBF is; otherwise the error is ErrNotGridded.
//
// The rows are read once, in O(n). After that, a step of conjugate gradients costs O(g log g) for g nodes on one
// input. The log determinant is a Lanczos estimate, which can be off by several nats. The search begins as Explore
// does, but on all the rows. On an error the model is left as it was.
func (m *Model) FitSKI(ctx context.Context, x matrix.Dense, y []float64, size int, o FitOptions) (FitResult, error) {
	const resolution = 0.1 // nats: smaller gains are within the error of the estimate
	trial := m.Clone()
	e, err := newInterpolated(trial, x, y, size)
	if err != nil {
		return FitResult{}, err
	}
	tried := trial.explore(x, y, float64(size), func() (float64, error) { return e.forward(ctx) })
	if o.Tolerance == 0 {
		o.Tolerance = resolution / float64(x.Rows)
	}
	result, err := trial.search(ctx, e.objective(ctx), y, false, o)
	if err != nil {
		return result, err
	}
	result.Evaluations += tried
	return result, m.SetValues(trial.Values())
}

func (e *interpolated) objective(ctx context.Context) objective {
	return func(grad []float64, _ matrix.Dense) (float64, error) {
		loss, err := e.forward(ctx)
		if err == nil {
			e.backward(grad)
		}
		return loss, err
	}
}

// SKI is the posterior under structured kernel interpolation. Its variances come from a Lanczos cache, as those of LOVE
// do. With a cache of rank k, Predict costs O(k) on the grid whatever the number of rows, and O(gk) beyond its
// edge, where it uses the kernel itself. Predictions from several goroutines take turns.
type SKI struct {
	window // the rows given to Add
	grid   grid.Grid
	runs   []int
	lags   [][]float64
	noise  float64
	// Both have a row for each node: its weight in the mean, then in each vector of the cache.
	byKernel, byStencil matrix.Dense
	complete            bool
	kernel              kernel.Kernel
	nodes, added        kernel.Block

	// For the rows given to Add: what the cache explains of each, the rows of the
	// lower Cholesky factor of their covariance, and their innovations.
	explained   []float64
	lower       [][]float64
	innovations []float64

	mu             sync.Mutex // guards the blocks and the scratch
	weights, at, v []float64  // scratch
}

// NewSKI conditions the model on the data. See FitSKI for size and for the kernels that it takes.
func NewSKI(ctx context.Context, m *Model, x matrix.Dense, y []float64, size int) (*SKI, error) {
	const maxRank, cacheCells = 2048, 1 << 24
	m = m.Clone()
	e, err := newInterpolated(m, x, y, size)
	if err != nil {
		return nil, err
	}
	if _, err := e.forward(ctx); err != nil {
		return nil, err
	}
	n, nodes := e.b.Rows, e.grid.Nodes()
	root, complete, err := krylov.InverseRoot(ctx, e.mul, n, min(maxRank, cacheCells/max(n, nodes)), cacheFloor*e.noise)
	if err != nil {
		return nil, singularIfStalled(err)
	}
	s := &SKI{
		window: window{width: x.Cols}, grid: e.grid, runs: e.grid.Runs(), lags: e.k.Lags, noise: e.noise, complete: complete,
		byKernel: matrix.New(nodes, 1+root.Rows), byStencil: matrix.New(nodes, 1+root.Rows),
		kernel: m.Kernel, nodes: m.Kernel.NewBlock(), added: m.Kernel.NewBlock(), at: make([]float64, 1+root.Rows),
	}
	s.weights = make([]float64, len(s.runs)*grid.Taps)
	s.nodes.Bind(e.grid.Points())
	s.project(e, e.solved, 0, 1)
	for i := 0; i < root.Rows; i += krylov.Width {
		count := min(krylov.Width, root.Rows-i)
		linalg.Transpose(e.b.View(0, 0, n, count), root.Slice(i, i+count))
		s.project(e, e.b, 1+i, count)
	}
	return s, nil
}

// project carries the first count columns of a block to the grid, as those from first on.
func (s *SKI) project(e *interpolated, block matrix.Dense, first, count int) {
	e.w.Scatter(e.u, block)
	e.k.Mul(e.v, e.u)
	s.byKernel.View(0, first, e.u.Rows, count).Copy(e.u.View(0, 0, e.u.Rows, count))
	s.byStencil.View(0, first, e.u.Rows, count).Copy(e.v.View(0, 0, e.u.Rows, count))
}

// Complete reports whether the cache holds all that matters. If it is too small for that, variances are too large.
func (s *SKI) Complete() bool { return s.complete }

// Spacing returns the distance between the nodes along an input.
func (s *SKI) Spacing(input int) float64 { return s.grid[input].Step }

// Predict returns the distribution at x. It panics if x is not as long as a row.
func (s *SKI) Predict(x []float64) Prediction {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.predict(x)
}

// PredictBatch returns the distribution at each row of x.
func (s *SKI) PredictBatch(x matrix.Reader) []Prediction { return predictEach(s, x) }

// Joint returns the distribution of the function at all the rows of x together.
func (s *SKI) Joint(x matrix.Reader) Joint {
	s.mu.Lock()
	defer s.mu.Unlock()
	rows := matrix.From(x)
	mean, explained := make([]float64, rows.Rows), matrix.New(rows.Rows, len(s.at)-1+s.Len())
	for i := range mean {
		mean[i] = s.predict(rows.Row(i)).Mean
		copy(explained.Row(i), slices.Concat(s.at[1:], s.v))
	}
	covariance := s.priorCovariance(rows)
	addGram(covariance, -1, explained)
	return newJoint(mean, covariance, s.noise)
}

// priorCovariance returns the covariances of the rows as predict sees them: interpolated on the grid, and exact off it.
func (s *SKI) priorCovariance(x matrix.Dense) matrix.Dense {
	k := kernel.Gram(s.kernel, x, x)
	for i := range x.Rows {
		var toNodes []float64
		if !s.grid.Covers(x.Row(i)) {
			toNodes = s.nodes.Fill(x.Slice(i, i+1)).Row(0)
		}
		for j := range x.Rows {
			switch {
			case !s.grid.Covers(x.Row(j)):
				continue
			case toNodes == nil:
				k.Set(i, j, s.gridCovariance(x.Row(i), x.Row(j)))
			default:
				var value [1]float64
				s.interpolate(value[:], x.Row(j), matrix.Column(toNodes))
				k.Set(i, j, value[0])
			}
			k.Set(j, i, k.At(i, j))
		}
	}
	return k
}

// predict leaves in at and v what the cache and the added rows explain of x.
func (s *SKI) predict(x []float64) Prediction {
	row, prior := s.row(x), s.lags[0][0]
	if s.grid.Covers(x) {
		s.interpolate(s.at, x, s.byStencil)
		prior = s.gridCovariance(x, x)
	} else {
		linalg.VecMul(s.at, s.nodes.Fill(row).Row(0), s.byKernel, linalg.Plain)
	}
	mean, explained := s.at[0], s.at[1:]
	latent := prior - simd.Dot(explained, explained)
	s.v = s.v[:0]
	if s.Len() > 0 {
		for i, k := range s.added.Fill(row).Row(0) {
			covariance := k - simd.Dot(explained, s.explained[i*len(explained):][:len(explained)])
			s.v = append(s.v, (covariance-simd.Dot(s.v, s.lower[i][:i]))/s.lower[i][i])
		}
		mean, latent = mean+simd.Dot(s.v, s.innovations), latent-simd.Dot(s.v, s.v)
	}
	return predicted(mean, latent, prior, s.noise)
}

// interpolate sets dst from the rows of values, one for each node, that lie about x.
func (s *SKI) interpolate(dst, x []float64, values matrix.Dense) {
	corner := s.grid.Stencil(s.weights, x)
	for i, run := range s.runs {
		weights := matrix.RowVector(s.weights[i*grid.Taps:][:grid.Taps])
		simd.Product(matrix.RowVector(dst), 1, weights, values.Slice(corner+run, corner+run+grid.Taps), float64(min(i, 1)))
	}
}

// gridCovariance returns the prior covariance of the interpolations at x and z.
func (s *SKI) gridCovariance(x, z []float64) float64 {
	product := 1.0
	for j, axis := range s.grid {
		xFirst, xWeights := axis.Weights(x[j])
		zFirst, zWeights := axis.Weights(z[j])
		var sum float64
		for a, wa := range xWeights {
			for b, wb := range zWeights {
				lag := xFirst + a - zFirst - b
				sum += wa * wb * s.lags[j][max(lag, -lag)]
			}
		}
		product *= sum
	}
	return product
}

// Add conditions on one more row, on or off the grid, with the posterior so far as the prior of an exact GP. After j
// of them a prediction costs O(j² + jk) more, so make a new SKI once there are thousands. On an error nothing changes.
func (s *SKI) Add(x []float64, y float64) error {
	if s.Len() == MaxExactRows {
		return fmt.Errorf("gp: at most %d rows can be added to a SKI: make a new one", MaxExactRows)
	}
	if err := s.admit(x, y); err != nil {
		return err
	}
	p := s.predict(x)
	pivot := math.Sqrt(p.Noisy)
	innovation := (y - p.Mean) / pivot
	if !finite([]float64{pivot, innovation}) {
		return ErrSingular
	}
	s.push(x, y)
	s.added.Bind(s.inputs())
	s.explained = append(s.explained, s.at[1:]...)
	s.lower = append(s.lower, slices.Concat(s.v, []float64{pivot}))
	s.innovations = append(s.innovations, innovation)
	return nil
}
