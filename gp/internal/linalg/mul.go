package linalg

import (
	"sync"

	"gptui/gp/internal/par"
	"gptui/gp/internal/simd"
	"gptui/gp/matrix"
)

// Form describes the operands of Mul. Forms combine with |.
type Form uint8

// A triangular b must hold real zeros in its other triangle.
const (
	Plain  Form = 0
	TransA Form = 1 << iota // multiply by aᵀ
	UpperB                  // b is upper triangular
	LowerB                  // b is lower triangular
	UpperC                  // only the upper triangle of c is wanted; the rest becomes arbitrary
	serial                  // the caller already occupies every core
)

const (
	// Three tiles of these sizes fit in a second-level cache.
	tileRows, tileCols, tileDepth = 192, 192, 192
	// panelCols is the widest step in which triangles are followed.
	panelCols = 32
	// smallCells bounds the operands that are multiplied where they lie.
	smallCells = 1 << 16
	// farStride is how far apart rows may lie before copying a tile of them is worth its cost.
	farStride = 2500
)

// Mul sets c = alpha a b + beta c. With beta zero, c is not read. c must not overlap a or b.
func Mul(c matrix.Dense, alpha float64, a, b matrix.Dense, beta float64, form Form) {
	p := product{c: c, a: a, b: b, alpha: alpha, beta: beta, form: form}
	if c.Rows < 12 || b.Rows < 12 || max(c.Rows*c.Cols, a.Rows*a.Cols, b.Rows*b.Cols) <= smallCells {
		p.direct(0, 0, 0)
		return
	}
	shared := products.Get().(*product)
	*shared = p
	spread(ceilDiv(c.Rows, tileRows)*ceilDiv(c.Cols, tileCols), shared, form)
	*shared = product{}
	products.Put(shared)
}

// VecMul sets dst = xᵀb, where form may say that b is triangular.
func VecMul(dst, x []float64, b matrix.Dense, form Form) {
	p := product{c: matrix.RowVector(dst), a: matrix.RowVector(x), b: b, alpha: 1, form: form}
	p.direct(0, 0, 0)
}

// AddOuter adds alpha x yᵀ to c.
func AddOuter(c matrix.Dense, alpha float64, x, y []float64) {
	simd.Product(c, alpha, matrix.Column(x), matrix.RowVector(y), 1)
}

// Sandwich sets dst = tᵀ s t for symmetric s and a t that form says is triangular. dst may be s.
func Sandwich(dst, s, t matrix.Dense, form Form, scratch *matrix.Dense) {
	Resize(scratch, s.Rows, s.Cols)
	Mul(*scratch, 1, s, t, 0, form)
	Mul(dst, 1, *scratch, t, 0, form|TransA|UpperC)
	Mirror(dst)
}

type product struct {
	c, a, b     matrix.Dense
	alpha, beta float64
	form        Form
}

var (
	products = sync.Pool{New: func() any { return new(product) }}
	packs    = sync.Pool{New: func() any { return new(matrix.Dense) }}
)

// direct multiplies operands that are tiles of a larger product, starting at its row i0, column j0 and depth k0.
func (p *product) direct(i0, j0, k0 int) {
	if p.form&(UpperB|LowerB|UpperC) == 0 {
		p.multiply(p.c, p.a, p.b)
		return
	}
	step := simd.PanelCols()
	switch {
	case p.c.Rows == 1:
		step = panelCols
	case p.c.Cols <= 4*panelCols:
		step = min(step, panelCols/2) // narrow panels are a little slower, but waste less of a small triangle
	}
	for j := 0; j < p.c.Cols; j += step {
		cols := min(step, p.c.Cols-j)
		rows := p.c.Rows
		if p.form&UpperC != 0 {
			rows = max(0, min(rows, j0+j+cols-i0))
		}
		from, to := p.depthRange(j0+j-k0, cols)
		p.multiply(p.c.View(0, j, rows, cols), p.viewA(0, from, rows, to-from), p.b.View(from, j, to-from, cols))
	}
}

func (p *product) multiply(c, a, b matrix.Dense) {
	if p.form&TransA != 0 {
		simd.ProductT(c, p.alpha, a, b, p.beta)
	} else {
		simd.Product(c, p.alpha, a, b, p.beta)
	}
}

// depthRange returns the rows of b that are not zero in the columns that meet its diagonal from row j on.
func (p *product) depthRange(j, cols int) (from, to int) {
	to = p.b.Rows
	if p.form&LowerB != 0 {
		from = max(0, min(j, to))
	}
	if p.form&UpperB != 0 {
		to = max(0, min(j+cols, to))
	}
	return from, to
}

func (p *product) viewA(i, k, rows, depth int) matrix.Dense {
	if p.form&TransA != 0 {
		return p.a.View(k, i, depth, rows)
	}
	return p.a.View(i, k, rows, depth)
}

// Do computes one tile of c. Each panel of b is used up at once, but a is read again for every panel,
// so if its rows lie far apart its tiles are copied close together.
func (p *product) Do(_, piece int) {
	down := ceilDiv(p.c.Rows, tileRows)
	i, j := piece%down*tileRows, piece/down*tileCols
	rows, cols := min(tileRows, p.c.Rows-i), min(tileCols, p.c.Cols-j)
	if p.form&UpperC != 0 && i >= j+cols {
		return
	}
	pack := packs.Get().(*matrix.Dense)
	defer packs.Put(pack)
	tile := *p
	tile.c = p.c.View(i, j, rows, cols)
	from, to := p.depthRange(j, cols)
	for k := from; k == from || k < to; k += tileDepth {
		depth := min(tileDepth, to-k)
		tile.a, tile.b = p.viewA(i, k, rows, depth), p.b.View(k, j, depth, cols)
		if tile.a.Stride > farStride {
			Resize(pack, tile.a.Rows, tile.a.Cols)
			pack.Copy(tile.a)
			tile.a = *pack
		}
		tile.direct(i, j, k)
		tile.beta = 1
	}
}

func spread(pieces int, task par.Task, form Form) {
	if form&serial == 0 {
		par.Run(pieces, task)
		return
	}
	for i := range pieces {
		task.Do(0, i)
	}
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
