// Package sweep trades every combination of some settings on the same bars, with the engine
// of a live session, and judges what choosing the best of them is worth.
package sweep

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gptui/exchange/decimal"
	"gptui/internal/config"
	"gptui/risk"
)

// MaxTrials limits the combinations of one sweep.
const MaxTrials = 10_000

var errTooMany = fmt.Errorf("a sweep has at most %d combinations: take larger steps", MaxTrials)

// Axis is a setting and the values that it takes.
type Axis struct {
	Key    string   `json:"key"`
	Values []string `json:"values"`
}

// rangePattern matches FROM:TO:STEP, where a unit such as % may follow the numbers.
var rangePattern = regexp.MustCompile(`^(-?[\d.]{1,20})([^:]*):(-?[\d.]{1,20})([^:]*)(?::([\d.]{1,20})([^:]*))?$`)

// ParseAxis reads KEY=FROM:TO:STEP or KEY=A,B,C.
func ParseAxis(given string) (axis Axis, err error) {
	key, values, _ := strings.Cut(given, "=")
	axis.Key, values = strings.TrimSpace(key), strings.TrimSpace(values)
	if strings.Contains(values, ":") {
		axis.Values, err = stepThrough(values)
		return axis, err
	}
	for value := range strings.SplitSeq(values, ",") {
		if value = strings.TrimSpace(value); value == "" {
			return axis, errors.New("write KEY=FROM:TO:STEP or KEY=A,B,C, as in trend.fast=20:300:20")
		}
		if !slices.Contains(axis.Values, value) {
			axis.Values = append(axis.Values, value)
		}
	}
	return axis, nil
}

func stepThrough(written string) (values []string, err error) {
	invalid := errors.New("write a range as FROM:TO:STEP in one unit, rising, as in 20:300:20 or 1%:5%:0.5%")
	parts := rangePattern.FindStringSubmatch(written)
	if parts == nil {
		return nil, invalid
	}
	unit := cmp.Or(parts[2], parts[4], parts[6])
	for _, each := range []string{parts[2], parts[4], parts[6]} {
		if each != "" && each != unit {
			return nil, invalid
		}
	}
	from, fromErr := decimal.Parse(parts[1])
	to, toErr := decimal.Parse(parts[3])
	step, stepErr := decimal.Parse(cmp.Or(parts[5], "1"))
	if errors.Join(fromErr, toErr, stepErr) != nil || !step.IsPositive() || to.LessThan(from) {
		return nil, invalid
	}
	for value := from; !value.GreaterThan(to); value = value.Add(step) {
		if values = append(values, value.String()+unit); len(values) > MaxTrials {
			return nil, errTooMany
		}
	}
	return values, nil
}

// literal is a value as both TOML and JSON write it.
func literal(value string) json.RawMessage {
	if number, err := strconv.ParseFloat(value, 64); err == nil && !math.IsInf(number, 0) && !math.IsNaN(number) {
		return strconv.AppendFloat(nil, number, 'g', -1, 64)
	}
	if value == "true" || value == "false" {
		return []byte(value)
	}
	quoted, _ := json.Marshal(value) // any string can be written
	return quoted
}

// Grid is every combination of some axes, for one book. The last axis changes fastest.
type Grid struct {
	Book   string
	Axes   []Axis
	trials []trial
}

// trial is one combination.
type trial struct {
	values []string // one for each axis
	policy risk.Policy
	costs  risk.Costs
}

// NewGrid checks every combination against a resolved config. The axes name the book; where they
// hold only costs, it is the given one, or else the first with a rule or signals, or else the first of all.
func NewGrid(c config.Config, axes []Axis, book string) (Grid, error) {
	count := 1
	for i, axis := range axes {
		owner, err := c.BookOf(axis.Key)
		switch {
		case err != nil:
			return Grid{}, err
		case owner != "" && book != "" && owner != book:
			return Grid{}, fmt.Errorf("a sweep is of one book, not of %s and %s", book, owner)
		case slices.ContainsFunc(axes[:i], func(earlier Axis) bool { return earlier.Key == axis.Key }):
			return Grid{}, fmt.Errorf("%s is swept twice", axis.Key)
		}
		if book, count = cmp.Or(book, owner), count*len(axis.Values); count > MaxTrials {
			return Grid{}, errTooMany
		}
	}
	g := Grid{Book: cmp.Or(book, c.FirstBook(risk.RoleRule), c.FirstBook(risk.RoleSignal), c.BookNames()[0]), Axes: axes}
	if _, known := c.Books[g.Book]; !known {
		return Grid{}, fmt.Errorf("there is no book %.40q: the books are %s", g.Book, strings.Join(c.BookNames(), ", "))
	}
	for number := range count {
		values, literals := make([]string, len(axes)), map[string]string{}
		for i := len(axes) - 1; i >= 0; i-- {
			values[i], number = axes[i].Values[number%len(axes[i].Values)], number/len(axes[i].Values)
			literals[axes[i].Key] = string(literal(values[i]))
		}
		changed, err := c.With(literals)
		if err != nil {
			return Grid{}, fmt.Errorf("with %s: %w", g.describe(values), err)
		}
		g.trials = append(g.trials, trial{values, changed.Books[g.Book], changed.Costs})
	}
	return g, nil
}

func (g Grid) describe(values []string) string {
	pairs := make([]string, len(values))
	for i, value := range values {
		pairs[i] = g.label(i) + " = " + value
	}
	return strings.Join(pairs, ", ")
}

// label is the last part of an axis's key.
func (g Grid) label(axis int) string {
	key := g.Axes[axis].Key
	return key[strings.LastIndex(key, ".")+1:]
}
