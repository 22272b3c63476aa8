package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"gptui/exchange"
	"gptui/exchange/candles"
	"gptui/internal/text"
)

// history holds the flags of a command that reads candle files.
type history struct{ options candles.Options }

// historyFlags adds the flags that every such command shares.
func historyFlags(cmd *cobra.Command) *history {
	h := &history{}
	flags := cmd.Flags()
	flags.StringVar(&h.options.Symbol, "symbol", "", "name the bars' symbol, or pick one of several")
	flags.BoolVar(&h.options.SkipBadRows, "skip-bad-rows", false, "count bad rows and go on")
	flags.IntVar(&h.options.Bars, "bars", 0, "keep the last `N` bars of each symbol, or with --from the first N")
	flags.Func("interval", "resample upward to this `interval`, such as 1h", func(name string) (err error) {
		h.options.Interval, err = exchange.ParseInterval(name)
		return err
	})
	return h
}

// read returns the bars in paths, one series for each symbol, and prints any warnings.
func (h *history) read(cmd *cobra.Command, paths []string) ([]exchange.Series, error) {
	h.options.Stdin = cmd.InOrStdin()
	series, summary, err := candles.Read(cmd.Context(), paths, h.options)
	for _, warning := range summary.Warnings {
		fmt.Fprintln(cmd.ErrOrStderr(), "warning:", text.Printable(warning))
	}
	return series, err
}
