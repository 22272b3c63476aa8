package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"gptui/exchange"
	"gptui/exchange/sim"
	"gptui/internal/text"
)

// errNoSpeed keeps a typed 0 from being taken for the simulator's default.
var errNoSpeed = usageError{errors.New("--speed must be at least 1")}

func simCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "sim [FILE...]",
		Short: "Serve a local exchange, with synthetic or recorded bars",
		Long: `Serve Binance's market-data API on this machine until interrupted, and print the command that follows it.
With candle files it plays their bars, gaps included; with none, a seeded synthetic market.

Faults: ` + strings.Trim(fmt.Sprint(sim.Faults()), "[]"),
		Example: `  gptui sim --speed 60 --edge 0.05
  gptui sim BTCUSDT-1m-2021-04.zip --speed 600 --start 2021-04-20
  gptui sim --fault silence:30s:1m --fault rate-limit:2m:20s`,
	}
	var config sim.Config
	var plan []sim.Planned
	history, flags := historyFlags(cmd), cmd.Flags()
	flags.Lookup("interval").Usage = "`length` of a bar: files are resampled upward, and a synthetic market has 1m unless told"
	listen := flags.String("listen", "127.0.0.1:8765", "`address` to serve on; port 0 picks a free one")
	flags.Float64Var(&config.Speed, "speed", 1, "exchange `seconds` per real second")
	timeFlag(cmd, &config.Start, "start", "start the clock at this `time` (default: after 12,000 bars of history)")
	flags.Uint64Var(&config.Process.Seed, "seed", 1, "`number` that picks the synthetic market")
	flags.Float64Var(&config.Process.Edge, "edge", 0, "plant an edge of this true `R²` in the synthetic market, up to 0.5")
	flags.StringSliceVar(&config.Symbols, "symbols", sim.DefaultSymbols(), "`symbols` of the synthetic market")
	flags.Func("fault", "inject `NAME:AFTER:FOR`, in real time from the start; may be repeated", func(spec string) error {
		planned, err := sim.ParsePlanned(spec)
		plan = append(plan, planned)
		return err
	})
	cmd.RunE = func(cmd *cobra.Command, paths []string) (err error) {
		if config.Speed == 0 {
			return errNoSpeed
		}
		idle, needs := []string{"symbol", "from", "to", "bars"}, "needs a candle file"
		if len(paths) > 0 {
			idle, needs = []string{"seed", "edge", "symbols"}, "is for the synthetic market: name no file with it"
		}
		if at := slices.IndexFunc(idle, flags.Changed); at >= 0 {
			return usageError{fmt.Errorf("--%s %s", idle[at], needs)}
		}
		if len(paths) > 0 {
			if config.Recorded, err = history.read(cmd, paths); err != nil {
				return err
			}
		}
		for i, symbol := range config.Symbols {
			config.Symbols[i] = exchange.NormalSymbol(symbol)
		}
		config.Process.Interval = history.options.Interval
		return serveSimulator(cmd, config, *listen, plan)
	}
	return cmd
}

func serveSimulator(cmd *cobra.Command, config sim.Config, address string, plan []sim.Planned) error {
	server, err := sim.New(config)
	if err != nil {
		return usageError{err}
	}
	defer server.Close()
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return fmt.Errorf("%w: name another address with --listen, such as 127.0.0.1:0", err)
	}
	say := func(line string) { fmt.Fprintln(cmd.ErrOrStderr(), text.Printable(line)) }
	venue := server.Venue()
	say(fmt.Sprintf("serving %s (%s) at %vx from %s; follow it with:", venue.Name, venue.Notice, venue.Speed, server.Now().UTC().Format(time.RFC3339)))
	fmt.Fprintf(cmd.OutOrStdout(), "gptui %s --interval %v --rest-url %s --stream-url %s\n", shellWords(server.Symbols()...), server.Interval(),
		shellWords("http://"+listener.Addr().String()), shellWords("ws://"+listener.Addr().String()))

	ctx, stop := context.WithCancel(cmd.Context())
	served := make(chan error, 1)
	go func() {
		defer stop()
		served <- server.Serve(listener)
	}()
	server.Play(ctx, plan, say)
	server.Close()
	return <-served
}

var plainWord = regexp.MustCompile(`^[\pL\pN.:/]+$`)

// shellWords spells words so that a shell takes each as text.
func shellWords(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		if quoted[i] = word; !plainWord.MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(text.Printable(word), "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
