package engine

import (
	"gptui/exchange"
	"gptui/journal/record"
	"gptui/risk/joint"
)

// RestoreBars is how many bars of each symbol a Restorer needs.
const RestoreBars = max(record.TallyEveryBars, joint.Closes) + 2

// Restorer rebuilds a portfolio from records: a whole journal's, or those of its context.
type Restorer struct {
	portfolio *Portfolio
	Books     record.Books
	miss      float64 // of the outcome that followed the last bar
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
		p.addBar(s, in.Bar)
		r.miss, p.latestClose = 0, max(p.latestClose, in.OpenTime+p.interval.Span(1))
		if in.Phase != record.PhaseWarmUp {
			p.today = max(p.today, exchange.Day.Floor(in.OpenTime+p.interval.Span(1)))
		}
	case record.Outcome:
		s := p.symbols[in.Symbol]
		s.tally.Add(in, s.reason)
		r.miss = in.Model.Miss
	case record.Tally:
		s := p.symbols[in.Symbol]
		s.tally, s.barsSinceTally = in.Clone(), 0
	case record.Forecast:
		p.addForecast(p.symbols[in.Symbol], &in, r.miss)
	case record.Decision:
		p.symbols[in.Symbol].reason = in.Reason
	case record.Funding:
		p.symbols[in.Symbol].funding.Add(in.Funding)
	case record.Fill:
		p.rememberFill(&in)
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
