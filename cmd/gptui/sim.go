package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"gptui/exchange/funding"
	"gptui/exchange/sim"
	"gptui/exchange/venue"
	"gptui/internal/table"
	"gptui/internal/text"
)

// errNoSpeed keeps a typed 0 from being taken for the simulator's default.
var errNoSpeed = usageError{errors.New("--speed must be at least 1")}

func simCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "sim [FILE...]",
		Short: "Serve a local exchange, with synthetic or recorded bars",
		Long: `Serve an exchange's market-data API on this machine until interrupted, and print the command that follows it.
With candle files it plays their bars, gaps included; with none, a seeded synthetic market.

Faults: ` + strings.Trim(fmt.Sprint(sim.Faults()), "[]"),
		Example: `  gptui sim --speed 60 --edge 0.05
  gptui sim BTCUSDT-1m-2021-04.zip --speed 600 --start 2021-04-20
  gptui sim --venue okx-swap --tls sim.pem
  gptui sim --fault silence:30s:1m --fault rate-limit:2m:20s`,
	}
	var config sim.Config
	var plan []sim.Planned
	history, flags := historyFlags(cmd), cmd.Flags()
	flags.Lookup("interval").Usage = "`length` of a bar: files are resampled upward, and a synthetic market has 1m unless told"
	listen := flags.String("listen", "127.0.0.1:8765", "`address` to serve on; port 0 picks a free one")
	nameFlag(cmd, &config.Venue, "venue", "`name` of the exchange whose protocol is spoken", venue.Names())
	certificate := flags.String("tls", "", "serve HTTPS and HTTP/2, and write the certificate to trust to this `file`")
	fundingPaths := flags.StringArray("funding", nil, "play a perpetual's funding from this `file`; may be repeated")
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
		idle, needs := []string{"symbol", "from", "to", "bars", "funding"}, "needs a candle file"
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
		if len(*fundingPaths) > 0 {
			var symbols []string
			for _, series := range config.Recorded {
				symbols = append(symbols, series.Symbol)
			}
			if config.Funding, err = funding.Read(cmd.Context(), *fundingPaths, symbols, table.Options{}); err != nil {
				return err
			}
		}
		spoken, _ := venue.Named(config.Venue)
		for i, symbol := range config.Symbols {
			if flags.Changed("symbols") {
				config.Symbols[i] = spoken.Symbol(symbol)
			}
		}
		config.Process.Interval, config.TLS = history.options.Interval, *certificate != ""
		return serveSimulator(cmd, config, *listen, *certificate, plan)
	}
	return cmd
}

func serveSimulator(cmd *cobra.Command, config sim.Config, address, certificatePath string, plan []sim.Planned) error {
	server, err := sim.New(config)
	if err != nil {
		return usageError{err}
	}
	defer server.Close()
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return fmt.Errorf("%w: name another address with --listen, such as 127.0.0.1:0", err)
	}
	command, err := followCommand(server, listener.Addr().String(), certificatePath)
	if err != nil {
		return errors.Join(err, listener.Close())
	}
	say := func(line string) { fmt.Fprintln(cmd.ErrOrStderr(), text.Printable(line)) }
	market := server.Venue()
	say(fmt.Sprintf("serving %s (%s) at %vx from %s; follow it with:", market.Name, market.Notice, market.Speed, server.Now().UTC().Format(time.RFC3339)))
	fmt.Fprintln(cmd.OutOrStdout(), command)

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

// followCommand is the command line that trades on server. With TLS it first saves the certificate.
func followCommand(server *sim.Server, address, certificatePath string) (string, error) {
	command, secure := "gptui "+shellWords(server.Symbols()...), ""
	if name := server.FeedConfig().Venue; name != venue.Default {
		command += " --venue " + name
	}
	if certificatePath != "" {
		if err := saveCertificate(certificatePath, server.Certificate()); err != nil {
			return "", err
		}
		command, secure = "SSL_CERT_FILE="+shellWords(certificatePath)+" "+command, "s"
	}
	return fmt.Sprintf("%s --interval %v --rest-url %s --stream-url %s", command, server.Interval(),
		shellWords("http"+secure+"://"+address), shellWords("ws"+secure+"://"+address)), nil
}

// saveCertificate replaces no file but an earlier simulator's certificate.
func saveCertificate(path string, certificate []byte) error {
	if old, err := os.ReadFile(path); err == nil && len(old) > 0 && !bytes.HasPrefix(old, []byte(sim.CertificateTitle)) {
		return fmt.Errorf("%s exists, and was left as it is: name another file with --tls", path)
	}
	return os.WriteFile(path, certificate, 0o600)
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
