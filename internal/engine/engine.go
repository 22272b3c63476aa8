// Package engine is the deterministic core: one input in, records out. It reads no
// clock, does no I/O and has no goroutine, so live sessions, backtests and verification
// all drive the same code.
//
// It has two halves. A Track turns one symbol's bars and fits into forecasts. The Desk
// turns forecasts, quotes and commands into decisions, fills and balances.
package engine

import (
	"gptui/exchange"
	"gptui/journal"
)

// Engine joins a Desk to a Track for each watched symbol.
type Engine struct {
	*Desk
	tracks map[string]*Track
}

// New returns an engine whose first input must be a journal.Start.
func New(interval exchange.Interval) *Engine {
	return &Engine{Desk: NewDesk(interval), tracks: map[string]*Track{}}
}

// Track returns a symbol's model, or nil before its first Boundary.
func (e *Engine) Track(symbol string) *Track { return e.tracks[symbol] }

// Adopt takes over a track that was rebuilt from a journal.
func (e *Engine) Adopt(track *Track) { e.tracks[track.boundary.Symbol] = track }

// Step applies one input and returns the records to journal, the input first. It returns
// none for an input that changes nothing, such as a repeated bar. The slice is valid until
// the next Step. An error comes from the input's Track and leaves the Desk untouched.
func (e *Engine) Step(input journal.Input) ([]journal.Record, error) {
	var model Modelled
	var err error
	switch in := input.(type) {
	case journal.Boundary:
		e.tracks[in.Symbol], err = NewTrack(in, e.interval)
	case journal.Listing:
		if !in.Watched {
			delete(e.tracks, in.Market.Symbol)
		}
	case journal.Fit:
		if err := e.tracks[in.Symbol].Install(in); err != nil {
			in.Failure, in.Parameters = err.Error(), nil
			input = in
		}
	case journal.Bar:
		if !e.Expects(in.Symbol, in.OpenTime) {
			return nil, nil
		}
		model, err = e.tracks[in.Symbol].Step(in)
	}
	if err != nil {
		return nil, err
	}
	return e.Apply(input, model), nil
}
