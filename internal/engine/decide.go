package engine

import (
	"math"

	"gptui/exchange"
	"gptui/journal"
	"gptui/risk"
)

// decide runs each automatic book's gate on the symbol's new forecast. A bar that is not
// live is judged as a backtest would judge it, and places no order.
func (d *Desk) decide(s *symbol) {
	f, name := s.forecast, s.market.Symbol
	live := f.Phase == journal.PhaseLive
	facts := risk.Facts{
		FeedFresh:   !live || s.state == exchange.StateLive,
		SettledBars: risk.SettledBars(s.recent, d.interval), ModelAgeBars: f.ModelAgeBars,
		Novelty: f.Novelty, Miscalibration: f.Miscalibration, Mean: f.Mean, Sigma: f.Sigma,
	}
	short := f.Mean < 0
	chance := risk.Opportunity{
		Market: s.market, Price: s.recent[len(s.recent)-1].Close, Recent: s.recent,
		Short: short, TailMove: risk.TailMove(short, f.Bands.Lo(3), f.Bands.Hi(3)),
	}
	decision := journal.Decision{Time: f.Time, Symbol: name}
	for _, b := range d.books {
		if !b.automatic() {
			continue
		}
		facts.Halted = b.account.Halts.Any()
		checks := b.gate.Checks(facts)
		side, reason := b.gate.Decide(checks, f.Mean)

		var size risk.Size
		if side != risk.Flat || b.name == risk.Main {
			chance.Equity, chance.Others = b.account.Stake(b.gate.Policy), b.exposure(d.listed, name)
			size = b.gate.Policy.Size(facts.Confidence(), chance)
		}
		if b.name == risk.Main {
			decision.Side, decision.Reason, decision.Checks, decision.Size = side, reason, checks, size
		} else {
			decision.Others = append(decision.Others, journal.Verdict{Book: b.name, Side: side, Reason: reason})
		}
		if live && s.market.TradesIn(d.currency) {
			b.follow(side, size, chance)
		}
	}
	d.out = append(d.out, decision)
	if live && decision.Side != risk.Flat && s.reason != "" {
		d.tell(journal.KindGate, name, "gate opened %s: mean %+.1f bp, sigma %.1f bp, size %+.1f%%",
			decision.Side, 1e4*f.Mean, 1e4*f.Sigma, 100*decision.Size.Share)
	}
	s.reason = decision.Reason
}

// follow orders the move from what the book holds to what its gate wants.
func (b *book) follow(side risk.Side, size risk.Size, chance risk.Opportunity) {
	name := chance.Market.Symbol
	if side == risk.Flat || size.Quantity.Sign() != b.quantity(name).Sign() {
		b.close(name, risk.ReasonGate, false)
	}
	// With the caps used up by other symbols, an order would only be refused on every bar.
	if side == risk.Flat || chance.Others.Value > 0 && b.quantity(name).IsZero() && !risk.MeetsMinimum(size.Quantity, chance.Price, chance.Market) {
		return
	}
	if held := b.quantity(name); held.IsZero() || risk.WorthResizing(held, size.Quantity) {
		b.orders[name] = order{target: size.Quantity, value: math.Abs(size.Share) * chance.Equity, tailMove: chance.TailMove}
	} else {
		b.edit(name).TailMove = chance.TailMove
	}
}
