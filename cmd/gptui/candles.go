package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"gptui/exchange/candles"
	"gptui/internal/text"
)

func candlesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "candles FILE...",
		Short: "Print the bars in candle files as gptui reads them",
		Long: `Print the bars in candle files as CSV, with a summary on stderr. With --json, print the summary alone.

A FILE is CSV or other delimited text, JSON, xlsx, Feather or Parquet, plain or in gzip or zip;
a folder of them; or - for standard input. Files are merged by symbol and time.

Each --expr adds a column, which is empty until it has a value; true is 1 and false is 0. Bars
that --from or --bars leave out still warm it up. Forecasts are the default model's, and the
position is flat. With --json, each is given for the last bar, with the value of each of its parts.`,
		Example: `  gptui candles BTCUSDT-1m-2025-01.zip
  gptui candles downloads/ --interval 1h --from 2025-01-01 > hourly.csv
  gptui candles export.csv --symbol BTCUSDT --date-order day-first
  gptui candles BTCUSDT-1h.csv --bars 5 --expr 'rsi(close, 14)' --expr 'close > hi2[1]'`,
	}
	history, asJSON := historyFlags(cmd), jsonFlag(cmd)
	sources := cmd.Flags().StringArray("expr", nil, "add a column with this `expression` of the rule language; repeatable")
	history.options.Months = true
	history.options.Jumps = candles.WarnOfJumps // nothing is booked here, and this is how a file is checked
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		if len(paths) == 0 {
			if info, err := os.Stdin.Stat(); err != nil || info.Mode()&os.ModeCharDevice != 0 {
				return usageError{errors.New("name a candle file or folder, or pipe one in")}
			}
			paths = []string{"-"}
		}
		columns, err := compileColumns(*sources)
		if err != nil {
			return usageError{err}
		}
		files, err := history.openFiles(cmd, paths)
		if err != nil {
			return err
		}
		defer files.Close()
		if err := columns.findOthers(files.Streams); err != nil {
			return err
		}
		if *asJSON {
			latest, err := columns.latest(cmd.Context(), files.Streams)
			if err != nil {
				return err
			}
			return printJSON(cmd, struct {
				candles.Summary
				Expressions []latestValue `json:"expressions,omitempty"`
			}{history.summary, latest})
		}
		if err := columns.write(cmd.Context(), cmd.OutOrStdout(), files.Streams); err != nil {
			return err
		}
		for _, coverage := range history.summary.Symbols {
			fmt.Fprintln(cmd.ErrOrStderr(), text.Printable(coverage.String()))
		}
		return nil
	}
	return cmd
}
