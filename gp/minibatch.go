package gp

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"gptui/gp/internal/linalg"
	"gptui/gp/internal/opt"
	"gptui/gp/internal/simd"
	"gptui/gp/matrix"
)

// MinibatchOptions steer FitMinibatch. The zero value is a good start.
type MinibatchOptions struct {
	// Batch is the number of rows in a step. Zero means 256.
	Batch int
	// Epochs is the number of passes over the rows. Zero means 50, or fewer if they would take over 2,000 steps.
	Epochs int
	// Seed fixes the order of the rows.
	Seed uint64
	// FixInducing holds the inducing points where they are.
	FixInducing bool
	// Progress, if not nil, is called after each step with the share of the steps that are done.
	Progress func(done float64)
}

// Variational is the posterior that FitMinibatch leaves. It keeps no rows. A prediction costs O(m²).
type Variational struct{ *predictor }

// FitMinibatch maximises the ELBO of the sparse variational GP (Hensman, Fusi and Lawrence 2013) times the priors,
// on random batches of rows. A step moves the hyperparameters and inducing points by Adam and the whitened q(u) along
// its natural gradient, in O(batch × m² + m³). One last pass takes the full natural step, to the optimal q(u), so the
// result's LogLikelihood is the ELBO of all the rows. Working memory does not grow with them.
// On an error, or when ctx ends, the model is left as it was.
func (m *Model) FitMinibatch(ctx context.Context, x matrix.Dense, y []float64, o MinibatchOptions) (Variational, FitResult, error) {
	if o.Batch < 0 || o.Epochs < 0 {
		return Variational{}, FitResult{}, errors.New("gp: the batch and the epochs cannot be negative")
	}
	if err := m.checkSparse(x, y); err != nil {
		return Variational{}, FitResult{}, err
	}
	b := newMinibatch(m, x, y, min(cmp.Or(o.Batch, 256), x.Rows))
	s := newSpace(m, b.evaluate, y, !o.FixInducing)
	first := s.point()
	at := slices.Clone(first)
	steps, err := b.descend(ctx, s, at, o)
	var v Variational
	var loss float64
	s.move(at)
	if err == nil {
		v, loss, err = newVariational(ctx, m, x, y)
	}
	if err != nil {
		s.move(first)
		return Variational{}, FitResult{}, err
	}
	result := FitResult{LogLikelihood: -loss, Evaluations: steps}
	for _, i := range s.free {
		penalty, _ := s.penalty(s.params[i])
		loss += penalty
	}
	result.Loss = loss / s.rows
	return v, result, nil
}

// minibatch estimates the negative ELBO from a batch, for a whitened q(u) = N(c, B⁻¹) in the notation of collapsed.
// The natural parameters of q(u) are B = I + Φ/s and b/s for some Φ and b, and a natural-gradient step
// of a given length moves those that far toward the batch's own, scaled up to all the rows.
type minibatch struct {
	*collapsed // of the batch
	batch      matrix.Dense
	allX       matrix.Dense
	allY       []float64
	weight     float64 // rows for each in the batch
	q          statistics
}

func newMinibatch(m *Model, x matrix.Dense, y []float64, rows int) *minibatch {
	b := &minibatch{batch: matrix.New(rows, x.Cols), allX: x, allY: y, weight: float64(x.Rows) / float64(rows), q: newStatistics(m.Inducing.Rows)}
	b.collapsed = newCollapsed(m, b.batch, make([]float64, rows), true)
	return b
}

// descend moves at, a point of s, and returns the number of steps.
func (b *minibatch) descend(ctx context.Context, s *space, at []float64, o MinibatchOptions) (int, error) {
	const usualEpochs, usualSteps = 50, 2000
	const adamRate, naturalRate = 0.03, 0.3
	perEpoch := int(math.Ceil(b.weight))
	steps := perEpoch * min(cmp.Or(o.Epochs, min(usualEpochs, max(1, usualSteps/perEpoch))), math.MaxInt/perEpoch)
	adam, grad := opt.NewAdam(len(at)), make([]float64, len(at))
	order := shuffler{rows: uint64(b.allX.Rows), random: rand.New(rand.NewPCG(o.Seed, 4))}
	b.load(&order)
	if err := b.gather(); err != nil {
		return 0, err
	}
	b.q.blend(0, b.weight, b.statistics)
	for step := range steps {
		if err := ctx.Err(); err != nil {
			return step, err
		}
		b.load(&order)
		if loss := s.loss(at, grad); !finite([]float64{loss}) || !finite(grad) {
			return step, ErrSingular
		}
		adam.Step(at, grad, opt.Annealed(adamRate, step, steps))
		// A batch that is a large share of the rows needs little averaging.
		length := max(opt.Annealed(naturalRate, step, steps), 1/b.weight)
		b.q.blend(1-length, length*b.weight, b.statistics)
		if o.Progress != nil {
			o.Progress(float64(step+1) / float64(steps))
		}
	}
	return steps, nil
}

func (b *minibatch) load(order *shuffler) {
	for i := range b.y {
		row := order.next()
		copy(b.batch.Row(i), b.allX.Row(row))
		b.y[i] = b.allY[row]
	}
}

// evaluate is the objective, with q(u) held fixed. With h = B⁻¹ - I + ccᵀ and the batch's own Φ and b, twice it is
//
//	n log 2πs + weight × (yᵀy - 2bᵀc + tr Kff + tr hΦ)/s + tr h + log|B|.
//
// Kuu enters through its factor, so middle is the upper triangle of weight × (b cᵀ - Φh)/2s, mirrored.
func (b *minibatch) evaluate(grad []float64, dz matrix.Dense) (float64, error) {
	if err := b.gather(); err != nil {
		return 0, err
	}
	if err := b.solve(b.q); err != nil {
		return 0, err
	}
	b.moments()
	rows, noise := float64(len(b.allY)), b.noise
	b.noise /= b.weight // rows that count for more are rows with less noise
	linalg.Mul(b.middle, -0.5/b.noise, b.phi, b.h, 0, linalg.UpperC)
	misfit := (b.yy-2*simd.Dot(b.b, b.c)+b.traceKff)/b.noise - 2*linalg.Trace(b.middle)
	linalg.AddOuter(b.middle, 0.5/b.noise, b.b, b.c)
	linalg.Mirror(b.middle)
	grad[len(grad)-1] += (rows - misfit) / 2
	b.spread(grad[:len(grad)-1], dz)
	return (rows*math.Log(2*math.Pi*noise) + misfit + linalg.Trace(b.h) + linalg.LogDet(b.rb)) / 2, nil
}

// newVariational finds the optimal q(u), some rows at a time, and returns the negative ELBO there.
func newVariational(ctx context.Context, m *Model, x matrix.Dense, y []float64) (Variational, float64, error) {
	const chunk = 1 << 15
	var c *collapsed
	total := newStatistics(m.Inducing.Rows)
	for first := 0; first < x.Rows; first += chunk {
		end := min(first+chunk, x.Rows)
		c = newCollapsed(m, x.Slice(first, end), y[first:end], false)
		if err := ctx.Err(); err != nil {
			return Variational{}, 0, err
		}
		if err := c.gather(); err != nil {
			return Variational{}, 0, err
		}
		total.blend(1, 1, c.statistics)
	}
	if err := c.solve(total); err != nil {
		return Variational{}, 0, err
	}
	loss := -c.terms(total).sum()
	if !finite([]float64{loss}) {
		return Variational{}, 0, ErrSingular
	}
	s := blankSparse(m.Clone(), window{width: x.Cols})
	s.adopt(c)
	return Variational{s.predictor}, loss, nil
}

// shuffler visits every row once in a random order, again and again, without a list of them. It scrambles a counter by
// steps that each permute the numbers under a power of two, and skips the results that are too large.
type shuffler struct {
	rows, count uint64
	keys        [4]uint64
	random      *rand.Rand
}

func (s *shuffler) next() int {
	width := bits.Len64(s.rows - 1)
	mask := uint64(1)<<width - 1
	for {
		row := s.count & mask
		s.count++
		if row == 0 {
			for i := range s.keys {
				s.keys[i] = s.random.Uint64()
			}
		}
		for _, key := range s.keys {
			row = (row*(key|1) + key>>32) & mask
			row ^= row >> (width/2 + 1)
		}
		if row < s.rows {
			return int(row)
		}
	}
}
