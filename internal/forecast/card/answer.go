// Package card answers one question about a forecast, for people and as JSON.
package card

import (
	"math"
	"time"

	"gptui/exchange"
	"gptui/journal/record"
	"gptui/risk"
)

// Question is what is asked of the forecast made at the close of a series' last bar.
type Question struct {
	Series   exchange.Series
	Forecast record.Prediction
	// Hold is the holding time by the clock, and HoldBars the bars that trade in it.
	Hold     time.Duration
	HoldBars int
	Levels   []float64 // prices
	// Stop and Target are prices, or 0. They lie on the sides of the close that Short implies.
	Stop, Target float64
	Short        bool
	Costs        risk.Costs
	// Simulated says that the prices are not a real market's, and Closes that it shuts for nights or weekends.
	Simulated, Closes bool
	// Frozen says that trading has stopped or only just resumed, and that Forecast is the widest since before then.
	Frozen bool
}

// Answer is the reply. Mean, Sigma and the Edges that it embeds are log returns from Price.
type Answer struct {
	Symbol      string    `json:"symbol"`
	Interval    string    `json:"interval"`
	Time        time.Time `json:"time"` // of the close
	Simulated   bool      `json:"simulated"`
	Price       float64   `json:"price"`
	HorizonBars int       `json:"horizon_bars"`
	Mean        float64   `json:"mean"`
	Sigma       float64   `json:"sigma"`
	Edges
	Prices     Edges   `json:"prices"`
	Volatility float64 `json:"volatility"`
	Young      bool    `json:"young"`
	Unreliable bool    `json:"unreliable"`
	Frozen     bool    `json:"frozen"`
	Levels     []Level `json:"levels"`
	*Trade

	asked Question
}

// Edges are a path's bands, and its lows and highs by their chance in percent.
type Edges struct {
	Lo3    float64 `json:"lo3"`
	Lo2    float64 `json:"lo2"`
	Lo1    float64 `json:"lo1"`
	Hi1    float64 `json:"hi1"`
	Hi2    float64 `json:"hi2"`
	Hi3    float64 `json:"hi3"`
	Low2   float64 `json:"low2"`
	Low10  float64 `json:"low10"`
	Low50  float64 `json:"low50"`
	High50 float64 `json:"high50"`
	High10 float64 `json:"high10"`
	High2  float64 `json:"high2"`
}

// Level is a price and the chance of touching it.
type Level struct {
	Price  float64 `json:"price"`
	Chance float64 `json:"chance"`
}

// Trade is how a position with a stop or a target would end.
type Trade struct {
	Side        risk.Side `json:"side"`
	Stop        float64   `json:"stop,omitempty"`
	Target      float64   `json:"target,omitempty"`
	StopFirst   float64   `json:"stop_first"`
	TargetFirst float64   `json:"target_first"`
	Neither     float64   `json:"neither"`
	// Cost is that of entering and leaving at the market, and Expected the result after it. Both are shares of the position.
	Cost     float64 `json:"cost"`
	Expected float64 `json:"expected"`
}

// Answer works out the reply. The series must have a bar.
func (q Question) Answer() Answer {
	last, path := q.Series.Bars[len(q.Series.Bars)-1], q.Forecast.Over(q.HoldBars)
	toward := func(price float64) float64 {
		if price == 0 {
			return 0
		}
		return math.Log(price / last.Close)
	}
	a := Answer{
		Symbol: q.Series.Symbol, Interval: q.Series.Interval.String(), Time: (last.OpenTime + q.Series.Interval.Span(1)).UTC(),
		Simulated: q.Simulated, Price: last.Close, HorizonBars: path.Bars, Mean: path.Mean, Sigma: path.Sigma,
		Volatility: path.Volatility, Young: path.Young, Unreliable: path.Unreliable, Frozen: q.Frozen, Levels: []Level{}, asked: q,
	}
	a.Edges, a.Prices = edgesOf(&path, func(logReturn float64) float64 { return logReturn }), edgesOf(&path, a.priceAt)
	for _, price := range q.Levels {
		a.Levels = append(a.Levels, Level{price, path.Touch(toward(price))})
	}
	if q.Stop == 0 && q.Target == 0 {
		return a
	}
	odds := path.Race(toward(q.Stop), toward(q.Target))
	side, gain := risk.Long, odds.Expected
	if q.Short {
		side, gain = risk.Short, -gain
	}
	recent := q.Series.Bars[max(0, len(q.Series.Bars)-risk.RecentBars):]
	cost := q.Costs.WithSpread(risk.Tick(exchange.Market{}, recent)).RoundTrip()
	a.Trade = &Trade{side, q.Stop, q.Target, odds.StopFirst, odds.TargetFirst, odds.Neither, cost, gain - cost}
	return a
}

func (a Answer) priceAt(logReturn float64) float64 { return a.Price * math.Exp(logReturn) }

func edgesOf(p *record.Path, as func(logReturn float64) float64) Edges {
	b := p.Bands
	return Edges{
		as(b.Lo(3)), as(b.Lo(2)), as(b.Lo(1)), as(b.Hi(1)), as(b.Hi(2)), as(b.Hi(3)),
		as(p.Lows[2]), as(p.Lows[1]), as(p.Lows[0]), as(p.Highs[0]), as(p.Highs[1]), as(p.Highs[2]),
	}
}
