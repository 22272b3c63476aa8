package main

import (
	"math"

	"gptui/gp/internal/simd/generate/decay"
)

// pass is the work on up to four vectors of a row.
type pass struct {
	*assembler
	t, n, r, even, odd group
}

// The vectors that all passes share.
const scratch, variance = 30, 31

// constant loads a value that lasts until the next is loaded.
func (p pass) constant(value float64) group { return p.set(group{scratch}, value) }

// sweep emits a routine over two matrices of one shape. body reads and writes them at R6 and R7.
func (a *assembler) sweep(name, first, second string, body func(pass)) {
	a.function(name, first+" *float64, firstStride int, "+second+" *float64, secondStride, rows, cols int, variance float64")
	for _, load := range [][2]string{{first, "R0"}, {"firstStride", "R1"}, {second, "R2"}, {"secondStride", "R3"}, {"rows", "R4"}} {
		a.loadArgument(load[0], load[1])
	}
	a.broadcastArgument("variance", variance)
	a.emit("MOVD $constants<>(SB), %s", table)
	a.whileAtLeast("R4", 1, func() {
		a.loadArgument("cols", "R5")
		a.emit("MOVD R0, R6")
		a.emit("MOVD R2, R7")
		for _, count := range []int{4, 1} {
			a.whileAtLeast("R5", count*lanes, func() {
				body(pass{a, run(0, count), run(4, count), run(8, count), run(12, count), run(16, count)})
				a.emit("ADD $%d, R6", count*vectorBytes)
				a.emit("ADD $%d, R7", count*vectorBytes)
			})
		}
		a.emit("ADD R1, R0")
		a.emit("ADD R3, R2")
	})
	a.emit("RET")
}

// polynomial evaluates Σ coefficients[i] xⁱ by Horner's rule, in even and odd by turns.
func (p pass) polynomial(x group, coefficients ...float64) group {
	last := len(coefficients) - 1
	sum, next := p.set(p.even, coefficients[last]), p.odd
	for i := last - 1; i >= 0; i-- {
		p.do(fmla, p.set(next, coefficients[i]), sum, x)
		sum, next = next, sum
	}
	return sum
}

// decay limits t to the horizon in place, and returns variance × exp(-t) in n.
func (p pass) decay() group {
	p.do(fmin, p.t, p.t, p.constant(decay.Horizon))
	p.do(fmla, p.set(p.n, decay.Rounder), p.t, p.constant(-math.Log2E))
	whole := p.even
	p.do(fsub, whole, p.n, p.constant(decay.Rounder))
	for i, v := range p.t {
		p.emit("VMOV V%d.B16, V%d.B16", v, p.r[i])
		p.emit("VSHL $52, %v, %v", p.n[i], p.n[i])
	}
	p.do(fmla, p.r, whole, p.constant(math.Ln2))
	p.do(fmul, p.n, p.n, group{variance})
	p.do(fmul, p.n, p.n, p.polynomial(p.r, decay.Series()...))
	return p.n
}

func (a *assembler) exp() {
	a.sweep("exp", "dst", "x", func(p pass) {
		p.emit("VLD1 (R7), %v", p.t)
		p.do(fmul, p.t, p.t, p.constant(-1))
		p.do(fmax, p.t, p.t, p.constant(-decay.Horizon))
		p.emit("VST1 %v, (R6)", p.decay())
	})
}

func (a *assembler) radials() {
	// A profile starts with r² in t.
	radial := func(name string, profile func(p pass) (k, slope group)) {
		a.sweep(name, "k", "slope", func(p pass) {
			p.emit("VLD1 (R6), %v", p.t)
			k, slope := profile(p)
			p.emit("VST1 %v, (R6)", k)
			p.emit("VST1 %v, (R7)", slope)
		})
	}
	radial("rbf", func(p pass) (k, slope group) {
		p.do(fmul, p.t, p.t, p.constant(0.5))
		e := p.decay()
		p.do(fmul, p.r, e, p.constant(-0.5))
		return e, p.r
	})
	radial("matern12", func(p pass) (k, slope group) {
		p.sqrt(p.t)
		e, below := p.decay(), p.r
		p.do(fmul, below, p.t, p.t)
		p.do(fmax, below, below, p.constant(decay.Cusp))
		p.do(fmul, below, below, p.constant(-2))
		p.do(fmul, p.t, p.t, e)
		p.do(fdiv, p.t, p.t, below)
		return e, p.t
	})
	radial("matern32", func(p pass) (k, slope group) {
		p.do(fmul, p.t, p.t, p.constant(3))
		p.sqrt(p.t)
		e := p.decay()
		p.do(fmul, p.r, e, p.constant(-1.5))
		p.do(fmla, e, e, p.t)
		return e, p.r
	})
	radial("matern52", func(p pass) (k, slope group) {
		p.do(fmul, p.t, p.t, p.constant(5))
		p.sqrt(p.t)
		e := p.decay()
		p.do(fmul, p.r, e, p.polynomial(p.t, -5.0/6, -5.0/6))
		p.do(fmul, e, e, p.polynomial(p.t, 1, 1, 1.0/3))
		return e, p.r
	})
}
