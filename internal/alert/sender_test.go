package alert

import (
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"gptui/internal/config"
	"gptui/journal/record"
)

type roundTrip func(*http.Request) (*http.Response, error)

func (f roundTrip) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// outcome is what came of sending some notes, each after a pause, to a webhook in memory.
type outcome struct {
	arrived, told []string
	failing       bool
	unsent        error
	took          time.Duration
}

// sendNotes runs on a fake clock. Answer gives the status for a time since the start, or 0 for no connection.
func sendNotes(t *testing.T, stopAfter time.Duration, answer func(time.Duration) int, notes ...string) (got outcome) {
	synctest.Test(t, func(t *testing.T) {
		began, network := time.Now(), client.Transport
		defer func() { client.Transport = network }()
		client.Transport = roundTrip(func(r *http.Request) (*http.Response, error) {
			status := answer(time.Since(began))
			if status == 0 {
				return nil, errors.New("no route")
			}
			if body, _ := io.ReadAll(r.Body); status == http.StatusOK {
				got.arrived = append(got.arrived, string(body[strings.LastIndex(string(body), " ")+1:]))
			}
			header := http.Header{}
			if status == http.StatusTooManyRequests {
				header.Set("Retry-After", "90")
			}
			return &http.Response{StatusCode: status, Header: header, Body: http.NoBody}, nil
		})
		s := &sender{to: endpointAt(t, "http://127.0.0.1", "ntfy"), wants: config.Alerts{Kinds: record.Kinds()}.Wants}
		var queue []record.Record
		for _, note := range notes {
			queue = append(queue, record.Say(0, record.KindNote, "", note), nil)
		}
		records := func(yield func(record.Record, error) bool) {
			for i := 0; i < len(queue) && yield(queue[i], nil); i++ {
			}
		}
		ctx, cancel := context.WithTimeout(t.Context(), stopAfter)
		defer cancel()
		got.unsent = s.sendAll(ctx, "s", records, func(event record.Event) error {
			got.told, queue = append(got.told, event.Text()), append(queue, event, nil) // as the journal would
			return nil
		})
		got.failing, got.took = s.failure.Load() != nil, time.Since(began)
	})
	return got
}

func until(recovers time.Duration, status int) func(time.Duration) int {
	return func(now time.Duration) int {
		if now < recovers {
			return status
		}
		return http.StatusOK
	}
}

const never = 1000 * time.Hour

func TestAlertsOutlastAnOutageInOrderAndOnce(t *testing.T) {
	for _, c := range []struct {
		status  int
		lasts   time.Duration
		reports int
	}{{503, time.Millisecond, 0}, {0, 40 * time.Minute, 1}, {502, time.Minute, 1}} {
		got := sendNotes(t, never, until(c.lasts, c.status), "a", "b")
		if !slices.Equal(got.arrived, []string{"a", "b"}) || len(got.told) != c.reports || got.failing || got.unsent != nil {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}

func TestRetryAfterIsObeyed(t *testing.T) {
	if got := sendNotes(t, never, until(time.Millisecond, 429), "a"); len(got.arrived) != 1 || got.took != 90*time.Second {
		t.Errorf("got %+v, want one delivery after 90s", got)
	}
}

func TestEveryLostAlertIsToldAndNoneLoops(t *testing.T) {
	got := sendNotes(t, never, until(never, 401), "a", "b", "c")
	if len(got.told) != 3 || !strings.Contains(got.told[2], "401 Unauthorized: check the URL (3 failures in a row)") || !got.failing || got.took != 0 {
		t.Errorf("got %+v", got)
	}
	if got := sendNotes(t, never, until(never, 500), "a"); len(got.told) != 2 || !got.failing || got.took > RetryFor {
		t.Errorf("got %+v, want it given up within %v", got, RetryFor)
	}
}

func TestStoppingSaysWhatWasNotSent(t *testing.T) {
	if got := sendNotes(t, 3*time.Second, until(never, 0), "a"); got.unsent == nil || got.took != 3*time.Second {
		t.Errorf("got %+v", got)
	}
}

func TestAStuckCommandIsStoppedAndSaysWhy(t *testing.T) {
	late := errors.New("out of time")
	ctx, cancel := context.WithTimeoutCause(t.Context(), 50*time.Millisecond, late)
	defer cancel()
	if err := (command{"sleep", "600"}).send(ctx, nil); !errors.Is(err, late) {
		t.Errorf("got %v, want the reason and not the signal", err)
	}
}
