// Package report folds a session's records into its results, and says in plain words
// what they show. Backtests and journals go through the same fold.
package report

import (
	"cmp"
	"slices"

	"gptui/exchange"
	"gptui/internal/research/stats"
	"gptui/journal/record"
	"gptui/risk"
	"gptui/risk/calibration"
)

// Span selects the bars that open in [From, To). Zero is no bound.
type Span struct{ From, To exchange.Time }

func (s Span) holds(t exchange.Time) bool {
	return (s.From == 0 || t >= s.From) && (s.To == 0 || t < s.To)
}

// Fold takes in records as they stream. Its memory does not grow with their number.
type Fold struct {
	header record.Header
	// span is what was asked for, and recorded runs from the first bar to the last.
	span, recorded Span

	start           record.Start           // the last before the span's end
	settingsChanged bool                   // within the span
	policies        map[string]risk.Policy // of the latest run
	gated           []string               // its model-driven books
	currency        string
	symbols         map[string]*symbol
	books           map[string]*book

	// cause is the time of the latest input, and the open time if that was a bar. What an
	// input causes belongs to the span that holds it, so a day keeps its last close.
	cause exchange.Time
	// trading is true once warm-up has ended. From then on, begin and end cover the span's inputs.
	trading, begun bool
	begin, end     exchange.Time

	bars, lateFills int
	fits            Fits
	tallies         map[record.Phase]*calibration.Tally
	calls           stats.Calls
	lossOverRival   stats.Periods // pinball loss less the baseline's
}

// symbol is what the fold remembers of one market.
type symbol struct {
	market  exchange.Market
	sigma   float64  // of the last forecast
	reasons []reason // on the last forecast
	// Buying and holding: prices since it could first be traded, and the returns between.
	first, last float64
	holding     stats.Periods
}

// reason is why a book's gate was shut. It is empty for an open one.
type reason struct {
	book *book
	rule risk.Rule
}

// NewFold starts the fold of a session. It must be given every record from the first,
// even if the span begins later.
func NewFold(header record.Header, span Span) *Fold {
	return &Fold{
		header: header, span: span,
		symbols: map[string]*symbol{}, books: map[string]*book{}, tallies: map[record.Phase]*calibration.Tally{},
	}
}

// Add takes in the next record.
func (s *Fold) Add(rec record.Record) {
	switch r := rec.(type) {
	case record.Start:
		s.started(r)
	case record.Listing:
		if len(s.symbols) == 0 {
			s.currency = r.Market.QuoteAsset
		}
		s.cause, s.symbol(r.Market.Symbol).market = r.Time, r.Market
	case record.Bar:
		s.bar(r)
	case record.FineBar:
		s.cause = s.header.Interval.Floor(r.OpenTime)
	case record.Quote:
		s.cause = r.Time
	case record.Command:
		s.cause = r.Time
	case record.Fit:
		if s.span.holds(r.Time) {
			s.fits.add(r)
		}
	case record.Forecast:
		s.symbol(r.Symbol).sigma = r.Sigma
	case record.Decision:
		s.decision(&r)
	case record.Outcome:
		s.outcome(r)
	case record.Fill:
		s.fill(r)
	case record.Equity:
		s.book(r.Book).revalue(&r.Account, s.barAt(s.cause), s.inSpan())
	}
}

func (s *Fold) inSpan() bool { return s.span.holds(s.cause) }

// barAt counts the bars from the beginning to t.
func (s *Fold) barAt(t exchange.Time) int {
	if !s.begun {
		return 0
	}
	return int(max(t-s.begin, 0) / s.header.Interval.Span(1))
}

// reach extends the period over the latest input, which lasted until the given time.
func (s *Fold) reach(until exchange.Time) {
	if !s.begun {
		s.begun, s.begin, s.end = true, s.cause, until
	}
	s.end = max(s.end, until)
}

func (s *Fold) started(r record.Start) {
	s.cause, s.policies = r.Time, r.Settings.Books
	s.gated = slices.DeleteFunc(r.Settings.BookNames(), func(name string) bool { return s.policies[name].Role != risk.RoleModel })
	if s.start.Settings.Books != nil && s.span.To != 0 && r.Time >= s.span.To {
		return
	}
	s.settingsChanged = s.settingsChanged || s.begun && r.Settings.ChangesFrom(s.start.Settings) != nil
	s.start = r
}

func (s *Fold) bar(r record.Bar) {
	s.cause = r.OpenTime
	s.recorded = Span{min(cmp.Or(s.recorded.From, s.cause), s.cause), max(s.recorded.To, s.cause)}
	live := r.Phase == record.PhaseLive
	s.trading = s.trading || live
	if !s.inSpan() || !s.trading || r.Phase == record.PhaseWarmUp {
		return
	}
	s.reach(r.OpenTime + s.header.Interval.Span(1))
	if live {
		s.bars++
	}
	m := s.symbol(r.Symbol)
	if m.first == 0 {
		m.first, m.last = r.Open, r.Open
	}
	m.holding.Add(s.barAt(r.OpenTime), (r.Close-m.last)/m.first)
	m.last = r.Close
}

func (s *Fold) decision(d *record.Decision) {
	m := s.symbol(d.Symbol)
	m.reasons = m.reasons[:0]
	for i, name := range s.gated {
		rule := d.Reason
		if i > 0 {
			rule = d.OtherVerdict(name, s.policies[name]).Reason
		}
		m.reasons = append(m.reasons, reason{s.book(name), rule})
	}
}

func (s *Fold) outcome(r record.Outcome) {
	if !s.inSpan() {
		return
	}
	if s.tallies[r.Phase] == nil {
		s.tallies[r.Phase] = &calibration.Tally{}
	}
	s.tallies[r.Phase].Add(r.Score)
	if r.Phase != record.PhaseLive {
		return
	}
	m := s.symbol(r.Symbol)
	s.calls.Add(r.Mean, m.sigma, r.Return)
	s.lossOverRival.Add(s.barAt(s.cause), r.Model.Pinball-r.Baseline.Pinball)
	for _, reason := range m.reasons {
		reason.book.judge(reason.rule, r.Score)
	}
}

func (s *Fold) fill(r record.Fill) {
	s.trading = true
	b := s.book(r.Book)
	if s.inSpan() {
		s.reach(r.Time)
		b.trade(r, s.barAt(r.Time))
		if r.Late {
			s.lateFills++
		}
	}
	b.hold(r, s.span)
}

func (s *Fold) symbol(name string) *symbol {
	if s.symbols[name] == nil {
		s.symbols[name] = &symbol{}
	}
	return s.symbols[name]
}

func (s *Fold) book(name string) *book {
	if s.books[name] == nil {
		s.books[name] = &book{held: map[string]bool{}, gate: map[risk.Rule]record.Skipped{}}
	}
	return s.books[name]
}
