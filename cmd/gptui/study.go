package main

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"

	"gptui/gp"
	"gptui/internal/config"
	"gptui/internal/forecast"
	"gptui/internal/research/study"
)

func studyCommand() *cobra.Command {
	const names = "relevance, calibration, edge, cost, selection or volatility"
	cmd := &cobra.Command{
		Use:   "study NAME FILE...",
		Short: "Answer one of six open questions on candle files",
		Example: `  gptui study edge BTCUSDT-1h.csv ETHUSDT-1h.csv
  gptui study calibration BTCUSDT-1m.csv --model svgp,textbook --bars 10000`,
		RunE: func(*cobra.Command, []string) error { return usageError{errors.New("name a study: " + names)} },
	}
	cmd.AddCommand(relevanceStudy(), calibrationStudy(), edgeStudy(), costStudy(), selectionStudy(), volatilityStudy())
	return cmd
}

// newStudy returns a study's command, and what makes it read the files, run and print.
func newStudy[R paged](name, question, example string) (*cobra.Command, func(run func(context.Context, study.Study) (R, error))) {
	cmd := &cobra.Command{Use: name + " FILE...", Short: question, Example: "  gptui study " + name + " " + example, Args: cobra.MinimumNArgs(1)}
	files, show := historyFlags(cmd), pageFlags(cmd)
	noCache := cmd.Flags().Bool("no-cache", false, "neither use nor keep the forecasts of earlier runs")
	return cmd, func(run func(context.Context, study.Study) (R, error)) {
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			series, err := files.read(cmd, args)
			if err != nil {
				return err
			}
			bar := newProgress(cmd)
			s := study.Study{Series: series, Progress: func(share float64) { bar.show(name, share) }}
			if !*noCache {
				s.Cache = forecastCache()
			}
			result, err := untilInterrupted(cmd.Context(), func() (R, error) { return run(cmd.Context(), s) })
			bar.clear()
			if err != nil {
				return err
			}
			return show(result)
		}
	}
}

func relevanceStudy() *cobra.Command {
	cmd, does := newStudy[study.Relevance]("relevance", "Which inputs does ARD keep, and is the ranking stable?", "BTCUSDT-1m.csv")
	rows := cmd.Flags().Int("rows", 4000, "rows in each window")
	does(func(ctx context.Context, s study.Study) (study.Relevance, error) {
		if err := flagWithin("rows", 100, forecast.MaxWindow, *rows); err != nil {
			return study.Relevance{}, err
		}
		return s.Relevance(ctx, *rows)
	})
	return cmd
}

func calibrationStudy() *cobra.Command {
	cmd, does := newStudy[study.Calibration]("calibration", "Can each model's bands be trusted? All models, unless some are named", "BTCUSDT-1m.csv --bars 5000")
	settings, models := configFlag(cmd), modelsFlag(cmd)
	does(func(ctx context.Context, s study.Study) (study.Calibration, error) {
		if len(*models) == 0 {
			*models = forecast.Models()
		}
		each, err := settings.loadEach(config.Defaults(), *models)
		if err != nil {
			return study.Calibration{}, err
		}
		return s.Calibration(ctx, each)
	})
	return cmd
}

func edgeStudy() *cobra.Command {
	cmd, does := newStudy[study.Edge]("edge", "Does any setting of the gate make money beyond luck?", "BTCUSDT-1h.csv ETHUSDT-1h.csv --config low-fee.toml")
	settings := configFlag(cmd).withModel(cmd)
	does(func(ctx context.Context, s study.Study) (study.Edge, error) {
		c, err := settings.load()
		if err != nil {
			return study.Edge{}, err
		}
		return s.Edge(ctx, c.Settings)
	})
	return cmd
}

func costStudy() *cobra.Command {
	cmd, does := newStudy[study.Cost]("cost", "How much longer does the exact GP take than SVGP?", "BTCUSDT-1m.csv --sizes 250,500,1000")
	sizes := cmd.Flags().IntSlice("sizes", []int{250, 500, 1000, 2000, 5000}, "numbers of `rows` to time")
	does(func(ctx context.Context, s study.Study) (study.Cost, error) {
		if err := flagWithin("sizes", 50, gp.MaxExactRows, *sizes...); err != nil {
			return study.Cost{}, err
		}
		return s.Cost(ctx, *sizes)
	})
	return cmd
}

func selectionStudy() *cobra.Command {
	cmd, does := newStudy[study.Selection]("selection", "Should a kernel be chosen by marginal likelihood or on a validation set?", "BTCUSDT-1m.csv")
	rows, windows := cmd.Flags().Int("rows", 400, "rows to choose on in each window"), cmd.Flags().Int("windows", 50, "most windows to use, spread evenly")
	does(func(ctx context.Context, s study.Study) (study.Selection, error) {
		if err := cmp.Or(flagWithin("rows", 50, 2000, *rows), flagWithin("windows", study.LeastWindows, 10_000, *windows)); err != nil {
			return study.Selection{}, err
		}
		return s.Selection(ctx, *rows, *windows)
	})
	return cmd
}

func volatilityStudy() *cobra.Command {
	cmd, does := newStudy[study.Volatility]("volatility", "Does a Matérn GP forecast volatility better than GARCH and a random walk?", "BTCUSDT-1h.csv ETHUSDT-1h.csv")
	settings := configFlag(cmd).withKernel(cmd)
	does(func(ctx context.Context, s study.Study) (study.Volatility, error) {
		settings.kernel = cmp.Or(settings.kernel, "matern32")
		each, err := settings.loadEach(config.Defaults(), []string{"svgp", "garch"})
		if err != nil {
			return study.Volatility{}, err
		}
		return s.Volatility(ctx, each[0], each[1])
	})
	return cmd
}
