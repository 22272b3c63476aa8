package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"gptui/internal/verify"
	"gptui/journal"
)

func verifyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "verify [JOURNAL]",
		Short: "Recompute a journal and name the first difference",
		Long: `Check a journal's hash chain, recompute its forecasts from the checkpoints, bars and
recorded fits, and recompute its decisions, orders, fills and balances from the recorded
forecasts. Of runs under other trading rules it checks the chain and the accounting.
It prints "identical", or fails with the first bar and field that differ.`,
		Example:           "  gptui verify\n  gptui verify run.db --json",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeSession,
	}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		path, err := journalPath(args)
		if err != nil {
			return err
		}
		reader, err := journal.Open(path)
		if err != nil {
			return err
		}
		defer reader.Close()
		bar := newProgress(cmd)
		result, err := verify.Journal(cmd.Context(), reader, func(share float64) { bar.show("verifying", share) })
		bar.clear()
		if err != nil {
			return err
		}
		if *asJSON {
			err = printJSON(cmd, result)
		} else if result.Identical {
			_, err = fmt.Fprintln(cmd.OutOrStdout(), result)
		}
		if !result.Identical {
			return errors.New(result.String())
		}
		return err
	}
	return cmd
}
