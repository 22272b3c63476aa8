package strategy

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"gptui/exchange"
	"gptui/internal/strategy/indicator"
)

// Limits on size, which bound the time and memory that a rule can take.
const (
	MaxCharacters = 2000      // in one expression
	MaxParts      = 500       // names, numbers, operators and calls in one expression
	MaxWindowBars = 1_000_000 // in all of a Program's windows together
)

// Expression is the source of one rule.
type Expression struct {
	Name      string // such as "long"; errors begin with it
	Source    string
	Condition bool // refuse it unless it is true or false
}

// Program is a set of compiled expressions. Nothing changes it, so States on any goroutine may share it.
type Program struct {
	initial     []float64 // a value for each node: its constant, or unknown
	onBar       []instruction
	onPosition  []instruction
	newOfSeries []func() indicator.OfSeries
	newOfBars   []func() indicator.OfBars
	fingerprint uint64

	expressions []expression
	overlays    []part
	symbols     []string
	needs       needs
}

// expression is one compiled Expression. Its parts are in reading order, the whole first.
type expression struct {
	result        ref
	readsPosition bool
	parts         []part
}

// Compile compiles expressions, which may name the params. Expressions are known afterwards by
// their place in the list. A mistake in one is an *Error.
func Compile(expressions []Expression, params map[string]float64) (*Program, error) {
	for _, name := range slices.Sorted(maps.Keys(params)) {
		if slices.Contains(valueNames(), name) {
			return nil, fmt.Errorf("param %q has the name of a built-in value: rename it", name)
		}
		if math.IsNaN(finite(params[name])) {
			return nil, fmt.Errorf("param %q is %v, not a number", name, params[name])
		}
	}
	program := &Program{}
	c := compiler{graph: newGraph(program), params: params}
	for _, source := range expressions {
		compiled, err := c.compile(source)
		if err != nil {
			return nil, err
		}
		program.expressions = append(program.expressions, compiled)
		program.needs = program.needs.with(c.nodes[compiled.result].needs)
		c.addOverlays(compiled.parts)
	}
	program.fingerprint = c.hash.Sum64()
	return program, nil
}

// Symbols lists the symbols that the expressions name, as they spell them, in the order of Frame.Others.
func (p *Program) Symbols() []string { return p.symbols }

// ReadsForecasts reports whether any expression reads a forecast, of any symbol.
func (p *Program) ReadsForecasts() bool { return p.needs.forecast }

// ReadsPosition reports whether any expression reads the position.
func (p *Program) ReadsPosition() bool { return p.needs.position }

// WarmupBars is how many bars of an interval give every expression a value, and let exponential
// averages forget all but a ten-thousandth of how they began.
func (p *Program) WarmupBars(interval exchange.Interval) int {
	bars := 1 + p.needs.earlierBars
	if p.needs.wholeDay {
		bars += int(exchange.Day / interval)
	}
	return bars
}
