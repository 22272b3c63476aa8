package session

import (
	"context"
	"errors"
	"slices"

	"gptui/exchange"
	"gptui/journal/record"
)

// question is a symbol whose price has jumped as in a split. All that its feed sends waits for the operator's answer.
type question struct {
	jump  exchange.Closed
	later []exchange.Event
}

// holdForQuestion keeps back a bar that may be in other units than the last, and reports whether it did.
// History that only warms a model up is not worth a question: the model begins again after the jump.
func (s *Session) holdForQuestion(ctx context.Context, closed exchange.Closed) (held bool, err error) {
	symbol := closed.Symbol
	before := s.newestBar(symbol)
	if before.Close == 0 {
		return false, nil
	}
	newPerOld, likely := exchange.UnitsChange(before, closed.Bar)
	if !likely {
		return false, nil
	}
	if err := s.finishWarmUp(ctx); err != nil {
		return false, err
	}
	if closed.Backfilled && s.onlyWarmsUp(symbol, closed.Bar.OpenTime) {
		return false, s.resetModel(s.models[symbol].Boundary().Time, symbol, record.WhySplit)
	}
	s.questions[symbol] = &question{jump: closed, later: []exchange.Event{exchange.Status{Symbol: symbol, State: s.books.State(symbol)}}}
	now := s.feed.Now()
	s.books.Apply(record.Status{Time: now, Status: exchange.Status{Symbol: symbol, State: exchange.StateHalted, Detail: "held until a jump in its price is explained"}})
	s.books.Records = append(s.books.Records, record.Event{
		Time: now, Kind: record.KindHalt, Symbol: symbol, Cause: record.CauseUnitsChanged,
		Particulars: record.Particulars{Value: newPerOld, At: closed.Bar.OpenTime},
	})
	return true, s.commit(ctx)
}

// answer settles a question, and lets the symbol's bars go on.
func (s *Session) answer(ctx context.Context, c record.Command) (refusal, err error) {
	q := s.questions[c.Symbol]
	switch {
	case q == nil:
		return errors.New("that symbol is not being held for a jump in its price"), nil
	case s.barrier.holds(c.Symbol):
		return errors.New("the bars before the jump are still coming in: try again in a moment"), nil
	}
	if refusal := refusalAmong(s.command(c)); refusal != nil {
		return refusal, nil
	}
	delete(s.questions, c.Symbol)
	if c.NewPerOld != 1 {
		if err := s.restartAfterSplit(c.Symbol, q.jump.Bar.OpenTime); err != nil {
			return nil, err
		}
	}
	// The bar goes into the same transaction as the answer, so that no restart asks twice.
	q.jump.Backfilled = true
	if err := s.close(ctx, []exchange.Closed{q.jump}, s.others(c.Symbol)); err != nil {
		return nil, err
	}
	for _, event := range q.later {
		if closed, isBar := event.(exchange.Closed); isBar {
			closed.Backfilled = true
			event = closed
		}
		if err := s.event(ctx, event); err != nil {
			return nil, err
		}
	}
	return nil, nil
}

// restartAfterSplit drops all that was learned in the old units.
func (s *Session) restartAfterSplit(symbol string, at exchange.Time) error {
	if err := s.resetModel(at, symbol, record.WhySplit); err != nil {
		return err
	}
	s.past[symbol] = pastLoaded
	for _, f := range s.books.Followers() {
		for _, own := range s.books.Watched() {
			if f.Covers(own) && (own == symbol || slices.Contains(f.Others, symbol)) {
				if err := s.books.SaveTracker(f, own, f.NewTracker()); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (s *Session) others(symbol string) []string {
	return slices.DeleteFunc(s.books.Watched(), func(other string) bool { return other == symbol })
}

// inOtherUnits reports whether a symbol's forming bar, or failing that its quote, has jumped from its last bar as in a split.
func (s *Session) inOtherUnits(last exchange.Bar, ticker exchange.Ticker) bool {
	next := ticker.Forming
	if next.OpenTime <= last.OpenTime {
		if !ticker.Quote.Valid() {
			return false
		}
		mid := ticker.Quote.Mid()
		next = exchange.Bar{OpenTime: last.OpenTime + s.interval.Span(1), Open: mid, High: mid, Low: mid, Close: mid}
	}
	_, likely := exchange.UnitsChange(last, next)
	return last.Close > 0 && likely
}
