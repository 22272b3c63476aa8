package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"gptui/exchange"
	"gptui/internal/alert"
	"gptui/internal/config"
	"gptui/internal/headless"
	"gptui/internal/session"
	"gptui/internal/text"
	"gptui/journal/record"
	"gptui/tui"
)

// lastWords is how long a stopped session waits for its output and its alerts.
const lastWords = 3 * time.Second

// trading is what live and demo share: their flags, and running a session with all around it.
type trading struct {
	place            *session.Location
	headless, asJSON bool
	withEvents       bool
	named            []string // symbols that the operator asked for
	pace             tui.Pace // nil unless the operator sets the market's speed
	// connected, if set, is called once the feed has answered, before any history is loaded.
	connected func() error
	// beside, if set, runs while the session does, and may stop it.
	beside func(ctx context.Context, s session.Control, stop func())
}

func runFlags(cmd *cobra.Command) *trading {
	t, flags := &trading{place: locationFlags(cmd)}, cmd.Flags()
	flags.BoolVar(&t.headless, "headless", false, "run with no screen; gptui attach opens one")
	flags.BoolVar(&t.asJSON, "json", false, "headless, with a line of JSON for each closed bar")
	flags.BoolVar(&t.withEvents, "events", false, "as --json, with a line for each fill and event too")
	return t
}

func (t *trading) trade(cmd *cobra.Command, c config.Config, feed exchange.Feed, mode record.Mode) error {
	t.asJSON = t.asJSON || t.withEvents
	t.headless = t.headless || t.asJSON
	alerts, err := alert.New(c.Alerts, c.BarInterval())
	if err != nil {
		return err
	}
	bar := newProgress(cmd)
	s, err := session.Open(cmd.Context(), session.Options{
		Feed: feed, Interval: c.BarInterval(), Settings: c.Settings, Mode: mode, Program: version(),
		Location: *t.place, Symbols: t.named, Fallback: c.Symbols, WaitForNetwork: t.headless, Plans: alerts.Plans(),
		Ready:    func() error { return t.ready(cmd) },
		Waiting:  func(err error) { warn(cmd, err.Error()+"; trying again (`gptui demo` needs no network)") },
		Progress: func(share float64) { bar.show("restoring models", share) },
	})
	bar.clear()
	if cmd.Context().Err() != nil && err != nil {
		return nil
	}
	if err != nil {
		return err
	}
	defer s.Close()
	watcher, err := alerts.Watch(s, feed.Symbol)
	if err != nil {
		return err
	}

	running, stop := context.WithCancel(cmd.Context())
	defer stop()
	following, abandon := context.WithCancel(context.WithoutCancel(running))
	defer abandon()
	var others sync.WaitGroup
	if listener, err := s.Listen(); err != nil {
		warn(cmd, "attach, status and commands from scripts will not work: "+err.Error())
	} else {
		others.Go(func() { s.Serve(running, listener, watcher) })
	}
	if t.beside != nil {
		others.Go(func() { t.beside(running, s, stop) })
	}
	var unsent error
	others.Go(func() { unsent = watcher.Run(following) })

	front := make(chan error, 1)
	go func() {
		defer stop()
		if t.headless {
			signal.Ignore(syscall.SIGPIPE) // a closed pipe is a clean quit, not a kill
			format := headless.Format{JSON: t.asJSON, Events: t.withEvents, Bell: bell(c.Alerts)}
			front <- headless.Print(s.Follow(following, headless.Types), cmd.OutOrStdout(), cmd.ErrOrStderr(), format)
		} else {
			options := screenOptions(c, t.named)
			options.Pace = t.pace
			front <- tui.Live(running, s.Reader(), watcher, options)
		}
	}()

	runErr := s.Run(running)
	stop()
	defer time.AfterFunc(lastWords, abandon).Stop()
	var frontErr error
	select {
	case frontErr = <-front:
	case <-following.Done(): // a stuck terminal or pipe must not keep the process alive
	}
	others.Wait()
	if unsent != nil {
		warn(cmd, unsent.Error())
	}
	if errors.Is(frontErr, session.ErrEnded) || errors.Is(frontErr, syscall.EPIPE) {
		frontErr = nil
	}
	if !t.headless && runErr == nil && !t.place.Temporary {
		fmt.Fprintf(cmd.ErrOrStderr(), "Saved in %s\n`gptui replay` plays it back and `gptui report` sums it up.\n", text.Printable(s.Path()))
	}
	return cmp.Or(runErr, frontErr)
}

func (t *trading) ready(cmd *cobra.Command) error {
	if !t.headless && !isTerminal(cmd.OutOrStdout()) {
		return usageError{errors.New("the screen needs a terminal: add --headless to run without one")}
	}
	if t.connected != nil {
		return t.connected()
	}
	return nil
}

// screenOptions starts the screen on the first of symbols, if there are any.
func screenOptions(c config.Config, symbols []string) tui.Options {
	options := tui.Options{Zone: c.Display.Location(), Theme: c.Display.Theme, ASCII: c.Display.ASCII, Bell: bell(c.Alerts)}
	if len(symbols) > 0 {
		options.Focus = symbols[0]
	}
	return options
}

func bell(alerts config.Alerts) func(record.Event) bool {
	if !alerts.Bell {
		return nil
	}
	return alerts.Wants
}
