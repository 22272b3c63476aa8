package main

import (
	"github.com/spf13/cobra"

	"gptui/internal/report"
)

func reportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "report [JOURNAL]",
		Short: "Print a session's results, and what they are evidence of",
		Long: `Print the results of a journal, also while its session runs: each book before and after costs,
a review of your trades, halts and outages, and how good the forecasts were.
JOURNAL is a file or a session's name; without it, the session written last.`,
		Example: `  gptui report
  gptui report --from 2026-04-03 --to 2026-04-04
  gptui report --book manual
  gptui report run.db --html > report.html`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeSession,
	}
	show := pageFlags(cmd)
	book := reviewFlag(cmd)
	var span report.Span
	timeFlag(cmd, &span.From, "from", "cover bars that open at or after this `time`, such as 2026-04-03")
	timeFlag(cmd, &span.To, "to", "cover bars that open before this `time`")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := checkSpan(span.From, span.To); err != nil {
			return err
		}
		reader, err := openJournal(cmd, args)
		if err != nil {
			return err
		}
		defer reader.Close()
		result, err := report.ReviewJournal(cmd.Context(), reader, span, *book)
		if err != nil {
			return err
		}
		return show(result)
	}
	return cmd
}

// reviewFlag adds --book to a command that prints a report.
func reviewFlag(cmd *cobra.Command) *string {
	return cmd.Flags().String("book", "", "review the trades of the book with this `name`, not those of your own books")
}
