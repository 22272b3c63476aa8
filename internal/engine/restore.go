package engine

import (
	"gptui/exchange"
	"gptui/journal/record"
)

// RestoreBars is how many bars of each symbol a Restorer needs.
const RestoreBars = record.TallyEveryBars + 1

// Restorer rebuilds a portfolio from records: a whole journal's, or those of its context.
type Restorer struct {
	portfolio *Portfolio
	Books     record.Books
}

// NewRestorer starts from nothing.
func NewRestorer(interval exchange.Interval) *Restorer {
	return &Restorer{portfolio: NewPortfolio(interval), Books: record.Books{}}
}

// Add takes in the next record.
func (r *Restorer) Add(next record.Record) {
	p := r.portfolio
	r.Books.Fold(next, p.interval)
	switch in := next.(type) {
	case record.Start:
		p.settings = in.Settings
	case record.Listing:
		p.enlist(in)
	case record.Bar:
		s := p.symbols[in.Symbol]
		s.remember(in.Bar)
		s.forecast = nil
		if in.Phase != record.PhaseWarmUp {
			p.today = max(p.today, exchange.Day.Floor(in.OpenTime+p.interval.Span(1)))
		}
	case record.Outcome:
		s := p.symbols[in.Symbol]
		s.tally.Add(in, s.reason)
	case record.Tally:
		s := p.symbols[in.Symbol]
		s.tally, s.barsSinceTally = in.Clone(), 0
	case record.Forecast:
		p.symbols[in.Symbol].forecast = &in
	case record.Decision:
		p.symbols[in.Symbol].reason = in.Reason
	case record.Order:
		p.lastOrder = max(p.lastOrder, in.ID)
	}
}

// Portfolio returns the portfolio as the records left it. Its next input must be a record.Start,
// and the Restorer must not be used again.
func (r *Restorer) Portfolio() *Portfolio {
	for _, restored := range r.Books.Sorted() {
		r.portfolio.books = append(r.portfolio.books, &book{Book: restored})
	}
	return r.portfolio
}
