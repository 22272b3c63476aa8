package strategy

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
)

// compiler checks syntax trees and adds them to a graph. It keeps the first mistake and from then
// on adds nothing more, so that its methods need not return errors.
type compiler struct {
	graph
	params map[string]float64

	// These describe the expression in hand.
	source Expression
	parts  []part
	depth  int
	market int32 // the symbol whose values bare names mean
	err    *Error
}

func (c *compiler) compile(source Expression) (expression, error) {
	c.source, c.parts = source, nil
	root := c.parse()
	result := c.number(root)
	if c.err == nil && source.Condition && !c.nodes[result].condition {
		c.fail(root, "this is a number, and a rule must be true or false: compare it with something")
	}
	if c.err != nil {
		return expression{}, c.err
	}
	return expression{result: result, readsPosition: c.nodes[result].needs.position, parts: c.parts}, nil
}

func (c *compiler) parse() ast.Node {
	source := c.source.Source
	if strings.TrimSpace(source) == "" {
		c.failAt(0, "the expression is empty")
		return nil
	}
	if utf8.RuneCountInString(source) > MaxCharacters {
		c.failAt(MaxCharacters, "an expression may have at most %d characters", MaxCharacters)
		return nil
	}
	tree, err := parser.Parse(source)
	if err != nil {
		mistake := &file.Error{Message: err.Error()}
		errors.As(err, &mistake)
		if mistake.Message == "unexpected token EOF" {
			c.failAt(len(source), "the expression ends too soon")
		} else {
			c.failAt(mistake.From, "%s", plainSyntaxError(mistake.Message))
		}
		return nil
	}
	return tree.Node
}

// plainSyntaxError rewords the parser's message for the commonest slips.
func plainSyntaxError(message string) string {
	token, unexpected := strings.CutPrefix(message, "unexpected token ")
	_, quoted, _ := strings.Cut(strings.TrimSuffix(token, ")"), "(")
	switch {
	case strings.HasPrefix(message, "bad number"):
		return message + `: a length of time or a symbol goes in quotes, as in "1d" and "1INCHUSDT".close`
	case !unexpected || quoted == "":
		return message
	case quoted == `"="`:
		return "write == to compare"
	case strings.EqualFold(quoted, `"and"`) && quoted != `"and"`, quoted == `"&"`:
		return "write and"
	case strings.EqualFold(quoted, `"or"`) && quoted != `"or"`:
		return "write or"
	}
	return "unexpected " + quoted
}

func (c *compiler) failAt(offset int, format string, args ...any) ref {
	if c.err == nil {
		column := 1 + min(max(offset, 0), utf8.RuneCountInString(c.source.Source))
		c.err = &Error{Expression: c.source, Column: column, Problem: fmt.Sprintf(format, args...)}
	}
	return none
}

func (c *compiler) fail(at ast.Node, format string, args ...any) ref {
	return c.failAt(at.Location().From, format, args...)
}

// number compiles any value, and lists it among the expression's parts. A condition counts as 1 or 0.
func (c *compiler) number(tree ast.Node) ref {
	if c.err != nil {
		return none
	}
	if len(c.parts) == MaxParts {
		return c.fail(tree, "an expression may have at most %d parts", MaxParts)
	}
	at := len(c.parts)
	c.parts = append(c.parts, part{depth: c.depth})
	c.depth++
	r := c.translate(tree)
	c.depth--
	if c.windowBars > MaxWindowBars {
		c.fail(tree, "the windows may hold at most %d bars together", MaxWindowBars)
	}
	if c.err == nil {
		c.parts[at] = part{text: tree.String(), depth: c.depth, node: r, condition: c.nodes[r].condition}
	}
	return r
}

func (c *compiler) condition(tree ast.Node, of string) ref {
	r := c.number(tree)
	if c.err == nil && !c.nodes[r].condition {
		hint := "compare it with something"
		if of == "not" {
			hint = "write not (a > b), with the brackets"
		}
		return c.fail(tree, "%q needs true or false, and %s is a number: %s", of, tree, hint)
	}
	return r
}

func (c *compiler) translate(tree ast.Node) ref {
	switch n := tree.(type) {
	case *ast.IntegerNode:
		return c.constant(float64(n.Value))
	case *ast.FloatNode:
		return c.constant(n.Value)
	case *ast.BoolNode:
		return c.typedConstant(truthOf(n.Value, true), true)
	case *ast.IdentifierNode:
		return c.name(n, n.Value)
	case *ast.UnaryNode:
		return c.unary(n)
	case *ast.BinaryNode:
		return c.binary(n)
	case *ast.ConditionalNode:
		return c.pure(opChoose, c.condition(n.Cond, "?"), c.number(n.Exp1), c.number(n.Exp2))
	case *ast.MemberNode:
		if name, ok := n.Property.(*ast.StringNode); ok {
			return c.within(n.Node, func() ref { return c.name(n, name.Value) })
		}
		return c.delayed(n)
	case *ast.BuiltinNode: // a name that the parser knows, such as abs or sum
		return c.call(n, n.Name, n.Arguments)
	case *ast.PredicateNode: // how the parser wraps the second argument of sum
		return c.translate(n.Node)
	case *ast.CallNode:
		if method, ok := n.Callee.(*ast.MemberNode); ok {
			return c.within(method.Node, func() ref { return c.call(n, method.Property.(*ast.StringNode).Value, n.Arguments) })
		}
		return c.call(n, n.Callee.String(), n.Arguments)
	case *ast.StringNode:
		return c.fail(n, `text can only be a horizon, as in sigma("1d"), or a symbol, as in "BTC-USD".close`)
	}
	return c.fail(tree, "rules have only numbers, conditions, operators and functions")
}

func (c *compiler) name(at ast.Node, name string) ref {
	if value, ok := c.params[name]; ok {
		return c.constant(value)
	}
	if slices.Contains(valueNames(), name) {
		r := c.value(name, c.market)
		if c.market != 0 && c.nodes[r].needs.position {
			return c.fail(at, "a rule can read only its own symbol's position")
		}
		return r
	}
	if f, ok := functions[name]; ok {
		return c.fail(at, "%s is a function: write %s", name, f.signature(name))
	}
	names := slices.Concat(slices.Sorted(maps.Keys(c.params)), valueNames(), []string{"true", "false"})
	return c.fail(at, "unknown name %q%s", name, didYouMean(name, names))
}

// within compiles with bare names meaning another symbol's values.
func (c *compiler) within(owner ast.Node, compile func() ref) ref {
	var symbol string
	switch n := owner.(type) {
	case *ast.StringNode:
		symbol = n.Value
	case *ast.IdentifierNode:
		if _, param := c.params[n.Value]; !param && !slices.Contains(valueNames(), n.Value) {
			symbol = n.Value
		}
	}
	if symbol == "" {
		return c.fail(owner, "only a symbol can stand before a dot, as in ETHUSDT.close; an earlier value is close[1]")
	}
	if !slices.Contains(c.program.symbols, symbol) {
		c.program.symbols = append(c.program.symbols, symbol)
		fmt.Fprintln(c.hash, symbol)
	}
	outer := c.market
	c.market = int32(1 + slices.Index(c.program.symbols, symbol))
	r := compile()
	c.market = outer
	return r
}

func (c *compiler) unary(n *ast.UnaryNode) ref {
	switch n.Operator {
	case "-":
		return c.pure(opSubtract, c.constant(0), c.number(n.Node))
	case "+":
		return c.number(n.Node)
	}
	return c.pure(opNot, c.condition(n.Node, "not"))
}

var binaryOperations = map[string]operation{
	"+": opAdd, "-": opSubtract, "*": opMultiply, "/": opDivide, "%": opRemainder, "^": opPower, "**": opPower,
	">": opGreater, ">=": opAtLeast, "<": opGreater, "<=": opAtLeast, "==": opEqual, "!=": opEqual,
	"and": opAnd, "&&": opAnd, "or": opOr, "||": opOr, "??": opOtherwise,
}

func (c *compiler) binary(n *ast.BinaryNode) ref {
	op, ok := binaryOperations[n.Operator]
	switch {
	case n.Operator == "in":
		return c.among(n)
	case !ok:
		return c.fail(n, "rules have no operator %s", n.Operator)
	case op == opAnd || op == opOr:
		return c.pure(op, c.condition(n.Left, n.Operator), c.condition(n.Right, n.Operator))
	}
	left, right := c.number(n.Left), c.number(n.Right)
	switch n.Operator {
	case "<", "<=":
		return c.pure(op, right, left)
	case "!=":
		return c.pure(opNot, c.pure(op, left, right))
	}
	return c.pure(op, left, right)
}

// among compiles `x in [a, b]` and `x in a..b`.
func (c *compiler) among(n *ast.BinaryNode) ref {
	x := c.number(n.Left)
	if span, ok := n.Right.(*ast.BinaryNode); ok && span.Operator == ".." {
		from, wholeFrom := span.Left.(*ast.IntegerNode)
		to, wholeTo := span.Right.(*ast.IntegerNode)
		if wholeFrom && wholeTo && from.Value > to.Value {
			return c.fail(from, "a range runs upward, so nothing is in this one: to wrap around, write %[1]s >= %[2]s or %[1]s <= %[3]s", n.Left, from, to)
		}
		return c.pure(opAnd, c.pure(opAtLeast, x, c.number(span.Left)), c.pure(opAtLeast, c.number(span.Right), x))
	}
	list, ok := n.Right.(*ast.ArrayNode)
	if !ok {
		return c.fail(n, `"in" needs a list such as [6, 7], or a range such as 1..5`)
	}
	found := c.typedConstant(0, true)
	for _, item := range list.Nodes {
		found = c.pure(opOr, found, c.pure(opEqual, x, c.number(item)))
	}
	return found
}
