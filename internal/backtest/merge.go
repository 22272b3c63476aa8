package backtest

import (
	"slices"

	"gptui/exchange"
	"gptui/internal/runner"
	"gptui/journal/record"
)

// merger joins the symbols' bars and the cues into moments, in order of time.
type merger struct {
	interval exchange.Interval
	queues   []*queue // that have not ended
	cues     []Cue
	closed   exchange.Time // the latest close

	moments []Moment
	steps   []runner.Step
}

// next returns about batchBars more bars, which are valid until the next call.
func (m *merger) next() ([]Moment, error) {
	m.moments, m.steps = m.moments[:0], m.steps[:0]
	for len(m.steps) < batchBars {
		ended, err := m.dropEnded()
		if err != nil {
			return nil, err
		}
		if len(m.queues) == 0 { // what is still open is not closed
			return append(m.moments, Moment{Before: m.cuesBefore(m.closed + 1)}), nil
		}
		first := len(m.steps)
		signals := m.takeEarliest()
		m.closed = m.steps[first].OpenTime + m.interval.Span(1)
		before := m.cuesBefore(m.closed)
		if ended != nil {
			before = append(ended, before...)
		}
		m.moments = append(m.moments, Moment{Before: before, Signals: signals, Steps: m.steps[first:]})
	}
	return m.moments, nil
}

// dropEnded waits for each symbol's next bar, and returns the inputs that remove those that have none.
func (m *merger) dropEnded() (unlisted []Cue, err error) {
	m.queues = slices.DeleteFunc(m.queues, func(q *queue) bool {
		if err != nil {
			return false
		}
		var more bool
		if more, err = q.advance(); !more && q.phase != "" {
			unlisted = append(unlisted, Cue{Input: record.Listing{Time: m.closed, Market: q.market}})
		}
		return !more
	})
	return unlisted, err
}

func (m *merger) cuesBefore(end exchange.Time) (due []Cue) {
	count := 0
	for count < len(m.cues) && m.cues[count].At < end {
		count++
	}
	due, m.cues = m.cues[:count], m.cues[count:]
	return due
}

// takeEarliest moves to steps the bars that share the earliest open time, and returns the signals that are due then.
func (m *merger) takeEarliest() (signals []record.Command) {
	earliest := m.queues[0].ready[0].OpenTime
	for _, q := range m.queues[1:] {
		earliest = min(earliest, q.ready[0].OpenTime)
	}
	for _, q := range m.queues {
		if q.ready[0].OpenTime != earliest {
			continue
		}
		if signal, due := q.dueSignal(); due {
			signals = append(signals, signal)
		}
		m.steps, q.phase, q.ready = append(m.steps, q.ready[0]), q.ready[0].Phase, q.ready[1:]
	}
	return signals
}
