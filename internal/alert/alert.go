// Package alert hands events to the operator's own command.
package alert

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"time"

	"gptui/internal/text"
	"gptui/journal"
)

// Timeout is how long the command may take over one event.
const Timeout = 10 * time.Second

// Command is a program and its arguments. No shell sees it, and no part of an event enters it.
type Command []string

// Check says why the command could never run.
func (c Command) Check() error {
	if _, err := exec.LookPath(c[0]); err != nil {
		return fmt.Errorf("alerts.command: %w: give the program and each argument as a list item", err)
	}
	return nil
}

type message struct {
	Session string       `json:"session"`
	Time    string       `json:"time"`
	Kind    journal.Kind `json:"kind"`
	Symbol  string       `json:"symbol"`
	Text    string       `json:"text"`
}

// Send runs the command with the event as one line of JSON on its standard input.
func (c Command) Send(ctx context.Context, session string, event journal.Event) error {
	line, err := json.Marshal(message{session, event.Time.String(), event.Kind, event.Symbol, text.Printable(event.Text)})
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	process := exec.CommandContext(ctx, c[0], c[1:]...)
	process.Stdin, process.WaitDelay = bytes.NewReader(append(line, '\n')), time.Second
	if err := process.Run(); err != nil {
		return fmt.Errorf("alert command %s: %w", c[0], err)
	}
	return nil
}
