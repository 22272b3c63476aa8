package gp

import (
	"sync"

	"gptui/gp/internal/linalg"
	"gptui/gp/internal/par"
	"gptui/gp/internal/simd"
	"gptui/gp/kernel"
	"gptui/gp/matrix"
)

// predictor is the Posterior of every method that is linear in k, the covariances of an input with some support
// points: the rows, or the inducing points. From k the method projects a mean and two vectors, e and f, and then
//
//	cov(x, x') = k(x, x') - e·e' + f·f'.
type predictor struct {
	kernel  kernel.Kernel
	noise   float64
	support matrix.Dense
	version int // of support
	// project sets mean, and explained and uncertain if the method has them, from a row of k for each input.
	project func(w *workspace, k matrix.Dense)

	mu   sync.Mutex
	idle []*workspace
}

// workspace is the memory of one prediction in progress. Its matrices have a row for each input.
type workspace struct {
	block       kernel.Block
	version     int // of the support that block is bound to
	mean, prior []float64
	explained   matrix.Dense // e
	uncertain   matrix.Dense // f
	turned      matrix.Dense // scratch
}

func newPredictor(m *Model, support matrix.Dense, project func(*workspace, matrix.Dense)) *predictor {
	return &predictor{kernel: m.Kernel, noise: m.Noise.Value(), support: support, version: 1, project: project}
}

func (p *predictor) setSupport(support matrix.Dense) {
	p.support = support
	p.version++
}

// acquire returns a workspace that is the caller's alone until it is released.
func (p *predictor) acquire() (w *workspace) {
	p.mu.Lock()
	if last := len(p.idle) - 1; last >= 0 {
		w, p.idle = p.idle[last], p.idle[:last]
	}
	p.mu.Unlock()
	if w == nil {
		w = &workspace{block: p.kernel.NewBlock()}
	}
	if w.version != p.version {
		w.block.Bind(p.support)
		w.version = p.version
	}
	return w
}

func (p *predictor) release(w *workspace) {
	p.mu.Lock()
	p.idle = append(p.idle, w)
	p.mu.Unlock()
}

// fill projects the rows of x into w.
func (p *predictor) fill(w *workspace, x matrix.Dense) {
	linalg.Grow(&w.mean, x.Rows)
	linalg.Grow(&w.prior, x.Rows)
	linalg.Resize(&w.explained, x.Rows, 0)
	linalg.Resize(&w.uncertain, x.Rows, 0)
	p.project(w, w.block.Fill(x))
	w.block.Diag(w.prior, x)
}

// prediction reads row i of what fill left in w.
func (p *predictor) prediction(w *workspace, i int) Prediction {
	e, f := w.explained.Row(i), w.uncertain.Row(i)
	return predicted(w.mean[i], w.prior[i]-simd.Dot(e, e)+simd.Dot(f, f), w.prior[i], p.noise)
}

// Predict returns the distribution at x. It panics if x is not as long as a row.
func (p *predictor) Predict(x []float64) Prediction {
	mustHaveWidth(len(x), p.support.Cols)
	w := p.acquire()
	defer p.release(w)
	p.fill(w, matrix.RowVector(x))
	return p.prediction(w, 0)
}

// PredictBatch returns the distribution at each row of x. It uses matrix products, on every core.
func (p *predictor) PredictBatch(x matrix.Reader) []Prediction {
	const strip = 96 // rows
	rows := matrix.From(x)
	mustHaveWidth(rows.Cols, p.support.Cols)
	predictions := make([]Prediction, rows.Rows)
	par.Run((rows.Rows+strip-1)/strip, par.Func(func(_, piece int) {
		first, end := piece*strip, min((piece+1)*strip, rows.Rows)
		w := p.acquire()
		defer p.release(w)
		p.fill(w, rows.Slice(first, end))
		for i := first; i < end; i++ {
			predictions[i] = p.prediction(w, i-first)
		}
	}))
	return predictions
}

// Joint returns the distribution of the function at all the rows of x together.
func (p *predictor) Joint(x matrix.Reader) Joint {
	w, rows := p.projectAll(x)
	covariance := kernel.Gram(p.kernel, rows, rows)
	addGram(covariance, -1, w.explained)
	addGram(covariance, 1, w.uncertain)
	return newJoint(w.mean, covariance, p.noise)
}

// projectAll fills a workspace with the rows of x. It may be large, so it is not kept for reuse.
func (p *predictor) projectAll(x matrix.Reader) (*workspace, matrix.Dense) {
	rows := matrix.From(x)
	mustHaveWidth(rows.Cols, p.support.Cols)
	w := &workspace{block: p.kernel.NewBlock()}
	w.block.Bind(p.support)
	p.fill(w, rows)
	return w, rows
}
