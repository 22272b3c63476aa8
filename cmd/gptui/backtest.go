package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"

	"github.com/adrg/xdg"
	"github.com/spf13/cobra"

	"gptui/internal/backtest"
	"gptui/internal/config"
	"gptui/internal/engine"
	"gptui/internal/report"
	"gptui/internal/sweep"
)

// backtestGCPercent spends memory on time: a backtest keeps little, and makes records quickly.
const backtestGCPercent = 400

func backtestCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "backtest FILE...",
		Short: "Try a strategy or a model on candle files or a journal",
		Long: `Walk forward over candle files with the engine of a live session, and report the results.
Several models race on the same bars. Given a journal or a session's name, it reruns the recorded
bars and your orders under the recorded settings, changed by --config and the flags: a what-if.`,
		Example: `  gptui backtest BTCUSDT-4h.csv --strategy trend
  gptui backtest BTCUSDT-4h.csv --strategy trend --sweep trend.fast=20:100:20 --sweep trend.slow=120,200,300
  gptui backtest BTCUSDT-1h.csv --signals signals.csv
  gptui backtest BTCUSDT-1m.csv --model svgp,garch,ewma
  gptui backtest BTCUSDT-1m.csv --journal run.db && gptui replay run.db
  gptui backtest run.db --config low-fee.toml --from 2026-04-03 --to 2026-04-04`,
		Args: cobra.MinimumNArgs(1),
	}
	files, settings, models := historyFlags(cmd), configFlag(cmd).withKernel(cmd).withStrategies(cmd), modelsFlag(cmd)
	outputs, book, show := backtestOutputFlags(cmd), reviewFlag(cmd), pageFlags(cmd)
	signalFile := cmd.Flags().String("signals", "", "trade the directions in this `file` of time, symbol and side")
	fundingFiles := cmd.Flags().StringArray("funding", nil, "trade a perpetual, and charge the funding in this `file`; repeatable")
	var axes []sweep.Axis
	cmd.Flags().Func("sweep", "try each value of a param, a book's setting or a cost, as `KEY=FROM:TO:STEP` or KEY=A,B,C; repeatable", func(given string) error {
		axis, err := sweep.ParseAxis(given)
		axes = append(axes, axis)
		return err
	})
	noCache := cmd.Flags().Bool("no-cache", false, "neither use nor keep the forecasts of earlier runs")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := outputs.check(); err != nil {
			return err
		}
		if len(*models) > 1 && outputs.any() {
			return usageError{errors.New("--forecasts and --journal record one model: name only one with --model")}
		}
		if axes != nil && (len(*models) > 1 || outputs.any()) {
			return usageError{errors.New("a sweep has one model and writes no journal or forecasts: run the setting that you choose by itself")}
		}
		source, err := openSource(cmd, files, args)
		if err != nil {
			return err
		}
		defer source.Close()
		if err := source.addFunding(cmd, files, args, *fundingFiles); err != nil {
			return err
		}
		each, err := settings.loadConfigs(source.base, *models)
		if err == nil && *signalFile != "" {
			err = source.addSignals(cmd, files, *signalFile)
			for i := 0; i < len(each) && err == nil; i++ {
				each[i], err = withSignalBook(each[i])
			}
		}
		if err != nil {
			return err
		}
		for _, symbol := range engine.SymbolsNamed(each[0].Settings, source.run.History.Interval) {
			if !slices.Contains(source.run.History.Symbols(), symbol) {
				warn(cmd, fmt.Sprintf("a book names %.40q, which is not among the bars", symbol))
			}
		}
		source.run.Program, source.run.Book = version(), *book
		if !outputs.any() {
			source.run.Detail = engine.ForReport
		}
		defer debug.SetGCPercent(debug.SetGCPercent(backtestGCPercent))
		if !*noCache {
			source.run.Cache = forecastCache()
		}
		var result paged
		if axes != nil {
			result, err = source.sweep(cmd, each[0], axes)
		} else {
			result, err = source.race(cmd, each, outputs, slices.Concat(args, *fundingFiles, []string{settings.path, *signalFile}))
		}
		if err != nil {
			return err
		}
		return show(result)
	}
	return cmd
}

// race runs the backtest under each of some settings, and reports on the first beside the rest.
func (s source) race(cmd *cobra.Command, each []config.Config, outputs *backtestOutputs, inputs []string) (result report.Result, err error) {
	runs := make([]report.Run, len(each))
	for i := range runs {
		runs[i] = s.run
		runs[i].Settings = each[i].Settings
	}
	err = outputs.record(&runs[0], inputs, func() (err error) {
		bar := newProgress(cmd)
		defer bar.clear()
		result, err = report.RunRace(cmd.Context(), runs, func(share float64) { bar.show("walking forward", share) })
		return err
	})
	if err == nil && s.original != nil {
		result = result.Against(*s.original)
	}
	return result, err
}

func (s source) sweep(cmd *cobra.Command, c config.Config, axes []sweep.Axis) (sweep.Result, error) {
	grid, err := sweep.NewGrid(c, axes, s.run.Book)
	if err != nil {
		return sweep.Result{}, usageError{fmt.Errorf("--sweep: %w", err)}
	}
	s.run.Settings = c.Settings
	bar := newProgress(cmd)
	defer bar.clear()
	return grid.Run(cmd.Context(), s.run.Backtest, func(share float64) { bar.show("sweeping", share) })
}

// forecastCache is nil if there is no way to tell this build from another.
func forecastCache() *backtest.Cache {
	const maxBytes = 2 << 30
	path, pathErr := os.Executable()
	program, statErr := os.Stat(path)
	if errors.Join(pathErr, statErr) != nil {
		return nil
	}
	build := fmt.Sprint(version(), program.Size(), program.ModTime().UnixNano())
	return &backtest.Cache{Dir: filepath.Join(xdg.CacheHome, "gptui", "forecasts"), Build: build, MaxBytes: maxBytes}
}
