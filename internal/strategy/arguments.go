package strategy

import (
	"math"
	"strings"

	"github.com/expr-lang/expr/ast"

	"gptui/internal/text"
)

func (f function) signature(name string) string {
	var arguments []string
	for _, a := range f.arguments {
		arguments = append(arguments, string(a))
	}
	return name + "(" + strings.Join(arguments, ", ") + ")"
}

// call checks a function's arguments and adds it.
func (c *compiler) call(at ast.Node, name string, arguments []ast.Node) ref {
	f, ok := functions[name]
	if _, isValue := sources[name]; !ok && isValue {
		return c.fail(at, "%s is a value: write it without brackets, or %[1]s[1] for the bar before", name)
	}
	if !ok {
		return c.fail(at, "unknown function %q%s", name, didYouMean(name, functionNames()))
	}
	if len(arguments) != len(f.arguments) {
		return c.fail(at, "wrong number of arguments: write %s", f.signature(name))
	}
	checked := call{market: c.market}
	for i, tree := range arguments {
		switch f.arguments[i] {
		case argNumber, argSigmas:
			checked.x = append(checked.x, c.number(tree))
		case argSeries, argPrice:
			checked.x = append(checked.x, c.series(tree, name))
		case argHorizon:
			checked.horizon = c.horizon(tree)
		default:
			checked.n = append(checked.n, c.bars(tree, 1))
		}
	}
	if c.err != nil {
		return none
	}
	return f.build(&c.graph, checked)
}

// delayed compiles x[n].
func (c *compiler) delayed(n *ast.MemberNode) ref {
	x, bars := c.series(n.Node, "an earlier value"), c.bars(n.Property, 0)
	if c.err != nil {
		return none
	}
	return c.delay(x, bars)
}

// series compiles a value that is known when the bar closes, whatever the book holds.
func (c *compiler) series(tree ast.Node, of string) ref {
	r := c.number(tree)
	if c.nodes[r].needs.position {
		return c.fail(tree, "%s cannot take the position, which has no history", of)
	}
	return r
}

// bars compiles a constant whole number of bars.
func (c *compiler) bars(tree ast.Node, least float64) int {
	n := c.nodes[c.number(tree)]
	switch {
	case c.err != nil:
	case !n.constant():
		c.fail(tree, "a number of bars must be made of numbers and params, and %s changes from bar to bar", tree)
	case n.flat < 0 && least == 0:
		c.fail(tree, "a rule cannot see a later bar: the bar before is [1]")
	case n.flat != math.Trunc(n.flat) || n.flat < least || n.flat > MaxWindowBars:
		c.fail(tree, "a number of bars must be whole, from %v to %d, and this is %v", least, MaxWindowBars, n.flat)
	default:
		return int(n.flat)
	}
	return 0
}

func (c *compiler) horizon(tree ast.Node) horizon {
	quoted, ok := tree.(*ast.StringNode)
	if !ok {
		return horizon{bars: c.bars(tree, 1)}
	}
	length, err := text.ParseDuration(quoted.Value)
	if err != nil || length <= 0 || length > maxHorizon {
		c.fail(tree, `a horizon is a length of time up to a year, such as "15m", "4h", "1d" or "2w", or a number of bars`)
	}
	return horizon{length: length}
}
