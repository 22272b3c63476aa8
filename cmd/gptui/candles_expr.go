package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"runtime"
	"slices"

	"gptui/exchange"
	"gptui/exchange/candles"
	"gptui/internal/config"
	"gptui/internal/runner"
	"gptui/internal/strategy"
	"gptui/journal/record"
)

// exprColumns are the columns that --expr adds. There may be none.
type exprColumns struct {
	sources []string
	program *strategy.Program
	others  []*candles.Stream // one for each symbol that the program names
}

func compileColumns(sources []string) (*exprColumns, error) {
	var expressions []strategy.Expression
	for _, source := range sources {
		expressions = append(expressions, strategy.Expression{Name: "--expr", Source: source})
	}
	program, err := strategy.Compile(expressions, nil)
	return &exprColumns{sources: sources, program: program}, err
}

// findOthers finds the symbols that the expressions name, and checks that the bars suit them.
func (c *exprColumns) findOthers(streams []*candles.Stream) error {
	for _, symbol := range c.program.Symbols() {
		at := slices.IndexFunc(streams, func(s *candles.Stream) bool { return s.Symbol == exchange.NormalSymbol(symbol) })
		if at < 0 {
			return fmt.Errorf("--expr reads %q, and there are no bars of it: add its file, and leave out --symbol", symbol)
		}
		c.others = append(c.others, streams[at])
	}
	for _, s := range streams {
		if len(c.others) > 0 && s.Interval != c.others[0].Interval {
			return fmt.Errorf("--expr cannot line up the %s bars of %s with the %s bars of %s: resample with --interval",
				s.Interval, s.Symbol, c.others[0].Interval, c.others[0].Symbol)
		}
		if c.program.ReadsForecasts() && s.Interval == exchange.Month {
			return fmt.Errorf("--expr reads forecasts, and there are none for the monthly bars of %s", s.Symbol)
		}
	}
	return nil
}

func (c *exprColumns) write(ctx context.Context, w io.Writer, streams []*candles.Stream) error {
	out, values := candles.NewWriter(w, c.sources...), make([]float64, len(c.sources))
	for _, s := range streams {
		err := c.walk(ctx, s, func(bar *exchange.Bar, state *strategy.State) error {
			for i := range values {
				values[i] = state.Value(i, strategy.Position{})
			}
			return out.Write(s.Symbol, *bar, values...)
		})
		if err != nil {
			return err
		}
	}
	return out.Flush()
}

// latestValue is an expression, or a part of one, on a symbol's last bar. Value is nil if it is unknown.
type latestValue struct {
	Symbol     string        `json:"symbol,omitempty"`
	Expression string        `json:"expression"`
	Depth      int           `json:"depth,omitempty"`
	Value      *float64      `json:"value"`
	Parts      []latestValue `json:"parts,omitempty"`
}

func (c *exprColumns) latest(ctx context.Context, streams []*candles.Stream) (all []latestValue, err error) {
	if len(c.sources) == 0 {
		return nil, nil
	}
	for _, s := range streams {
		var last *strategy.State
		if err := c.walk(ctx, s, func(_ *exchange.Bar, state *strategy.State) error { last = state; return nil }); err != nil {
			return nil, err
		}
		for i, source := range c.sources {
			var parts []latestValue
			for _, part := range last.Explain(i, strategy.Position{}) {
				each := latestValue{Expression: part.Text, Depth: part.Depth}
				if !math.IsNaN(part.Value) {
					each.Value = &part.Value
				}
				parts = append(parts, each)
			}
			all = append(all, latestValue{Symbol: s.Symbol, Expression: source, Value: parts[0].Value, Parts: parts[1:]})
		}
	}
	return all, nil
}

// walk runs the program over a symbol's bars, and visits those that are not just its warm-up.
func (c *exprColumns) walk(ctx context.Context, s *candles.Stream, visit func(*exchange.Bar, *strategy.State) error) error {
	others := make([]follower, len(c.others))
	for i, other := range c.others {
		next, stop := iter.Pull2(c.markets(ctx, other))
		defer stop()
		others[i].next = next
	}
	state := c.program.NewState()
	frame := strategy.Frame{Interval: s.Interval, Others: make([]strategy.Market, len(others))}
	for own, err := range c.markets(ctx, s) {
		for i := 0; i < len(others) && err == nil; i++ {
			frame.Others[i], err = others[i].upTo(own.Bar.OpenTime)
		}
		if err != nil {
			return err
		}
		frame.Bar, frame.Prediction = own.Bar, own.Prediction
		state.Step(frame)
		if own.Bar.OpenTime < s.First {
			continue
		}
		if err := visit(own.Bar, state); err != nil {
			return err
		}
	}
	return nil
}

// markets yields a symbol's bars, with the default model's forecasts if the program reads any.
func (c *exprColumns) markets(ctx context.Context, s *candles.Stream) iter.Seq2[strategy.Market, error] {
	return func(yield func(strategy.Market, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		pool := runner.NewPool(s.Interval, false, runtime.GOMAXPROCS(0))
		defer pool.Wait()
		defer cancel()
		var model *runner.Model
		if c.program.ReadsForecasts() {
			defaults, err := config.Defaults().Resolve()
			if err == nil {
				model, err = pool.NewModel(s.First, s.Symbol, "first bar", defaults.Model)
			}
			if err != nil {
				yield(strategy.Market{}, err)
				return
			}
		}
		for bar, err := range s.Bars(s.Earlier) {
			market := strategy.Market{Bar: &bar}
			if err == nil && model != nil {
				var step runner.Step
				step, err = model.Step(ctx, record.Bar{Symbol: s.Symbol, Phase: record.PhaseLive, Bar: bar}, true)
				if step.Forecast != nil {
					market.Prediction = &step.Forecast.Prediction
				}
			}
			if !yield(market, errors.Join(err, ctx.Err())) {
				return
			}
		}
	}
}

// follower keeps another symbol in step with the one being walked.
type follower struct {
	next  func() (strategy.Market, error, bool)
	ahead strategy.Market // read, and not yet due
}

// upTo returns the last new bar that opens by a time, or the zero Market if there is none.
func (f *follower) upTo(open exchange.Time) (latest strategy.Market, err error) {
	for {
		if f.ahead.Bar == nil {
			f.ahead, err, _ = f.next()
		}
		if err != nil || f.ahead.Bar == nil || f.ahead.Bar.OpenTime > open {
			return latest, err
		}
		latest, f.ahead = f.ahead, strategy.Market{}
	}
}
