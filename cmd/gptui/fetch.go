package main

import (
	"cmp"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"gptui/exchange"
	"gptui/exchange/venue"
	"gptui/internal/config"
	"gptui/internal/fetch"
	"gptui/internal/text"
)

func fetchCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "fetch SYMBOL",
		Short: "Download a symbol's history to a candle file",
		Long: `Download closed bars to a CSV file. Run again, it resumes an interrupted download or adds the bars
that the file lacks. It never overwrites a file that holds anything else.
A perpetual's funding is saved beside it, in NAME-funding_rate.csv.`,
		Example: `  gptui fetch BTCUSDT
  gptui fetch ETHUSDT --interval 1h --from 2024-01-01 --to 2025-01-01 --out eth.csv
  gptui fetch BTC --venue okx-swap --interval 1h`,
		Args: cobra.ExactArgs(1),
	}
	var download fetch.Download
	flags, asJSON := configFlag(cmd).withInterval(cmd).withFeed(cmd), jsonFlag(cmd)
	cmd.Flags().Lookup("stream-url").Hidden = true // unused, but taken, so that a live command's flags work here
	timeFlag(cmd, &download.From, "from", "fetch bars that open at or after this `time` (default: 20,000 bars before --to)")
	timeFlag(cmd, &download.To, "to", "fetch bars that open before this `time` (default: now)")
	cmd.Flags().StringVarP(&download.Path, "out", "o", "", "CSV `file` to write (default: SYMBOL-INTERVAL.csv, with any venue but binance and any \"perp\" before .csv)")
	cmd.RunE = func(cmd *cobra.Command, symbols []string) error {
		if err := checkSpan(download.From, download.To); err != nil {
			return err
		}
		flags.symbols = symbols
		c, err := flags.load()
		if err != nil {
			return err
		}
		download.Exchange = c.FeedConfig()
		download.Symbol = c.Symbols[0]
		download.Path = cmp.Or(download.Path, candleFileName(c))
		progress := newProgress(cmd)
		download.Progress = func(share float64) { progress.show(download.Path, share) }
		download.Warn = func(message string) {
			progress.clear()
			warn(cmd, message)
		}
		result, err := download.Run(cmd.Context())
		progress.clear()
		switch {
		case err != nil:
			return err
		case *asJSON:
			return printJSON(cmd, result)
		}
		_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s: %d bars (%d new) from %s to %s; gaps: %d\n", text.Printable(result.Path),
			result.Bars, result.Fetched, result.First.Format(time.RFC3339), result.Last.Format(time.RFC3339), result.Gaps)
		if err == nil && result.FundingPath != "" {
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s: %d settlements, for backtest --funding\n", text.Printable(result.FundingPath), result.Settlements)
		}
		return err
	}
	return cmd
}

// candleFileName keeps venues apart, and tells a backtest that the bars are a perpetual's.
func candleFileName(c config.Config) string {
	name := c.Symbols[0] + "-" + c.Interval
	if c.Feed.Venue != venue.Default {
		name += "-" + c.Feed.Venue
	}
	if c.Venue().Kind == exchange.Perpetual {
		name += "-perp"
	}
	return name + ".csv"
}
