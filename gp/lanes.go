package gp

import (
	"gptui/gp/internal/linalg"
	"gptui/gp/internal/par"
	"gptui/gp/internal/simd"
	"gptui/gp/kernel"
	"gptui/gp/matrix"
)

// worthKeeping reports whether an objective should keep so many covariances, for each part of the kernel, from its
// forward pass to its backward pass. Past a few megabytes, computing them again is as quick and bounds memory.
func worthKeeping(k kernel.Kernel, cells int) bool {
	parts := 0
	for _, p := range k.Params() {
		if p.Role == kernel.Variance {
			parts++
		}
	}
	return cells*max(1, parts) <= 3<<17
}

// evaluationsToRepayKeeping is about how many it takes for kept covariances to save more time than their memory took to get.
const evaluationsToRepayKeeping = 16

// sweep is the memory with which collapsed goes over its rows, on every core: forward in sumLanes and backward in spread.
type sweep struct {
	y         []float64
	lanes     []lane
	searching bool
	keep      bool // each strip keeps its covariances from the forward pass to the backward one
	route     route
	centre    []float64 // of the rows of Kfu, for whitenCentredSum

	g                      matrix.Dense // U h Uᵀ
	own                    gradient     // through Kuu
	moveZ                  bool
	scratch                [par.MaxWorkers]scratch
	gatherTask, spreadTask par.Func
}

func (c *collapsed) planSweep(x matrix.Dense, y []float64, searching bool) {
	m, size := c.model, c.model.Inducing.Rows
	c.sweep = sweep{
		y: y, lanes: newLanes(m, x, y), searching: searching, keep: searching && worthKeeping(m.Kernel, x.Rows*size),
		centre: make([]float64, size), own: newGradient(m), gatherTask: c.gatherLane, spreadTask: c.spreadLane,
	}
	linalg.Resize(&c.g, size, size)
}

// lane is a run of rows whose sums one goroutine forms. Lanes depend only on the size of the problem
// and are added up in order, so the result does not depend on the number of cores.
type lane struct {
	strips []strip
	phi    matrix.Dense // upper triangle
	b      []float64
	total  []float64 // of the rows of Kfu, if they are centred
	trace  float64
	gradient
}

// strip is as many rows as stay in cache.
type strip struct {
	x     matrix.Dense
	y     []float64
	block kernel.Block // its own if it keeps its covariances, otherwise its latest worker's
	k     matrix.Dense // owned by block
}

type scratch struct {
	a, b  matrix.Dense
	diag  []float64
	block kernel.Block
}

// repeat returns n copies of v, in diag.
func (w *scratch) repeat(v float64, n int) []float64 {
	linalg.Grow(&w.diag, n)
	for i := range w.diag {
		w.diag[i] = v
	}
	return w.diag
}

// less returns k with row taken from each of its rows, in a.
func (w *scratch) less(k matrix.Dense, row []float64) matrix.Dense {
	linalg.Resize(&w.a, k.Rows, k.Cols)
	simd.Combine(w.a, 1, k, -1, matrix.Repeat(row, k.Rows))
	return w.a
}

// newLanes divides the rows.
func newLanes(m *Model, x matrix.Dense, y []float64) []lane {
	const stripCells, maxLanes = 1 << 14, 16
	size := m.Inducing.Rows
	height := min(max(stripCells/size, 64), 256)
	strips := max(1, (x.Rows+height-1)/height)
	lanes := make([]lane, min(strips, maxLanes, max(4, strips/4*2)))
	for i := range lanes {
		l := &lanes[i]
		l.b, l.total, l.gradient = make([]float64, size), make([]float64, size), newGradient(m)
		linalg.Resize(&l.phi, size, size)
		first := i * x.Rows / len(lanes)
		rows := (i+1)*x.Rows/len(lanes) - first
		for j, count := 0, (rows+height-1)/height; j < count; j++ {
			from, to := first+j*rows/count, first+(j+1)*rows/count
			l.strips = append(l.strips, strip{x: x.Slice(from, to), y: y[from:to]})
		}
	}
	return lanes
}

func (l *lane) add(other *lane) {
	const band = 16 // rows, taken from the diagonal on
	for i, n := 0, l.phi.Rows; i < n; i += band {
		sum := l.phi.View(i, i, min(band, n-i), n-i)
		simd.Combine(sum, 1, sum, 1, other.phi.View(i, i, sum.Rows, sum.Cols))
	}
	simd.Axpy(l.b, 1, other.b)
	simd.Axpy(l.total, 1, other.total)
	l.trace += other.trace
}

// fill computes the covariances of a strip, which may be the first of its lane.
func (c *collapsed) fill(s *strip, w *scratch, first bool) {
	block := &w.block
	if c.keep {
		block = &s.block
	}
	if *block == nil {
		*block = c.model.Kernel.NewBlock()
	}
	s.block = *block
	if c.keep || first {
		s.block.Bind(c.model.Inducing)
	}
	s.k = s.block.Fill(s.x)
}

// sumLanes returns the sums over all the rows that the route calls for.
func (c *collapsed) sumLanes() *lane {
	par.Run(len(c.lanes), c.gatherTask)
	sum := &c.lanes[0]
	for i := 1; i < len(c.lanes); i++ {
		sum.add(&c.lanes[i])
	}
	linalg.Mirror(sum.phi)
	return sum
}

func (c *collapsed) gatherLane(worker, i int) {
	l, w := &c.lanes[i], &c.scratch[worker]
	l.trace = 0
	for j := range l.strips {
		s := &l.strips[j]
		c.fill(s, w, j == 0)
		a, earlier := s.k, float64(min(j, 1))
		if c.route == whitenRows {
			linalg.Resize(&w.a, a.Rows, a.Cols)
			linalg.Mul(w.a, 1, a, c.u, 0, linalg.UpperB)
			a = w.a
		}
		linalg.Mul(matrix.RowVector(l.b), 1, matrix.RowVector(s.y), a, earlier, linalg.Plain)
		if c.route == whitenCentredSum {
			linalg.Mul(matrix.RowVector(l.total), 1, matrix.RowVector(w.repeat(1, a.Rows)), a, earlier, linalg.Plain)
			a = w.less(a, c.centre)
		}
		linalg.Mul(l.phi, 1, a, a, earlier, linalg.TransA|linalg.UpperC)
		linalg.Grow(&w.diag, s.x.Rows)
		s.block.Diag(w.diag, s.x)
		var trace float64
		for _, v := range w.diag {
			trace += v
		}
		l.trace += trace
	}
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

// spreadLane carries the gradient back through one lane. The piece after the last lane is Kuu.
func (c *collapsed) spreadLane(worker, i int) {
	w := &c.scratch[worker]
	if i == len(c.lanes) {
		c.spreadInducing(w)
		return
	}
	l := &c.lanes[i]
	dz := l.reset(c.moveZ)
	for j := range l.strips {
		s := &l.strips[j]
		if !c.keep {
			c.fill(s, w, j == 0)
		}
		linalg.Resize(&w.a, s.k.Rows, s.k.Cols)
		linalg.Mul(w.a, 1/c.noise, s.k, c.g, 0, linalg.Plain)
		linalg.AddOuter(w.a, -1/c.noise, s.y, c.weights)
		s.block.Backward(w.a, l.params, matrix.Dense{}, dz)
		s.block.DiagBackward(w.repeat(0.5/c.noise, s.x.Rows), s.x, l.params, matrix.Dense{})
	}
}

// gradient is one goroutine's share of the gradients by the kernel's hyperparameters and the inducing points.
type gradient struct {
	params []float64
	z      matrix.Dense
}

func newGradient(m *Model) gradient {
	return gradient{make([]float64, len(m.Kernel.Params())), matrix.New(m.Inducing.Rows, m.Inducing.Cols)}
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
