package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"gptui/internal/page"
	"gptui/internal/session"
	"gptui/internal/text"
)

func statusCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:               "status [JOURNAL]",
		Short:             "Say whether a running session is healthy",
		Long:              "Say whether a running session is healthy. It exits with 1 if the session is dead, any symbol is stale or all are halted.",
		Example:           "  gptui status\n  gptui status night --json",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeSession,
	}
	place, asJSON := locationFlags(cmd), jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		health, err := askHealth(*place, args)
		if err == nil && !health.Healthy {
			err = errors.New("a symbol is stale, or the exchange has halted them all: `gptui doctor` checks the connection")
		}
		if *asJSON {
			return errors.Join(err, printJSON(cmd, health))
		}
		if health.Running {
			symbols := page.NewTable(3, "symbol", "feed", "last bar")
			for _, s := range health.Symbols {
				symbols.Add(s.Symbol, string(s.State), s.LastBar)
			}
			fmt.Fprintf(cmd.OutOrStdout(), "%s is running\n%s", text.Printable(health.Session), symbols.Text())
		}
		return err
	}
	return cmd
}

func askHealth(place session.Location, args []string) (session.Health, error) {
	reader, remote, err := dialSession(place, args)
	if err != nil {
		return session.Health{}, err
	}
	defer reader.Close()
	defer remote.Close()
	liveState, err := remote.LiveState()
	if err != nil {
		return session.Health{}, err
	}
	return liveState.Health(reader.Header()), nil
}
