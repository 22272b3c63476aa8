package main

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"gptui/exchange"
	"gptui/exchange/candles"
	"gptui/internal/table"
	"gptui/internal/text"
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
	timeFlag(cmd, &h.options.From, "from", "keep bars that open at or after this `time`, such as 2024-01-31")
	timeFlag(cmd, &h.options.To, "to", "keep bars that open before this `time`")
	return h
}

// read returns the bars in paths, one series for each symbol, and prints any warnings.
func (h *history) read(cmd *cobra.Command, paths []string) (series []exchange.Series, err error) {
	if h.options.Bars < 0 {
		return nil, usageError{errors.New("--bars cannot be negative")}
	}
	if h.options.To != 0 && h.options.To <= h.options.From {
		return nil, usageError{errors.New("--to must be later than --from")}
	}
	h.options.Options = *h.table
	h.options.Stdin = cmd.InOrStdin()
	series, h.summary, err = candles.Read(cmd.Context(), paths, h.options)
	for _, warning := range h.summary.Warnings {
		fmt.Fprintln(cmd.ErrOrStderr(), "warning:", text.Printable(warning))
	}
	return series, err
}

// tableFlags adds the flags that settle what a table leaves ambiguous. The caller sets Stdin.
func tableFlags(cmd *cobra.Command) *table.Options {
	options := &table.Options{}
	choiceFlag(cmd, &options.DateOrder, "date-order", "the `order` of dates such as 01/02/24, if the file does not show it",
		map[string]table.DateOrder{"day-first": table.DayFirst, "month-first": table.MonthFirst, "year-first": table.YearFirst})
	choiceFlag(cmd, &options.Decimal, "decimal", "the decimal `mark`, if the file does not show it",
		map[string]table.DecimalMark{"point": table.DecimalPoint, "comma": table.DecimalComma})
	return options
}

func choiceFlag[T any](cmd *cobra.Command, value *T, name, usage string, choices map[string]T) {
	names := strings.Join(slices.Sorted(maps.Keys(choices)), ", ")
	cmd.Flags().Func(name, usage+": "+names, func(given string) error {
		choice, ok := choices[given]
		if !ok {
			return errors.New("use one of " + names)
		}
		*value = choice
		return nil
	})
}

// timeFlag adds a flag that takes a date or a time, in UTC unless it gives an offset.
func timeFlag(cmd *cobra.Command, value *exchange.Time, name, usage string) {
	cmd.Flags().Func(name, usage, func(given string) error {
		millis, err := table.ParseTime(given)
		*value = exchange.Time(millis)
		return err
	})
}
