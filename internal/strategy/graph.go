package strategy

import (
	"fmt"
	"hash"
	"hash/fnv"
	"math"

	"gptui/internal/strategy/indicator"
)

// ref numbers a node, and its value in a State.
type ref int32

// none is node zero, the constant unknown. It fills the arguments that an operation does not use.
const none ref = 0

// instruction computes one node from earlier ones.
type instruction struct {
	op      operation
	field   field // which value to read
	market  int32 // whose: 0 for the rule's own symbol, and then Frame.Others from 1
	slot    int32 // which indicator
	out     ref
	a, b, c ref
	horizon horizon
}

// identity is what makes two nodes the same.
type identity struct {
	instruction
	constantBits uint64
	detail       string // a kind of constant, or an indicator with its windows
}

// needs is what a node's value depends on.
type needs struct {
	bar, forecast, position bool
	indicator               bool // other than a delay
	wholeDay                bool
	earlierBars             int
}

func (n needs) with(m needs) needs {
	return needs{
		bar: n.bar || m.bar, forecast: n.forecast || m.forecast, position: n.position || m.position,
		indicator: n.indicator || m.indicator, wholeDay: n.wholeDay || m.wholeDay,
		earlierBars: max(n.earlierBars, m.earlierBars),
	}
}

type node struct {
	needs     needs
	condition bool
	// flat is the node's value in a market that stands still at flatPrice, or unknown where that
	// says nothing. It is a constant's value, and tells which nodes are on the price scale.
	flat float64
}

const flatPrice = 1e15

func (n node) constant() bool { return !n.needs.bar && !n.needs.position }

// graph builds a Program. It adds each distinct node once, after its arguments, and computes
// constants on the spot.
type graph struct {
	program    *Program
	nodes      []node
	known      map[identity]ref
	hash       hash.Hash64
	windowBars int
}

func newGraph(program *Program) graph {
	g := graph{program: program, known: map[identity]ref{}, hash: fnv.New64a()}
	g.constant(unknown)
	return g
}

// add returns the node with an identity, which it makes if there is none.
func (g *graph) add(id identity, n node) (r ref, added bool) {
	if r, ok := g.known[id]; ok {
		return r, false
	}
	r = ref(len(g.nodes))
	g.known[id] = r
	g.nodes = append(g.nodes, n)
	fmt.Fprint(g.hash, id)

	p, step := g.program, id.instruction
	step.out = r
	switch id.op {
	case opOfSeries:
		step.slot = int32(len(p.newOfSeries))
	case opOfBars:
		step.slot = int32(len(p.newOfBars))
	}
	p.initial = append(p.initial, unknown)
	switch {
	case n.needs.position:
		p.onPosition = append(p.onPosition, step)
	case n.needs.bar:
		p.onBar = append(p.onBar, step)
	default:
		p.initial[r] = n.flat
	}
	return r, true
}

func (g *graph) constant(x float64) ref { return g.typedConstant(x, false) }

func (g *graph) typedConstant(x float64, condition bool) ref {
	if math.IsNaN(x) {
		x = unknown // processors differ in the bits of a NaN
	}
	id := identity{instruction: instruction{op: opConstant}, constantBits: math.Float64bits(x)}
	if condition {
		id.detail = "condition"
	}
	r, _ := g.add(id, node{flat: x, condition: condition})
	return r
}

// pure adds a pure operation on up to three nodes.
func (g *graph) pure(op operation, args ...ref) ref {
	var all [3]ref
	copy(all[:], args)
	a, b, c := g.nodes[all[0]], g.nodes[all[1]], g.nodes[all[2]]
	n := node{needs: a.needs.with(b.needs).with(c.needs), flat: op.apply(a.flat, b.flat, c.flat)}
	switch op {
	case opGreater, opAtLeast, opEqual, opAnd, opOr, opNot:
		n.condition = true
	case opChoose:
		n.condition = b.condition && c.condition
	case opOtherwise:
		n.condition = a.condition && b.condition
	}
	if n.constant() {
		return g.typedConstant(n.flat, n.condition)
	}
	r, _ := g.add(identity{instruction: instruction{op: op, a: all[0], b: all[1], c: all[2]}}, n)
	return r
}

// read adds a node that reads a field, given its flat value.
func (g *graph) read(step instruction, flat float64) ref {
	own := needs{bar: step.op != opPosition, forecast: step.op == opForecast, position: step.op == opPosition}
	if step.market != 0 {
		flat = unknown // another symbol's price is not on this one's scale
	}
	r, _ := g.add(identity{instruction: step}, node{needs: own.with(g.nodes[step.a].needs), flat: flat})
	return r
}

// indicatorSpec describes one use of an indicator.
type indicatorSpec struct {
	name        string // with its windows, to tell it from every other
	windowBars  int    // that it stores
	earlierBars int    // that it needs before the present one to be warm
	flat        float64
	delay       bool
	wholeDay    bool
}

func (s indicatorSpec) node(input needs) node {
	needs := input.with(needs{bar: true, indicator: !s.delay, wholeDay: s.wholeDay})
	needs.earlierBars += s.earlierBars
	return node{needs: needs, flat: s.flat}
}

// ofSeries adds an indicator of the node x.
func (g *graph) ofSeries(x ref, spec indicatorSpec, create func() indicator.OfSeries) ref {
	n := spec.node(g.nodes[x].needs)
	n.condition = spec.delay && g.nodes[x].condition
	r, added := g.add(identity{instruction: instruction{op: opOfSeries, a: x}, detail: spec.name}, n)
	if added {
		g.program.newOfSeries = append(g.program.newOfSeries, create)
		g.windowBars += spec.windowBars
	}
	return r
}

// ofBars adds an indicator of a market's bars.
func (g *graph) ofBars(market int32, spec indicatorSpec, create func() indicator.OfBars) ref {
	if market != 0 && spec.flat != 0 {
		spec.flat = unknown
	}
	r, added := g.add(identity{instruction: instruction{op: opOfBars, market: market}, detail: spec.name}, spec.node(needs{}))
	if added {
		g.program.newOfBars = append(g.program.newOfBars, create)
	}
	return r
}
