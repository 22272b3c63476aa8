package session

import (
	"cmp"
	"context"
	"iter"
	"time"

	"gptui/journal"
	"gptui/journal/record"
)

// Tell records an event from outside the engine, at the present time if it has none.
func (s *Session) Tell(event record.Event) error {
	event.Time = cmp.Or(event.Time, s.feed.Now())
	return s.Emit(event)
}

// Follow yields this run's records of the given types as they reach the journal, and ends
// after the last. A nil record says that everything so far has been yielded. The journal
// is the queue, so a slow loop holds up nothing but itself.
func (s *Session) Follow(ctx context.Context, types journal.Types) iter.Seq2[record.Record, error] {
	reader := s.reader
	return func(yield func(record.Record, error) bool) {
		poll := time.NewTicker(pollEvery)
		defer poll.Stop()
		for after, ended := s.began, false; !ended; {
			select {
			case <-ctx.Done():
				return
			case <-s.ended:
				ended = true
			case <-poll.C:
			}
			through := s.liveState.Load().Seq
			if through == after && !ended {
				continue
			}
			for entry, err := range reader.Range(after, through, journal.Filter{Types: types, Light: true}) {
				if ctx.Err() != nil || !yield(entry.Record, err) || err != nil {
					return
				}
			}
			if ended && s.unrecorded != nil && types&journal.Events != 0 && !yield(*s.unrecorded, nil) {
				return
			}
			if after = through; !yield(nil, nil) {
				return
			}
		}
	}
}
