package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"gptui/internal/config"
	"gptui/internal/doctor"
	"gptui/internal/text"
	"gptui/journal"
)

func doctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor [SYMBOL...]",
		Short: "Check the config, the data folder, the exchange and the clock",
		Example: `  gptui doctor
  gptui doctor --venue hyperliquid
  gptui doctor ETHUSDT --rest-url https://api.binance.us --stream-url wss://stream.binance.us:9443`,
	}
	flags, asJSON := configFlag(cmd).withInterval(cmd).withFeed(cmd), jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, symbols []string) error {
		flags.symbols = symbols
		c, err := flags.load()
		setup := doctor.Setup{
			ConfigSource: cmp.Or(flags.path, config.DefaultPath()), ConfigError: err, DataDir: journal.Dir(), Symbols: c.Symbols,
			Exchange: c.FeedConfig(),
		}
		if _, err := os.Stat(setup.ConfigSource); err != nil {
			setup.ConfigSource = "the defaults, since there is no " + setup.ConfigSource
		}
		checks := setup.Run(cmd.Context())
		if cmd.Context().Err() != nil {
			return errors.New("interrupted")
		}
		if !*asJSON {
			printChecks(cmd, checks)
		} else if err := printJSON(cmd, checks); err != nil {
			return err
		}
		if at := slices.IndexFunc(checks, func(c doctor.Check) bool { return c.Grade == doctor.Failed }); at >= 0 {
			return fmt.Errorf("the %s check failed", checks[at].Name)
		}
		return nil
	}
	return cmd
}

func printChecks(cmd *cobra.Command, checks []doctor.Check) {
	for _, check := range checks {
		fmt.Fprintf(cmd.OutOrStdout(), "%-8s %-8s %s\n", check.Name, check.Grade, text.Printable(check.Detail))
		if check.Advice != "" {
			fmt.Fprintf(cmd.OutOrStdout(), "%17s %s\n", "to do:  ", check.Advice)
		}
	}
}
