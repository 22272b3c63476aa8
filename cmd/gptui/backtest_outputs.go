package main

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"gptui/exchange"
	"gptui/internal/export"
	"gptui/internal/forecast/horizon"
	"gptui/internal/report"
	"gptui/internal/research/basket"
	"gptui/internal/session"
	"gptui/internal/text"
	"gptui/journal"
	"gptui/journal/record"
)

// backtestOutputs are the files that a backtest writes besides its report. An empty path is none.
type backtestOutputs struct {
	forecasts, horizonForecasts, journal string
	horizons                             []string
	basket                               string
}

func backtestOutputFlags(cmd *cobra.Command) *backtestOutputs {
	o, flags := &backtestOutputs{}, cmd.Flags()
	flags.StringVar(&o.forecasts, "forecasts", "", "write every forecast to this CSV `file`")
	flags.StringVar(&o.horizonForecasts, "horizon-forecasts", "", "write every bar's forecasts over --horizons to this CSV `file`")
	flags.StringSliceVar(&o.horizons, "horizons", nil, "holding `times` for --horizon-forecasts, such as 15m,4h")
	flags.StringVar(&o.basket, "basket", "", "add to them the bands of a sum of returns, by its `weights`, such as BTCUSDT=1,ETHUSDT=-1")
	flags.StringVar(&o.journal, "journal", "", "record the run in this new journal `file`")
	return o
}

func (o *backtestOutputs) any() bool { return o.forecasts+o.horizonForecasts+o.journal != "" }

func (o *backtestOutputs) check() error {
	switch {
	case o.horizonForecasts != "" && o.horizons == nil:
		return usageError{errors.New("--horizon-forecasts needs --horizons, such as 15m,4h")}
	case o.horizonForecasts == "" && (o.horizons != nil || o.basket != ""):
		return usageError{errors.New("--horizons and --basket are for --horizon-forecasts: name a file for it")}
	case o.horizonForecasts != "" && o.horizonForecasts == o.forecasts:
		return usageError{errors.New("--forecasts and --horizon-forecasts need a file each")}
	}
	return nil
}

// record has run write to the files while walk makes it. A run that fails leaves no journal,
// so that the same command can be given again.
func (o *backtestOutputs) record(run *report.Run, inputs []string, walk func() error) (err error) {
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
	inputs = append(inputs, o.journal)
	return o.writeForecasts(run, inputs, func() error { return o.writeHorizonForecasts(run, inputs, walk) })
}

func (o *backtestOutputs) writeForecasts(run *report.Run, inputs []string, walk func() error) error {
	if o.forecasts == "" {
		return walk()
	}
	return writeOutput("--forecasts", o.forecasts, inputs, func(file *os.File) error {
		rows := export.Forecasts.NewWriter(file)
		run.Sinks = append(run.Sinks, func(records ...record.Record) error {
			for _, rec := range records {
				if forecast, ok := rec.(record.Forecast); ok && forecast.Time < run.Span.From {
					continue
				}
				if decision, ok := rec.(record.Decision); ok && decision.Time < run.Span.From {
					continue
				}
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

func (o *backtestOutputs) writeHorizonForecasts(run *report.Run, inputs []string, walk func() error) error {
	if o.horizonForecasts == "" {
		return walk()
	}
	horizonBars, err := o.horizonBars(run.History.Interval)
	if err != nil {
		return usageError{fmt.Errorf("--horizons: %w", err)}
	}
	var weights []basket.Weight
	if o.basket != "" {
		if weights, err = basket.Parse(o.basket, run.History.Symbols()); err != nil {
			return usageError{err}
		}
	}
	return writeOutput("--horizon-forecasts", o.horizonForecasts, inputs, func(file *os.File) error {
		rows := horizon.NewRows(file, horizonBars)
		writePath := func(open exchange.Time, symbol string, path record.Path) error {
			if open < run.Span.From {
				return nil
			}
			return rows.WritePath(open, symbol, path)
		}
		run.Sinks = append(run.Sinks, func(records ...record.Record) error {
			for _, rec := range records {
				if forecast, ok := rec.(record.Forecast); ok && forecast.Time >= run.Span.From {
					if err := rows.Write(rec); err != nil {
						return err
					}
				}
			}
			return nil
		})
		if o.basket != "" {
			run.Sinks = append(run.Sinks, basket.New(weights, horizonBars, writePath).Write)
		}
		if err := walk(); err != nil {
			return err
		}
		return rows.Flush()
	})
}

func (o *backtestOutputs) horizonBars(interval exchange.Interval) (all []int, err error) {
	for _, written := range o.horizons {
		hold, err := text.ParseDuration(written)
		if err != nil {
			return nil, err
		}
		if hold == 0 {
			return nil, errors.New("a holding time cannot be zero")
		}
		bars, err := holdBars(hold, interval)
		if err != nil {
			return nil, err
		}
		all = append(all, bars)
	}
	slices.Sort(all)
	return slices.Compact(all), nil
}
