package engine

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"

	"gptui/internal/forecast"
	"gptui/journal/record"
)

type savedModel struct {
	Progress progress
	Stream   []byte
}

// Checkpoint saves the model's whole state. No refit may be pending.
func (m *SymbolModel) Checkpoint() (record.Checkpoint, error) {
	if m.pending != nil {
		return record.Checkpoint{}, errors.New("checkpoint during a refit")
	}
	stream, err := m.stream.MarshalBinary()
	if err != nil {
		return record.Checkpoint{}, err
	}
	var state bytes.Buffer
	err = gob.NewEncoder(&state).Encode(savedModel{m.progress, stream})
	return record.Checkpoint{Time: m.progress.Last, Symbol: m.boundary.Symbol, State: state.Bytes()}, err
}

// Restore returns the model to a checkpoint that was made under the same boundary.
func (m *SymbolModel) Restore(checkpoint record.Checkpoint) error {
	var saved savedModel
	if err := gob.NewDecoder(bytes.NewReader(checkpoint.State)).Decode(&saved); err != nil {
		return fmt.Errorf("checkpoint of %s at %s: %w", m.boundary.Symbol, checkpoint.Time, err)
	}
	stream, err := forecast.New(m.boundary.Model, m.interval)
	if err != nil {
		return err
	}
	m.stream, m.progress, m.pending = stream, saved.Progress, nil
	return stream.UnmarshalBinary(saved.Stream)
}
