package main

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// A vector is two float64s.
const lanes, vectorBytes = 2, 16

// table is the register that points at the constants.
const table = "R15"

// assembler gathers the text of the routines.
type assembler struct {
	code, stubs strings.Builder
	arguments   []string // of the current routine; each is 8 bytes
	labels      int
	constants   []float64
}

func (a *assembler) emit(format string, operands ...any) {
	fmt.Fprintf(&a.code, "\t"+format+"\n", operands...)
}

// function starts a routine. Its parameters are written as in Go.
func (a *assembler) function(name, parameters string) {
	a.arguments = nil
	for parameter := range strings.SplitSeq(parameters, ",") {
		a.arguments = append(a.arguments, strings.Fields(parameter)[0])
	}
	fmt.Fprintf(&a.stubs, "\n//go:noescape\nfunc %sNEON(%s)\n", name, parameters)
	fmt.Fprintf(&a.code, "\nTEXT ·%sNEON(SB), NOSPLIT, $0-%d\n", name, 8*len(a.arguments))
}

func (a *assembler) argument(name string) string {
	return fmt.Sprintf("%s+%d(FP)", name, 8*slices.Index(a.arguments, name))
}

// loadArgument copies a pointer or an integer to a register.
func (a *assembler) loadArgument(name, register string) {
	a.emit("MOVD %s, %s", a.argument(name), register)
}

// broadcastArgument copies a float64 to both lanes of v.
func (a *assembler) broadcastArgument(name string, v vector) {
	a.emit("FMOVD %s, F%d", a.argument(name), v)
	a.emit("VDUP V%d.D[0], %v", v, v)
}

func (a *assembler) label(purpose string) string {
	a.labels++
	return fmt.Sprint(purpose, a.labels)
}

func (a *assembler) place(label string) { fmt.Fprintf(&a.code, "%s:\n", label) }

// whileAtLeast repeats body, taking step from the register each time, for as long as that leaves it at zero or more.
func (a *assembler) whileAtLeast(count string, step int, body func()) {
	loop, done := a.label("loop"), a.label("done")
	a.emit("CMP $%d, %s", step, count)
	a.emit("BLT %s", done)
	a.place(loop)
	body()
	a.emit("SUB $%d, %s", step, count)
	a.emit("CMP $%d, %s", step, count)
	a.emit("BGE %s", loop)
	a.place(done)
}

// vector is the number of a register.
type vector int

func (v vector) String() string { return fmt.Sprintf("V%d.D2", int(v)) }

// group is a run of vectors that go through the same instructions side by side, which hides their latency.
type group []vector

func run(first, count int) (g group) {
	for i := range count {
		g = append(g, vector(first+i))
	}
	return g
}

// String is the list that VLD1 and VST1 take.
func (g group) String() string {
	var names []string
	for _, v := range g {
		names = append(names, v.String())
	}
	return "[" + strings.Join(names, ", ") + "]"
}

// member returns vector i. A group of one serves every i.
func (g group) member(i int) vector { return g[i%len(g)] }

// instruction is one on vectors of float64. Go's assembler lacks most of them, so they are written as words.
type instruction struct {
	name     string
	encoding uint32
}

// Each sets its destination to x op y, but for fmla, which adds x y to it.
var (
	fmla = instruction{"fmla", 0x4e60cc00}
	fmul = instruction{"fmul", 0x6e60dc00}
	fdiv = instruction{"fdiv", 0x6e60fc00}
	fsub = instruction{"fsub", 0x4ee0d400}
	fmin = instruction{"fmin", 0x4ee0f400} // keeps a NaN, as does fmax
	fmax = instruction{"fmax", 0x4e60f400}
)

// do emits an instruction for each member of dst.
func (a *assembler) do(op instruction, dst, x, y group) {
	for i, d := range dst {
		n, m := x.member(i), y.member(i)
		a.emit("WORD $0x%08x // %s v%d.2d, v%d.2d, v%d.2d", op.encoding|uint32(m<<16|n<<5|d), op.name, d, n, m)
	}
}

// sqrt works in place.
func (a *assembler) sqrt(g group) {
	for _, v := range g {
		a.emit("WORD $0x%08x // fsqrt v%d.2d, v%d.2d", 0x6ee1f800|uint32(v<<5|v), v, v)
	}
}

// set loads a constant into every lane of g.
func (a *assembler) set(g group, value float64) group {
	if !slices.Contains(a.constants, value) {
		a.constants = append(a.constants, value)
	}
	for _, v := range g {
		a.emit("FMOVQ %d(%s), F%d", vectorBytes*slices.Index(a.constants, value), table, v)
	}
	return g
}

func (a *assembler) writeConstants() {
	a.code.WriteString("\n")
	for i := range lanes * len(a.constants) {
		fmt.Fprintf(&a.code, "DATA constants<>+%d(SB)/8, $0x%016x\n", 8*i, math.Float64bits(a.constants[i/lanes]))
	}
	fmt.Fprintf(&a.code, "GLOBL constants<>(SB), RODATA|NOPTR, $%d\n", vectorBytes*len(a.constants))
}
