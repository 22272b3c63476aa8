package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// isa hides the differences between the instruction sets: width, number of registers and masking.
type isa struct {
	name       string
	lanes      int // float64s in a vector
	panel      int // vectors across a tile of a product
	interleave int // independent vectors in one pass of an element-wise loop
	// radialInterleave is as many as the registers hold, since an exponential is a long chain.
	radialInterleave int

	labels    int
	constants map[uint64]Mem
	maskTable *Mem
	mask      Register // selects the lanes of a partial vector
}

func (s *isa) bytes() int { return 8 * s.lanes }

func (s *isa) function(name, signature string) {
	TEXT(name+s.name, NOSPLIT, signature)
	Pragma("noescape")
}

func (s *isa) finish() {
	VZEROUPPER()
	RET()
}

func (s *isa) label(purpose string) LabelRef {
	s.labels++
	return LabelRef(fmt.Sprint(purpose, s.labels))
}

func place(l LabelRef) { Label(string(l)) }

// whileAtLeast repeats body, taking step from count each time, for as long as that leaves count at zero or more.
func (s *isa) whileAtLeast(count Op, step int, body func()) {
	loop, done := s.label("loop"), s.label("done")
	CMPQ(count, Imm(uint64(step)))
	JL(done)
	place(loop)
	body()
	SUBQ(Imm(uint64(step)), count)
	CMPQ(count, Imm(uint64(step)))
	JGE(loop)
	place(done)
}

// ifAny runs body unless count is zero.
func (s *isa) ifAny(count Op, body func()) {
	done := s.label("done")
	CMPQ(count, Imm(0))
	JE(done)
	body()
	place(done)
}

// argument returns where an argument lies. The routines use some as variables, to spare registers.
func argument(name string) Mem {
	basic, err := Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	return basic.Addr
}

func copyOf(src Op) Register {
	r := GP64()
	MOVQ(src, r)
	return r
}

func (s *isa) vector() VecVirtual {
	if s.lanes == 8 {
		return ZMM()
	}
	return YMM()
}

func (s *isa) zero() VecVirtual {
	v := s.vector()
	VXORPD(v, v, v)
	return v
}

func (s *isa) broadcast(m Mem) VecVirtual {
	v := s.vector()
	VBROADCASTSD(m, v)
	return v
}

// constant loads v into every lane of a new register.
func (s *isa) constant(v float64) VecVirtual { return s.bits(math.Float64bits(v)) }

func (s *isa) bits(pattern uint64) VecVirtual {
	if s.constants == nil {
		s.constants = map[uint64]Mem{}
	}
	if _, ok := s.constants[pattern]; !ok {
		s.constants[pattern] = GLOBL(fmt.Sprintf("x%016x", pattern), RODATA|NOPTR)
		DATA(0, U64(pattern))
	}
	return s.broadcast(s.constants[pattern])
}

// setMask makes partial loads and stores cover count mod lanes elements.
func (s *isa) setMask(count Op) {
	n := copyOf(count)
	ANDQ(Imm(uint64(s.lanes-1)), n)
	if s.lanes == 8 {
		bits := GP64()
		XORQ(bits, bits)
		BTSQ(n, bits)
		DECQ(bits)
		s.mask = K()
		KMOVW(bits.As32(), s.mask)
		return
	}
	if s.maskTable == nil {
		table := GLOBL("masks", RODATA|NOPTR)
		for i := range 2 * s.lanes {
			DATA(8*i, I64(i/s.lanes-1))
		}
		s.maskTable = &table
	}
	table := GP64()
	LEAQ(*s.maskTable, table)
	NEGQ(n)
	s.mask = YMM()
	VMOVUPD(Mem{Base: table, Index: n, Scale: 8, Disp: s.bytes()}, s.mask)
}

// load reads a vector. A partial one has zeros in its other lanes and touches no memory there.
func (s *isa) load(m Mem, partial bool) VecVirtual {
	v := s.vector()
	switch {
	case !partial:
		VMOVUPD(m, v)
	case s.lanes == 8:
		VMOVUPD_Z(m, s.mask, v)
	default:
		VMASKMOVPD(m, s.mask, v)
	}
	return v
}

func (s *isa) store(v VecVirtual, m Mem, partial bool) {
	switch {
	case !partial:
		VMOVUPD(v, m)
	case s.lanes == 8:
		VMOVUPD(v, s.mask, m)
	default:
		VMASKMOVPD(v, s.mask, m)
	}
}

// total adds up every lane of the vectors, which it destroys.
func (s *isa) total(sums group) Register {
	for len(sums) > 1 {
		half := len(sums) / 2
		for i := range half {
			VADDPD(sums[half+i], sums[i], sums[i])
		}
		sums = sums[:half]
	}
	v, high := sums[0], s.vector()
	if s.lanes == 8 {
		VEXTRACTF64X4(Imm(1), v, high.AsY())
		VADDPD(high.AsY(), v.AsY(), v.AsY())
	}
	VEXTRACTF128(Imm(1), v.AsY(), high.AsX())
	VADDPD(high.AsX(), v.AsX(), v.AsX())
	VPERMILPD(Imm(1), v.AsX(), high.AsX())
	VADDSD(high.AsX(), v.AsX(), v.AsX())
	return v.AsX()
}

// group is several vectors that go through the same instructions side by side, which hides their latency.
type group []VecVirtual

func (s *isa) zeros(n int) group {
	g := make(group, n)
	for i := range g {
		g[i] = s.zero()
	}
	return g
}

// value is a group, or one operand that serves every member.
type value any

func member(v value, i int) Op {
	if g, ok := v.(group); ok {
		return g[i]
	}
	return v.(Op)
}

// into emits an instruction for each member of g, with that member as its last operand, the destination.
func (g group) into(instruction func(...Op), sources ...value) group {
	for i, dst := range g {
		var operands []Op
		for _, source := range sources {
			operands = append(operands, member(source, i))
		}
		instruction(append(operands, dst)...)
	}
	return g
}

// like returns as many new registers as g has.
func (s *isa) like(g group) group {
	fresh := make(group, len(g))
	for i := range fresh {
		fresh[i] = s.vector()
	}
	return fresh
}
