package engine

import (
	"slices"

	"gptui/exchange"
	"gptui/internal/direction"
	"gptui/journal/record"
	"gptui/risk"
	"gptui/risk/joint"
)

// Detail says how much a portfolio records. It changes no order, fill or balance.
type Detail int

// The levels of detail.
const (
	Everything Detail = iota
	// ForReport leaves out what only a journal needs: tallies, and the size that a shut gate would have traded.
	ForReport
	// BooksOnly records no bar, decision, position or balance, for a caller that reads the books themselves.
	BooksOnly
)

// Portfolio holds the books and what they need to know of each symbol.
type Portfolio struct {
	Detail Detail

	interval    exchange.Interval
	settings    record.Settings
	currency    string
	symbols     map[string]*symbol
	listed      []string // in order of first listing
	books       []*book  // in the order of record.CompareBooks
	lastOrder   risk.OrderID
	today       exchange.Time // 00:00 UTC of the latest close that was not warm-up
	latestClose exchange.Time
	returns     joint.Window // of the recorded outcomes
	perpetuals  bool         // any symbol is one

	// These last for one step.
	now       exchange.Time
	endedDay  exchange.Time // the day that endDay last ended
	out       []record.Record
	caused    []record.Record
	decisions []record.Decision
	closing   []*symbol // of the close's bars
	others    []direction.Market
}

// NewPortfolio returns a portfolio with no books and no symbols. Its first input must be a record.Start.
func NewPortfolio(interval exchange.Interval) *Portfolio {
	return &Portfolio{interval: interval, symbols: map[string]*symbol{}}
}

// Step applies any input but a bar, for which there is StepClose. It returns the records to journal,
// the input first, or none for a price that changed nothing. They are valid until the next step.
func (p *Portfolio) Step(input record.Input) []record.Record {
	p.out = append(p.out[:0], input)
	isPrice := false
	switch in := input.(type) {
	case record.Start:
		p.start(in)
	case record.Listing:
		p.list(in)
	case record.Boundary:
		p.now = in.Time
		p.emit(record.KindModel, record.CauseNewModel, in.Symbol, "", record.Particulars{Detail: in.Model.Name + ", " + in.Why})
	case record.Fit:
		p.fitted(in)
	case record.Status:
		p.status(in)
	case record.DirectionState:
		p.adoptDirection(in)
	case record.Funding:
		p.settleFunding(in)
	case record.Command:
		p.command(in)
	case record.Quote:
		isPrice = true
		p.matchQuote(in)
	case record.FineBar:
		isPrice = true
		p.matchFineBar(in)
	}
	if isPrice && len(p.out) == 1 {
		return nil
	}
	return p.flush()
}

// flush records every position and account that has changed.
func (p *Portfolio) flush() []record.Record {
	for _, b := range p.books {
		if p.Detail == BooksOnly {
			b.touched, b.changed = b.touched[:0], false
		} else {
			p.out = b.flush(p.out, p.now)
		}
	}
	return p.out
}

func (p *Portfolio) start(in record.Start) {
	p.now = in.Time
	p.configure(in)
	for _, s := range p.symbols {
		s.state = exchange.StateLoading
	}
	for _, b := range p.books {
		for _, name := range b.Symbols() {
			p.adoptExits(b, name, b.Positions[name].Exits)
			if !b.keeps(name) {
				p.closeAfterAbsence(b, name)
			}
		}
		if b.policy.Role != risk.RoleManual { // its entries were for a price that is long gone
			p.cancelWhere(b, risk.ReasonAbsence, func(o risk.Order) bool { return !o.Exit })
		}
	}
}

// configure opens the books that are new. One that the settings no longer name is left
// with no role: it keeps its account and only exits.
func (p *Portfolio) configure(in record.Start) {
	p.settings = in.Settings
	halted := p.haltedByOperator()
	for _, name := range in.Settings.BookNames() {
		if p.book(name) == nil {
			account := risk.NewAccount(risk.Price(in.Settings.Capital), in.Time)
			account.Halts.Operator = halted
			p.books = append(p.books, &book{Book: risk.NewBook(name, account), changed: true})
		}
	}
	for _, b := range p.books {
		b.policy, b.trackers = in.Settings.Books[b.Name], nil
		b.tested = false
		b.plan, _ = direction.Compile(b.policy, p.interval) // see CheckSettings
	}
	slices.SortFunc(p.books, func(a, b *book) int { return record.CompareBooks(a.Name, b.Name) })
}

func (p *Portfolio) haltedByOperator() bool {
	return slices.ContainsFunc(p.books, func(b *book) bool { return b.Halts.Operator })
}

func (p *Portfolio) list(in record.Listing) {
	p.now = in.Time
	s := p.enlist(in)
	for _, b := range p.books {
		b.setTracker(s, nil)
	}
	switch {
	case !in.Watched:
		p.closeAtLastPrice(s)
	case !s.market.TradesIn(p.currency):
		p.emit(record.KindFeed, record.CauseNotTraded, s.market.Symbol, "", record.Particulars{Detail: s.market.QuoteAsset})
	}
}

func (p *Portfolio) enlist(in record.Listing) *symbol {
	name := in.Market.Symbol
	if len(p.listed) == 0 {
		p.currency = in.Market.QuoteAsset
	}
	s := p.symbols[name]
	if s == nil {
		s = &symbol{index: len(p.listed)}
		p.symbols[name], p.listed = s, append(p.listed, name)
	}
	s.market, s.watched, s.state = in.Market, in.Watched, exchange.StateLoading
	p.perpetuals = p.perpetuals || in.Market.Kind == exchange.Perpetual
	return s
}

func (p *Portfolio) fitted(in record.Fit) {
	p.now = in.Time
	switch {
	case in.Failure != "":
		p.emit(record.KindModel, record.CauseFitFailed, in.Symbol, "", record.Particulars{Detail: in.Failure})
	case in.LateBars > 0:
		p.emit(record.KindModel, record.CauseFitLate, in.Symbol, "", record.Particulars{Value: float64(in.LateBars)})
	}
}

func (p *Portfolio) status(in record.Status) {
	p.now = in.Time
	s := p.symbols[in.Symbol]
	if s == nil {
		p.out = append(p.out, record.Say(p.now, record.KindFeed, "", in.Detail))
		return
	}
	kind := record.KindFeed
	if in.State == exchange.StateHalted || in.State == exchange.StateStale && s.state != exchange.StateStale {
		kind = record.KindStale
	}
	s.state = in.State
	p.emit(kind, record.Cause(in.State), in.Symbol, "", record.Particulars{Detail: in.Detail})
}

func (p *Portfolio) emit(kind record.Kind, cause record.Cause, symbol, book string, particulars record.Particulars) {
	showsMoney := !particulars.Amount.IsZero() || particulars.Results != nil
	if showsMoney && risk.MoneyDecimals(p.settings.Capital) > 2 {
		particulars.Capital = p.settings.Capital
	}
	p.out = append(p.out, record.Event{Time: p.now, Kind: kind, Symbol: symbol, Book: book, Cause: cause, Particulars: particulars})
}

func (p *Portfolio) book(name string) *book {
	for _, b := range p.books {
		if b.Name == name {
			return b
		}
	}
	return nil
}

// costsIn returns the costs of trading a symbol, whose spread is at least a tick.
func (p *Portfolio) costsIn(s *symbol) risk.Costs {
	return p.settings.Costs.WithSpread(s.tick())
}

// exposure is what a book has at stake in every symbol but some.
func (p *Portfolio) exposure(b *book, except ...string) risk.Exposure {
	e := b.Exposure(except...)
	e.Returns = &p.returns
	for i := range e.Positions {
		e.Positions[i].Cost = p.costsIn(p.symbols[e.Positions[i].Symbol]).RoundTrip()
	}
	return e
}
