package view

import (
	"math"
	"regexp"
	"slices"

	"gptui/exchange"
	"gptui/internal/direction"
	"gptui/internal/strategy"
	"gptui/internal/trend"
	"gptui/journal"
	"gptui/risk"
)

// Traced says whose indicators a chart shows, and on which bars.
type Traced struct {
	Book string
	Timeframe
}

// Trace is a rule's indicators at the close of each of a chart's bars, oldest first.
type Trace struct {
	Traced
	Names  []string
	Points []TracePoint
	// Readings are the rule's other indicators, those not on the scale of the price, at its last bar.
	Readings []strategy.Part
	// Through is the open time of the last of the session's bars in it.
	Through exchange.Time
}

// TracePoint has a value for each of a Trace's Names, which is NaN while it is not known.
type TracePoint struct {
	Open   exchange.Time
	Values []float64
}

func (t *Trace) add(at exchange.Time, tracker *direction.Tracker) {
	point := TracePoint{t.Interval.Floor(at), make([]float64, len(t.Names))}
	for i := range point.Values {
		point.Values[i] = tracker.Overlay(i)
	}
	if last := len(t.Points) - 1; last >= 0 && t.Points[last].Open >= point.Open {
		t.Points = t.Points[:last]
	}
	t.Points = keep(t.Points, point, KeepBars)
}

// readTrace brings a trace up to a record. It changes nothing of the one that it is given.
func readTrace(r *journal.Reader, at journal.Seq, t Trace, policy risk.Policy) (*Trace, error) {
	session := r.Header().Interval
	plan, err := direction.Compile(policy, session)
	if err != nil || plan == nil {
		return &t, nil //nolint:nilerr // a rule that this version cannot read has no lines, and the rest is still shown
	}
	now, found, err := newestBar(r, t.Symbol, at)
	if err != nil || !found {
		return &t, err
	}
	t.Names, t.Points = plan.Overlays(), slices.Clone(t.Points)
	from := t.Through + 1
	if t.Through == 0 {
		from = max(t.Interval.Floor(now)-t.Interval.Span(KeepCandles), now-session.Span(mostBarsRead))
		if err := t.addHistory(r, at, plan); err != nil {
			return nil, err
		}
	}
	replay := direction.Replay{Reader: r, Plan: plan, Book: t.Book, Symbol: t.Symbol, At: at, From: from}
	replay.Visit = func(tracker *direction.Tracker) {
		// Where history and the session overlap, the session's values are those that the book went by.
		open := t.Interval.Floor(tracker.Last())
		for len(t.Points) > 0 && t.Points[len(t.Points)-1].Open > open {
			t.Points = t.Points[:len(t.Points)-1]
		}
		t.add(open, tracker)
	}
	tracker, err := replay.Run()
	if err != nil {
		return nil, err
	}
	t.Through, t.Readings = now, nil
	for _, expression := range tracker.Explain(nil) {
		for _, part := range expression.Parts {
			listed := slices.Contains(t.Names, part.Text) || slices.ContainsFunc(t.Readings, func(p strategy.Part) bool { return p.Text == part.Text })
			if !listed && !part.Condition && callPattern.MatchString(part.Text) {
				t.Readings = append(t.Readings, part)
			}
		}
	}
	return &t, nil
}

// callPattern matches one call of an indicator, with any calls that it holds directly.
var callPattern = regexp.MustCompile(`^\w+\((?:[^()]|\([^()]*\))*\)$`)

// addHistory traces the venue's bars from before the session's own, if the rule needs no other symbol's.
func (t *Trace) addHistory(r *journal.Reader, at journal.Seq, plan *direction.Plan) error {
	histories, err := r.Histories(t.Symbol, at)
	for _, history := range histories {
		if history.Interval != plan.Interval || len(plan.Others) > 0 {
			continue
		}
		tracker := plan.NewTracker()
		for _, bar := range direction.SinceSplit(history.Bars) {
			tracker.WarmUp([]exchange.Bar{bar}, nil, math.MaxInt64)
			t.add(bar.OpenTime+plan.Interval.Span(1)-1, tracker)
		}
	}
	return err
}

// Asked names a book's view of a symbol at the close of one bar.
type Asked struct {
	Book, Symbol string
	Bar          exchange.Time
}

// Question is all that is needed to explain a strategy's direction on a bar.
type Question struct {
	Asked
	Policy risk.Policy
	Held   *risk.Position // nil if the book was flat
}

// Explanation gives each part of a rule, or a horizon book's forecast.
type Explanation struct {
	Asked
	Rule  []direction.Explanation
	Trend *trend.Forecast
	// Wants is the side that it would enter. Problem says why nothing is known, if nothing is.
	Wants   risk.Side
	Problem error
}

// Question asks about a book at the close of one of a symbol's bars.
func (s *Session) Question(book, symbol string, bar Bar) Question {
	q := Question{Asked: Asked{book, symbol, bar.OpenTime}, Policy: bar.Settings.Books[book]}
	for _, fill := range s.Fills {
		switch {
		case fill.Book != book || fill.Symbol != symbol || fill.Time >= bar.OpenTime+s.Interval.Span(1):
		case fill.Held.IsZero():
			q.Held = nil
		case q.Held == nil:
			q.Held = &risk.Position{Quantity: fill.Held, Entry: fill.Price, OpenedAt: fill.Time}
		}
	}
	return q
}

func readExplanation(r *journal.Reader, at journal.Seq, q Question) (*Explanation, error) {
	e := &Explanation{Asked: q.Asked}
	var plan *direction.Plan
	if plan, e.Problem = direction.Compile(q.Policy, r.Header().Interval); plan == nil {
		return e, nil
	}
	end, err := r.BarEnd(q.Symbol, q.Bar)
	if err != nil {
		return nil, err
	}
	// Other symbols' bars of the same close may come later in the journal, but never after this symbol's next.
	tracker, err := direction.Replay{Reader: r, Plan: plan, Book: q.Book, Symbol: q.Symbol, At: min(end, at)}.Run()
	if err != nil {
		return nil, err
	}
	e.Rule, e.Wants = tracker.Explain(q.Held), tracker.Advise(nil).Enter
	if forecast, known := tracker.Trend(); known {
		e.Trend = &forecast
	}
	return e, nil
}
