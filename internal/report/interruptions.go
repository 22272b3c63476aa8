package report

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"gptui/exchange"
	"gptui/internal/page"
	"gptui/risk"
)

// keptInterruptions is how many of the latest a report lists. Its totals cover them all.
const keptInterruptions = 200

// Cause is why trading was interrupted.
type Cause string

// The halts, which concern books, and the outages, which concern symbols or the whole session.
const (
	OperatorHalt  Cause = "halted by the operator"
	DailyLossHalt Cause = "daily loss limit"
	DrawdownHalt  Cause = "drawdown limit"
	NotRunning    Cause = "not running"
	StaleFeed     Cause = "stale feed"
	MarketHalted  Cause = "halted by the exchange"
	MissingBars   Cause = "missing bars"
)

// Interruption is a halt or an outage.
type Interruption struct {
	Cause Cause    `json:"cause"`
	Names []string `json:"names,omitempty"` // the books or the symbols
	From  string   `json:"from"`
	To    string   `json:"to,omitempty"` // absent if it is not over

	from, to exchange.Time
	waiting  int // how many of Names it still holds up
}

// Downtime sums the interruptions of one cause, as far as they lie in the period.
type Downtime struct {
	Count   int     `json:"count"`
	Seconds float64 `json:"seconds"`
}

// interruptions is the fold of halts and outages. Those of one cause that begin together are one.
type interruptions struct {
	span   Span
	list   []*Interruption
	open   map[affected]*Interruption
	totals map[Cause]Downtime // of those that have left the list
}

type affected struct {
	cause Cause
	name  string
}

// together is how close two beginnings must be to have one origin.
const together = 5 * time.Second

// set says whether a cause holds up a book or a symbol from now on.
func (all *interruptions) set(cause Cause, name string, holds bool, now exchange.Time) {
	key := affected{cause, name}
	switch in := all.open[key]; {
	case holds && in == nil && !all.span.endsBy(now):
		all.open[key] = all.join(cause, name, now)
	case !holds && in != nil:
		delete(all.open, key)
		in.to, in.waiting = max(in.to, now), in.waiting-1
	}
}

// past adds one that is learned of only once it is over.
func (all *interruptions) past(cause Cause, name string, from, to exchange.Time) {
	all.set(cause, name, true, from)
	all.set(cause, name, false, to)
}

func (all *interruptions) join(cause Cause, name string, now exchange.Time) *Interruption {
	if len(all.list) > 2*keptInterruptions {
		all.list = all.shorten(all.list, all.totals)
	}
	var in *Interruption
	for _, other := range all.list[max(len(all.list)-4, 0):] {
		if other.Cause == cause && now.Sub(other.from).Abs() <= together {
			in = other
		}
	}
	if in == nil {
		in = &Interruption{Cause: cause, from: now, to: now}
		all.list = append(all.list, in)
	}
	if name != "" && !slices.Contains(in.Names, name) {
		in.Names = append(in.Names, name)
	}
	in.waiting++
	return in
}

// shorten moves those that are over to totals, but for the latest.
func (all *interruptions) shorten(list []*Interruption, totals map[Cause]Downtime) (kept []*Interruption) {
	for i, in := range list {
		switch over := in.waiting == 0; {
		case over && all.span.From != 0 && in.to <= all.span.From:
		case over && i < len(list)-keptInterruptions:
			all.count(in, totals)
		default:
			kept = append(kept, in)
		}
	}
	return kept
}

func (all *interruptions) count(in *Interruption, totals map[Cause]Downtime) {
	total := totals[in.Cause]
	totals[in.Cause] = Downtime{total.Count + 1, total.Seconds + all.span.overlap(in.from, in.to).Seconds()}
}

func (all *interruptions) halts(book string, halts risk.Halts, now exchange.Time) {
	all.set(OperatorHalt, book, halts.Operator, now)
	all.set(DailyLossHalt, book, halts.DailyLoss, now)
	all.set(DrawdownHalt, book, halts.Drawdown, now)
}

func (all *interruptions) feed(symbol string, state exchange.State, now exchange.Time) {
	all.set(StaleFeed, symbol, state == exchange.StateStale, now)
	all.set(MarketHalted, symbol, state == exchange.StateHalted, now)
}

// result lists the latest and sums up all of them, in a period that runs until end.
func (all *interruptions) result(end exchange.Time) (list []Interruption, totals map[Cause]Downtime) {
	list, totals = []Interruption{}, maps.Clone(all.totals)
	for _, kept := range all.shorten(all.list, totals) {
		in := *kept
		in.From, in.To = in.from.String(), in.to.String()
		if in.waiting > 0 {
			in.To, in.to = "", max(end, in.from)
		}
		all.count(&in, totals)
		list = append(list, in)
	}
	slices.SortStableFunc(list, func(a, b Interruption) int { return cmp.Compare(a.from, b.from) })
	return list, totals
}

func (r Result) interruptions() []page.Block {
	totals := page.NewTable(1, "cause", "times", "in all")
	count := 0
	for _, cause := range slices.Sorted(maps.Keys(r.Downtime)) {
		d := r.Downtime[cause]
		totals.Add(string(cause), page.Count(d.Count), seconds(d.Seconds))
		count += d.Count
	}
	table := func(list []Interruption) page.Block {
		t := page.NewTable(3, "from", "cause", "concerns", "lasted")
		for _, in := range list {
			lasted := page.Duration(in.to.Sub(in.from))
			if in.To == "" {
				lasted += " so far"
			}
			t.Add(minute(in.from), string(in.Cause), some(in.Names, 3), lasted)
		}
		return t
	}
	const terminalRows = 8
	if count <= terminalRows {
		return []page.Block{table(r.Interruptions)}
	}
	return []page.Block{
		totals, page.Note("The latest:"),
		page.InTerminal{Block: table(last(r.Interruptions, terminalRows))}, page.InHTML(func() page.Block { return table(r.Interruptions) }),
	}
}
