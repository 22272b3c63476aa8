// Package basket forecasts a weighted sum of several symbols' log returns, from the records of their own forecasts.
package basket

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gptui/exchange"
	"gptui/journal/record"
	"gptui/risk/joint"
)

// Symbol is what a basket's rows are named.
const Symbol = "basket"

// Weight is one symbol's part in a basket. A negative one is a short.
type Weight struct {
	Symbol string
	Weight float64
}

// maxWeight keeps the squares of the weights finite.
const maxWeight = 1e15

// Parse reads weights such as "BTCUSDT=1,ETHUSDT=-1". Each symbol must be one of those that there are bars for.
func Parse(text string, symbols []string) ([]Weight, error) {
	var weights []Weight
	for part := range strings.SplitSeq(text, ",") {
		name, number, _ := strings.Cut(part, "=")
		name = strings.TrimSpace(name)
		if !slices.Contains(symbols, name) {
			name = exchange.NormalSymbol(name)
		}
		weight, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
		switch {
		case err != nil || weight == 0 || !(math.Abs(weight) <= maxWeight):
			return nil, fmt.Errorf("%q is not a symbol and a weight other than zero, such as BTCUSDT=1 or ETHUSDT=-0.5", part)
		case !slices.Contains(symbols, name):
			return nil, fmt.Errorf("there are no bars for %q, only for %s", name, strings.Join(symbols, ", "))
		case slices.ContainsFunc(weights, func(w Weight) bool { return w.Symbol == name }):
			return nil, fmt.Errorf("%s is named twice", name)
		}
		weights = append(weights, Weight{name, weight})
	}
	return weights, nil
}

// Basket turns records into the basket's forecasts.
type Basket struct {
	holdBars  []int
	emit      func(barOpen exchange.Time, symbol string, p record.Path) error
	window    joint.Window
	positions []joint.Position
	places    map[string]int // in positions and forecasts
	// forecasts holds each symbol's latest, and made counts those that are from the bar of newest.
	forecasts []record.Prediction
	newest    exchange.Time
	made      int
}

// New returns a basket that calls emit for each holding time, on each bar for which all its
// symbols have a forecast. The paths have a mean, a sigma and bands, but no lows and highs.
func New(weights []Weight, holdBars []int, emit func(barOpen exchange.Time, symbol string, p record.Path) error) *Basket {
	b := &Basket{holdBars: holdBars, emit: emit, places: map[string]int{}, forecasts: make([]record.Prediction, len(weights))}
	for i, w := range weights {
		b.places[w.Symbol] = i
		b.positions = append(b.positions, joint.Position{Symbol: w.Symbol, Value: w.Weight})
	}
	return b
}

// Write takes a backtest's records, in order.
func (b *Basket) Write(records ...record.Record) error {
	for _, rec := range records {
		switch r := rec.(type) {
		case record.Outcome:
			b.window.Add(r.Time, r.Symbol, r.Model.Miss)
		case record.Forecast:
			if err := b.add(r); err != nil {
				return err
			}
		}
	}
	return nil
}

// add relies on a symbol's outcome coming before its next forecast, so that
// the window is complete when the last forecast of a close comes.
func (b *Basket) add(f record.Forecast) error {
	place, member := b.places[f.Symbol]
	if !member {
		return nil
	}
	if f.Time != b.newest {
		b.newest, b.made = f.Time, 0
	}
	b.forecasts[place] = f.Prediction
	b.made++
	if b.made != len(b.forecasts) {
		return nil
	}
	for _, bars := range b.holdBars {
		if err := b.emit(f.Time, Symbol, b.over(bars)); err != nil {
			return err
		}
	}
	return nil
}

func (b *Basket) over(holdBars int) record.Path {
	sum := record.Path{Bars: holdBars}
	for i := range b.positions {
		own, p := b.forecasts[i].Over(holdBars), &b.positions[i]
		p.Moves, p.Sigma = own.Bands, own.Sigma
		sum.Mean += p.Value * own.Mean
	}
	risk := b.window.Risk(b.positions)
	sum.Bands, sum.Sigma = risk.Bands, risk.Sigma
	return sum
}
