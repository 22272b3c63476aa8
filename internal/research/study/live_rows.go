package study

import (
	"context"
	"slices"

	"gptui/features"
	"gptui/internal/config"
	"gptui/journal/record"
)

// liveRows holds the two problems that the default model faces on one series, as its records show them.
type liveRows struct {
	// The target of size is the log size of the next move in units of recent ones, which is
	// the next forecast's input "size". That of direction is the next return in sigmas.
	size, direction rows
	names           []string
	last            record.Forecast
	// outcome is that of last. There is none across a gap.
	outcome *record.Outcome
}

// maxStandardReturn tames the tails of direction's target, since a GP's noise is normal.
const maxStandardReturn = 3

// rowsShare is about how much of a study's time goes to making its rows.
const rowsShare = 0.25

// rowsOfModel walks the default model forward over each series, with no books.
func (s Study) rowsOfModel(ctx context.Context) ([]liveRows, error) {
	c, err := config.Defaults().Resolve()
	if err != nil {
		return nil, err
	}
	c.Books = nil
	all := make([]liveRows, len(s.Series))
	for i := range all {
		all[i].size.names, all[i].direction.names = features.ScaleNames(), features.DirectionNames()
	}
	_, err = s.walk(ctx, []record.Settings{c.Settings}, func(_, series int, r record.Record) { all[series].add(r) })
	return all, err
}

func (l *liveRows) add(rec record.Record) {
	switch r := rec.(type) {
	case record.Boundary:
		l.names = r.InputNames
	case record.Outcome:
		l.outcome = &r
	case record.Forecast:
		if l.outcome != nil && l.outcome.Time == l.last.Time {
			l.size.add(l.inputs(l.last, l.size.names...), l.inputs(r, "size")[0])
			l.direction.add(l.inputs(l.last, l.direction.names...),
				max(-maxStandardReturn, min(l.outcome.Return/l.last.Sigma, maxStandardReturn)))
		}
		l.last, l.outcome = r, nil
	}
}

// inputs picks some of a forecast's inputs by name.
func (l *liveRows) inputs(f record.Forecast, names ...string) []float64 {
	values := make([]float64, len(names))
	for i, name := range names {
		values[i] = float64(f.Inputs[slices.Index(l.names, name)])
	}
	return values
}
