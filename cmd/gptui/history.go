package main

import (
	"errors"
	"strings"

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
	h := &history{table: tableFlags(cmd), options: candles.Options{Splits: map[exchange.Time]float64{}}}
	flags := cmd.Flags()
	flags.StringVar(&h.options.Symbol, "symbol", "", "name the bars' `symbol`, or pick one of several")
	flags.BoolVar(&h.options.SkipBadRows, "skip-bad-rows", false, "count bad rows and go on")
	flags.IntVar(&h.options.Bars, "bars", 0, "keep the last `N` bars of each symbol, or with --from the first N")
	flags.Func("interval", "resample upward to this `interval`, such as 1h", func(name string) (err error) {
		h.options.Interval, err = exchange.ParseInterval(name)
		return err
	})
	complete(cmd, "interval", exchange.IntervalNames())
	timeFlag(cmd, &h.options.From, "from", "keep bars that open at or after this `time`, such as 2024-01-31; earlier ones still warm up a backtest")
	timeFlag(cmd, &h.options.To, "to", "keep bars that open before this `time`")
	flags.StringSliceVar(&h.options.Columns, "columns", nil, "the columns' `names` in order, such as time,open,close,high,low,-,volume")
	flags.Func("zone", "the `zone` of times that name none, such as Europe/Berlin (default UTC)", func(name string) (err error) {
		h.table.Zone, err = table.ParseZone(name)
		return err
	})
	choiceFlag(cmd, &h.options.Jumps, "jumps", "the `cause` of every jump between bars that looks like a split",
		[]string{"split", "real"}, []candles.Jumps{candles.JumpsAreSplits, candles.JumpsAreReal})
	flags.Func("split", "one split, as `TIME=NEW:OLD` units from the bar that opens then; repeatable", h.addSplit)
	return h
}

func (h *history) addSplit(given string) error {
	when, ratio, _ := strings.Cut(given, "=")
	millis, err := table.ParseTime(when)
	newPerOld, valid := parseNewPerOld(ratio)
	if err != nil || !valid {
		return errors.New("write the first bar in the new units, then new units for old, as in 2020-08-31=4:1")
	}
	h.options.Splits[exchange.Time(millis)] = newPerOld
	return nil
}

// openFiles checks the bars in paths, and prints any warnings. The caller must close the files.
func (h *history) openFiles(cmd *cobra.Command, paths []string) (files candles.Files, err error) {
	if h.options.Bars < 0 {
		return files, usageError{errors.New("--bars cannot be negative")}
	}
	if err := checkSpan(h.options.From, h.options.To); err != nil {
		return files, err
	}
	h.options.Options = *h.table
	h.options.Stdin = cmd.InOrStdin()
	files, h.summary, err = candles.Open(cmd.Context(), paths, h.options)
	for _, warning := range h.summary.Warnings {
		warn(cmd, warning)
	}
	return files, err
}

// read is openFiles for commands that want every bar in memory, as one series for each symbol.
func (h *history) read(cmd *cobra.Command, paths []string) ([]exchange.Series, error) {
	files, err := h.openFiles(cmd, paths)
	if err != nil {
		return nil, err
	}
	defer files.Close()
	return files.Series()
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
