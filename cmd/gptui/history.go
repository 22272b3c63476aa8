package main

import (
	"errors"

	"github.com/spf13/cobra"

	"gptui/exchange"
	"gptui/exchange/candles"
	"gptui/internal/table"
)

// history holds the flags of a command that reads candle files.
type history struct {
	options candles.Options
	table   *table.Options
	summary candles.Summary // of the last read
}

// historyFlags adds the flags that every such command shares.
func historyFlags(cmd *cobra.Command) *history {
	h := &history{table: tableFlags(cmd)}
	flags := cmd.Flags()
	flags.StringVar(&h.options.Symbol, "symbol", "", "name the bars' `symbol`, or pick one of several")
	flags.BoolVar(&h.options.SkipBadRows, "skip-bad-rows", false, "count bad rows and go on")
	flags.IntVar(&h.options.Bars, "bars", 0, "keep the last `N` bars of each symbol, or with --from the first N")
	flags.Func("interval", "resample upward to this `interval`, such as 1h", func(name string) (err error) {
		h.options.Interval, err = exchange.ParseInterval(name)
		return err
	})
	complete(cmd, "interval", exchange.IntervalNames())
	timeFlag(cmd, &h.options.From, "from", "keep bars that open at or after this `time`, such as 2024-01-31")
	timeFlag(cmd, &h.options.To, "to", "keep bars that open before this `time`")
	return h
}

// read returns the bars in paths, one series for each symbol, and prints any warnings.
func (h *history) read(cmd *cobra.Command, paths []string) (series []exchange.Series, err error) {
	if h.options.Bars < 0 {
		return nil, usageError{errors.New("--bars cannot be negative")}
	}
	if err := checkSpan(h.options.From, h.options.To); err != nil {
		return nil, err
	}
	h.options.Options = *h.table
	h.options.Stdin = cmd.InOrStdin()
	series, h.summary, err = candles.Read(cmd.Context(), paths, h.options)
	for _, warning := range h.summary.Warnings {
		warn(cmd, warning)
	}
	return series, err
}

// tableFlags adds the flags that settle what a table leaves ambiguous. The caller sets Stdin.
func tableFlags(cmd *cobra.Command) *table.Options {
	options := &table.Options{}
	choiceFlag(cmd, &options.DateOrder, "date-order", "the `order` of dates such as 01/02/24, if the file does not show it",
		[]string{"day-first", "month-first", "year-first"}, []table.DateOrder{table.DayFirst, table.MonthFirst, table.YearFirst})
	choiceFlag(cmd, &options.Decimal, "decimal", "the decimal `mark`, if the file does not show it",
		[]string{"point", "comma"}, []table.DecimalMark{table.DecimalPoint, table.DecimalComma})
	return options
}
