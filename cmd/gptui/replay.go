package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"gptui/journal"
	"gptui/tui"
)

func replayCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "replay [JOURNAL]",
		Short: "Play a recorded session back in the same screen",
		Long: `Play a session back as it was recorded: step both ways, go to a time, or jump to the next
fill, gate change, refit, big miss or note. JOURNAL is a file or a session's name;
without it, choose from a list. In the screen, ? shows the keys.`,
		Example:           "  gptui replay\n  gptui replay demo.1\n  gptui backtest bars.csv --journal run.db && gptui replay run.db",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeSession,
	}
	settings := configFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		c, err := settings.load()
		if err != nil {
			return err
		}
		path, err := journalPath(args)
		if err != nil {
			return err
		}
		options := screenOptions(c, nil)
		if len(args) == 0 {
			path, err = pickSession(cmd.Context(), options)
		}
		if err == nil && path != "" {
			err = replay(cmd.Context(), path, options)
		}
		if errors.Is(err, tui.ErrNoTerminal) {
			return usageError{errors.New("replay needs a terminal: gptui report and gptui export print a session")}
		}
		return err
	}
	return cmd
}

func pickSession(ctx context.Context, options tui.Options) (path string, err error) {
	sessions, err := journal.List()
	if err != nil || len(sessions) == 0 {
		return "", err
	}
	return tui.Pick(ctx, sessions, options)
}

func replay(ctx context.Context, path string, options tui.Options) error {
	reader, err := journal.Open(path)
	if err != nil {
		return err
	}
	defer reader.Close()
	return tui.Replay(ctx, reader, options)
}
