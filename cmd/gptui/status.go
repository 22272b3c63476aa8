package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"gptui/internal/headless"
	"gptui/internal/page"
	"gptui/internal/session"
	"gptui/internal/text"
)

// status is a session's health, and its books if its journal could be read.
type status struct {
	session.Health
	*headless.Books
	Reason string `json:"reason,omitzero"` // why it is not healthy
}

func statusCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "status [JOURNAL]",
		Short: "Say whether a running session is healthy, and what it holds",
		Long: `Show a session's feed, equity, positions, halts and failing alerts. It exits with 1 if the session
is dead or out of reach, any symbol is stale, the exchange has halted them all, or alerts are failing.`,
		Example:           "  gptui status\n  gptui status night --json",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeSession,
	}
	s := scriptFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		found, err := askStatus(*s.place, args)
		if *s.asJSON {
			// Lists that a script can loop over, even when the session could not be asked.
			found.Symbols = append([]session.SymbolHealth{}, found.Symbols...)
			found.FailingAlerts = append([]session.AlertFailure{}, found.FailingAlerts...)
			if err != nil {
				found.Reason = text.Printable(err.Error())
			}
			return errors.Join(err, printJSON(cmd, found))
		}
		if found.Running && found.Books != nil {
			return errors.Join(err, s.print(found.text()))
		}
		return err
	}
	return cmd
}

// askStatus returns all that it can find out, and an error unless the session is healthy.
func askStatus(place session.Location, args []string) (status, error) {
	reader, path, err := openSession(place, args)
	if err != nil {
		return status{}, err
	}
	defer reader.Close()
	var found status
	liveState, problem := askLiveState(path)
	if problem == nil {
		found.Health = liveState.Health(reader.Header())
		problem = found.Problem()
	} else {
		found.Health = session.Health{Session: reader.Header().Name, Running: reader.Held()}
		problem = fmt.Errorf("%s: %w", path, problem)
	}
	books, err := headless.ReadBooks(reader, liveState.Tickers)
	if err != nil {
		return found, errors.Join(problem, err)
	}
	found.Books = &books
	return found, problem
}

func (s status) text() string {
	head := text.Printable(s.Session) + " is running\n"
	if len(s.Symbols) > 0 {
		symbols := page.NewTable(3, "symbol", "feed", "last bar")
		for _, row := range s.Symbols {
			symbols.Add(row.Symbol, string(row.State), row.LastBar)
		}
		head += symbols.Text()
	}
	parts := []string{head, s.AccountsText(), s.PositionsText()}
	if len(s.Orders) > 0 {
		parts = append(parts, s.OrdersText())
	}
	if len(s.FailingAlerts) > 0 {
		failing := page.NewTable(4, "failing alerts", "since", "failures", "why")
		for _, f := range s.FailingAlerts {
			failing.Add(f.Destination, f.Since, fmt.Sprint(f.Failures), f.Reason)
		}
		parts = append(parts, failing.Text())
	}
	return strings.Join(parts, "\n")
}
