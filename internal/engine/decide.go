package engine

import (
	"errors"
	"math"
	"slices"

	"gptui/exchange"
	"gptui/exchange/decimal"
	"gptui/journal/record"
	"gptui/risk"
)

// want is a position that a book's gate asks for on one bar of a close.
type want struct {
	risk.Opportunity
	bar    int  // its index in the close
	trades bool // the bar is live, and in the books' currency
	size   risk.Size
}

// decide runs each model-driven book's gate on the new forecasts and places its orders. A bar that
// is not live is judged as a backtest would judge it, and places none. There is a Decision for each
// bar, which is empty if that has no forecast.
func (p *Portfolio) decide(bars []ClosedBar) []record.Decision {
	decisions := slices.Grow(p.decisions[:0], len(bars))[:len(bars)]
	p.decisions = decisions
	clear(decisions)
	first := true
	for _, b := range p.books {
		switch {
		case b.policy.Role == risk.RoleModel:
			p.decideFor(b, first, bars, decisions)
			first = false
		case b.plan != nil:
			p.followPlan(b, bars, decisions)
		}
	}
	return decisions
}

func (p *Portfolio) decideFor(b *book, first bool, bars []ClosedBar, decisions []record.Decision) {
	var wants []want
	halted := b.Halts.Any()
	for i := range bars {
		bar, d := &bars[i], &decisions[i]
		side, reason := risk.Flat, risk.Rule("")
		if p.closing[i].forecast != nil {
			if first {
				d.Time, d.Symbol, d.Checks = bar.OpenTime, bar.Symbol, p.checks(b, p.closing[i], bar.Phase == record.PhaseLive)
			}
			side, reason = b.policy.Decide(d.Checks, halted, bar.Forecast.Mean)
			if first {
				d.Side, d.Reason = side, reason
			} else if side != risk.Flat || halted != d.Halted() {
				d.Others = append(d.Others, record.Verdict{Book: b.Name, Side: side, Reason: reason, Halted: halted})
			}
		}
		live := bar.Phase == record.PhaseLive
		if side != risk.Flat {
			trades := live && p.symbols[bar.Symbol].market.TradesIn(p.currency)
			wants = append(wants, want{Opportunity: p.opportunity(p.closing[i]), bar: i, trades: trades})
		} else if live {
			p.closePosition(b, bar.Symbol, risk.ReasonGate, false)
		}
	}
	if wants != nil {
		p.allocate(b, bars, wants)
	}
	for i := range wants {
		w := &wants[i]
		if d := &decisions[w.bar]; first {
			d.Size = w.size
		} else {
			d.Others[len(d.Others)-1].Size = &w.size
		}
		if w.trades {
			p.follow(b, w)
		}
	}
	for i := range bars {
		// The screen shows what the first book would trade if its gate were open.
		if d := &decisions[i]; first && d.Side == risk.Flat && p.Detail == Everything {
			d.Size = b.policy.Size(b.Stake(b.policy), p.exposure(b, d.Symbol), p.opportunity(p.closing[i]))
		}
	}
}

// checks runs a book's gate on a symbol's last bar. With no forecast, the model counts as too old.
func (p *Portfolio) checks(b *book, s *symbol, live bool) []risk.Check {
	facts := risk.Facts{
		FeedFresh: !live || s.state == exchange.StateLive, Halted: b.Halts.Any(), Tick: s.tick(),
		SettledBars: risk.SettledBars(s.recent, s.lastOutage()), ModelAgeBars: math.MaxInt32, Sigma: 1,
	}
	if f := s.forecast; f != nil {
		facts.ModelAgeBars, facts.Novelty, facts.Miscalibration, facts.Mean, facts.Sigma = f.ModelAgeBars, f.Novelty, f.Miscalibration, f.Mean, f.Sigma
		facts.Funding = s.funding.Cost(f.Mean < 0, p.now, p.now+p.interval.Span(1))
	}
	return risk.Gate{Limits: p.settings.Gate, Costs: p.settings.Costs, Policy: b.policy}.Checks(facts)
}

func (p *Portfolio) opportunity(s *symbol) risk.Opportunity {
	f := s.forecast
	short := f.Mean < 0
	return risk.Opportunity{
		Market: s.market, Price: s.last().Close, Recent: s.recent, Short: short, Cost: p.costsIn(s).RoundTrip(),
		TailMove: risk.TailMove(short, f.Bands.Lo(3), f.Bands.Hi(3)), Confidence: risk.Facts{Mean: f.Mean, Sigma: f.Sigma}.Confidence(),
	}
}

// allocate sizes all of a book's wants together. A position that is not worth resizing stays as
// it is, so the rest then share again what it really leaves.
func (p *Portfolio) allocate(b *book, bars []ClosedBar, wants []want) {
	stake := b.Stake(b.policy)
	var open []*want
	// Free lists the symbols whose present holding this close replaces.
	var free []string
	for i := range bars {
		if name := bars[i].Symbol; bars[i].Phase == record.PhaseLive && p.symbols[name].state == exchange.StateLive && b.closing(name) >= 0 {
			free = append(free, name)
		}
	}
	for i := range wants {
		if w := &wants[i]; w.trades {
			open = append(open, w)
			p.renewTailMove(b, w)
		} else {
			w.size = b.policy.Size(stake, p.exposure(b, w.Market.Symbol), w.Opportunity)
		}
	}
	for len(open) > 0 {
		except, wanted := slices.Clone(free), make([]risk.Opportunity, len(open))
		for i, w := range open {
			except, wanted[i] = append(except, w.Market.Symbol), w.Opportunity
		}
		for i, size := range b.policy.Allocate(stake, p.exposure(b, except...), wanted) {
			open[i].size = size
		}
		sharing := len(open)
		if open = slices.DeleteFunc(open, func(w *want) bool { return stays(b, w) }); len(open) == sharing {
			return
		}
	}
}

// renewTailMove gives a position that goes on the same way the risk of the new forecast.
func (p *Portfolio) renewTailMove(b *book, w *want) {
	name := w.Market.Symbol
	if held := b.Positions[name]; held != nil && held.Quantity.IsNegative() == w.Short && held.TailMove != w.TailMove {
		held.TailMove = w.TailMove
		b.touch(name)
	}
}

// kept is what the book will hold of a symbol once any exit has filled.
func kept(b *book, symbol string) decimal.Decimal {
	if b.closing(symbol) >= 0 {
		return decimal.Zero
	}
	return b.Position(symbol).Quantity
}

// stays reports whether the book's position is near enough to the size that it wants.
func stays(b *book, w *want) bool {
	held := kept(b, w.Market.Symbol)
	return !held.IsZero() && !risk.WorthResizing(held, w.size.Quantity)
}

// follow orders the move from what the book holds to what its gate wants.
func (p *Portfolio) follow(b *book, w *want) {
	name, target := w.Market.Symbol, w.size.Quantity
	if stays(b, w) {
		return
	}
	if target.Sign() != kept(b, name).Sign() {
		p.closePosition(b, name, risk.ReasonGate, false)
	}
	held := kept(b, name)
	o := risk.Order{Symbol: name, Type: risk.Market, Reason: risk.ReasonResize, Quantity: target.Sub(held), From: p.now, TailMove: w.TailMove, Reference: w.Price}
	if held.IsZero() {
		o.Reason = risk.ReasonGate
	}
	if risk.Reduces(held, o.Quantity) {
		p.place(b, o)
		return
	}
	switch refusal, refused := errors.AsType[risk.Refusal](risk.CheckSize(o.Quantity, w.Price, o.Type, w.Market)); {
	case !refused:
		p.place(b, o)
	case held.IsZero() && b.Exposure(name).Value == 0: // with the caps used up elsewhere, this would be told on every bar
		p.reject(b, o, record.OrderRefused, refusal)
	}
}
