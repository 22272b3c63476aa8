package engine

import (
	"gptui/exchange"
	"gptui/journal/record"
	"gptui/risk"
)

// testLimits flattens and halts a book that this close takes past a loss limit.
func (p *Portfolio) testLimits(b *book, late bool) {
	if b.tested && !b.Halts.Any() {
		return
	}
	b.tested = true
	peak, until := b.Peak, b.HaltedUntil
	tripped := b.TestLimits(b.policy, p.now+p.interval.Span(1))
	b.changed = b.changed || tripped.Any() || until != b.HaltedUntil || !peak.Equal(b.Peak)
	if tripped.DailyLoss {
		p.emit(record.KindHalt, record.CauseDailyLoss, "", b.Name, record.Particulars{Limit: b.policy.DailyLoss, At: b.HaltedUntil})
	}
	switch {
	case tripped.Drawdown && b.Equity.IsPositive():
		p.emit(record.KindHalt, record.CauseDrawdown, "", b.Name, record.Particulars{Limit: b.policy.MaxDrawdown})
	case tripped.Drawdown:
		p.emit(record.KindHalt, record.CauseNoEquity, "", b.Name, record.Particulars{Amount: b.Equity})
	}
	if tripped.Any() {
		p.flatten(b, risk.ReasonLossLimit, late)
	}
}

// endDay begins a book's next trading day if one is due, and adds its last day to results.
// A book that has held and made nothing is left alone, so that it writes nothing.
func (p *Portfolio) endDay(b *book, results []record.BookResult) []record.BookResult {
	if b.LiftDailyHalt(p.now) {
		b.changed, b.tested = true, false
	}
	if p.now < b.Day+exchange.Day.Span(1) || len(b.Positions) == 0 && b.Equity.Equal(b.DayStart) {
		return results
	}
	p.endedDay = b.Day
	results = append(results, record.BookResult{Book: b.Name, Net: b.Equity.Sub(b.DayStart)})
	b.StartDay(p.now)
	b.changed = true
	return results
}

// startDay brings the day of a book that holds nothing up to date, before it trades.
func (p *Portfolio) startDay(b *book) {
	if results := p.endDay(b, nil); results != nil {
		p.emit(record.KindDaily, record.CauseDayEnded, "", "", record.Particulars{At: p.endedDay, Results: results})
	}
	b.changed = b.StartDay(p.now) || b.changed
}

// reportDay tells of the books' days that this close has ended, and of a day in which none held anything.
func (p *Portfolio) reportDay(c Close, results []record.BookResult) {
	yesterday := p.today
	if c.Bars[0].Phase != record.PhaseWarmUp && len(c.Awaited) == 0 {
		p.today = max(p.today, exchange.Day.Floor(p.now))
	}
	switch {
	case results != nil:
		p.emit(record.KindDaily, record.CauseDayEnded, "", "", record.Particulars{At: p.endedDay, Results: results})
	case yesterday < p.today && p.today-yesterday <= max(exchange.Day, p.interval).Span(1):
		p.emit(record.KindDaily, record.CauseDayEnded, "", "", record.Particulars{At: yesterday})
	}
}
