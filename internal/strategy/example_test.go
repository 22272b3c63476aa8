package strategy_test

import (
	"fmt"
	"strings"

	"gptui/exchange"
	"gptui/internal/strategy"
)

func Example() {
	long := strategy.Expression{Name: "long", Source: "sma(close, fast) > sma(close, 2*fast) and side <= 0", Condition: true}
	program, err := strategy.Compile([]strategy.Expression{long}, map[string]float64{"fast": 2})
	if err != nil {
		fmt.Println(err)
		return
	}
	state := program.NewState()
	for _, price := range []float64{10, 9, 11, 12} {
		state.Step(strategy.Frame{Bar: &exchange.Bar{Close: price}, Interval: exchange.Hour})
	}
	fmt.Println(state.Truth(0, strategy.Position{}) == strategy.True, program.WarmupBars(exchange.Hour), program.Overlays())
	for _, part := range state.Explain(0, strategy.Position{}) {
		fmt.Printf("%s%s: %s\n", strings.Repeat(". ", part.Depth), part.Text, part.ValueText())
	}
	// Output:
	// true 4 [sma(close, fast) sma(close, 2 * fast)]
	// sma(close, fast) > sma(close, 2 * fast) and side <= 0: true
	// . sma(close, fast) > sma(close, 2 * fast): true
	// . . sma(close, fast): 11.5
	// . . . close: 12
	// . . . fast: 2
	// . . sma(close, 2 * fast): 10.5
	// . . . close: 12
	// . . . 2 * fast: 4
	// . . . . fast: 2
	// . side <= 0: true
	// . . side: 0
}
