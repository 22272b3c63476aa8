package main

import (
	"cmp"
	"os"

	"github.com/spf13/cobra"

	"gptui/internal/export"
	"gptui/internal/report"
	"gptui/internal/session"
	"gptui/journal"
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
			if err = cmp.Or(err, writer.Close()); err != nil {
				os.Remove(o.journal)
			}
		}()
		run.Checkpoints, run.Sinks = true, append(run.Sinks, writer.Append)
	}
	if o.forecasts == "" {
		return walk()
	}
	return writeOutput("--forecasts", o.forecasts, append(inputs, o.journal), func(file *os.File) error {
		rows := export.Forecasts.NewWriter(file)
		run.Sinks = append(run.Sinks, func(records ...journal.Record) error {
			for _, record := range records {
				if err := rows.Write(record); err != nil {
					return err
				}
			}
			return nil
		})
		return cmp.Or(walk(), rows.Flush())
	})
}
