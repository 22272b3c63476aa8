package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"gptui/internal/text"
	"gptui/journal"
)

func removeSessionsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:               "rm NAME...",
		Short:             "Delete sessions for good",
		Long:              "Delete the journals of named sessions for good. If one is running or unknown, none is deleted.",
		Example:           "  gptui sessions rm binance-1m.1 demo.2",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: completeSession,
	}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, names []string) error {
		paths := make([]string, len(names))
		for i, name := range names {
			path, err := sessionPath(name)
			if err != nil {
				return err
			}
			if journal.Held(path) {
				return fmt.Errorf("session %q is running: stop it first", name)
			}
			paths[i] = path
		}
		for i, path := range paths {
			if err := journal.Remove(path); err != nil {
				return err
			}
			if !*asJSON {
				fmt.Fprintln(cmd.OutOrStdout(), "Removed", text.Printable(names[i]))
			}
		}
		if *asJSON {
			return printJSON(cmd, map[string][]string{"removed": names})
		}
		return nil
	}
	return cmd
}
