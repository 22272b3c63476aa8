package engine

import (
	"fmt"
	"slices"

	"gptui/exchange"
	"gptui/internal/page"
	"gptui/journal"
	"gptui/risk"
)

// Desk holds the books and what they need to know of each symbol. All of its lasting
// state stands in its own records, so Restore needs no checkpoint.
type Desk struct {
	interval exchange.Interval
	settings journal.Settings
	currency string
	symbols  map[string]*symbol
	listed   []string // in order of first listing
	books    []*book

	now exchange.Time // of the input being applied
	out []journal.Record
}

// symbol is the desk's knowledge of one market.
type symbol struct {
	market    exchange.Market
	watched   bool
	state     exchange.State
	liveSince exchange.Time  // when state last became live
	recent    []exchange.Bar // the last risk.RecentBars
	forecast  *journal.Forecast
	reason    risk.Rule // of the last decision

	tally          journal.Tally
	barsSinceTally int
}

// NewDesk returns a desk with no books and no symbols.
func NewDesk(interval exchange.Interval) *Desk {
	return &Desk{interval: interval, symbols: map[string]*symbol{}}
}

// Apply is Engine.Step with the model's part given, so that a journal's decisions and
// fills can be recomputed exactly from its recorded forecasts.
func (d *Desk) Apply(input journal.Input, model Modelled) []journal.Record {
	d.out = append(d.out[:0], input)
	switch in := input.(type) {
	case journal.Start:
		d.start(in)
	case journal.Listing:
		d.list(in)
	case journal.Boundary:
		d.now = in.Time
		d.tell(journal.KindModel, in.Symbol, "%s starts afresh: %s", in.Model.Name, in.Why)
	case journal.Fit:
		d.fitted(in)
	case journal.Status:
		d.status(in)
	case journal.Bar:
		d.bar(in, model)
	case journal.Command:
		d.command(in)
	case journal.Quote:
		if !d.quote(in) {
			return nil
		}
	}
	for _, b := range d.books {
		d.out = b.flush(d.out, d.now)
	}
	return d.out
}

func (d *Desk) start(in journal.Start) {
	d.now = in.Time
	d.configure(in)
	for _, s := range d.symbols {
		s.state = exchange.StateLoading
	}
	for _, b := range d.books {
		clear(b.orders)
		for _, name := range b.held() {
			b.absent(name)
		}
	}
}

// configure opens the books that are new, and retires those that the settings no longer name.
func (d *Desk) configure(in journal.Start) {
	d.settings = in.Settings
	halted := slices.ContainsFunc(d.books, func(b *book) bool { return b.account.Halts.Operator })
	for _, name := range in.Settings.BookNames() {
		if d.book(name) == nil {
			b := newBook(name, risk.NewAccount(risk.Decimal(in.Settings.Capital), in.Time))
			b.account.Halts.Operator, b.changed = halted, true
			d.books = append(d.books, b)
		}
	}
	for _, b := range d.books {
		policy, named := in.Settings.Books[b.name]
		b.gate, b.retired = risk.Gate{Limits: in.Settings.Gate, Costs: in.Settings.Costs, Policy: policy}, !named
	}
	slices.SortFunc(d.books, func(a, b *book) int { return journal.CompareBooks(a.name, b.name) })
}

func (d *Desk) list(in journal.Listing) {
	d.now = in.Time
	switch s := d.enlist(in); {
	case !in.Watched:
		d.settle(s)
	case !s.market.TradesIn(d.currency):
		d.tell(journal.KindFeed, s.market.Symbol, "quoted in %s, not %s: forecast but not traded", s.market.QuoteAsset, d.currency)
	}
}

func (d *Desk) enlist(in journal.Listing) *symbol {
	name := in.Market.Symbol
	if len(d.listed) == 0 {
		d.currency = in.Market.QuoteAsset
	}
	s := d.symbols[name]
	if s == nil {
		s = &symbol{}
		d.symbols[name], d.listed = s, append(d.listed, name)
	}
	s.market, s.watched, s.state = in.Market, in.Watched, exchange.StateLoading
	return s
}

func (d *Desk) fitted(in journal.Fit) {
	d.now = in.Time
	switch {
	case in.Failure != "":
		d.tell(journal.KindModel, in.Symbol, "refit failed, the last good fit stays: %s", in.Failure)
	case in.LateBars > 0:
		d.tell(journal.KindModel, in.Symbol, "refit took effect %s late", page.Counted(in.LateBars, "bar"))
	}
}

func (d *Desk) status(in journal.Status) {
	d.now = in.Time
	s := d.symbols[in.Symbol]
	if s == nil {
		d.tell(journal.KindFeed, "", "%s", in.Detail)
		return
	}
	kind, text := journal.KindFeed, "feed "+string(in.State)
	if in.State == exchange.StateHalted || in.State == exchange.StateStale && s.state != exchange.StateStale {
		kind = journal.KindStale
	}
	if in.Detail != "" {
		text += ": " + in.Detail
	}
	if in.State == exchange.StateLive && s.state != exchange.StateLive {
		s.liveSince = in.Time
	}
	s.state = in.State
	d.tell(kind, in.Symbol, "%s", text)
}

func (d *Desk) tell(kind journal.Kind, symbol, format string, args ...any) {
	d.out = append(d.out, journal.Event{Time: d.now, Kind: kind, Symbol: symbol, Text: fmt.Sprintf(format, args...)})
}

func (d *Desk) book(name string) *book {
	for _, b := range d.books {
		if b.name == name {
			return b
		}
	}
	return nil
}
