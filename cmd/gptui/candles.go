package main

import (
	"cmp"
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
a folder of them; or - for standard input. Files are merged by symbol and time.`,
		Example: `  gptui candles BTCUSDT-1m-2025-01.zip
  gptui candles downloads/ --interval 1h --from 2025-01-01 > hourly.csv
  gptui candles export.csv --symbol BTCUSDT --date-order day-first`,
	}
	history, asJSON := historyFlags(cmd), jsonFlag(cmd)
	history.options.Months = true
	history.options.Jumps = candles.WarnOfJumps // nothing is booked here, and this is how a file is checked
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		if len(paths) == 0 {
			if info, err := os.Stdin.Stat(); err != nil || info.Mode()&os.ModeCharDevice != 0 {
				return usageError{errors.New("name a candle file or folder, or pipe one in")}
			}
			paths = []string{"-"}
		}
		series, err := history.read(cmd, paths)
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(cmd, history.summary)
		}
		out := candles.NewWriter(cmd.OutOrStdout())
		for _, s := range series {
			for _, bar := range s.Bars {
				if err := cmp.Or(out.Write(s.Symbol, bar), cmd.Context().Err()); err != nil {
					return err
				}
			}
		}
		if err := out.Flush(); err != nil {
			return err
		}
		for _, coverage := range history.summary.Symbols {
			fmt.Fprintln(cmd.ErrOrStderr(), text.Printable(coverage.String()))
		}
		return nil
	}
	return cmd
}
