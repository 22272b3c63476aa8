// Package report folds a session's records into its results, and says in plain words
// what they show. Backtests and journals go through the same fold.
package report

import (
	"cmp"
	"reflect"

	"gptui/exchange"
	"gptui/internal/forecast/calibration"
	"gptui/internal/research/stats"
	"gptui/journal"
	"gptui/risk"
)

// Span selects the bars that open in [From, To). Zero is no bound.
type Span struct{ From, To exchange.Time }

func (s Span) holds(t exchange.Time) bool {
	return (s.From == 0 || t >= s.From) && (s.To == 0 || t < s.To)
}

// Summary takes in records as they stream. Its memory does not grow with their number.
type Summary struct {
	header journal.Header
	// span is what was asked for, and recorded runs from the first bar to the last.
	span, recorded Span

	start           journal.Start // the last before the span's end
	settingsChanged bool          // within the span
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
	tallies         map[journal.Phase]*calibration.Tally
	calls           stats.Calls
	lossOverRival   stats.Periods // pinball loss less the baseline's
}

// symbol is what the fold remembers of one market.
type symbol struct {
	market   exchange.Market
	sigma    float64           // of the last forecast
	verdicts []journal.Verdict // on the last forecast
	// Buying and holding: prices since it could first be traded, and the returns between.
	first, last float64
	holding     stats.Periods
}

// NewSummary starts the fold of a session. It must be given every record from the first,
// even if the span begins later.
func NewSummary(header journal.Header, span Span) *Summary {
	return &Summary{
		header: header, span: span,
		symbols: map[string]*symbol{}, books: map[string]*book{}, tallies: map[journal.Phase]*calibration.Tally{},
	}
}

// Add takes in the next record.
func (s *Summary) Add(record journal.Record) {
	switch r := record.(type) {
	case journal.Start:
		s.started(r)
	case journal.Listing:
		if len(s.symbols) == 0 {
			s.currency = r.Market.QuoteAsset
		}
		s.cause, s.symbol(r.Market.Symbol).market = r.Time, r.Market
	case journal.Bar:
		s.bar(r)
	case journal.Quote:
		s.cause = r.Time
	case journal.Command:
		s.cause = r.Time
	case journal.Fit:
		if s.span.holds(r.Time) {
			s.fits.add(r)
		}
	case journal.Forecast:
		s.symbol(r.Symbol).sigma = r.Sigma
	case journal.Decision:
		m := s.symbol(r.Symbol)
		m.verdicts = append(append(m.verdicts[:0], journal.Verdict{Book: risk.Main, Side: r.Side, Reason: r.Reason}), r.Others...)
	case journal.Outcome:
		s.outcome(r)
	case journal.Fill:
		s.fill(r)
	case journal.Equity:
		s.book(r.Book).revalue(r.Account, s.barAt(s.cause), s.inSpan())
	}
}

func (s *Summary) inSpan() bool { return s.span.holds(s.cause) }

// barAt counts the bars from the beginning to t.
func (s *Summary) barAt(t exchange.Time) int {
	if !s.begun {
		return 0
	}
	return int(max(t-s.begin, 0) / s.header.Interval.Span(1))
}

// reach extends the period over the latest input, which lasted until the given time.
func (s *Summary) reach(until exchange.Time) {
	if !s.begun {
		s.begun, s.begin, s.end = true, s.cause, until
	}
	s.end = max(s.end, until)
}

func (s *Summary) started(r journal.Start) {
	s.cause = r.Time
	if s.start.Settings.Books != nil && s.span.To != 0 && r.Time >= s.span.To {
		return
	}
	s.settingsChanged = s.settingsChanged || s.begun && !reflect.DeepEqual(s.start.Settings, r.Settings)
	s.start = r
}

func (s *Summary) bar(r journal.Bar) {
	s.cause = r.OpenTime
	s.recorded = Span{min(cmp.Or(s.recorded.From, s.cause), s.cause), max(s.recorded.To, s.cause)}
	live := r.Phase == journal.PhaseLive
	s.trading = s.trading || live
	if !s.inSpan() || !s.trading || r.Phase == journal.PhaseWarmUp {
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

func (s *Summary) outcome(r journal.Outcome) {
	if !s.inSpan() {
		return
	}
	if s.tallies[r.Phase] == nil {
		s.tallies[r.Phase] = &calibration.Tally{}
	}
	s.tallies[r.Phase].Add(r.Score)
	if r.Phase != journal.PhaseLive {
		return
	}
	m := s.symbol(r.Symbol)
	s.calls.Add(r.Mean, m.sigma, r.Return)
	s.lossOverRival.Add(s.barAt(s.cause), r.Model.Pinball-r.Baseline.Pinball)
	for _, verdict := range m.verdicts {
		s.book(verdict.Book).judge(verdict.Reason, r.Score)
	}
}

func (s *Summary) fill(r journal.Fill) {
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

func (s *Summary) symbol(name string) *symbol {
	if s.symbols[name] == nil {
		s.symbols[name] = &symbol{}
	}
	return s.symbols[name]
}

func (s *Summary) book(name string) *book {
	if s.books[name] == nil {
		s.books[name] = &book{held: map[string]bool{}, gate: map[risk.Rule]journal.Skipped{}}
	}
	return s.books[name]
}
