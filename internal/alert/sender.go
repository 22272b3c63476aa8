package alert

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"

	"gptui/exchange"
	"gptui/internal/page"
	"gptui/internal/session"
	"gptui/journal"
	"gptui/journal/record"
)

const (
	// MaxWaiting is how many alerts may wait for a slow destination. Past it the oldest are dropped.
	MaxWaiting = 100
	// RetryFor is how long one delivery is tried, so that an alert outlasts a loss of the network.
	RetryFor = time.Hour
	// triesBeforeFailing lets a hiccup pass without a word.
	triesBeforeFailing = 3
)

// sender sends a session's alerts to one destination, so that one that is down holds up no other.
type sender struct {
	to      destination
	wants   func(record.Event) bool
	failure atomic.Pointer[session.AlertFailure] // nil unless the last delivery failed
}

// follow sends until the session has ended. It returns an error if the last alerts were left unsent.
func (s *sender) follow(ctx context.Context, from *session.Session) error {
	return s.sendAll(ctx, from.Reader().Header().Name, from.Follow(ctx, journal.Events), from.Tell)
}

// sendAll takes records as Session.Follow yields them. Tell records a failure.
func (s *sender) sendAll(ctx context.Context, name string, records iter.Seq2[record.Record, error], tell func(record.Event) error) (unsent error) {
	report := func(words string, failures int) {
		event := record.Event{Kind: record.KindRefused, Cause: record.CauseAlertFailed}
		event.Detail, event.Value = words, float64(failures)
		if tell(event) != nil { // the session has ended
			unsent = errors.New(words)
		}
	}
	var waiting []message
	dropped := 0
	for rec, err := range records {
		if err != nil {
			report(fmt.Sprintf("alerts to %s have stopped: %v", s.to, err), s.fail(err))
			break
		}
		if event, ok := rec.(record.Event); ok {
			if s.wants(event) {
				waiting = append(waiting, messageOf(name, event))
			}
			if len(waiting) > MaxWaiting {
				waiting, dropped = waiting[1:], dropped+1
			}
			continue
		}
		if dropped > 0 {
			report(fmt.Sprintf("%s fell behind, and missed %s", s.to, page.Counted(dropped, "alert")), 0)
		}
		for dropped = 0; len(waiting) > 0; {
			body, packed := s.to.pack(waiting)
			err := s.send(ctx, body, report)
			if ctx.Err() != nil && err != nil {
				return fmt.Errorf("gptui stopped before %s had taken %s", s.to, page.Counted(len(waiting), "alert"))
			}
			waiting = waiting[packed:]
		}
	}
	return unsent
}

// send delivers one body, and reports when that begins to fail and when it is given up.
func (s *sender) send(ctx context.Context, body []byte, report func(words string, failures int)) error {
	tries := 0
	err := deliver(ctx, s.to, body, backoff.WithMaxElapsedTime(RetryFor), backoff.WithNotify(func(err error, _ time.Duration) {
		if tries++; tries == triesBeforeFailing {
			report(fmt.Sprintf("%s is failing, and is being tried again: %v", s.to, err), s.fail(err))
		}
	}))
	switch {
	case err == nil:
		s.failure.Store(nil)
	case ctx.Err() == nil:
		report(fmt.Sprintf("%s failed: %v", s.to, err), s.fail(err))
	}
	return err
}

// fail notes a failure, and returns how many there have been in a row.
func (s *sender) fail(why error) int {
	failure := session.AlertFailure{Destination: s.to.String(), Since: exchange.TimeOf(time.Now().Truncate(time.Second)).String()}
	if earlier := s.failure.Load(); earlier != nil {
		failure = *earlier
	}
	failure.Reason, failure.Failures = why.Error(), failure.Failures+1
	s.failure.Store(&failure)
	return failure.Failures
}
