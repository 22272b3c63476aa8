package main

import (
	"github.com/spf13/cobra"

	"gptui/internal/strategy/signals"
	"gptui/journal/record"
	"gptui/risk"
)

func signalCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "signal BOOK SYMBOL long|short|flat",
		Short: "Give a signal book its direction in the running session",
		Long: `Give a book whose role is signal its direction in a symbol. The book's own settings
give the size, the stop and the target. Repeating a direction changes nothing.`,
		Example: "  gptui signal mine BTCUSDT long\n  gptui signal mine BTCUSDT flat --json",
		Args:    cobra.ExactArgs(3),
	}
	s := scriptFlags(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		sign, err := signals.ParseSide(args[2])
		if err != nil {
			return usageError{err}
		}
		side := [...]risk.Side{risk.Short, risk.Flat, risk.Long}[sign+1]
		return s.send(record.Command{Action: record.ActionSignal, Book: args[0], Symbol: args[1], Side: side})
	}
	return cmd
}
