package engine

import (
	"slices"
	"strings"
	"testing"
	"time"

	"gptui/exchange"
	"gptui/exchange/decimal"
	"gptui/journal/record"
	"gptui/risk"
)

var dec = decimal.MustParse

// rig drives a portfolio with prices and forecasts of the test's choosing.
type rig struct {
	*testing.T
	*Portfolio
	settings record.Settings
	clock    exchange.Time // the open of the bar that is forming, or a time within it
	all      []record.Record
	checked  int // how much of all wantFills has seen
}

// Means for a sigma of 1%: one that opens every gate, one that is under cost, and none.
const strong, weak, none = 0.005, 0.002, 0.0

var someMidnight = exchange.Day.Span(20_000)

// newRig lists symbols whose first letter is the base asset. Only fees are charged, unless change says otherwise.
func newRig(t *testing.T, change func(*record.Settings), symbols ...string) *rig {
	r := &rig{T: t, Portfolio: NewPortfolio(exchange.Minute), clock: someMidnight}
	r.settings = record.Settings{Capital: 10_000, Gate: risk.DefaultLimits(), Costs: risk.Costs{FeeBps: 11}, Books: map[string]risk.Policy{}}
	r.settings.Gate.SettleBars = 1
	for _, name := range []string{risk.Main, risk.Eager, risk.Manual} {
		r.settings.Books[name] = risk.DefaultPolicy(name)
	}
	if change != nil {
		change(&r.settings)
	}
	r.apply(record.Start{Time: r.clock, Settings: r.settings})
	for _, name := range symbols {
		market := exchange.Market{Symbol: name, QuoteAsset: name[1:], TickSize: dec("0.0002"), StepSize: dec("0.01"), MinNotional: dec("5")}
		r.apply(record.Listing{Time: r.clock, Market: market, Watched: true})
		r.feed(name, exchange.StateLive)
	}
	return r
}

func (r *rig) keep(records []record.Record) []record.Record {
	r.all = append(r.all, records...)
	return slices.Clone(records)
}

func (r *rig) apply(input record.Input) []record.Record { return r.keep(r.Step(input)) }

func (r *rig) feed(symbol string, state exchange.State) {
	r.apply(record.Status{Time: r.clock, Status: exchange.Status{Symbol: symbol, State: state}})
}

// candle is one symbol's part of a close.
type candle struct {
	symbol                 string
	open, high, low, close float64
	mean                   float64
}

func flat(symbol string, price, mean float64) candle {
	return candle{symbol, price, price, price, price, mean}
}

// closeAt applies the bars that opened at a time.
func (r *rig) closeAt(open exchange.Time, phase record.Phase, awaited []string, candles ...candle) []record.Record {
	c := Close{Awaited: awaited}
	for _, k := range candles {
		f := record.Prediction{Mean: k.mean, Sigma: 0.01, Bands: record.Bands{-0.04, -0.02, -0.01, 0.01, 0.02, 0.04}}
		f.Ahead = []record.Horizon{{Bars: 15, Bands: f.Bands}, {Bars: 60, Bands: f.Bands}}
		c.Bars = append(c.Bars, ClosedBar{
			record.Bar{Symbol: k.symbol, Phase: phase, Bar: exchange.Bar{OpenTime: open, Open: k.open, High: k.high, Low: k.low, Close: k.close, Volume: 1e6}},
			ModelOutput{Forecast: &record.Forecast{Time: open, Symbol: k.symbol, Phase: phase, Prediction: f}},
		})
	}
	r.clock = max(r.clock, open.Add(time.Minute))
	return r.keep(r.StepClose(c))
}

func (r *rig) closeIn(phase record.Phase, candles ...candle) []record.Record {
	return r.closeAt(exchange.Minute.Floor(r.clock), phase, nil, candles...)
}

func (r *rig) live(candles ...candle) []record.Record { return r.closeIn(record.PhaseLive, candles...) }
func (r *rig) missed(candles ...candle) []record.Record {
	return r.closeIn(record.PhaseCatchUp, candles...)
}

// bar closes a live bar of AUSD at one price.
func (r *rig) bar(price, mean float64) record.Decision {
	return only[record.Decision](r.live(flat("AUSD", price, mean)))[0]
}

func (r *rig) quote(symbol string, price float64) []record.Record {
	return r.apply(record.Quote{Symbol: symbol, Quote: exchange.Quote{Time: r.clock, Bid: price, Ask: price}})
}

// command is given at a price, and is followed by a quote at that price, as in a session.
func (r *rig) command(symbol string, price float64, c record.Command) []record.Record {
	c.Time, c.Symbol, c.Bid, c.Ask = r.clock, symbol, price, price
	return append(r.apply(c), r.quote(symbol, price)...)
}

func (r *rig) order(symbol string, price float64, ticket risk.Ticket) []record.Record {
	return r.command(symbol, price, record.Command{Action: record.ActionTicket, Ticket: ticket})
}

// buy is a market ticket, which sells if the quantity is negative.
func (r *rig) buy(symbol, quantity string, price float64, plan risk.Plan) []record.Record {
	return r.order(symbol, price, risk.Ticket{Quantity: dec(quantity), Plan: plan})
}

// wantFills compares the fills since it was last called, each as "book quantity reason price".
func (r *rig) wantFills(want ...string) {
	r.Helper()
	var got []string
	for _, f := range only[record.Fill](r.all[r.checked:]) {
		text := f.Book + " " + f.Quantity.String() + " " + string(f.Reason) + " " + f.Price.RoundDown(4).String()
		if f.Late {
			text += " late"
		}
		got = append(got, text)
	}
	r.checked = len(r.all)
	if !slices.Equal(got, want) {
		r.Errorf("fills: got %q, want %q", got, want)
	}
}

func (r *rig) skipFills() { r.checked = len(r.all) }

func (r *rig) wantRefusal(records []record.Record, want risk.Cause) {
	r.Helper()
	events := only[record.Event](records)
	if len(only[record.Fill](records)) > 0 || len(events) == 0 || events[0].Kind != record.KindRefused || events[0].Refusal().Cause != want {
		r.Errorf("got %+v, want only the refusal %q", events, want)
	}
}

func (r *rig) wantSaid(words string) {
	r.Helper()
	if !slices.ContainsFunc(only[record.Event](r.all), func(e record.Event) bool { return strings.Contains(e.Text(), words) }) {
		r.Errorf("no event says %q", words)
	}
}

// restart replaces the portfolio with one rebuilt from the records. Every feed is then loading.
func (r *rig) restart() {
	restorer := NewRestorer(exchange.Minute)
	for _, next := range r.all {
		restorer.Add(next)
	}
	r.Portfolio = restorer.Portfolio()
	r.apply(record.Start{Time: r.clock, Settings: r.settings})
}

func (r *rig) manual() *risk.Book { return r.book(risk.Manual).Book }

func only[T record.Record](records []record.Record) (found []T) {
	for _, next := range records {
		if r, ok := next.(T); ok {
			found = append(found, r)
		}
	}
	return found
}
