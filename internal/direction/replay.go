package direction

import (
	"iter"
	"math"
	"slices"

	"gptui/exchange"
	"gptui/journal"
	"gptui/journal/record"
)

// overlapBars is how many of the session's bars are taken in place of a History that also covers
// them, for the sake of their forecasts.
const overlapBars = 400

// Replay rebuilds a book's tracker in one symbol from a journal.
type Replay struct {
	Reader       *journal.Reader
	Plan         *Plan
	Book, Symbol string
	// At is the last record to take in.
	At journal.Seq
	// Visit, if set, is called after each of the session's bars that opens at or after From.
	From  exchange.Time
	Visit func(*Tracker)
}

// Run goes on from the last state that the journal has saved, or does as FromScratch if there is none.
func (r Replay) Run() (*Tracker, error) {
	through := exchange.Time(math.MaxInt64)
	if r.Visit != nil {
		through = r.From - 1
	}
	saved, err := r.Reader.DirectionState(r.Book, r.Symbol, r.Plan.Key, through, r.At)
	if err != nil {
		return nil, err
	}
	if saved.Record == nil {
		return r.FromScratch()
	}
	t, err := r.Plan.Restore(saved.Record.(record.DirectionState).State)
	if err != nil {
		return nil, err
	}
	if err := r.walk(t, func(string) (journal.Seq, error) { return saved.Seq, nil }, math.MinInt64); err != nil {
		return nil, err
	}
	latest, err := r.Reader.Latest(journal.Decisions, r.Symbol, r.At)
	if decision, found := latest.Record.(record.Decision); found {
		// A book whose gate was shut is still asking.
		t.Due = t.Due || slices.ContainsFunc(decision.Others, func(v record.Verdict) bool { return v.Book == r.Book && v.Reason.OfHealth() })
	}
	return t, err
}

// FromScratch warms a new tracker up on the journal's History at the plan's interval, if it has one, and on its bars.
func (r Replay) FromScratch() (*Tracker, error) {
	t := r.Plan.NewTracker()
	latest, err := r.Reader.Latest(journal.Bars, r.Symbol, r.At)
	if err != nil || latest.Record == nil {
		return t, err
	}
	wanted := latest.Record.(record.Bar).OpenTime
	if r.Visit != nil {
		wanted = min(wanted, r.From)
	}
	from := r.Plan.Interval.Floor(wanted - r.Plan.Interval.Span(r.Plan.WarmUpBars))

	histories := make([][]exchange.Bar, 1+len(r.Plan.Others))
	for i, symbol := range r.symbols() {
		all, err := r.Reader.Histories(symbol, r.At)
		if err != nil {
			return nil, err
		}
		at := slices.IndexFunc(all, func(h record.History) bool { return h.Interval == r.Plan.Interval })
		if at < 0 {
			continue
		}
		histories[i] = all[at].Bars
		if i == 0 {
			if from, err = r.handOver(min(wanted, all[at].Time-r.Plan.Session.Span(overlapBars)), all[at].Time); err != nil {
				return nil, err
			}
		}
	}
	split, err := r.lastSplit()
	if err != nil {
		return nil, err
	}
	if split > from {
		from = split
	} else {
		t.WarmUp(histories[0], histories[1:], from)
	}
	err = r.walk(t, func(symbol string) (journal.Seq, error) { return r.before(symbol, from) }, from)
	t.Due = true // no book has had this tracker
	return t, err
}

// lastSplit is when the last of the plan's symbols changed its units within the session, or zero.
func (r Replay) lastSplit() (at exchange.Time, err error) {
	for _, symbol := range r.symbols() {
		split, err := r.Reader.LastSplit(symbol, r.At)
		if err != nil {
			return 0, err
		}
		at = max(at, split)
	}
	return at, nil
}

// handOver finds where the session's bars take over from a History that reaches until: at the start
// of the plan's bar that holds a time, or of the next if the session's bars do not go back so far.
func (r Replay) handOver(at, until exchange.Time) (exchange.Time, error) {
	interval := r.Plan.Interval
	from := interval.Floor(at)
	after, err := r.before(r.Symbol, from)
	if err != nil {
		return 0, err
	}
	for market, err := range r.markets(r.Symbol, after) {
		if err != nil {
			return 0, err
		}
		if open := market.Bar.OpenTime; open >= from {
			return min(interval.Floor(open+interval.Span(1)-1), interval.Floor(until)), nil
		}
	}
	return from, nil
}

// before is a record after which come all of a symbol's bars from a time on.
func (r Replay) before(symbol string, from exchange.Time) (journal.Seq, error) {
	end, err := r.Reader.BarEnd(symbol, from-1)
	if err != nil {
		return 0, err
	}
	bar, err := r.Reader.Latest(journal.Bars, symbol, end)
	return max(bar.Seq-1, 0), err
}

func (r Replay) symbols() []string { return append([]string{r.Symbol}, r.Plan.Others...) }

// walk steps the tracker through the bars that open at or after from, merged by time.
func (r Replay) walk(t *Tracker, after func(symbol string) (journal.Seq, error), from exchange.Time) error {
	all := make([][]recorded, 1+len(r.Plan.Others))
	for i, symbol := range r.symbols() {
		seq, err := after(symbol)
		if err != nil {
			return err
		}
		for market, err := range r.markets(symbol, seq) {
			if err != nil {
				return err
			}
			all[i] = append(all[i], market)
		}
	}
	others := make([]Market, len(r.Plan.Others))
	for _, own := range all[0] {
		open := own.Bar.OpenTime
		if open < from {
			continue
		}
		for k := range others {
			rest := all[k+1]
			for len(rest) > 0 && rest[0].Bar.OpenTime < open {
				rest = rest[1:]
			}
			all[k+1], others[k] = rest, Market{}
			if len(rest) > 0 && rest[0].Bar.OpenTime == open {
				others[k] = rest[0].Market
			}
		}
		t.Step(own.Market, others)
		t.Due = t.Due && !own.live
		if r.Visit != nil && open >= r.From {
			r.Visit(t)
		}
	}
	return nil
}

// recorded is a Market from a journal. If it was live, the book has acted on it.
type recorded struct {
	Market
	live bool
}

// markets yields a symbol's bars after a record, with their forecasts if the plan reads them.
func (r Replay) markets(symbol string, after journal.Seq) iter.Seq2[recorded, error] {
	filter := journal.Filter{Types: journal.Bars, Symbol: symbol}
	if r.Plan.ReadsForecasts() {
		filter.Types |= journal.Forecasts
	}
	return func(yield func(recorded, error) bool) {
		var market recorded
		for entry, err := range r.Reader.Range(after, r.At, filter) {
			switch next := entry.Record.(type) {
			case record.Bar:
				if market.Bar != nil && !yield(market, nil) {
					return
				}
				market = recorded{Market{Bar: &next.Bar}, next.Phase == record.PhaseLive}
			case record.Forecast:
				market.Prediction = &next.Prediction
			default:
				yield(recorded{}, err)
				return
			}
		}
		if market.Bar != nil {
			yield(market, nil)
		}
	}
}
