package main

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"gptui/exchange"
	"gptui/exchange/venue"
	"gptui/internal/config"
	"gptui/internal/forecast"
	"gptui/journal/record"
)

// settingFlags are --config and the flags that override its file. A field left empty overrides nothing.
type settingFlags struct {
	path               string
	symbols            []string
	interval           string
	model, kernel      string
	venue              string
	restURL, streamURL string
	strategies         []string
}

// configFlag adds --config. The with methods add the flags that a command lets override it.
func configFlag(cmd *cobra.Command) *settingFlags {
	f := &settingFlags{}
	cmd.Flags().StringVar(&f.path, "config", "", "read settings from this TOML `file`")
	return f
}

func (f *settingFlags) withInterval(cmd *cobra.Command) *settingFlags {
	nameFlag(cmd, &f.interval, "interval", "`length` of a bar", exchange.IntervalNames())
	return f
}

func (f *settingFlags) withModel(cmd *cobra.Command) *settingFlags {
	nameFlag(cmd, &f.model, "model", "`name` of the forecasting model", forecast.Models())
	return f.withKernel(cmd)
}

func (f *settingFlags) withStrategies(cmd *cobra.Command) *settingFlags {
	cmd.Flags().StringSliceVar(&f.strategies, "strategy", nil, "add the books of built-in strategies, by their `names`: "+strings.Join(config.Strategies(), " "))
	complete(cmd, "strategy", config.Strategies())
	return f
}

func (f *settingFlags) withKernel(cmd *cobra.Command) *settingFlags {
	cmd.Flags().StringVar(&f.kernel, "kernel", "", "the model's kernel, as an `expression` such as \"linear + matern32\"")
	return f
}

func (f *settingFlags) withFeed(cmd *cobra.Command) *settingFlags {
	nameFlag(cmd, &f.venue, "venue", "`name` of the exchange and its market", venue.Names())
	cmd.Flags().StringVar(&f.restURL, "rest-url", "", "scheme and host of the exchange's REST API, as a `URL`")
	cmd.Flags().StringVar(&f.streamURL, "stream-url", "", "scheme and host of its websocket streams, as a `URL`")
	return f
}

// load returns the settings in force: the defaults, then the file, then the flags.
func (f *settingFlags) load() (config.Config, error) { return f.loadOver(config.Defaults()) }

func (f *settingFlags) loadOver(base config.Config) (config.Config, error) {
	base = base.OnVenue(f.venue)
	for _, name := range f.strategies {
		var err error
		if base, err = base.WithStrategy(name); err != nil {
			return config.Config{}, usageError{err}
		}
	}
	c, err := config.Load(cmp.Or(f.path, config.DefaultPath()), base)
	if f.path == "" && errors.Is(err, fs.ErrNotExist) {
		c, err = base, nil
	}
	if err != nil {
		return config.Config{}, err
	}
	unflagged := c
	c = c.OnVenue(f.venue)
	if len(f.symbols) > 0 {
		c.Symbols = f.symbols
	}
	if f.model != "" && f.model != c.Model.Name { // a file saved from gptui config spells out the defaults of its own model
		c.Model = forecast.WithoutDefaults(c.Model)
	}
	c.Interval = cmp.Or(f.interval, c.Interval)
	c.Model.Name, c.Model.Kernel = cmp.Or(f.model, c.Model.Name), cmp.Or(f.kernel, c.Model.Kernel)
	c.Feed.RESTURL, c.Feed.StreamURL = cmp.Or(f.restURL, c.Feed.RESTURL), cmp.Or(f.streamURL, c.Feed.StreamURL)
	if c, err = c.Resolve(); err != nil {
		if _, fileErr := unflagged.Resolve(); fileErr == nil {
			err = usageError{err}
		}
	}
	return c, err
}

// modelsFlag adds a --model that may be repeated or hold a list.
func modelsFlag(cmd *cobra.Command) *[]string {
	var models []string
	known := forecast.Models()
	cmd.Flags().Func("model", "`names` of forecasting models, with commas between: "+strings.Join(known, " "), func(list string) error {
		for name := range strings.SplitSeq(list, ",") {
			if name = strings.TrimSpace(name); !slices.Contains(known, name) {
				return errors.New("use any of " + strings.Join(known, " "))
			}
			if !slices.Contains(models, name) {
				models = append(models, name)
			}
		}
		return nil
	})
	complete(cmd, "model", known)
	return &models
}

// loadEach is loadConfigs for a command that needs only the engine's settings.
func (f settingFlags) loadEach(base config.Config, models []string) (each []record.Settings, err error) {
	configs, err := f.loadConfigs(base, models)
	for _, c := range configs {
		each = append(each, c.Settings)
	}
	return each, err
}

// loadConfigs returns the settings in force under each model, or with none named, just those in force.
func (f settingFlags) loadConfigs(base config.Config, models []string) ([]config.Config, error) {
	if len(models) == 0 {
		models = []string{f.model}
	}
	each := make([]config.Config, len(models))
	for i, model := range models {
		f.model = model
		c, err := f.loadOver(base)
		if err != nil {
			return nil, err
		}
		each[i] = c
	}
	return each, nil
}
