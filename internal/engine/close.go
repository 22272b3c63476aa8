package engine

import (
	"cmp"
	"math"
	"slices"

	"gptui/journal/record"
	"gptui/risk"
)

// Close is the bars of one open time, at most one for each symbol.
type Close struct {
	Bars []ClosedBar
	// Awaited lists the symbols whose bar for this time is late, and may still come in a Close of
	// its own. Any other symbol that has no bar here did not trade, and keeps its last price.
	Awaited []string
}

// ClosedBar is a bar and what its symbol's model made of it.
type ClosedBar struct {
	record.Bar
	ModelOutput
}

// recorded reports whether the bar has a forecast that the journal gets. No other may decide an order.
func (b *ClosedBar) recorded() bool { return b.Forecast != nil && !b.Unrecorded }

func (b *ClosedBar) followsClosure() bool { return b.recorded() && b.Forecast.AfterClosure }

// StepClose applies a whole close, whose bars it sorts, and returns its records as Step does. It fills the
// orders that the bars reached, marks every position, tests each book's limits once, and then decides.
func (p *Portfolio) StepClose(c Close) []record.Record {
	slices.SortFunc(c.Bars, func(a, b ClosedBar) int { return cmp.Compare(a.Symbol, b.Symbol) })
	opened := c.Bars[0].OpenTime
	closed := opened + p.interval.Span(1)
	p.out, p.now = p.out[:0], opened

	books := p.books
	if p.isHistory(c) {
		books = nil
	}
	var ended []record.BookResult
	for _, b := range books {
		if !b.Interim && !awaits(b, c) { // after a gap, or on bars longer than a day
			ended = p.endDay(b, ended)
		}
	}
	p.closing = p.closing[:0]
	for i := range c.Bars {
		p.closing = append(p.closing, p.symbols[c.Bars[i].Symbol])
	}
	p.decideAfterClosure(c.Bars)
	if p.perpetuals {
		p.fillAtOpens(c.Bars)
		for _, b := range p.books {
			b.liquidateAt, b.liquidated = p.liquidationPrices(b, c.Bars), false
		}
	}
	for i := range c.Bars {
		p.trade(p.closing[i], &c.Bars[i])
	}
	for _, b := range p.books {
		b.liquidateAt = nil
	}
	p.now, p.latestClose = closed, max(p.latestClose, closed)
	missed := slices.ContainsFunc(c.Bars, func(bar ClosedBar) bool { return bar.Phase != record.PhaseLive })
	for _, b := range books {
		if p.value(b, c) {
			if p.perpetuals && len(b.Positions) > 0 && p.callMargin(b, missed) {
				p.value(b, c)
			}
			p.testLimits(b, missed)
			ended = p.endDay(b, ended)
		}
	}
	p.reportDay(c, ended)
	decisions := p.decide(c.Bars)
	if p.Detail == BooksOnly {
		return p.flush()
	}
	p.tellTurns(c.Bars)

	// The bars are the input, so they and their forecasts go before all that they caused.
	caused := append(p.caused[:0], p.out...)
	p.out = p.out[:0]
	if len(c.Bars) > 1 || len(c.Awaited) > 0 {
		p.out = append(p.out, record.Close{Time: opened, Bars: len(c.Bars), Awaited: c.Awaited})
	}
	for i := range c.Bars {
		p.recordBar(p.closing[i], &c.Bars[i], &decisions[i])
	}
	p.out, p.caused = append(p.out, caused...), caused
	return p.flush()
}

// isHistory reports whether a close only warms models up, and so says nothing of the books' time.
func (p *Portfolio) isHistory(c Close) bool {
	return !slices.ContainsFunc(c.Bars, func(bar ClosedBar) bool { return bar.Phase != record.PhaseWarmUp || p.Involves(bar.Symbol) })
}

// awaits reports whether a bar that concerns the book is late.
func awaits(b *book, c Close) bool { return slices.ContainsFunc(c.Awaited, b.Involves) }

// trade takes one symbol's orders and positions through its bar.
func (p *Portfolio) trade(s *symbol, in *ClosedBar) {
	bar, missed := barOf(in.Bar.Bar, p.interval), in.Phase != record.PhaseLive
	if len(s.recent) > 0 && !in.followsClosure() && !in.AfterClosure {
		if missing := (in.OpenTime-s.last().OpenTime)/p.interval.Span(1) - 1; missing > 0 {
			p.now = in.OpenTime
			p.emit(record.KindGap, record.CauseMissingBars, in.Symbol, "", record.Particulars{Value: float64(missing)})
		}
	}
	p.matchBar(s, bar, matching{missed: missed, afterClosure: in.followsClosure()})
	p.addBar(s, bar.Bar)
	if in.recorded() {
		miss := 0.0
		if in.Outcome != nil {
			miss = in.Outcome.Model.Miss
		}
		p.addForecast(s, in.Forecast, miss)
	}
	p.now = bar.End
	mark := risk.Price(in.MarkPrice())
	for _, b := range p.books {
		held := b.Positions[in.Symbol]
		if held == nil {
			continue
		}
		if change := held.MarkAtClose(mark, bar.End); !change.IsZero() {
			b.Gain(change, missed)
			b.changed, b.tested = true, false
		}
		p.trailStop(b, s, bar)
		if missed && b.policy.Role == risk.RoleModel {
			p.closeAfterAbsence(b, in.Symbol)
		}
	}
}

// value reports whether a book's equity is now what it was worth at this close: none of its
// prices is late, and none is from a later bar.
func (p *Portfolio) value(b *book, c Close) (known bool) {
	next := p.now + p.interval.Span(1)
	known = b.TradedAt < next && !awaits(b, c)
	if p.latestClose >= next { // only a late bar has later ones before it
		for _, held := range b.Positions {
			known = known && held.MarkedAt < next
		}
	}
	interim := !known && len(b.Positions) > 0 && (b.changed || b.Interim)
	b.Interim, b.changed = interim, b.changed || interim != b.Interim
	return known
}

// recordBar emits a bar with its outcome, forecast and decision, and keeps the symbol's score.
func (p *Portfolio) recordBar(s *symbol, in *ClosedBar, decision *record.Decision) {
	p.out = append(p.out, in.Bar)
	if outcome := in.Outcome; outcome != nil {
		if p.Detail == Everything {
			s.tally.Add(*outcome, s.reason)
		}
		if !in.Unrecorded {
			p.out = append(p.out, *outcome)
		}
		if in.Phase == record.PhaseLive && math.Abs(outcome.Model.Miss) > 3 {
			p.out = append(p.out, record.Event{
				Time: in.OpenTime, Kind: record.KindMiss, Symbol: in.Symbol, Cause: record.CauseMove,
				Particulars: record.Particulars{Value: outcome.Return, Sigma: outcome.Model.Miss},
			})
		}
	}
	// A tally also sums up the outcomes that were not recorded, as soon as they end.
	if s.tally.Outcomes > 0 && (s.barsSinceTally >= record.TallyEveryBars || s.unrecorded && !in.Unrecorded) {
		p.out = append(p.out, s.tally.Clone())
		s.barsSinceTally = 0
	}
	s.unrecorded = in.Unrecorded
	if in.Forecast == nil {
		return
	}
	if !in.Unrecorded {
		p.out = append(p.out, *in.Forecast, *decision)
	}
	if in.Phase == record.PhaseLive && decision.Side != risk.Flat && s.reason != "" {
		p.emit(record.KindGate, record.Cause(decision.Side), in.Symbol, p.settings.FirstBook(risk.RoleModel),
			record.Particulars{Mean: in.Forecast.Mean, Sigma: in.Forecast.Sigma, Share: decision.Size.Share})
	}
	s.reason = decision.Reason
}
