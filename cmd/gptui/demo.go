package main

import (
	"slices"

	"github.com/spf13/cobra"

	"gptui/exchange"
	"gptui/exchange/binance"
	"gptui/exchange/sim"
	"gptui/internal/session"
	"gptui/journal"
	"gptui/journal/record"
)

func demoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demo [SYMBOL...]",
		Short: "Run the desk offline, on a sped-up synthetic market",
		Long: `Run the desk on the built-in simulator, with no network. Its market has a planted edge,
so the gate opens often; on real markets it nearly never does. Each run is a new session,
which is removed when it ends unless you give --keep, --session or --journal.`,
		Example: "  gptui demo\n  gptui demo BTCUSDT ETHUSDT SOLUSDT --speed 120",
	}
	settings, run := configFlag(cmd).withModel(cmd), runFlags(cmd)
	speed := cmd.Flags().Float64("speed", 30, "market seconds per second")
	seed := cmd.Flags().Uint64("seed", 1, "chooses the market")
	keep := cmd.Flags().Bool("keep", false, "keep the session, as demo.1, demo.2 and so on")
	cmd.RunE = func(cmd *cobra.Command, symbols []string) error {
		if *speed == 0 {
			return errNoSpeed
		}
		settings.symbols, settings.interval = symbols, exchange.Minute.String()
		c, err := settings.load()
		if err != nil {
			return err
		}
		listed := slices.Compact(slices.Sorted(slices.Values(slices.Concat(sim.DefaultSymbols(), c.Symbols))))
		server, err := sim.New(sim.Config{Process: sim.Demo(*seed), Symbols: listed, Speed: *speed})
		if err != nil {
			return usageError{err}
		}
		defer server.Close()
		feed, err := binance.New(binance.Config{
			RESTURL: sim.RESTURL, StreamURL: sim.StreamURL, Interval: server.Interval(), Transport: server.Transport(), Dial: server.Dial,
		})
		if err != nil {
			return err
		}
		removeTemporary(cmd) // what a demo that was killed has left
		defer removeTemporary(cmd)
		if *run.place == (session.Location{}) {
			run.place.Temporary = !*keep
			if run.place.Name, _, err = session.FreeName("demo"); err != nil {
				return err
			}
		}
		run.place.New, run.named = true, c.Symbols
		return run.trade(cmd, c, feed, record.ModeDemo)
	}
	return cmd
}

func removeTemporary(cmd *cobra.Command) {
	if err := journal.RemoveTemporary(); err != nil {
		warn(cmd, err.Error())
	}
}
