package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"gptui/exchange"
	"gptui/exchange/venue"
	"gptui/internal/config"
	"gptui/journal/record"
)

// liveCommand is the root: gptui with no command paper-trades on the exchange.
func liveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "gptui [SYMBOL...]",
		Short: "Forecast each bar with its uncertainty, keep score, and trade on paper",
		Long: `gptui streams an exchange's bars, forecasts each next bar with a Gaussian process, keeps score
of its bands and trades on paper. It needs no key and never places an order.

With no command it resumes its session, adding any symbols that you name, or starts one on BTCUSDT.`,
		Example: `  gptui demo
  gptui
  gptui ETHUSDT SOLUSDT --interval 5m
  gptui BTC ETH --venue hyperliquid
  gptui --headless --json --session night`,
		Args:                       symbolArgs,
		SuggestionsMinimumDistance: 2,
	}
	settings, run := configFlag(cmd).withInterval(cmd).withModel(cmd).withFeed(cmd).withStrategies(cmd), runFlags(cmd)
	cmd.Flags().BoolVar(&run.place.New, "new", false, "begin a new session; the last one is kept under a numbered name")
	cmd.RunE = func(cmd *cobra.Command, symbols []string) error {
		settings.symbols = symbols
		c, err := settings.load()
		if err != nil {
			return err
		}
		feed, err := venue.Open(c.FeedConfig())
		if err != nil {
			return err
		}
		// The default symbol starts a session, but does not push into one that was begun without it.
		if len(symbols) > 0 || !slices.Equal(c.Symbols, config.Defaults().OnVenue(c.Feed.Venue).Symbols) {
			run.named = c.Symbols
		}
		err = run.trade(cmd, c, feed, record.ModePaper)
		if errors.Is(err, exchange.ErrUnreachable) {
			return fmt.Errorf("%w; check the network, or try `gptui demo`, which needs none", err)
		}
		return err
	}
	return cmd
}

// symbolArgs keeps a mistyped command or a file from being looked up as a symbol.
func symbolArgs(cmd *cobra.Command, args []string) error {
	if len(args) == 0 || args[0] == exchange.NormalSymbol(args[0]) {
		return nil
	}
	word := args[0]
	if _, err := os.Stat(word); err == nil && filepath.Ext(word) != "" {
		return fmt.Errorf("%q is a file, not a symbol: `gptui backtest` takes candles, and `gptui replay` a journal", word)
	}
	meant := cmd.SuggestionsFor(word)
	switch word {
	case "version":
		meant = []string{"gptui --version"}
	case "live", "run", "start":
		meant = []string{"gptui"}
	}
	if len(meant) > 0 {
		return fmt.Errorf("unknown command %q: did you mean %q?", word, meant[0])
	}
	return nil
}
