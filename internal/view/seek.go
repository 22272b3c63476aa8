package view

import (
	"errors"

	"gptui/exchange"
	"gptui/journal"
	"gptui/journal/record"
)

// Move finds where a replay goes next. Every move ends between bars: after all that one
// bar caused, and before any record of a later one.
type Move func(r *journal.Reader, symbol string, from journal.Seq) (journal.Seq, error)

// ErrNoFurther is a move's answer when there is nowhere to go.
var ErrNoFurther = errors.New("nothing further")

// Stay goes nowhere.
func Stay(_ *journal.Reader, _ string, from journal.Seq) (journal.Seq, error) { return from, nil }

// ToEnd goes to the last record.
func ToEnd(r *journal.Reader, _ string, _ journal.Seq) (journal.Seq, error) { return r.Last() }

// ToStart goes to the symbol's first forecast that could be traded on, or to the end if there is none.
func ToStart(r *journal.Reader, symbol string, _ journal.Seq) (journal.Seq, error) {
	live, err := r.Next(journal.AtLiveBar, symbol, 0)
	if live > 0 && err == nil {
		live, err = find(r, live, journal.Forecasts, func(f record.Forecast) bool { return f.Symbol == symbol })
	}
	if err != nil {
		return 0, err
	}
	if live == 0 {
		return r.Last()
	}
	return endOfStep(r, live)
}

// Forward goes on by some of the symbol's bars, or as many as there are.
func Forward(bars int) Move {
	return func(r *journal.Reader, symbol string, from journal.Seq) (journal.Seq, error) {
		left := bars
		at, err := find(r, from, journal.Bars, func(bar record.Bar) bool {
			if bar.Symbol == symbol {
				left--
			}
			return left == 0
		})
		if err != nil {
			return 0, err
		}
		if at > 0 {
			return endOfStep(r, at)
		}
		if at, err = r.Last(); err == nil && at == from {
			err = ErrNoFurther
		}
		return at, err
	}
}

// Back goes to the symbol's previous bar.
func Back(r *journal.Reader, symbol string, from journal.Seq) (journal.Seq, error) {
	bar, err := r.Latest(journal.Bars, symbol, from)
	if err == nil && bar.Seq > 0 {
		bar, err = r.Latest(journal.Bars, symbol, bar.Seq-1)
	}
	if err != nil {
		return 0, err
	}
	return endOfStep(r, bar.Seq)
}

// ToTime goes to the close of the symbol's bar that holds a time, or of the nearest before it.
func ToTime(t exchange.Time) Move {
	return func(r *journal.Reader, symbol string, _ journal.Seq) (journal.Seq, error) {
		bar, err := barAt(r, symbol, t)
		if err != nil {
			return 0, err
		}
		return endOfStep(r, bar.Seq)
	}
}

// ToNext goes to the first of the symbol's landmarks that is not yet shown.
func ToNext(landmarks ...journal.Landmark) Move {
	return func(r *journal.Reader, symbol string, from journal.Seq) (journal.Seq, error) {
		var first journal.Seq
		for _, landmark := range landmarks {
			at, err := r.Next(landmark, symbol, from)
			if err != nil {
				return 0, err
			}
			if at > 0 && (first == 0 || at < first) {
				first = at
			}
		}
		return endOfStep(r, first)
	}
}

// ToPrevious goes to the last of the symbol's landmarks that belongs to an earlier bar.
func ToPrevious(landmarks ...journal.Landmark) Move {
	return func(r *journal.Reader, symbol string, from journal.Seq) (journal.Seq, error) {
		for before := from; ; {
			var last journal.Seq
			for _, landmark := range landmarks {
				at, err := r.Previous(landmark, symbol, before)
				if err != nil {
					return 0, err
				}
				last = max(last, at)
			}
			if to, err := endOfStep(r, last); err != nil || to < from {
				return to, err
			}
			before = last
		}
	}
}

// endOfStep goes on from a record to the last one before a later bar of any symbol, or before
// a quote from well into one, since a fill at it would give that bar away.
func endOfStep(r *journal.Reader, at journal.Seq) (journal.Seq, error) {
	if at == 0 {
		return 0, ErrNoFurther
	}
	entry, err := r.Latest(journal.Bars, "", at)
	if err != nil {
		return 0, err
	}
	current, _ := entry.Record.(record.Bar)
	span := r.Header().Interval.Span(1)
	later, err := find(r, at, journal.Closes|journal.Bars|journal.FineBars|journal.Quotes, func(rec record.Record) bool {
		switch in := rec.(type) {
		case record.Quote:
			return in.Time > current.OpenTime+span+span/10
		case record.FineBar:
			return in.OpenTime >= current.OpenTime+span
		case record.Close:
			return in.Time > current.OpenTime
		}
		return rec.(record.Bar).OpenTime > current.OpenTime
	})
	if err != nil || later > 0 {
		return later - 1, err
	}
	return r.Last()
}

// find returns the first record of some types after a Seq that is wanted, or 0.
func find[R record.Record](r *journal.Reader, after journal.Seq, of journal.Types, wanted func(R) bool) (journal.Seq, error) {
	for entry, err := range r.Range(after, journal.End, journal.Filter{Types: of, Light: true}) {
		if err != nil || wanted(entry.Record.(R)) {
			return entry.Seq, err
		}
	}
	return 0, nil
}
