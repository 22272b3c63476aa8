package session

import (
	"errors"
	"fmt"
	"net"
	"net/rpc"
	"strings"
	"time"

	"gptui/journal"
	"gptui/journal/record"
)

const (
	// callTimeout allows for a command that must look up a symbol and warm it up.
	callTimeout  = time.Minute
	stateTimeout = 5 * time.Second
)

// ErrNotRunning says that no process is writing a journal.
var ErrNotRunning = errors.New("that session is not running: `gptui sessions` shows which are")

// Remote is the Control of a session in another process.
type Remote struct{ client *rpc.Client }

// Dial connects to the session that is writing a journal.
func Dial(journalPath string) (*Remote, error) {
	var connection net.Conn
	path, err := socketPath(journalPath)
	if err == nil {
		connection, err = net.DialTimeout("unix", path, stateTimeout)
	}
	switch {
	case err == nil:
		return &Remote{rpc.NewClient(connection)}, nil
	case journal.Held(journalPath):
		return nil, fmt.Errorf("that session is running, but its socket is out of reach (%w): use its user and XDG_DATA_HOME, or restart it", err)
	}
	return nil, ErrNotRunning
}

// OnlyRunning returns the journal of the one named session that is running.
func OnlyRunning() (string, error) {
	sessions, err := journal.List()
	var path string
	var names []string
	for _, s := range sessions {
		if s.Held {
			path, names = s.Path, append(names, s.Name)
		}
	}
	switch {
	case err != nil || len(names) == 1:
		return path, err
	case len(names) == 0:
		return "", errors.New("no named session is running: `gptui --headless` starts one, and --journal finds one that is kept elsewhere")
	}
	return "", fmt.Errorf("several sessions are running: name one of %s", strings.Join(names, ", "))
}

// Close detaches. The session goes on.
func (r *Remote) Close() error { return r.client.Close() }

// LiveState implements Control.
func (r *Remote) LiveState() (LiveState, error) {
	return call[LiveState](r, "LiveState", struct{}{}, stateTimeout)
}

// Symbols lists those that the session's venue trades.
func (r *Remote) Symbols() ([]string, error) {
	return call[[]string](r, "Symbols", struct{}{}, callTimeout)
}

// Spell gives a symbol, as it was typed, the name that the session's venue has for it.
func (r *Remote) Spell(typed string) (string, error) {
	return call[string](r, "Spell", typed, stateTimeout)
}

// Send implements Control.
func (r *Remote) Send(command record.Command) error {
	_, err := call[struct{}](r, "Send", command, callTimeout)
	return err
}

// Do is Send for a caller that wants to know what happened. It returns the records that the
// command caused, read from the session's journal, even if it was refused.
func (r *Remote) Do(reader *journal.Reader, command record.Command) ([]record.Record, error) {
	span, err := call[Span](r, "Do", command, callTimeout)
	if err != nil {
		return nil, fmt.Errorf("%w, so the command may or may not have taken effect", err)
	}
	var caused []record.Record
	begun := false
	for entry, err := range reader.Range(span.After, span.Through, journal.Filter{Light: true}) {
		if err != nil {
			return nil, fmt.Errorf("the command was sent, but its result cannot be read: %w", err)
		}
		// A command about a price alert leaves only its event.
		if event, ok := entry.Record.(record.Event); ok && event.Answers(command) {
			return []record.Record{event}, nil
		}
		if !begun {
			recorded, isCommand := entry.Record.(record.Command)
			begun = isCommand && recorded.Action == command.Action
			continue
		}
		// A quote that follows fills what the command ordered. Any other input is news of its own.
		_, isInput := entry.Record.(record.Input)
		if _, isQuote := entry.Record.(record.Quote); isInput && !isQuote {
			break
		}
		caused = append(caused, entry.Record)
	}
	if span.Failure != "" {
		return caused, errors.New(span.Failure)
	}
	return caused, nil
}

func call[Reply, Argument any](r *Remote, method string, argument Argument, timeout time.Duration) (none Reply, err error) {
	var reply Reply // a late answer may still be written to it
	select {
	case done := <-r.client.Go("Session."+method, argument, &reply, nil).Done:
		err = done.Error
	case <-time.After(timeout):
		return none, fmt.Errorf("the session did not answer in %s", timeout)
	}
	if _, refused := errors.AsType[rpc.ServerError](err); refused || err == nil {
		return reply, err
	}
	return none, ErrEnded
}
