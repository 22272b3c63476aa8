// Package alert hands a running session's events to the operator's own command.
package alert

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"time"

	"gptui/internal/config"
	"gptui/internal/session"
	"gptui/internal/text"
	"gptui/journal"
	"gptui/journal/record"
)

const (
	// Timeout is how long the command may take over one event.
	Timeout = 10 * time.Second
	// MaxWaiting is how many alerts may wait for a slow command. Past it the oldest are dropped.
	MaxWaiting = 100
)

// Alerts runs a program for each chosen event. No shell sees it, and no part of an event
// enters its arguments.
type Alerts struct{ config.Alerts }

// New checks that the command, if there is one, could run.
func New(settings config.Alerts) (Alerts, error) {
	if len(settings.Command) > 0 {
		if _, err := exec.LookPath(settings.Command[0]); err != nil {
			return Alerts{}, fmt.Errorf("alerts.command: %w: list the program, then each argument apart", err)
		}
	}
	return Alerts{settings}, nil
}

// Follow sends the session's events until it has ended. A command that starts to fail is
// reported in the session's own events.
func (a Alerts) Follow(ctx context.Context, s *session.Session) {
	if len(a.Command) == 0 {
		return
	}
	name, failing := s.Reader().Header().Name, false
	var waiting []record.Event
	for rec, err := range s.Follow(ctx, journal.Events) {
		if err != nil {
			s.Warn(fmt.Errorf("alerts have stopped: %w", err))
		}
		if event, ok := rec.(record.Event); ok {
			if a.Wants(event) {
				waiting = append(waiting[max(len(waiting)-MaxWaiting+1, 0):], event)
			}
			continue
		}
		for _, event := range waiting {
			err := a.send(ctx, name, event)
			if err != nil && !failing {
				s.Warn(err)
			}
			failing = err != nil
		}
		waiting = nil
	}
}

type message struct {
	Session string      `json:"session"`
	Time    string      `json:"time"`
	Kind    record.Kind `json:"kind"`
	Symbol  string      `json:"symbol"`
	Text    string      `json:"text"`
}

func (a Alerts) send(ctx context.Context, name string, event record.Event) error {
	line, err := json.Marshal(message{name, event.Time.String(), event.Kind, event.Symbol, text.Printable(event.Text())})
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, Timeout, fmt.Errorf("it was still running after %s", Timeout))
	defer cancel()
	process := exec.CommandContext(ctx, a.Command[0], a.Command[1:]...)
	process.Stdin, process.WaitDelay = bytes.NewReader(append(line, '\n')), time.Second
	if err := process.Run(); err != nil {
		return fmt.Errorf("the alert command %s failed: %w", a.Command[0], cmp.Or(context.Cause(ctx), err))
	}
	return nil
}
