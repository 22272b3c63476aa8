package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"gptui/exchange"
	"gptui/internal/export"
	"gptui/journal"
)

func exportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export [JOURNAL]",
		Short: "Print one table of a journal as CSV",
		Long: `Print one table of a journal as CSV, also while its session runs.
JOURNAL is a file or a session's name; without it, the session written last.`,
		Example: `  gptui export --table forecasts > forecasts.csv
  gptui export run.db --table bars --symbol ETHUSDT`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeSession,
	}
	name := cmd.Flags().String("table", export.Forecasts.Name, "the table's `name`: "+strings.Join(export.Names(), ", "))
	complete(cmd, "table", export.Names())
	symbol := cmd.Flags().String("symbol", "", "leave out the rows of all but this `symbol`")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		table, err := export.Named(*name)
		if err != nil {
			return usageError{err}
		}
		reader, err := openJournal(cmd, args)
		if err != nil {
			return err
		}
		defer reader.Close()
		if *symbol != "" {
			if *symbol, err = recordedSymbol(reader, *symbol); err != nil {
				return err
			}
		}
		return table.Copy(cmd.Context(), cmd.OutOrStdout(), reader, *symbol)
	}
	return cmd
}

// recordedSymbol returns the journal's spelling of a symbol.
func recordedSymbol(reader *journal.Reader, name string) (string, error) {
	symbols, err := reader.Symbols()
	if err != nil {
		return "", err
	}
	at := slices.IndexFunc(symbols, func(s string) bool { return exchange.NormalSymbol(s) == exchange.NormalSymbol(name) })
	if at < 0 {
		return "", fmt.Errorf("the journal has no symbol %q: it has %s", name, strings.Join(symbols, ", "))
	}
	return symbols[at], nil
}
