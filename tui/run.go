// Package tui is the operator's screen. Everything that it shows, but for the clock, the
// quote and the forming bar, is read from the journal, so a live session, an attached one
// and a replay are the same screen, and a stuck terminal holds nothing up.
//
// The model routes keys and lays out; each view, pane and dialog has a file; all reading
// and sending happens in commands, never in Update or View.
package tui

import (
	"context"
	"errors"
	"os"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/term"

	"gptui/internal/session"
	"gptui/journal"
	"gptui/journal/record"
)

// Options adjust the screen. The zero value is UTC, Unicode and the terminal's own background.
type Options struct {
	Zone     *time.Location
	ASCII    bool
	Theme    string // "dark" or "light"; anything else asks the terminal
	Focus    string // the symbol shown first; empty for the session's first
	Attached bool   // quitting leaves the session running
	// Pace, if not nil, lets the operator change the market's speed.
	Pace Pace
	// Bell chooses the new events that ring the terminal's bell. It may be nil.
	Bell func(record.Event) bool
}

// Session is a running session, in this process or another.
type Session interface {
	session.Control
	// Symbols lists those that its venue trades. It may wait on the network.
	Symbols() ([]string, error)
}

// ErrNoTerminal says that there is nowhere to draw the screen.
var ErrNoTerminal = errors.New("the screen needs a terminal")

// Live shows a running session until the operator quits or ctx ends, and then returns nil.
// If the session ends first, it returns the error of its LiveState.
func Live(ctx context.Context, reader *journal.Reader, desk Session, options Options) error {
	m := newModel(reader, desk, options, newTheme(lipgloss.DefaultRenderer(), options))
	if err := run(ctx, m); err != nil || ctx.Err() != nil {
		return err
	}
	return m.err
}

// Replay shows a recorded session until the operator quits or ctx ends.
func Replay(ctx context.Context, reader *journal.Reader, options Options) error {
	return Live(ctx, reader, nil, options)
}

// framesPerSecond bounds both the delay of a key and the cost of idling.
const framesPerSecond = 20

// run gives the terminal to a model, and restores it however that ends.
func run(ctx context.Context, m tea.Model) error {
	if !term.IsTerminal(os.Stdout.Fd()) {
		return ErrNoTerminal
	}
	program := tea.NewProgram(m, tea.WithAltScreen(), tea.WithMouseCellMotion(),
		tea.WithFPS(framesPerSecond), tea.WithoutSignalHandler())
	defer followJobControl(program)()
	defer context.AfterFunc(ctx, program.Quit)()
	if _, err := program.Run(); ctx.Err() == nil {
		return err
	}
	return nil
}

func ringBell() tea.Msg {
	_, _ = os.Stdout.WriteString("\a") // a terminal that has gone is noticed elsewhere
	return nil
}
