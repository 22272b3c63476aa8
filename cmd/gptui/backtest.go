package main

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"gptui/internal/config"
	"gptui/internal/export"
	"gptui/internal/session"
	"gptui/journal"
)

func backtestCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "backtest FILE...",
		Short: "Walk forward over candle files or a journal",
		Example: `  gptui backtest BTCUSDT-1m.csv --forecasts forecasts.csv
  gptui backtest BTCUSDT-1m.csv --journal run.db && gptui replay run.db`,
		Args: cobra.MinimumNArgs(1),
	}
	files, settings := historyFlags(cmd), configFlag(cmd).withModel(cmd)
	forecastsPath := cmd.Flags().String("forecasts", "", "write every forecast to this CSV `file`")
	journalOut := cmd.Flags().String("journal", "", "record the run in this new journal `file`")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		backtest, base := session.Backtest{Program: version(), Checkpoints: *journalOut != ""}, config.Defaults()
		if len(args) == 1 && journal.IsJournal(args[0]) {
			reader, err := journal.Open(args[0])
			if err != nil {
				return err
			}
			defer reader.Close()
			if backtest.History, err = session.HistoryOfJournal(reader); err != nil {
				return err
			}
		} else {
			series, err := files.read(cmd, args)
			if err != nil {
				return err
			}
			if backtest.History, err = session.HistoryOfSeries(series); err != nil {
				return err
			}
		}
		c, err := settings.loadOver(base)
		if err != nil {
			return err
		}
		backtest.Settings = c.Settings

		var sinks []func(...journal.Record) error
		if *journalOut != "" {
			writer, err := journal.Create(*journalOut, backtest.Header(session.NameOf(*journalOut)))
			if err != nil {
				return err
			}
			defer writer.Close()
			sinks = append(sinks, writer.Append)
		}
		if *forecastsPath != "" {
			if slices.Contains(args, *forecastsPath) {
				return fmt.Errorf("%s is an input", *forecastsPath)
			}
			file, createErr := os.Create(*forecastsPath)
			if createErr != nil {
				return createErr
			}
			rows := export.Forecasts.NewWriter(file)
			defer func() { err = errors.Join(err, rows.Flush(), file.Close()) }()
			sinks = append(sinks, func(records ...journal.Record) error {
				for _, record := range records {
					if err := rows.Write(record); err != nil {
						return err
					}
				}
				return nil
			})
		}
		return backtest.Run(cmd.Context(), func(records []journal.Record) error {
			for _, sink := range sinks {
				if err := sink(records...); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return cmd
}
