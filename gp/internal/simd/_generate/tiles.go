package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// tiler emits c[i,j] = Σₖ term(a[i,k], b[k,j]) on operands where they lie. An element of a is broadcast, so
// a may have any two strides; b and c are read along their rows. It walks down one panel of columns at a
// time, holding a tile of up to six rows of c in registers. Strides are in bytes.
type tiler struct {
	*isa
	term  func(a, b, sum VecVirtual)
	write func(sums []group, rows func(func(row int, at Mem)), partial bool)

	aRow, aCol, bStride Register
}

const tileArguments = "c, a, b *float64, cStride, aRow, aCol, bStride, rows, cols, depth int"

func (s *isa) product() {
	s.function("product", "func("+tileArguments+", alpha, beta float64)")
	t := tiler{isa: s, term: func(a, b, sum VecVirtual) { VFMADD231PD(a, b, sum) }}
	t.write = func(sums []group, rows func(func(int, Mem)), partial bool) {
		alpha := s.broadcast(argument("alpha"))
		for _, row := range sums {
			row.into(VMULPD, alpha, row)
		}
		s.ifAny(argument("beta"), func() {
			beta := s.broadcast(argument("beta"))
			rows(func(i int, at Mem) {
				for j, sum := range sums[i] {
					VFMADD231PD(s.load(at.Offset(j*s.bytes()), partial), beta, sum)
				}
			})
		})
		t.storeTile(sums, rows, partial)
	}
	t.emit()
}

// distances squares differences rather than expanding the square, so equal rows are exactly zero apart.
func (s *isa) distances() {
	s.function("distances", "func("+tileArguments+")")
	t := tiler{isa: s, term: func(a, b, sum VecVirtual) {
		d := s.vector()
		VSUBPD(a, b, d)
		VFMADD231PD(d, d, sum)
	}}
	t.write = t.storeTile
	t.emit()
}

func (t *tiler) storeTile(sums []group, rows func(func(int, Mem)), partial bool) {
	rows(func(i int, at Mem) {
		for j, sum := range sums[i] {
			t.store(sum, at.Offset(j*t.bytes()), partial)
		}
	})
}

func (t *tiler) emit() {
	t.aRow, t.aCol, t.bStride = copyOf(argument("aRow")), copyOf(argument("aCol")), copyOf(argument("bStride"))
	cols := argument("cols")
	panels := func(vectors int, heights ...int) {
		t.whileAtLeast(cols, vectors*t.lanes, func() {
			t.column(vectors, heights, false)
			ADDQ(U32(vectors*t.bytes()), argument("b"))
			ADDQ(U32(vectors*t.bytes()), argument("c"))
		})
	}
	// A single row needs a wider panel to keep the multipliers busy.
	several := t.label("several")
	CMPQ(argument("rows"), Imm(1))
	JNE(several)
	panels(8, 1)
	if t.panel < 4 {
		panels(4, 1)
	}
	place(several)
	for vectors := t.panel; vectors > 0; vectors /= 2 {
		panels(vectors, 6, 5, 4, 2, 1)
	}
	t.ifAny(cols, func() {
		t.setMask(cols)
		t.column(1, []int{6, 4, 2, 1}, true)
	})
	t.finish()
}

// column covers every row of one panel with tiles of the given heights, tallest first.
func (t *tiler) column(vectors int, heights []int, partial bool) {
	a, c, rows := copyOf(argument("a")), copyOf(argument("c")), copyOf(argument("rows"))
	short := t.label("short")
	for _, height := range heights {
		if height == 4 {
			place(short)
		}
		t.whileAtLeast(rows, height, func() {
			if height == 6 { // two tiles of four keep the multipliers busy, and a last one of two would not
				CMPQ(rows, Imm(8))
				JE(short)
			}
			t.tile(a, c, height, vectors, partial)
			advance(a, t.aRow, height)
			advance(c, argument("cStride"), height)
		})
	}
}

func advance(pointer Register, stride Op, times int) {
	step := copyOf(stride)
	if times > 1 {
		IMUL3Q(Imm(uint64(times)), step, step)
	}
	ADDQ(step, pointer)
}

func (t *tiler) tile(aTile, cTile Register, height, vectors int, partial bool) {
	sums := make([]group, height)
	for i := range sums {
		sums[i] = t.zeros(vectors)
	}
	// An address reaches three rows, so a tall tile takes two pointers.
	a := []Register{copyOf(aTile)}
	if height > 3 {
		a = append(a, copyOf(aTile))
		advance(a[1], t.aRow, 3)
	}
	b, depth := copyOf(argument("b")), copyOf(argument("depth"))
	t.ifAny(depth, func() {
		loop := t.label("depth")
		place(loop)
		row := make(group, vectors)
		for i := range sums {
			at := Mem{Base: a[i/3]}
			if i%3 > 0 {
				at = at.Idx(t.aRow, uint8(i%3))
			}
			element := t.broadcast(at)
			for j, sum := range sums[i] {
				if i == 0 {
					row[j] = t.load(Mem{Base: b, Disp: j * t.bytes()}, partial)
				}
				t.term(element, row[j], sum)
			}
		}
		for _, pointer := range a {
			ADDQ(t.aCol, pointer)
		}
		ADDQ(t.bStride, b)
		DECQ(depth)
		JNZ(loop)
	})
	t.write(sums, func(visit func(int, Mem)) {
		c := copyOf(cTile)
		for i := range sums {
			if i > 0 {
				ADDQ(argument("cStride"), c)
			}
			visit(i, Mem{Base: c})
		}
	}, partial)
}

// spin runs independent fused multiply-adds on registers alone, to measure what the core can do.
func (s *isa) spin() {
	TEXT("spin"+s.name, NOSPLIT, "func(rounds int)")
	const chains = 12
	sums, factor := s.zeros(chains), s.constant(1.0/3)
	s.whileAtLeast(copyOf(argument("rounds")), 1, func() { sums.into(VFMADD231PD, factor, factor) })
	s.finish()
}
