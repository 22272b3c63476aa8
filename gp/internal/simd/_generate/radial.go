package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"

	"gptui/gp/internal/simd/generate/decay"
)

// In Go's operand order, x.into(VFMADD213PD, c, m) is x = x m + c and x.into(VFMADD231PD, a, b) is x += a b.

// polynomial evaluates Σ coefficients[i] xⁱ by Horner's rule.
func (s *isa) polynomial(x group, coefficients ...float64) group {
	last := len(coefficients) - 1
	p := s.like(x).into(VMOVAPD, s.constant(coefficients[last]))
	for i := last - 1; i >= 0; i-- {
		p.into(VFMADD213PD, s.constant(coefficients[i]), x)
	}
	return p
}

// decay limits t ≥ -horizon to the horizon in place, keeping a NaN, and returns variance × exp(-t).
func (s *isa) decay(t group) group {
	t.into(VMINPD, t, s.constant(decay.Horizon))
	magic := s.constant(decay.Rounder)
	n := s.like(t).into(VMOVAPD, magic).into(VFMADD231PD, s.constant(-math.Log2E), t)
	r := s.like(t).into(VSUBPD, magic, n).into(VFMADD213PD, t, s.constant(math.Ln2))
	power := n.into(VPSLLQ, Imm(52), n).times(s.broadcast(argument("variance")))
	return s.polynomial(r, decay.Series()...).times(power)
}

// log returns the logarithm of x ≥ 1. With x = 2ⁿ m and m within √2 of 1, log m = 2 atanh((m-1)/(m+1)).
func (s *isa) log(x group) group {
	const terms = 10
	n := s.like(x).into(VPSUBQ, s.constant(math.Sqrt2/2), x)
	n.into(VPSRLQ, Imm(52), n)
	m := s.like(x).into(VPSLLQ, Imm(52), n)
	m.into(VPSUBQ, m, x)
	magic := s.constant(1 << 52)
	n.into(VORPD, magic, n).into(VSUBPD, magic, n)
	one := s.constant(1)
	above := s.like(x).into(VADDPD, one, m)
	ratio := m.into(VSUBPD, one, m).into(VDIVPD, above, m)
	series := make([]float64, terms)
	for i := range series {
		series[i] = 2 / float64(2*i+1)
	}
	return s.polynomial(above.into(VMULPD, ratio, ratio), series...).times(ratio).into(VFMADD231PD, s.constant(math.Ln2), n)
}

func (s *isa) exp() {
	w := s.sweepFunction("exp", "dst x", ", variance float64)")
	w.eachElement(func() {
		t := w.get("x").times(s.constant(-1))
		w.put("dst", s.decay(t.into(VMAXPD, t, s.constant(-decay.Horizon))))
	})
}

func (s *isa) radials() {
	radial := func(name string, profile func(r2 group) (k, slope group)) {
		w := s.sweepFunction(name, "k slope", ", variance float64)")
		w.eachElementBy(s.radialInterleave, func() {
			k, slope := profile(w.get("k"))
			w.put("k", k)
			w.put("slope", slope)
		})
	}
	radial("rbf", func(r2 group) (k, slope group) {
		e := s.decay(r2.times(s.constant(0.5)))
		return e, s.like(e).into(VMULPD, s.constant(-0.5), e)
	})
	radial("matern12", func(r2 group) (k, slope group) {
		r := r2.into(VSQRTPD, r2)
		e := s.decay(r)
		below := s.like(r).into(VMULPD, r, r)
		below.into(VMAXPD, below, s.constant(decay.Cusp)).times(s.constant(-2))
		return e, r.times(e).into(VDIVPD, below, r)
	})
	radial("matern32", func(r2 group) (k, slope group) {
		t := r2.times(s.constant(3)).into(VSQRTPD, r2)
		e := s.decay(t)
		return t.into(VFMADD213PD, e, e), e.times(s.constant(-1.5))
	})
	radial("matern52", func(r2 group) (k, slope group) {
		t := r2.times(s.constant(5)).into(VSQRTPD, r2)
		e := s.decay(t)
		return s.polynomial(t, 1, 1, 1.0/3).times(e), s.polynomial(t, -5.0/6, -5.0/6).times(e)
	})
}

func (s *isa) rational() {
	w := s.sweepFunction("rational", "k slope byAlpha", ", variance, alpha, inverse float64)")
	w.eachElement(func() {
		one, half := s.constant(1), w.get("k").times(s.constant(0.5))
		base := s.like(half).into(VMOVAPD, one).into(VFMADD231PD, s.broadcast(argument("inverse")), half)
		t := s.log(base).times(s.broadcast(argument("alpha")))
		t.into(VMINPD, half, t) // changes nothing but to bring back a NaN, which log loses
		base.into(VDIVPD, base, s.constant(1))
		e := s.decay(t)
		w.put("k", e)
		w.put("byAlpha", half.into(VFMSUB213PD, t, base).times(e))
		w.put("slope", base.times(e).times(s.constant(-0.5)))
	})
}
