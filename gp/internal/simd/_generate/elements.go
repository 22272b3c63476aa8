package main

import (
	"strings"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// sweep walks matrices of one shape together, row by row.
type sweep struct {
	*isa
	rows   map[string]Register
	names  []string
	offset Register // bytes into the row

	vectors int // in the pass being emitted
	partial bool
}

// sweepFunction starts a routine that takes a pointer and a stride in bytes for each matrix, the shape, then the rest.
func (s *isa) sweepFunction(name, matrices, rest string) *sweep {
	w := &sweep{isa: s, names: strings.Fields(matrices), rows: map[string]Register{}}
	signature := "func("
	for _, m := range w.names {
		signature += m + " *float64, " + m + "Stride int, "
	}
	s.function(name, signature+"rows, cols int"+rest)
	for _, m := range w.names {
		w.rows[m] = copyOf(argument(m))
	}
	s.setMask(argument("cols"))
	return w
}

func (w *sweep) eachRow(body func()) {
	w.whileAtLeast(copyOf(argument("rows")), 1, func() {
		body()
		for _, m := range w.names {
			ADDQ(argument(m+"Stride"), w.rows[m])
		}
	})
}

// alongRow emits body for the given number of vectors at a time, for one, and for a last partial one.
func (w *sweep) alongRow(interleave int, body func()) {
	cols := copyOf(argument("cols"))
	w.offset, w.partial = GP64(), false
	XORQ(w.offset, w.offset)
	for _, w.vectors = range []int{interleave, 1} {
		w.whileAtLeast(cols, w.vectors*w.lanes, func() {
			body()
			ADDQ(U32(w.vectors*w.bytes()), w.offset)
		})
	}
	w.partial = true
	w.ifAny(cols, body)
}

// eachElement completes a routine that needs nothing done between rows.
func (w *sweep) eachElement(body func()) { w.eachElementBy(w.interleave, body) }

func (w *sweep) eachElementBy(interleave int, body func()) {
	w.eachRow(func() { w.alongRow(interleave, body) })
	w.finish()
}

func (w *sweep) at(matrix string, i int) Mem {
	return Mem{Base: w.rows[matrix], Index: w.offset, Scale: 1, Disp: i * w.bytes()}
}

func (w *sweep) get(matrix string) group {
	g := make(group, w.vectors)
	for i := range g {
		g[i] = w.load(w.at(matrix, i), w.partial)
	}
	return g
}

func (w *sweep) put(matrix string, g group) {
	for i, v := range g {
		w.store(v, w.at(matrix, i), w.partial)
	}
}

// times multiplies g in place.
func (g group) times(v value) group { return g.into(VMULPD, v, g) }

func (s *isa) combine() {
	w := s.sweepFunction("combine", "dst a b", ", alpha, beta float64)")
	alpha, beta := s.broadcast(argument("alpha")), s.broadcast(argument("beta"))
	w.eachElement(func() { w.put("dst", w.get("b").times(beta).into(VFMADD231PD, alpha, w.get("a"))) })
}

func (s *isa) hadamard() {
	w := s.sweepFunction("hadamard", "dst a b", ")")
	w.eachElement(func() { w.put("dst", w.get("a").times(w.get("b"))) })
}

func (s *isa) rotate() {
	w := s.sweepFunction("rotate", "x y", ", cos, sin float64)")
	cos, sin := s.broadcast(argument("cos")), s.broadcast(argument("sin"))
	w.eachElement(func() {
		x, y := w.get("x"), w.get("y")
		w.put("x", s.like(x).into(VMULPD, cos, x).into(VFMADD231PD, sin, y))
		w.put("y", y.times(cos).into(VFNMADD231PD, sin, x))
	})
}

// appendTotal stores the sum of all the lanes of sums at out, and advances out.
func (s *isa) appendTotal(sums group, out Register) {
	VMOVSD(s.total(sums), Mem{Base: out})
	ADDQ(Imm(8), out)
}

func (s *isa) weigh() {
	w := s.sweepFunction("weigh", "slope dk k", ", rowSums *float64) float64")
	out, totals := copyOf(argument("rowSums")), s.zeros(s.interleave)
	w.eachRow(func() {
		sums := s.zeros(s.interleave)
		w.alongRow(s.interleave, func() {
			dk := w.get("dk")
			weighed := w.get("slope").times(dk)
			w.put("slope", weighed)
			sums[:w.vectors].into(VADDPD, weighed, sums)
			totals[:w.vectors].into(VFMADD231PD, dk, w.get("k"))
		})
		s.appendTotal(sums, out)
	})
	Store(s.total(totals), ReturnIndex(0))
	s.finish()
}

// matVec stores the dot product of each pair of rows. A stride of zero makes x a vector.
func (s *isa) matVec() {
	const chains = 4
	w := s.sweepFunction("matVec", "a x", ", dst *float64)")
	out := copyOf(argument("dst"))
	w.eachRow(func() {
		sums := s.zeros(chains)
		w.alongRow(chains, func() { sums[:w.vectors].into(VFMADD231PD, w.get("a"), w.get("x")) })
		s.appendTotal(sums, out)
	})
	s.finish()
}
