package engine

import (
	"math"

	"gptui/exchange"
	"gptui/internal/page"
	"gptui/journal"
	"gptui/risk"
)

// bar scores the last forecast, marks the books, tests their limits, and decides on the new forecast.
func (d *Desk) bar(in journal.Bar, model Modelled) {
	s := d.symbols[in.Symbol]
	d.now = in.OpenTime
	if last, found := d.LastBar(in.Symbol); found {
		if missing := (in.OpenTime-last)/d.interval.Span(1) - 1; missing > 0 {
			d.tell(journal.KindGap, in.Symbol, "no data for the last %s", page.Counted(int(missing), "bar"))
		}
	}
	s.remember(in.Bar)
	d.score(s, in, model.Outcome)
	d.startDayOf(d.books)

	d.now = in.OpenTime + d.interval.Span(1)
	for _, b := range d.books {
		delete(b.orders, in.Symbol)
		if b.positions[in.Symbol] != nil {
			b.mark(in, s.liveSince)
		}
		d.testLimits(b, in.Phase != journal.PhaseLive)
	}
	d.startDay()

	s.forecast = model.Forecast
	if s.forecast != nil {
		d.out = append(d.out, *s.forecast)
		d.decide(s)
		return
	}
	for _, b := range d.books {
		if b.automatic() {
			b.close(in.Symbol, risk.ReasonGate, false)
		}
	}
}

func (s *symbol) remember(bar exchange.Bar) {
	s.recent = append(s.recent, bar)
	s.recent = s.recent[max(len(s.recent)-risk.RecentBars, 0):]
	s.barsSinceTally++
}

func (d *Desk) score(s *symbol, in journal.Bar, outcome *journal.Outcome) {
	if outcome != nil {
		d.out = append(d.out, *outcome)
		s.tally.Add(*outcome, s.reason)
		if in.Phase == journal.PhaseLive && math.Abs(outcome.Model.Miss) > 3 {
			d.tell(journal.KindMiss, in.Symbol, "moved %+.1f bp, a %.1f-sigma miss", 1e4*outcome.Return, math.Abs(outcome.Model.Miss))
		}
	}
	if s.barsSinceTally >= journal.TallyEveryBars && s.tally.Outcomes > 0 {
		d.out = append(d.out, s.tally.Clone())
		s.barsSinceTally = 0
	}
}

// mark values the book's position at a close. If quotes were missed during the bar, it
// checks the position's plan against the bar instead.
func (b *book) mark(in journal.Bar, liveSince exchange.Time) {
	away := in.Phase != journal.PhaseLive
	p := b.edit(in.Symbol)
	b.account.Mark(p, risk.Decimal(in.Close), away)
	b.changed = true
	if reason := p.EndedByBar(in.Bar); reason != "" && (away || liveSince > in.OpenTime) {
		b.close(in.Symbol, reason, true)
	}
	if away {
		b.absent(in.Symbol)
	}
}

func (d *Desk) testLimits(b *book, late bool) {
	peak := b.account.Peak
	tripped := b.account.TestLimits(b.gate.Policy)
	b.changed = b.changed || tripped.Any() || !peak.Equal(b.account.Peak)
	if tripped.DailyLoss {
		d.tell(journal.KindHalt, "", "%s lost %g%% today: flattening, and no entries until 00:00 UTC", b.name, percent(b.gate.Policy.DailyLoss))
	}
	if tripped.Drawdown {
		d.tell(journal.KindHalt, "", "%s is %g%% under its peak: flattening, and no entries until that is cleared", b.name, percent(b.gate.Policy.MaxDrawdown))
	}
	if tripped.Any() {
		b.flatten(risk.ReasonLossLimit, late)
	}
}
