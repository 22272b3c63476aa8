// Package ticket works out the operator's own orders: what was typed, the size that the book's
// limits allow, and the odds and the stakes of the position that would follow. It reads a view of
// the session and changes nothing. The engine checks each order again when it is placed.
package ticket

import (
	"math"
	"slices"
	"time"

	"gptui/exchange"
	"gptui/internal/view"
	"gptui/journal/record"
	"gptui/risk"
	"gptui/risk/joint"
)

// Desk is one book at one moment.
type Desk struct {
	Session *view.Session
	Book    *risk.Book
	Now     exchange.Time
	// Ticker gives the market in a symbol. A quote that is not Valid means that there is none.
	Ticker func(symbol string) exchange.Ticker
}

func (d Desk) policy() risk.Policy { return d.Session.Start.Settings.Books[d.Book.Name] }

func (d Desk) costs() risk.Costs { return d.Session.Start.Settings.Costs }

// lastQuote is the market in a symbol or, failing that, the one assumed at its last close.
func (d Desk) lastQuote(symbol string) exchange.Quote {
	if quote := d.Ticker(symbol).Quote; quote.Valid() {
		return quote
	}
	return d.costs().QuoteAround(d.Session.Symbol(symbol).Last().Close)
}

// barsUntil is the number of bars to a deadline. With none, risk is judged over a day.
func (d Desk) barsUntil(deadline exchange.Time) int {
	var plan risk.Plan
	if deadline > 0 {
		plan.Hold = max(deadline.Sub(d.Now), time.Second)
	}
	return plan.HoldBars(d.Session.Interval)
}

// Outlook is the forecast that a ticket or a position is judged by.
type Outlook struct {
	record.Path
	// Doubt names the check that the newest forecast fails, if any. The path is then the widest
	// since the bands were last sound, so that bands which have collapsed cannot raise a size.
	Doubt risk.Rule
}

// Outlook returns a symbol's outlook over the time that some bars take by the clock, or nil if it has no forecast.
func (d Desk) Outlook(name string, clockBars int) *Outlook {
	symbol := d.Session.Symbol(name)
	newest := symbol.Last().Forecast
	if newest == nil {
		return nil
	}
	bars := d.Session.Traded(symbol, clockBars)
	o := &Outlook{Path: newest.Over(bars), Doubt: d.Session.Doubt(symbol, d.Now)}
	if o.Doubt == "" {
		return o
	}
	// A market goes quiet for some bars before a check fails, so those are no guide either.
	soundBars := d.Session.Start.Settings.Gate.SettleBars
	for _, bar := range slices.Backward(symbol.Bars) {
		if bar.Forecast == nil {
			continue
		}
		o.widen(bar.Forecast.Over(bars))
		if bar.Doubt() == "" {
			soundBars--
		}
		if soundBars < 0 {
			break
		}
	}
	return o
}

func (o *Outlook) widen(other record.Path) {
	o.Sigma = max(o.Sigma, other.Sigma)
	for k := range 3 {
		o.Bands[k], o.Bands[3+k] = min(o.Bands[k], other.Bands[k]), max(o.Bands[3+k], other.Bands[3+k])
		o.Lows[k], o.Highs[k] = min(o.Lows[k], other.Lows[k]), max(o.Highs[k], other.Highs[k])
	}
}

// Risk is what a book's positions and resting entries may lose together, with costs.
type Risk struct {
	joint.Risk
	Symbols []string // in the order of Shares; a symbol's position comes before its resting entries
	Budget  float64  // for TailLoss; zero if the book has none
}

// Risk returns the book's joint risk, each position being held until its deadline, or else for a day.
func (d Desk) Risk() Risk { return d.riskOf(d.holdings("")) }

func (d Desk) riskOf(holdings []joint.Position) Risk {
	r := Risk{Risk: d.Session.Returns.Risk(holdings), Budget: d.policy().TailBudget * d.Book.Stake(d.policy())}
	for _, holding := range holdings {
		r.Symbols = append(r.Symbols, holding.Symbol)
	}
	return r
}

// holdings lists what the book could come to hold of every symbol but one.
func (d Desk) holdings(except string) (holdings []joint.Position) {
	for _, symbol := range d.Session.Watched() {
		if symbol.Symbol != except && d.Book.Involves(symbol.Symbol) {
			held := d.Book.Position(symbol.Symbol)
			value := held.Quantity.Float() * d.lastQuote(symbol.Symbol).Mid()
			outlook := d.Outlook(symbol.Symbol, d.barsUntil(held.Exits.Until))
			holdings = append(holdings, d.withResting(d.position(symbol.Symbol, value, outlook))...)
		}
	}
	return holdings
}

// withResting is the most that the book could hold of a symbol: a position, with all its resting buys or all its sells.
func (d Desk) withResting(held joint.Position) []joint.Position {
	buys, sells := d.resting(held.Symbol, false), d.resting(held.Symbol, true)
	if math.Abs(held.Value+valueOf(sells)) > math.Abs(held.Value+valueOf(buys)) {
		return append([]joint.Position{held}, sells...)
	}
	return append([]joint.Position{held}, buys...)
}

// resting lists the book's resting entries on one side of a symbol, each with its own holding time.
func (d Desk) resting(symbol string, short bool) (entries []joint.Position) {
	for _, o := range d.Book.Orders {
		if o.Symbol == symbol && !o.Exit && o.Buys() != short {
			entries = append(entries, d.position(symbol, o.Quantity.Float()*o.Price, d.Outlook(symbol, o.Plan.HoldBars(d.Session.Interval))))
		}
	}
	return entries
}

func valueOf(holdings []joint.Position) (value float64) {
	for _, holding := range holdings {
		value += holding.Value
	}
	return value
}

// position describes a holding to package joint. With no forecast, only its costs are known.
func (d Desk) position(symbol string, value float64, outlook *Outlook) joint.Position {
	quote := d.lastQuote(symbol)
	costs := d.costs()
	if quote.Valid() {
		costs = costs.WithSpread((quote.Ask - quote.Bid) / quote.Mid())
	}
	p := joint.Position{Symbol: symbol, Value: value, Cost: costs.RoundTrip()}
	if outlook != nil {
		p.Moves, p.Sigma = joint.Moves(outlook.Bands), outlook.Sigma
	}
	return p
}

// LossRoom is how much more the book may lose before a limit closes it, and which limit that is.
// The cause is empty if it has none.
func (d Desk) LossRoom() (room float64, limit record.Cause) {
	policy, equity, dayStart := d.policy(), d.Book.Equity.Float(), d.Book.DayStart.Float()
	if d.Book.Day < exchange.Day.Floor(d.Now) {
		dayStart = equity
	}
	if policy.DailyLoss > 0 {
		room, limit = equity-dayStart*(1-policy.DailyLoss), record.CauseDailyLoss
	}
	underPeak := equity - d.Book.Peak.Float()*(1-policy.MaxDrawdown)
	if policy.MaxDrawdown > 0 && (limit == "" || underPeak < room) {
		room, limit = underPeak, record.CauseDrawdown
	}
	return room, limit
}
