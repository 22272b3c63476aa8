package trades

import (
	"cmp"
	"maps"
	"slices"

	"gptui/exchange"
	"gptui/internal/engine/broker"
	"gptui/journal/record"
	"gptui/risk"
)

// Fold turns a session's records into trades. It keeps only those that are open.
//
// Fills alone give times, prices and results. Orders and positions add what was risked, bars and
// quotes the excursions, payments the funding, and commands the notes.
// A position that opened before the first record is left out.
type Fold struct {
	interval exchange.Interval
	symbols  map[string]*symbol

	seen     risk.Range // by the latest input, if that was a quote or a command
	tailMove float64    // of the order that last filled
	// A ticket's text waits in ticketNote for its order, and then in orderNotes for that order's end.
	ticketNote, filledNote string
	orderNotes             map[risk.OrderID]string
}

type symbol struct {
	// bar is the latest. The fills that it caused follow it, so it counts only for positions that outlast it.
	bar       broker.Bar
	mark      float64 // at its close
	positions []position
	// A perpetual's closed trades wait for its next bar, since news of a funding payment comes after the fills that followed it.
	perpetual bool
	waiting   []Trade
}

// NewFold starts the fold of a session whose bars have the given interval.
func NewFold(interval exchange.Interval) *Fold {
	return &Fold{interval: interval, symbols: map[string]*symbol{}, orderNotes: map[risk.OrderID]string{}}
}

// Add takes in the next record, and passes on each closed trade once its figures are final.
func (f *Fold) Add(rec record.Record, closed func(Trade)) {
	switch r := rec.(type) {
	case record.Bar:
		s := f.symbol(r.Symbol)
		s.release(closed)
		for i := range s.positions {
			s.positions[i].pass(s.bar)
		}
		s.bar, s.mark = broker.Bar{Bar: r.Bar, End: r.OpenTime + f.interval.Span(1)}, r.MarkPrice()
		f.seen = risk.Range{}
	case record.Listing:
		f.seen, f.symbol(r.Market.Symbol).perpetual = risk.Range{}, r.Market.Kind == exchange.Perpetual
	case record.Close, record.FineBar:
		f.seen = risk.Range{}
	case record.Quote:
		f.seen = r.Seen
	case record.Command:
		f.seen, f.ticketNote = r.Seen, ""
		if r.Action == record.ActionTicket {
			f.ticketNote = r.Text
		}
		if _, splits := SplitOf(&r); splits {
			f.symbol(r.Symbol).leaveUnits()
		}
	case record.Payment:
		f.symbol(r.Symbol).pay(&r)
	case record.Order:
		f.order(&r)
	case record.Fill:
		f.fill(&r, closed)
	case record.Position:
		if p := f.symbol(r.Symbol).position(r.Book); p != nil {
			p.held, p.RiskShare = r.Position, cmp.Or(p.RiskShare, r.TailMove)
			p.protect(r.Exits.Stop, r.Time)
		}
	}
}

func (f *Fold) order(o *record.Order) {
	switch {
	case o.Status == record.OrderPlaced && o.Exit && o.Type == risk.Stop:
		if p := f.symbol(o.Symbol).position(o.Book); p != nil {
			p.protect(o.Price, o.Time)
		}
	case o.Status == record.OrderPlaced && o.Reason == risk.ReasonTicket && f.ticketNote != "":
		f.orderNotes[o.ID], f.ticketNote = f.ticketNote, ""
	case !o.Status.Works():
		f.tailMove, f.filledNote = o.TailMove, f.orderNotes[o.ID]
		delete(f.orderNotes, o.ID)
	}
}

func (f *Fold) fill(fill *record.Fill, closed func(Trade)) {
	s := f.symbol(fill.Symbol)
	p := s.position(fill.Book)
	if p == nil {
		if !fill.Held.Equal(fill.Quantity) {
			return
		}
		s.positions = append(s.positions, opened(fill, f.seen))
		p = &s.positions[len(s.positions)-1]
		p.RiskShare = f.tailMove
	}
	if fill.Reason == risk.ReasonSplit && p.Value > 0 {
		p.split(fill)
		return
	}
	p.fill(fill)
	p.Note = join(p.Note, f.filledNote)
	if !fill.Held.IsZero() {
		return
	}
	f.passUntil(p, s.bar, fill)
	p.ExitTime, p.ExitReason = fill.Time, fill.Reason
	if s.perpetual {
		s.waiting = append(s.waiting, p.trade())
	} else {
		closed(p.trade())
	}
	s.positions = slices.DeleteFunc(s.positions, func(p position) bool { return !p.IsOpen() })
}

// passUntil takes in the prices that certainly came before the fill that closes a position.
func (f *Fold) passUntil(p *position, bar broker.Bar, exit *record.Fill) {
	atClose := exit.Reason == risk.ReasonTime && exit.Time == bar.End-1
	switch {
	case bar.Close == 0:
	case bar.End <= exit.Time || atClose:
		p.pass(bar)
	case p.EntryTime <= bar.OpenTime && bar.OpenTime < exit.Time:
		p.reach(risk.Range{Low: bar.Open, High: bar.Open})
	}
	if f.seen.Low > 0 {
		forming := exchange.Bar{OpenTime: f.interval.Floor(exit.Time), Low: f.seen.Low, High: f.seen.High, Close: exit.Price.Float()}
		p.pass(broker.Bar{Bar: forming, End: exit.Time})
	}
}

// Flush passes on the closed trades that are still waiting. Call it after the last record.
func (f *Fold) Flush(closed func(Trade)) {
	for _, name := range slices.Sorted(maps.Keys(f.symbols)) {
		f.symbols[name].release(closed)
	}
}

func (s *symbol) release(closed func(Trade)) {
	for _, t := range s.waiting {
		closed(t)
	}
	s.waiting = s.waiting[:0]
}

// pay gives a payment to the trade that was open at its settlement.
func (s *symbol) pay(payment *record.Payment) {
	amount, open := payment.Amount, s.position(payment.Book)
	// The engine takes it from the result of any position on the same side.
	charged := open != nil && open.held.Quantity.Sign() == payment.Quantity.Sign()
	at := slices.IndexFunc(s.waiting, func(t Trade) bool {
		return t.Book == payment.Book && t.EntryTime < payment.Time && payment.Time <= t.ExitTime
	})
	switch {
	case at >= 0:
		t := &s.waiting[at]
		t.Net, t.Funding, t.Costs = t.Net.Sub(amount), t.Funding.Add(amount), t.Costs.Add(amount)
		t.FixedReturn -= amount.Float() / t.Value
		if charged {
			open.carried = open.carried.Add(amount)
		}
	case charged:
		open.Funding, open.Costs = open.Funding.Add(amount), open.Costs.Add(amount)
	}
}

// Open returns the trades that are still held, oldest first, each at its last price.
func (f *Fold) Open() (open []Trade) {
	for _, s := range f.symbols {
		for _, p := range s.positions {
			open = append(open, p.marked(s))
		}
	}
	slices.SortFunc(open, func(a, b Trade) int {
		return cmp.Or(cmp.Compare(a.EntryTime, b.EntryTime), record.CompareBooks(a.Book, b.Book), cmp.Compare(a.Symbol, b.Symbol))
	})
	return open
}

func (f *Fold) symbol(name string) *symbol {
	s := f.symbols[name]
	if s == nil {
		s = &symbol{}
		f.symbols[name] = s
	}
	return s
}

// leaveUnits finishes with the latest bar, whose prices a split makes meaningless.
func (s *symbol) leaveUnits() {
	for i := range s.positions {
		s.positions[i].pass(s.bar)
	}
	s.bar, s.mark = broker.Bar{}, 0
}

// SplitOf returns how many new units a command gives for each old one, if it is a split.
func SplitOf(command *record.Command) (newPerOld float64, splits bool) {
	return command.NewPerOld, command.Action == record.ActionSplit && command.NewPerOld > 0 && command.NewPerOld != 1
}

func (s *symbol) position(book string) *position {
	for i := range s.positions {
		if s.positions[i].Book == book {
			return &s.positions[i]
		}
	}
	return nil
}
