package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"gptui/internal/export"
	"gptui/internal/report"
	"gptui/internal/session"
	"gptui/journal"
	"gptui/journal/record"
)

// backtestOutputs are the files that a backtest writes besides its report. An empty path is none.
type backtestOutputs struct{ forecasts, journal string }

func backtestOutputFlags(cmd *cobra.Command) *backtestOutputs {
	o := &backtestOutputs{}
	cmd.Flags().StringVar(&o.forecasts, "forecasts", "", "write every forecast to this CSV `file`")
	cmd.Flags().StringVar(&o.journal, "journal", "", "record the run in this new journal `file`")
	return o
}

// record has run write to the files while walk makes it. A run that fails leaves no journal,
// so that the same command can be given again.
func (o backtestOutputs) record(run *report.Run, inputs []string, walk func() error) (err error) {
	if o.journal != "" {
		writer, createErr := journal.Create(o.journal, run.Header(session.NameOf(o.journal)))
		if createErr != nil {
			return createErr
		}
		defer func() {
			if closeErr := writer.Close(); err == nil {
				err = closeErr
			}
			if err != nil && !errors.Is(err, journal.ErrMoved) {
				err = errors.Join(err, journal.Remove(o.journal))
			}
		}()
		run.Checkpoints, run.Sinks = true, append(run.Sinks, writer.Append)
	}
	if o.forecasts == "" {
		return walk()
	}
	return writeOutput("--forecasts", o.forecasts, append(inputs, o.journal), func(file *os.File) error {
		rows := export.Forecasts.NewWriter(file)
		run.Sinks = append(run.Sinks, func(records ...record.Record) error {
			for _, rec := range records {
				if err := rows.Write(rec); err != nil {
					return err
				}
			}
			return nil
		})
		if err := walk(); err != nil {
			return err
		}
		return rows.Flush()
	})
}
