package main

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"gptui/internal/backtest"
	"gptui/internal/config"
	"gptui/internal/forecast"
	"gptui/internal/report"
	"gptui/journal"
)

func backtestCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "backtest FILE...",
		Short: "Walk forward over candle files or a journal",
		Long: `Walk forward over candle files with the engine of a live session, and report the results.
Several models race on the same bars. Given a journal or a session's name, it reruns the
recorded bars under the recorded settings, changed by --config and --model: a what-if.`,
		Example: `  gptui backtest BTCUSDT-1m.csv --forecasts forecasts.csv
  gptui backtest BTCUSDT-1m.csv --model svgp,garch,ewma
  gptui backtest BTCUSDT-1m.csv --journal run.db && gptui replay run.db
  gptui backtest run.db --config low-fee.toml --from 2026-04-03 --to 2026-04-04`,
		Args: cobra.MinimumNArgs(1),
	}
	files, settings, models := historyFlags(cmd), configFlag(cmd).withKernel(cmd), modelsFlag(cmd)
	outputs, show := backtestOutputFlags(cmd), pageFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(*models) > 1 && *outputs != (backtestOutputs{}) {
			return usageError{errors.New("--forecasts and --journal record one model: name only one with --model")}
		}
		source, err := openSource(cmd, files, args)
		if err != nil {
			return err
		}
		if source.reader != nil {
			defer source.reader.Close()
		}
		each, err := settings.loadEach(source.base, *models)
		if err != nil {
			return err
		}
		runs := make([]report.Run, len(each))
		for i := range runs {
			runs[i] = source.run
			runs[i].Settings, runs[i].Program = each[i], version()
		}
		var result report.Result
		err = outputs.record(&runs[0], append(args, settings.path), func() (err error) {
			bar := newProgress(cmd)
			defer bar.clear()
			result, err = report.RunRace(cmd.Context(), runs, func(share float64) { bar.show("walking forward", share) })
			return err
		})
		if err != nil {
			return err
		}
		if source.original != nil {
			result = result.Against(*source.original)
		}
		return show(result)
	}
	return cmd
}

// source is the bars of a backtest and the settings that its flags change.
type source struct {
	run  report.Run
	base config.Config
	// A what-if has the journal, which stays open for the run, and its report.
	reader   *journal.Reader
	original *report.Result
}

func openSource(cmd *cobra.Command, files *history, args []string) (source, error) {
	for i := range args {
		path, err := journalPath(args[i:])
		if err != nil || !journal.IsJournal(path) {
			continue
		}
		if len(args) > 1 {
			return source{}, usageError{errors.New("a what-if reruns one journal: name no other file")}
		}
		return openWhatIf(cmd, path, report.Span{From: files.options.From, To: files.options.To})
	}
	series, err := files.read(cmd, args)
	if err != nil {
		return source{}, err
	}
	s := source{base: config.Defaults()}
	s.run.History, err = backtest.HistoryOfCandles(series)
	return s, err
}

func openWhatIf(cmd *cobra.Command, path string, span report.Span) (source, error) {
	for _, name := range []string{"symbol", "interval", "bars"} {
		if cmd.Flags().Changed(name) {
			return source{}, usageError{fmt.Errorf("--%s is for candle files: narrow a journal with --from and --to", name)}
		}
	}
	reader, err := journal.Open(path)
	if err != nil {
		return source{}, err
	}
	history, historyErr := backtest.HistoryOfJournal(reader)
	original, reportErr := report.OfJournal(cmd.Context(), reader, span)
	if err := cmp.Or(historyErr, reportErr); err != nil {
		return source{}, errors.Join(err, reader.Close())
	}
	s := source{run: report.Run{Span: span, Simulated: original.Simulated}, base: config.Defaults(), original: &original, reader: reader}
	s.run.History, s.base.Settings = history.Between(span.From, span.To), original.Settings
	s.base.Model = forecast.WithoutDefaults(s.base.Model)
	return s, nil
}
