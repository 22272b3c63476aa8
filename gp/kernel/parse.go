package kernel

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Input describes one column of the data to Parse.
type Input struct {
	Name string
	// Scale is what the column was divided by when it was standardised. Zero means 1.
	Scale float64
	// Seconds is how long one unit of the column lasted before that. Zero means 1.
	Seconds float64
	// NamedOnly keeps the column from kernels that name no inputs, as suits a clock.
	NamedOnly bool
}

// Limits on what Parse accepts.
const (
	MaxExpression = 1000 // bytes
	// MaxParts bounds the kernels in an expression. Each component of a spectral mixture counts once, and once more for each of its inputs.
	MaxParts = 64
)

// Parse builds the kernel that an expression describes, over the given columns:
//
//	matern32 + periodic(time, period=24h) * rbf(time)
//
// The kernels are rbf, matern12, matern32, matern52, rq, linear, periodic, spectral and constant, joined
// by +, * and parentheses. A kernel acts on the inputs that it names, or on all. Double quotes
// enclose a name that is not a plain word.
//
// The settings are variance, length, period, alpha (of rq) and components (of spectral, 2 by default).
// setting=value holds a hyperparameter fixed; setting~value starts the search there, under a log-normal prior.
// Lengths and periods are in the input's units before scaling, or are durations that end in s, m, h, d or w.
//
// An error is one line that gives the position of the mistake.
func Parse(expression string, inputs []Input) (Kernel, error) {
	if len(expression) > MaxExpression {
		return nil, fmt.Errorf("kernel: the expression is %d bytes long; the limit is %d", len(expression), MaxExpression)
	}
	p := &parser{lexer: lexer{source: expression}, inputs: inputs}
	p.advance()
	k, err := p.sum()
	if err == nil && p.token.kind != tokenEnd {
		return nil, p.errorAt(p.token, "expected + or *")
	}
	return k, err
}

// makers holds the kernels by name. A spectral mixture is remade once its size is known.
var makers = map[string]func(...int) Kernel{
	"rbf": RBF, "matern12": Matern12, "matern32": Matern32, "matern52": Matern52,
	"rq": RationalQuadratic, "linear": Linear, "periodic": Periodic,
	"spectral": func(inputs ...int) Kernel { return SpectralMixture(1, inputs...) },
	"constant": func(...int) Kernel { return Constant() },
}

type parser struct {
	lexer
	inputs []Input
	parts  int
}

// setting is name=value or name~value.
type setting struct {
	name, value token
	fixed       bool
}

func (p *parser) sum() (Kernel, error)     { return p.chain("+", p.product, Sum) }
func (p *parser) product() (Kernel, error) { return p.chain("*", p.factor, Product) }

func (p *parser) chain(operator string, operand func() (Kernel, error), join func(Kernel, ...Kernel) Kernel) (Kernel, error) {
	var operands []Kernel
	for more := true; more; more = p.accept(operator) {
		k, err := operand()
		if err != nil {
			return nil, err
		}
		operands = append(operands, k)
	}
	return join(operands[0], operands[1:]...), nil
}

func (p *parser) factor() (Kernel, error) {
	if p.accept("(") {
		k, err := p.sum()
		if err == nil && !p.accept(")") {
			return nil, p.errorAt(p.token, "expected +, * or )")
		}
		return k, err
	}
	name := p.token
	if name.kind != tokenWord || makers[strings.ToLower(name.text)] == nil {
		return nil, p.errorAt(name, "expected a kernel: one of %s", strings.Join(slices.Sorted(maps.Keys(makers)), ", "))
	}
	p.advance()
	inputs, settings, err := p.arguments()
	if err != nil {
		return nil, err
	}
	return p.build(name, inputs, settings)
}

// arguments reads the list in parentheses after a kernel's name, if there is one.
func (p *parser) arguments() (inputs []int, settings []setting, err error) {
	if !p.accept("(") || p.accept(")") {
		return nil, nil, nil
	}
	for more := true; more; more = p.accept(",") {
		name := p.token
		if name.kind != tokenWord && name.kind != tokenQuoted {
			return nil, nil, p.errorAt(name, "expected an input or a setting")
		}
		p.advance()
		if fixed := p.accept("="); fixed || p.accept("~") {
			if slices.ContainsFunc(settings, func(s setting) bool { return s.name.text == name.text }) {
				return nil, nil, p.errorAt(name, "this setting is given twice")
			}
			settings = append(settings, setting{name, p.token, fixed})
			p.advance()
			continue
		}
		input := slices.IndexFunc(p.inputs, func(in Input) bool { return in.Name == name.text })
		if input < 0 {
			return nil, nil, p.errorAt(name, "no such input; there are %s", p.inputNames())
		}
		if slices.Contains(inputs, input) {
			return nil, nil, p.errorAt(name, "this input is named twice")
		}
		inputs = append(inputs, input)
	}
	if !p.accept(")") {
		return nil, nil, p.errorAt(p.token, "expected a comma or )")
	}
	return inputs, settings, nil
}

func (p *parser) inputNames() string {
	const shown = 32
	var names []string
	for _, in := range p.inputs[:min(shown, len(p.inputs))] {
		names = append(names, fmt.Sprintf("%.40q", in.Name))
	}
	if len(p.inputs) > shown {
		names = append(names, fmt.Sprintf("and %d more", len(p.inputs)-shown))
	}
	return cmp.Or(strings.Join(names, ", "), "none")
}

func (p *parser) build(name token, inputs []int, settings []setting) (Kernel, error) {
	kind := strings.ToLower(name.text)
	if kind == "constant" && len(inputs) > 0 {
		return nil, p.errorAt(name, "constant takes no inputs")
	}
	if len(inputs) == 0 {
		inputs = slices.DeleteFunc(All(len(p.inputs)), func(i int) bool { return p.inputs[i].NamedOnly })
	}
	if len(inputs) == 0 && kind != "constant" {
		return nil, p.errorAt(name, "this kernel has no inputs: name some")
	}
	components, parts := 0, 1
	if kind == "spectral" {
		var err error
		if components, settings, err = p.components(settings); err != nil {
			return nil, err
		}
		parts = components * (1 + len(inputs))
	}
	p.parts += parts
	if p.parts > MaxParts {
		return nil, p.errorAt(name, "the kernel has over %d parts: use fewer kernels, or fewer spectral components and inputs", MaxParts)
	}
	k := makers[kind](inputs...)
	if components > 1 {
		k = SpectralMixture(components, inputs...)
	}
	for _, s := range settings {
		if err := p.apply(s, kind, k.Params()); err != nil {
			return nil, err
		}
	}
	return k, nil
}

// components takes the size of a spectral mixture out of its settings.
func (p *parser) components(settings []setting) (int, []setting, error) {
	i := slices.IndexFunc(settings, func(s setting) bool { return s.name.text == "components" })
	if i < 0 {
		return 2, settings, nil
	}
	count, duration, ok := settings[i].value.number()
	if !ok || duration || count > MaxParts || count != float64(int(count)) {
		return 0, nil, p.errorAt(settings[i].value, "expected a small whole number of components")
	}
	return int(count), slices.Delete(settings, i, i+1), nil
}

// apply gives a setting to every hyperparameter of its name.
func (p *parser) apply(s setting, kind string, params []*Param) error {
	var known []string
	for _, param := range params {
		_, name, _ := strings.Cut(param.Name, ".")
		known = append(known, name)
		if name != s.name.text {
			continue
		}
		value, duration, ok := s.value.number()
		hasUnit := param.InInputUnits()
		switch {
		case !ok:
			return p.errorAt(s.value, "expected a positive number, such as 0.5 or 24h")
		case duration && !hasUnit:
			return p.errorAt(s.value, "the %s of %s is a plain number, not a duration", name, kind)
		case duration:
			value /= cmp.Or(p.inputs[param.Input].Seconds, 1)
		}
		if hasUnit {
			value /= cmp.Or(p.inputs[param.Input].Scale, 1)
		}
		param.Set(value)
		param.Fixed = s.fixed
		if !s.fixed {
			param.Prior = LogNormal(value, 1)
		}
	}
	if !slices.Contains(known, s.name.text) {
		if kind == "spectral" {
			known = append(known, "components")
		}
		slices.Sort(known)
		return p.errorAt(s.name, "%s has no such setting; it has %s", kind, strings.Join(slices.Compact(known), ", "))
	}
	return nil
}
