package strategy

import (
	"fmt"
	"maps"
	"slices"

	"gptui/internal/strategy/indicator"
)

// argument names a function's argument in messages, and says what it may be.
type argument string

const (
	argNumber  argument = "x"       // any value
	argSeries  argument = "series"  // any value but the position
	argPrice   argument = "price"   // likewise
	argHorizon argument = "horizon" // a length of time in quotes, or a constant number of bars
	argSigmas  argument = "k"       // any value
	// These are constant whole numbers of bars.
	argWindow argument = "n"
	argFast   argument = "fast"
	argSlow   argument = "slow"
	argSignal argument = "signal"
)

// call is a function's checked arguments: the values in x and the windows in n, each in order.
type call struct {
	x       []ref
	n       []int
	horizon horizon
	market  int32
}

type function struct {
	arguments []argument
	build     func(g *graph, c call) ref
}

// settleEMA and settleWilder are the windows' worth of bars after which an average keeps e⁻¹⁰ of its start.
const (
	settleEMA    = 5
	settleWilder = 10
)

var functions = map[string]function{
	"sma":     windowed((*graph).sma),
	"ema":     windowed(func(g *graph, x ref, n int) ref { return g.ema(x, n, 0) }),
	"sum":     windowed((*graph).sum),
	"stdev":   windowed((*graph).stdev),
	"highest": windowed((*graph).highest),
	"lowest":  windowed((*graph).lowest),
	"rsi":     windowed((*graph).rsi),
	"roc":     windowed((*graph).roc),
	"zscore": windowed(func(g *graph, x ref, n int) ref {
		return g.pure(opDivide, g.pure(opSubtract, x, g.sma(x, n)), g.stdev(x, n))
	}),
	"bb_upper": bollinger(opAdd),
	"bb_lower": bollinger(opSubtract),

	"macd": {[]argument{argSeries, argFast, argSlow}, (*graph).macd},
	"macd_signal": {[]argument{argSeries, argFast, argSlow, argSignal}, func(g *graph, c call) ref {
		return g.ema(g.macd(c), c.n[2], 0)
	}},
	"macd_hist": {[]argument{argSeries, argFast, argSlow, argSignal}, func(g *graph, c call) ref {
		return g.pure(opSubtract, g.macd(c), g.ema(g.macd(c), c.n[2], 0))
	}},

	"atr":      fromBars("atr", 1+settleWilder, 0, indicator.NewATR),
	"plus_di":  fromBars("plus_di", 1+settleWilder, unknown, indicator.NewPlusDI),
	"minus_di": fromBars("minus_di", 1+settleWilder, unknown, indicator.NewMinusDI),
	"adx":      fromBars("adx", 4+settleWilder, unknown, indicator.NewADX), // it averages an average
	"vwap":     {[]argument{argWindow}, (*graph).rollingVWAP},

	"crossover":  {[]argument{argSeries, argSeries}, func(g *graph, c call) ref { return g.crossover(c.x[0], c.x[1]) }},
	"crossunder": {[]argument{argSeries, argSeries}, func(g *graph, c call) ref { return g.crossover(c.x[1], c.x[0]) }},

	"abs":   arithmetic(opAbs, argNumber),
	"sqrt":  arithmetic(opSqrt, argNumber),
	"log":   arithmetic(opLog, argNumber),
	"exp":   arithmetic(opExp, argNumber),
	"round": arithmetic(opRound, argNumber),
	"floor": arithmetic(opFloor, argNumber),
	"min":   arithmetic(opMin, argNumber, argNumber),
	"max":   arithmetic(opMax, argNumber, argNumber),

	"touch": {[]argument{argPrice, argHorizon}, func(g *graph, c call) ref {
		return g.read(instruction{op: opForecast, field: fieldTouch, market: c.market, horizon: c.horizon, a: c.x[0]}, unknown)
	}},
}

// Each value of the forecast is also a function of a horizon.
func init() {
	for name, from := range sources {
		if from.op == opForecast {
			functions[name] = function{[]argument{argHorizon}, func(g *graph, c call) ref {
				return g.read(instruction{op: opForecast, field: from.field, market: c.market, horizon: c.horizon}, from.flat)
			}}
		}
	}
}

func functionNames() []string { return slices.Sorted(maps.Keys(functions)) }

func arithmetic(op operation, arguments ...argument) function {
	return function{arguments, func(g *graph, c call) ref { return g.pure(op, c.x...) }}
}

func windowed(build func(g *graph, x ref, n int) ref) function {
	return function{[]argument{argSeries, argWindow}, func(g *graph, c call) ref { return build(g, c.x[0], c.n[0]) }}
}

func bollinger(side operation) function {
	return function{[]argument{argSeries, argWindow, argSigmas}, func(g *graph, c call) ref {
		x, n := c.x[0], c.n[0]
		return g.pure(side, g.sma(x, n), g.pure(opMultiply, c.x[1], g.stdev(x, n)))
	}}
}

func fromBars[T indicator.OfBars](name string, windowsToWarm int, flat float64, create func(n int) T) function {
	return function{[]argument{argWindow}, func(g *graph, c call) ref {
		n := c.n[0]
		spec := indicatorSpec{name: fmt.Sprint(name, n), earlierBars: windowsToWarm * n, flat: flat}
		return g.ofBars(c.market, spec, func() indicator.OfBars { return create(n) })
	}}
}

// lastN describes an indicator of exactly the last n values.
func lastN(name string, n int, flat float64) indicatorSpec {
	return indicatorSpec{name: fmt.Sprint(name, n), windowBars: n, earlierBars: n - 1, flat: flat}
}

func (g *graph) sma(x ref, n int) ref {
	return g.ofSeries(x, lastN("sma", n, g.nodes[x].flat), func() indicator.OfSeries { return indicator.NewSMA(n) })
}

func (g *graph) sum(x ref, n int) ref {
	return g.ofSeries(x, lastN("sum", n, float64(n)*g.nodes[x].flat), func() indicator.OfSeries { return indicator.NewSum(n) })
}

func (g *graph) stdev(x ref, n int) ref {
	return g.ofSeries(x, lastN("stdev", n, 0), func() indicator.OfSeries { return indicator.NewStdev(n) })
}

func (g *graph) highest(x ref, n int) ref {
	return g.ofSeries(x, lastN("highest", n, g.nodes[x].flat), func() indicator.OfSeries { return indicator.NewHighest(n) })
}

func (g *graph) lowest(x ref, n int) ref {
	return g.ofSeries(x, lastN("lowest", n, g.nodes[x].flat), func() indicator.OfSeries { return indicator.NewLowest(n) })
}

func (g *graph) roc(x ref, n int) ref {
	spec := indicatorSpec{name: fmt.Sprint("roc", n), windowBars: n, earlierBars: n}
	return g.ofSeries(x, spec, func() indicator.OfSeries { return indicator.NewROC(n) })
}

func (g *graph) delay(x ref, n int) ref {
	if n == 0 {
		return x
	}
	spec := indicatorSpec{name: fmt.Sprint("delay", n), windowBars: n, earlierBars: n, flat: g.nodes[x].flat, delay: true}
	return g.ofSeries(x, spec, func() indicator.OfSeries { return indicator.NewDelay(n) })
}

func (g *graph) ema(x ref, n, skip int) ref {
	spec := indicatorSpec{name: fmt.Sprint("ema", n, skip), earlierBars: skip + (1+settleEMA)*n, flat: g.nodes[x].flat}
	return g.ofSeries(x, spec, func() indicator.OfSeries { return indicator.NewEMA(n, skip) })
}

func (g *graph) rsi(x ref, n int) ref {
	spec := indicatorSpec{name: fmt.Sprint("rsi", n), earlierBars: (1 + settleWilder) * n, flat: unknown}
	return g.ofSeries(x, spec, func() indicator.OfSeries { return indicator.NewRSI(n) })
}

// macd follows TA-Lib, which takes the windows in either order and starts both averages on one bar.
func (g *graph) macd(c call) ref {
	fast, slow := min(c.n[0], c.n[1]), max(c.n[0], c.n[1])
	return g.pure(opSubtract, g.ema(c.x[0], fast, slow-fast), g.ema(c.x[0], slow, 0))
}

func (g *graph) rollingVWAP(c call) ref {
	typical, volume := g.value("typical", c.market), g.value("volume", c.market)
	vwap := g.pure(opDivide, g.sum(g.pure(opMultiply, typical, volume), c.n[0]), g.sum(volume, c.n[0]))
	g.nodes[vwap].flat = g.nodes[typical].flat
	return vwap
}

func (g *graph) crossover(a, b ref) ref {
	above := g.pure(opGreater, a, b)
	return g.pure(opAnd, above, g.pure(opNot, g.delay(above, 1)))
}
