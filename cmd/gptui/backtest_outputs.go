package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"gptui/internal/export"
	"gptui/internal/session"
	"gptui/internal/study/report"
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
	if o.forecasts != "" {
		if journal.IsJournal(o.forecasts) || isAmong(o.forecasts, append(inputs, o.journal)) {
			return fmt.Errorf("--forecasts would overwrite %s, which is a journal or an input: name another file", o.forecasts)
		}
		file, createErr := os.Create(o.forecasts)
		if createErr != nil {
			return createErr
		}
		rows := export.Forecasts.NewWriter(file)
		defer func() { err = cmp.Or(err, rows.Flush(), file.Close()) }()
		run.Sinks = append(run.Sinks, func(records ...journal.Record) error {
			for _, record := range records {
				if err := rows.Write(record); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return walk()
}

// isAmong reports whether a file exists and is one of the others, under any name, or lies in one.
func isAmong(path string, others []string) bool {
	path, _ = filepath.Abs(path) // on failure it is empty, and so does not exist
	info, err := os.Stat(path)
	if err != nil || path == filepath.Dir(path) {
		return false
	}
	return isAmong(filepath.Dir(path), others) || slices.ContainsFunc(others, func(other string) bool {
		otherInfo, err := os.Stat(other)
		return err == nil && os.SameFile(info, otherInfo)
	})
}
