package engine

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"

	"gptui/internal/forecast"
	"gptui/journal"
)

type savedTrack struct {
	Progress progress
	Stream   []byte
}

// Checkpoint saves the track's whole state. No refit may be pending.
func (t *Track) Checkpoint() (journal.Checkpoint, error) {
	if t.pending != nil {
		return journal.Checkpoint{}, errors.New("checkpoint during a refit")
	}
	stream, err := t.stream.MarshalBinary()
	if err != nil {
		return journal.Checkpoint{}, err
	}
	var state bytes.Buffer
	err = gob.NewEncoder(&state).Encode(savedTrack{t.progress, stream})
	return journal.Checkpoint{Time: t.progress.Last, Symbol: t.boundary.Symbol, State: state.Bytes()}, err
}

// Restore returns the track to a checkpoint that was made under the same boundary.
func (t *Track) Restore(checkpoint journal.Checkpoint) error {
	var saved savedTrack
	if err := gob.NewDecoder(bytes.NewReader(checkpoint.State)).Decode(&saved); err != nil {
		return fmt.Errorf("checkpoint of %s at %s: %w", t.boundary.Symbol, checkpoint.Time, err)
	}
	stream, err := forecast.New(t.boundary.Model, t.interval)
	if err != nil {
		return err
	}
	t.stream, t.progress, t.pending = stream, saved.Progress, nil
	return stream.UnmarshalBinary(saved.Stream)
}
