// Package report folds a session's records into its results, and says in plain words
// what they show. Backtests and journals go through the same fold.
package report

import (
	"cmp"
	"time"

	"gptui/exchange"
	"gptui/internal/research/stats"
	"gptui/internal/trades"
	"gptui/journal/record"
	"gptui/risk"
	"gptui/risk/calibration"
)

// Span selects the bars that open in [From, To). Zero is no bound.
type Span struct{ From, To exchange.Time }

func (s Span) holds(t exchange.Time) bool {
	return (s.From == 0 || t >= s.From) && (s.To == 0 || t < s.To)
}

func (s Span) endsBy(t exchange.Time) bool { return s.To != 0 && t >= s.To }

// overlap is how much of the time between two moments lies in the span.
func (s Span) overlap(from, to exchange.Time) time.Duration {
	if s.endsBy(to) {
		to = s.To
	}
	if s.From != 0 {
		from = max(from, s.From)
	}
	return max(to.Sub(from), 0)
}

// Fold takes in records as they stream. Its memory does not grow with their number.
type Fold struct {
	header record.Header
	// span is what was asked for, and recorded runs from the first bar to the last.
	span, recorded Span

	start           record.Start // the last before the span's end
	settingsChanged bool         // within the span
	gated           []*book      // the books of the latest run that follow the next bar's gate
	currency        string
	symbols         map[string]*symbol
	latestSymbol    *symbol // most records are of the same symbol as the one before
	books           map[string]*book
	commanded       string // the book of the latest command

	// cause is the time of the latest input, and the open time if that was a bar. What an
	// input causes belongs to the span that holds it, so a day keeps its last close.
	cause exchange.Time
	// alive is the last moment at which the session is known to have run.
	alive exchange.Time
	// trading is true once warm-up has ended. From then on, begin and end cover the span's inputs.
	trading, begun bool
	begin, end     exchange.Time
	// ready is when the books could first trade within the span, if isReady.
	ready   exchange.Time
	isReady bool

	trades        *trades.Fold
	notes         trades.Notes
	hold          trades.BuyAndHold
	holdGains     stats.Periods
	interruptions interruptions

	allBars         int // of any phase, in the span or not
	bars, lateFills int
	fits            Fits
	live            calibration.Tally
	unseen          map[record.Phase]*calibration.Tally // of the other phases
	calls           stats.Calls
	lossOverRival   stats.Periods // pinball loss less the baseline's
}

// symbol is what the fold remembers of one market.
type symbol struct {
	listing  exchange.Market
	tradable bool     // it has had a live forecast, or a fill
	funded   bool     // it has had a settlement
	close    float64  // of the last bar
	sigma    float64  // of the last forecast
	reasons  []reason // on the last forecast
	prices   prices
	market   market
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
		header: header, span: span, trades: trades.NewFold(header.Interval),
		symbols: map[string]*symbol{}, books: map[string]*book{}, unseen: map[record.Phase]*calibration.Tally{},
		interruptions: interruptions{span: span, open: map[affected]*Interruption{}, totals: map[Cause]Downtime{}},
	}
}

// Add takes in the next record.
func (s *Fold) Add(rec record.Record) {
	switch r := rec.(type) {
	case record.Bar:
		s.bar(&r, rec)
	case record.Outcome:
		s.outcome(&r)
		return
	case record.Forecast:
		s.forecast(&r, rec)
		return
	case record.Decision:
		s.decision(&r)
		return
	case record.Equity:
		s.equity(&r)
		return
	case record.Fill:
		s.fill(&r, rec)
	case record.Funding:
		s.cause, s.symbol(r.Symbol).funded = r.Time, true
	case record.Payment:
		if s.inSpan() {
			s.book(r.Book).pay(r.Amount, s.barAt(s.cause))
		}
	case record.Event:
		s.event(&r)
		return
	case record.Start:
		s.started(r)
	case record.Listing:
		s.listed(r)
	case record.Status:
		s.alive = max(s.alive, r.Time)
		s.interruptions.feed(r.Symbol, r.State, r.Time)
	case record.FineBar:
		s.cause = s.header.Interval.Floor(r.OpenTime)
	case record.Quote:
		s.cause, s.alive = r.Time, max(s.alive, r.Time)
	case record.Command:
		s.command(r)
	case record.Fit:
		if s.span.holds(r.Time) {
			s.fits.add(r)
		}
	}
	if !s.span.endsBy(s.cause) {
		s.trades.Add(rec, s.closed)
	}
}

func (s *Fold) inSpan() bool { return s.span.holds(s.cause) }

// barAt counts the bars from the beginning to t, or to the end if t is later, as a halt during an outage is.
func (s *Fold) barAt(t exchange.Time) int {
	if !s.begun {
		return 0
	}
	return int(max(min(t, s.end)-s.begin, 0) / s.header.Interval.Span(1))
}

// reach extends the period over the latest input, which lasted until the given time.
func (s *Fold) reach(until exchange.Time) {
	if !s.begun {
		s.begun, s.begin, s.end = true, s.cause, until
		s.hold.Restart()
	}
	s.end = max(s.end, until)
}

func (s *Fold) becomeReady() {
	if !s.isReady && s.inSpan() {
		s.ready, s.isReady = s.cause, true
	}
}

func (s *Fold) started(r record.Start) {
	if s.start.Settings.Books != nil {
		for name := range s.symbols {
			s.interruptions.feed(name, exchange.StateLoading, s.alive)
		}
		s.interruptions.past(NotRunning, "", min(s.alive, r.Time), r.Time)
	}
	s.cause, s.alive, s.gated = r.Time, r.Time, nil
	first := r.Settings.FirstBook(risk.RoleModel)
	for _, name := range r.Settings.BookNames() {
		b := s.book(name)
		b.policy, b.leads = r.Settings.Books[name], name == first
		if b.policy.Role == risk.RoleModel {
			s.gated = append(s.gated, b)
		}
	}
	if s.start.Settings.Books != nil && s.span.endsBy(r.Time) {
		return
	}
	s.settingsChanged = s.settingsChanged || s.begun && r.Settings.ChangesFrom(s.start.Settings) != nil
	s.start = r
}

func (s *Fold) listed(r record.Listing) {
	if len(s.symbols) == 0 {
		s.currency = r.Market.QuoteAsset
	}
	s.cause, s.symbol(r.Market.Symbol).listing = r.Time, r.Market
	s.hold.Add(r)
	if !r.Watched {
		s.interruptions.feed(r.Market.Symbol, exchange.StateLoading, r.Time)
	}
}

// bar takes the record both ways, since to wrap it again would allocate.
func (s *Fold) bar(r *record.Bar, rec record.Record) {
	s.cause = r.OpenTime
	s.allBars++
	s.recorded = Span{min(cmp.Or(s.recorded.From, s.cause), s.cause), max(s.recorded.To, s.cause)}
	live, closed := r.Phase == record.PhaseLive, r.OpenTime+s.header.Interval.Span(1)
	m := s.symbol(r.Symbol)
	before := cmp.Or(m.close, r.Open)
	m.close, s.trading, s.alive = r.Close, s.trading || live, max(s.alive, closed)
	if !s.inSpan() || !s.trading || r.Phase == record.PhaseWarmUp && !m.tradable {
		if !s.span.endsBy(s.cause) {
			s.hold.Add(rec)
		}
		return
	}
	s.reach(closed)
	if live {
		s.bars++
	}
	bar, gain := s.barAt(r.OpenTime), s.hold.Gain()
	s.hold.Add(rec)
	s.holdGains.Add(bar, s.hold.Gain()-gain)
	m.prices.add(PricePoint{closed, r.Low, r.High, r.Close})
	if m.tradable {
		s.becomeReady()
		m.market.add(bar, r.OpenTime, r.Close/before)
	}
}

func (s *Fold) command(r record.Command) {
	s.cause, s.alive, s.commanded = r.Time, max(s.alive, r.Time), r.Book
	switch {
	case r.Book != "":
	case r.Action == record.ActionSignal:
		s.commanded = s.start.Settings.FirstBook(risk.RoleSignal)
	case r.Action == record.ActionTicket:
		s.commanded = s.start.Settings.FirstBook(risk.RoleManual)
	}
	s.notes.Add(r)
	if newPerOld, splits := trades.SplitOf(&r); splits && s.symbols[r.Symbol] != nil {
		s.hold.Add(r)
		s.symbols[r.Symbol].close /= newPerOld
		if !s.span.endsBy(r.Time) {
			s.symbols[r.Symbol].prices.split(r.Time, newPerOld)
		}
	}
}

func (s *Fold) forecast(r *record.Forecast, rec record.Record) {
	m := s.symbol(r.Symbol)
	m.sigma = r.Sigma
	if r.Phase == record.PhaseLive && !m.tradable && !s.span.endsBy(s.cause) {
		m.tradable = true
		s.hold.Add(rec)
		s.becomeReady()
	}
}

func (s *Fold) decision(d *record.Decision) {
	m := s.symbol(d.Symbol)
	m.reasons = m.reasons[:0]
	for _, b := range s.gated {
		rule := d.Reason
		if !b.leads {
			rule = d.OtherVerdict(b.name, b.policy).Reason
		}
		m.reasons = append(m.reasons, reason{b, rule})
	}
	for i := range d.Others {
		if v := &d.Others[i]; v.Side == risk.Flat && s.inSpan() && s.book(v.Book).policy.Role.HasStrategy() {
			s.book(v.Book).Blocked[v.Reason]++
		}
	}
}

func (s *Fold) outcome(r *record.Outcome) {
	if !s.inSpan() {
		return
	}
	if r.Phase != record.PhaseLive {
		if s.unseen[r.Phase] == nil {
			s.unseen[r.Phase] = &calibration.Tally{}
		}
		s.unseen[r.Phase].Add(r.Score)
		return
	}
	s.live.Add(r.Score)
	m, bar := s.symbol(r.Symbol), s.barAt(s.cause)
	s.calls.AddAt(bar, r.Mean, m.sigma, r.Return)
	s.lossOverRival.Add(bar, r.Model.Pinball-r.Baseline.Pinball)
	followed := record.Skipped{}.Plus(r.Score)
	for _, reason := range m.reasons {
		reason.book.judge(reason.rule, followed)
	}
}

func (s *Fold) equity(r *record.Equity) {
	b := s.book(r.Book)
	b.revalue(&r.Account, s.barAt(s.cause), s.inSpan())
	if r.Halts != b.halts {
		b.halts = r.Halts
		s.interruptions.halts(r.Book, r.Halts, r.Time)
	}
}

func (s *Fold) event(r *record.Event) {
	switch {
	case r.Kind == record.KindStop:
		s.alive = max(s.alive, r.Time)
	case r.Kind == record.KindRefused && s.inSpan():
		if b := s.books[cmp.Or(r.Book, s.commanded)]; b != nil {
			b.Refused[r.Cause] = Refusals{b.Refused[r.Cause].Count + 1, r.Refusal().Error()}
		}
	case r.Cause == record.CauseMissingBars && s.symbol(r.Symbol).tradable:
		s.interruptions.past(MissingBars, r.Symbol, r.Time-s.header.Interval.Span(int(r.Value)), r.Time)
	}
}

func (s *Fold) fill(r *record.Fill, rec record.Record) {
	b, m := s.book(r.Book), s.symbol(r.Symbol)
	if s.inSpan() {
		s.reach(r.Time)
		s.becomeReady()
		b.trade(r, s.barAt(s.cause))
		if r.Late {
			s.lateFills++
		}
	}
	b.time(r, s.span)
	if s.span.endsBy(s.cause) {
		return
	}
	if !m.tradable {
		s.hold.Add(rec)
	}
	s.trading, m.tradable = true, true
	b.holdings.change(holding{
		symbol: r.Symbol, value: r.Held.Float() * r.Mid.Float(),
		from: s.barAt(r.Time), since: m.market.barsAt(r.Time, s.header.Interval.Span(1)),
	})
}

func (s *Fold) closed(t trades.Trade) {
	at := min(s.cause, t.ExitTime) // a perpetual's trade is passed on a bar late
	if s.span.holds(at) {
		s.book(t.Book).closed.add(&t, s.barAt(at))
	}
}

func (s *Fold) symbol(name string) *symbol {
	if m := s.latestSymbol; m != nil && m.listing.Symbol == name {
		return m
	}
	if s.symbols[name] == nil {
		s.symbols[name] = &symbol{listing: exchange.Market{Symbol: name}}
	}
	s.latestSymbol = s.symbols[name]
	return s.latestSymbol
}

func (s *Fold) book(name string) *book {
	b := s.books[name]
	if b == nil {
		b = &book{name: name, closed: newReviewer()}
		b.holdings = holdings{open: map[string]holding{}, valueBars: map[string]float64{}}
		b.Blocked, b.Refused = map[risk.Rule]int{}, map[record.Cause]Refusals{}
		s.books[name] = b
	}
	return b
}
