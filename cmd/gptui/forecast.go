package main

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"gptui/exchange"
	"gptui/internal/forecast/card"
	"gptui/internal/page"
	"gptui/internal/text"
	"gptui/internal/ticket"
	"gptui/risk"
)

func forecastCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "forecast SYMBOL|FILE...",
		Short: "Say how far the price may go, and the odds of a stop and a target",
		Long: `Forecast the path of the price over a holding time, from the exchange's latest bars or from the end of
a candle file. It needs no session and writes nothing. A level, stop or target is a price, or a distance
from the last close such as 2%, -2% or "1.5 sigma".`,
		Example: `  gptui forecast BTCUSDT --horizon 4h
  gptui forecast BTCUSDT --horizon 1d --stop 2% --target 4% --json
  gptui forecast ETHUSDT-1h.csv --horizon 1w --level 2000 --level -10% --to 2023-06-01`,
		Args: cobra.MinimumNArgs(1),
	}
	var asked forecastFlags
	flags := cmd.Flags()
	flags.StringVar(&asked.horizon, "horizon", "", "the holding `time`, from one bar to 31d (default 1d)")
	flags.StringArrayVar(&asked.levels, "level", nil, "give the chance of touching this `price`; repeatable")
	flags.StringVar(&asked.stop, "stop", "", "give the odds of a position with this stop `price`")
	flags.StringVar(&asked.target, "target", "", "and with this target `price`")
	flags.BoolVar(&asked.short, "short", false, "the position is short, so a stop given as a distance lies above")
	files, settings, show := historyFlags(cmd), configFlag(cmd).withModel(cmd).withFeed(cmd), pageFlags(cmd)
	flags.Lookup("interval").Usage = "the `length` of the exchange's bars, or one to resample a file to, such as 1h"
	flags.Lookup("stream-url").Hidden = true // unused, but taken, so that a live command's flags work here
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		hold, err := asked.hold()
		if err != nil {
			return usageError{fmt.Errorf("--horizon: %w", err)}
		}
		source, err := openForecastSource(cmd, files, settings, args)
		if err != nil {
			return err
		}
		bars, err := holdBars(hold, source.interval)
		if err != nil {
			return usageError{fmt.Errorf("--horizon: %w", err)}
		}
		question, err := source.forecast(cmd, bars)
		if err != nil {
			return err
		}
		if err := asked.readPrices(&question); err != nil {
			return usageError{err}
		}
		return show(question.Answer())
	}
	return cmd
}

// forecastFlags are the question as it was typed.
type forecastFlags struct {
	horizon, stop, target string
	levels                []string
	short                 bool
}

// hold is 0 if no horizon was given.
func (f forecastFlags) hold() (time.Duration, error) {
	if f.horizon == "" {
		return 0, nil
	}
	hold, err := text.ParseDuration(f.horizon)
	if err == nil && hold == 0 {
		err = errors.New("it must be at least one bar")
	}
	return hold, err
}

func holdBars(hold time.Duration, interval exchange.Interval) (int, error) {
	switch {
	case hold == 0:
		return risk.Plan{}.HoldBars(interval), nil
	case hold > max(risk.MaxHorizon, interval.Duration()):
		return 0, fmt.Errorf("%s is over the limit of 31d", page.Duration(hold))
	case hold%interval.Duration() != 0:
		return 0, fmt.Errorf("%s is not a whole number of %v bars", page.Duration(hold), interval)
	}
	return int(hold / interval.Duration()), nil
}

// readPrices fills in the levels, the exits and their side.
func (f forecastFlags) readPrices(q *card.Question) (err error) {
	last, bands := q.Series.Bars[len(q.Series.Bars)-1].Close, q.Forecast.BandsAhead(q.HoldBars)
	for _, typed := range f.levels {
		price, err := ticket.Level("level", typed, last, true, &bands)
		if err != nil {
			return err
		}
		q.Levels = append(q.Levels, price)
	}
	if slices.Contains(q.Levels, 0) {
		return errors.New("a level must be a price over zero")
	}
	if q.Stop, err = ticket.Level("stop", f.stop, last, f.short, &bands); err != nil {
		return err
	}
	q.Short = f.short || q.Stop > last
	if q.Target, err = ticket.Level("target", f.target, last, !q.Short, &bands); err != nil {
		return err
	}
	q.Short = q.Short || q.Stop == 0 && q.Target != 0 && q.Target < last
	below, above := q.Stop, q.Target
	if q.Short {
		below, above = above, below
	}
	if below >= last || above != 0 && above <= last {
		return fmt.Errorf("the last close is %s: a long position has its stop below that and its target above, and a short one the reverse", page.Price(last))
	}
	return nil
}
