package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"gptui/exchange"
	"gptui/exchange/sim"
	"gptui/internal/config"
	"gptui/internal/session"
	"gptui/journal"
	"gptui/risk"
)

const (
	// demoBarTime is how long a bar lasts on the wall clock, unless --speed says otherwise.
	demoBarTime = 2 * time.Second
	// demoStrategy trades the synthetic market for an operator who has no rule of their own.
	demoStrategy = "trend"
)

func demoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demo [SYMBOL... | FILE...]",
		Short: "Practise offline, on a synthetic market or on recorded bars",
		Long: `Run the desk on the built-in simulator, with no network. Space pauses the market, and < and > change its speed.

With candle files it plays their bars and hides the future. The session is kept, as practice.1,
practice.2 and so on, for gptui report and gptui replay.

With none it plays a synthetic market that has no edge, with a trend strategy trading. That session
is removed when it ends unless you give --keep, --session or --journal.`,
		Example: "  gptui demo\n  gptui demo BTCUSDT ETHUSDT SOLUSDT --speed 120\n  gptui demo BTCUSDT-1m-2021-05.zip --from 2021-05-19",
	}
	settings, run, history, flags := configFlag(cmd).withModel(cmd).withStrategies(cmd), runFlags(cmd), historyFlags(cmd), cmd.Flags()
	flags.Lookup("from").Usage = "begin at this `time`; earlier bars warm the model up (default: after 12,000 bars, or half of them)"
	cobra.CheckErr(flags.MarkHidden("bars"))
	speed := flags.Float64("speed", 0, "market `seconds` per second (default: a bar every two seconds)")
	seed := flags.Uint64("seed", 1, "chooses the synthetic market")
	edge := flags.Bool("edge", false, "plant an edge in the synthetic market, so that the model's own books trade")
	keep := flags.Bool("keep", false, "keep the session, as demo.1, demo.2 and so on")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if flags.Changed("speed") && *speed == 0 {
			return errNoSpeed
		}
		var c config.Config
		var market sim.Config
		var err error
		name := "demo"
		if slices.ContainsFunc(args, namesFile) {
			name, *keep = "practice", true
			c, market, err = recordedDemo(cmd, settings, history, args)
		} else {
			c, market, err = syntheticDemo(cmd, settings, *seed, *edge, args)
		}
		if err != nil {
			return err
		}
		market.Speed = cmp.Or(*speed, max(float64(c.BarInterval().Duration()/demoBarTime), 1))
		removeTemporary(cmd) // what a demo that was killed has left
		defer removeTemporary(cmd)
		if *run.place == (session.Location{}) {
			run.place.Temporary = !*keep
			if run.place.Name, _, err = session.FreeName(name); err != nil {
				return err
			}
		}
		run.place.New, run.named = true, c.Symbols
		c.Alerts.URLs = nil // prices that are not today's must not reach the operator's phone
		return play(cmd, run, c, market)
	}
	return cmd
}

// namesFile tells a file from a symbol, which may be written as BTC/USDT.
func namesFile(arg string) bool {
	_, err := os.Stat(arg)
	exists := err == nil && arg != exchange.NormalSymbol(arg) // a folder called BTCUSDT is ./BTCUSDT
	return exists || arg == "-" || strings.ContainsAny(arg, ".*")
}

func syntheticDemo(cmd *cobra.Command, settings *settingFlags, seed uint64, edge bool, symbols []string) (config.Config, sim.Config, error) {
	if err := refuseFlags(cmd, "needs a candle file", "symbol", "from", "to", "bars", "interval"); err != nil {
		return config.Config{}, sim.Config{}, err
	}
	settings.symbols, settings.interval = symbols, exchange.Minute.String()
	process := sim.Process{Seed: seed, Interval: exchange.Minute}
	if edge {
		process = sim.Demo(seed)
	}
	c, err := settings.load()
	if _, taken := c.Books[demoStrategy]; err == nil && !taken && c.FirstBook(risk.RoleRule) == "" {
		settings.strategies = append(settings.strategies, demoStrategy)
		c, err = settings.load()
	}
	listed := slices.Compact(slices.Sorted(slices.Values(slices.Concat(sim.DefaultSymbols(), c.Symbols))))
	return c, sim.Config{Process: process, Symbols: listed}, err
}

func recordedDemo(cmd *cobra.Command, settings *settingFlags, history *history, paths []string) (c config.Config, market sim.Config, err error) {
	if err := refuseFlags(cmd, "is not for practice on a file, where --from and --to choose the stretch", "seed", "edge", "bars"); err != nil {
		return c, market, err
	}
	if err := checkSpan(history.options.From, history.options.To); err != nil {
		return c, market, err
	}
	market.Start, history.options.From = history.options.From, 0
	if market.Recorded, err = history.read(cmd, paths); err != nil {
		return c, market, err
	}
	for _, series := range market.Recorded {
		settings.symbols, settings.interval = append(settings.symbols, series.Symbol), series.Interval.String()
	}
	if _, err := exchange.ParseInterval(settings.interval); err != nil {
		return c, market, fmt.Errorf("%w, which --interval resamples to", err)
	}
	c, err = settings.load()
	return c, market, err
}

func refuseFlags(cmd *cobra.Command, why string, names ...string) error {
	if at := slices.IndexFunc(names, cmd.Flags().Changed); at >= 0 {
		return usageError{errors.New("--" + names[at] + " " + why)}
	}
	return nil
}

func removeTemporary(cmd *cobra.Command) {
	if err := journal.RemoveTemporary(); err != nil {
		warn(cmd, err.Error())
	}
}
