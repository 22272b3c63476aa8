package session

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"gptui/exchange"
	"gptui/exchange/decimal"
	"gptui/internal/engine"
	"gptui/internal/forecast"
	"gptui/journal/record"
	"gptui/risk"
)

// step is one input of a journal. Bars is set instead for a close.
type step struct {
	input record.Input
	close engine.Close
}

func stepsOf(records []record.Record) (steps []step) {
	due := 0
	lastBar := func() *engine.ClosedBar {
		bars := steps[len(steps)-1].close.Bars
		return &bars[len(bars)-1]
	}
	for _, next := range records {
		switch r := next.(type) {
		case record.Close:
			steps, due = append(steps, step{close: engine.Close{Awaited: r.Awaited}}), r.Bars
		case record.Bar:
			if due == 0 {
				steps, due = append(steps, step{}), 1
			}
			closing := &steps[len(steps)-1].close
			closing.Bars, due = append(closing.Bars, engine.ClosedBar{Bar: r}), due-1
		case record.Outcome:
			lastBar().Outcome = &r
		case record.Forecast:
			lastBar().Forecast = &r
		case record.Input:
			steps = append(steps, step{input: r})
		}
	}
	return steps
}

// wantSameUnderOtherNames runs a journal's inputs again with names that sort the other way, each close's
// bars shuffled, and neighbouring quotes exchanged. The fills and the final balances must not change.
func wantSameUnderOtherNames(t *testing.T, random *rand.Rand, interval exchange.Interval, symbols []string, records []record.Record) {
	names := map[string]string{symbols[0]: "Z", symbols[1]: "A", "Z": symbols[0], "A": symbols[1]}
	steps := stepsOf(records)
	for i := 1; i < len(steps); i++ {
		a, first := steps[i-1].input.(record.Quote)
		b, second := steps[i].input.(record.Quote)
		if first && second && a.Symbol != b.Symbol && a.Time == b.Time {
			steps[i-1], steps[i] = steps[i], steps[i-1]
			i++
		}
	}
	// Orders are numbered as they come, so a command names the one with the same story.
	story := func(o record.Order, symbol string) string {
		return fmt.Sprint(o.Book, symbol, o.Time, o.Reason, o.Quantity, o.Price)
	}
	stories, ids := map[risk.OrderID]string{}, map[string]risk.OrderID{}
	for _, o := range only[record.Order](records) {
		if o.Status == record.OrderPlaced {
			stories[o.ID] = story(o, names[o.Symbol])
		}
	}

	portfolio, again := engine.NewPortfolio(interval), []record.Record{}
	for _, s := range steps {
		var out []record.Record
		if s.input != nil {
			out = portfolio.Step(renamed(s.input, names, func(id risk.OrderID) risk.OrderID { return ids[stories[id]] }))
		} else {
			out = portfolio.StepClose(renamedClose(s.close, names, random))
		}
		for _, o := range only[record.Order](out) {
			if o.Status == record.OrderPlaced {
				ids[story(o, o.Symbol)] = o.ID
			}
		}
		again = append(again, out...)
	}
	want, got := results(records, func(s string) string { return s }), results(again, func(s string) string { return names[s] })
	if len(got) != len(want) {
		t.Errorf("under other names there are %d results for %d", len(got), len(want))
	}
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			t.Errorf("under other names\n%s\nbecame\n%s", want[i], got[i])
			return
		}
	}
}

func renamed(input record.Input, names map[string]string, orderID func(risk.OrderID) risk.OrderID) record.Input {
	switch in := input.(type) {
	case record.Listing:
		in.Market.Symbol = names[in.Market.Symbol]
		return in
	case record.Status:
		in.Symbol = names[in.Symbol]
		return in
	case record.Quote:
		in.Symbol = names[in.Symbol]
		return in
	case record.FineBar:
		in.Symbol = names[in.Symbol]
		return in
	case record.Funding:
		in.Symbol = names[in.Symbol]
		return in
	case record.DirectionState:
		in.Symbol = names[in.Symbol]
		return in
	case record.Command:
		in.Symbol, in.Order = names[in.Symbol], orderID(in.Order)
		return in
	}
	return input
}

func renamedClose(c engine.Close, names map[string]string, random *rand.Rand) (other engine.Close) {
	for _, i := range random.Perm(len(c.Bars)) {
		bar := c.Bars[i]
		bar.Symbol = names[bar.Symbol]
		other.Bars = append(other.Bars, bar)
	}
	for _, symbol := range c.Awaited {
		other.Awaited = append(other.Awaited, names[symbol])
	}
	return other
}

// results lists every fill and each book's last account, in an order of their own.
func results(records []record.Record, name func(string) string) (all []string) {
	for _, f := range only[record.Fill](records) {
		all = append(all, fmt.Sprintln(f.Time, f.Book, name(f.Symbol), f.Reason, f.Execution, f.Held, f.Result))
	}
	accounts := map[string]risk.Account{}
	for _, e := range only[record.Equity](records) {
		accounts[e.Book] = e.Account
	}
	for book, a := range accounts {
		all = append(all, fmt.Sprintln(book, a.Equity, a.Cash, a.Peak, a.Trades, a.Halts))
	}
	slices.Sort(all)
	return all
}

// compareFates gives the same orders to two sessions at one moment, and closes one of them for
// a while. Each order must then have ended in the same way in both, or still be working.
func (w *world) compareFates() (compared int64) {
	symbol, interval := w.symbols[0], w.server.Interval()
	bars := func(n int) time.Duration { return time.Duration(float64(n) * float64(interval.Duration()) / w.speed) }
	var options [2]Options
	var sessions [2]*Session
	var stops [2]func() error
	for i := range options {
		options[i] = optionsFor(w, w.server)
		options[i].Settings.Model = must(forecast.Resolve(record.Model{Name: "ewma", RefitLag: 1}))
		options[i].Fallback = w.symbols[:1]
		options[i].historyBars = 30 // so that some absences are longer
		sessions[i] = must(Open(w.Context(), options[i]))
		stops[i] = launch(sessions[i])
	}
	time.Sleep(10 * time.Second)
	w.pause(bars(1))

	price := must(sessions[0].LiveState()).Tickers[symbol].Quote.Mid()
	recent := w.server.Closed(symbol, w.server.Now()-interval.Span(20))
	var typical float64
	for _, bar := range recent {
		typical += (bar.High - bar.Low) / float64(len(recent))
	}
	side, away := pick(w.random, []float64{-1, 1}), func() float64 { return typical * (0.2 + 4*w.random.Float64()) }
	ticket := risk.Ticket{Type: pick(w.random, []risk.OrderType{risk.Market, risk.Market, risk.Limit, risk.Stop}), Quantity: decimal.FromFloat(side * 1000 / price)}
	if ticket.Type != risk.Market {
		price += map[risk.OrderType]float64{risk.Limit: -side, risk.Stop: side}[ticket.Type] * away() / 2
		ticket.Price = price
	} else {
		ticket.Trail = pick(w.random, []float64{0, away() / price})
		ticket.Hold = pick(w.random, []time.Duration{0, time.Duration(5+w.random.IntN(20)) * interval.Duration()})
	}
	ticket.Stop, ticket.Target = price-side*away(), price+side*away()
	for _, s := range sessions {
		if s.Send(record.Command{Action: record.ActionTicket, Symbol: symbol, Ticket: ticket}) != nil {
			ticket.Quantity = decimal.Zero // the market was halted or gone
		}
	}
	wantCleanStop(w, stops[1])
	time.Sleep(bars(5 + w.random.IntN(60)))
	options[1].Feed = feedOf(w.server)
	stops[1] = launch(must(Open(w.Context(), options[1])))
	time.Sleep(10 * time.Second)
	for _, stop := range stops {
		wantCleanStop(w, stop)
	}
	running, closed := recordsIn(options[0].Location.Path), recordsIn(options[1].Location.Path)
	wantVerified(w, options[1].Location.Path)
	if ticket.Quantity.IsZero() || leavesDoubt(running, interval) {
		return 0
	}
	if got, want := fates(closed), fates(running); !slices.Equal(got, want) {
		w.Errorf("%+v\nrunning: %q\nclosed:  %q", ticket, want, got)
	}
	return 1
}

// fates lists the manual book's fills.
func fates(records []record.Record) (all []string) {
	for _, fill := range only[record.Fill](records) {
		if fill.Book == risk.Manual {
			all = append(all, fmt.Sprint(fill.Reason, " ", fill.Quantity))
		}
	}
	return all
}

// leavesDoubt reports whether a bar that filled an order also reached another of the same ticket.
// Quotes show which came first, and a bar alone takes the worse.
func leavesDoubt(records []record.Record, interval exchange.Interval) bool {
	bars := only[record.Bar](records)
	orders := map[risk.OrderID]record.Order{}
	for _, o := range only[record.Order](records) {
		if o.Book == risk.Manual {
			orders[o.ID] = o
		}
	}
	for _, filled := range orders {
		at := slices.IndexFunc(bars, func(b record.Bar) bool { return b.OpenTime == interval.Floor(filled.Time) })
		for _, other := range orders {
			if filled.Status != record.OrderFilled || filled.Type == risk.Market && !filled.Exit || at < 0 || other.ID == filled.ID {
				continue
			}
			bar := bars[at]
			sameBar := other.Type == risk.Market && other.Exit && interval.Floor(other.From) == bar.OpenTime
			if sameBar || other.Exit && other.Type != risk.Market && tradedThrough(other.Order, bar.Low, bar.High) {
				return true
			}
		}
	}
	return false
}
