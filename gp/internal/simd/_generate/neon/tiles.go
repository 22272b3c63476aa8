package main

import "fmt"

// tiler emits c[i,j] = Σₖ term(a[i,k], b[k,j]). It walks down one panel of columns at a time, holding a tile of up to
// four rows and eight columns of c in V0 to V15. Strides are in bytes.
type tiler struct {
	*assembler
	term   func(sums, element, row group)
	finish func(sums []group) // before the tile is stored
}

const tileParameters = "c, a, b *float64, cStride, aRow, aCol, bStride, rows, cols, depth int"

// The registers of a tiler. R11 to R14 walk along the rows of a.
const (
	cPanel, bPanel                 = "R0", "R1"
	cStride, aRow, aCol, bStride   = "R2", "R3", "R4", "R5"
	colsLeft, rowsLeft, depthLeft  = "R6", "R7", "R8"
	aTile, cTile, walker, betaBits = "R9", "R10", "R16", "R17"
)

// The vectors after the tile: a row of b, an element from each row of a, scratch, and the two factors.
const firstOfB, firstOfA, firstSpare, alpha, beta = 16, 20, 24, 30, 31

func (a *assembler) product() {
	a.function("product", tileParameters+", alpha, beta float64")
	a.broadcastArgument("alpha", alpha)
	a.broadcastArgument("beta", beta)
	a.emit("FMOVD F%d, %s", beta, betaBits)
	a.emit("LSL $1, %s", betaBits) // without its sign
	t := tiler{assembler: a, term: func(sums, element, row group) { a.do(fmla, sums, element, row) }}
	t.finish = func(sums []group) {
		for _, row := range sums {
			a.do(fmul, row, row, group{alpha})
		}
		done := a.label("done")
		a.emit("CBZ %s, %s", betaBits, done)
		a.emit("MOVD %s, %s", cTile, walker)
		for _, row := range sums {
			old := run(firstSpare, len(row))
			a.emit("VLD1.P (%s)(%s), %v", walker, cStride, old)
			a.do(fmla, row, old, group{beta})
		}
		a.place(done)
	}
	t.panels()
}

// distances squares differences rather than expanding the square, so equal rows are exactly zero apart.
func (a *assembler) distances() {
	a.function("distances", tileParameters)
	t := tiler{assembler: a, finish: func([]group) {}}
	t.term = func(sums, element, row group) {
		differences := run(firstSpare, len(sums))
		a.do(fsub, differences, row, element)
		a.do(fmla, sums, differences, differences)
	}
	t.panels()
}

func (t tiler) panels() {
	for _, load := range [][2]string{
		{"c", cPanel}, {"b", bPanel}, {"cStride", cStride}, {"aRow", aRow}, {"aCol", aCol}, {"bStride", bStride}, {"cols", colsLeft},
	} {
		t.loadArgument(load[0], load[1])
	}
	for _, vectors := range []int{4, 1} {
		t.whileAtLeast(colsLeft, vectors*lanes, func() {
			t.loadArgument("a", aTile)
			t.loadArgument("rows", rowsLeft)
			t.emit("MOVD %s, %s", cPanel, cTile)
			for _, height := range []int{4, 1} {
				t.whileAtLeast(rowsLeft, height, func() { t.tile(height, vectors) })
			}
			t.emit("ADD $%d, %s", vectors*vectorBytes, bPanel)
			t.emit("ADD $%d, %s", vectors*vectorBytes, cPanel)
		})
	}
	t.emit("RET")
}

// tile computes one tile, and moves aTile and cTile on to the next.
func (t tiler) tile(height, vectors int) {
	sums, along := make([]group, height), make([]string, height)
	for i := range sums {
		sums[i], along[i] = run(i*vectors, vectors), fmt.Sprint("R", 11+i)
		for _, v := range sums[i] {
			t.emit("VMOVI $0, V%d.B16", v)
		}
		t.emit("MOVD %s, %s", aTile, along[i])
		t.emit("ADD %s, %s", aRow, aTile)
	}
	t.emit("MOVD %s, %s", bPanel, walker)
	t.loadArgument("depth", depthLeft)
	t.whileAtLeast(depthLeft, 1, func() {
		row := run(firstOfB, vectors)
		t.emit("VLD1.P (%s)(%s), %v", walker, bStride, row)
		for i := range sums {
			element := run(firstOfA+i, 1)
			t.emit("VLD1R.P (%s)(%s), %v", along[i], aCol, element)
			t.term(sums[i], element, row)
		}
	})
	t.finish(sums)
	for _, row := range sums {
		t.emit("VST1.P %v, (%s)(%s)", row, cTile, cStride)
	}
}
