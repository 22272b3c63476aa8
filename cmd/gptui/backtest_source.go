package main

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"gptui/exchange/funding"
	"gptui/internal/backtest"
	"gptui/internal/config"
	"gptui/internal/fetch"
	"gptui/internal/forecast"
	"gptui/internal/report"
	"gptui/internal/strategy/signals"
	"gptui/journal"
	"gptui/risk"
)

// source is the bars of a backtest and the settings that its flags change. The caller closes it.
type source struct {
	io.Closer
	run  report.Run
	base config.Config
	// original is the report of the journal that a what-if reruns.
	original *report.Result
}

func openSource(cmd *cobra.Command, files *history, args []string) (source, error) {
	span := report.Span{From: files.options.From, To: files.options.To}
	for i := range args {
		path, err := journalPath(args[i:])
		if err != nil || !journal.IsJournal(path) {
			continue
		}
		if len(args) > 1 {
			return source{}, usageError{errors.New("a what-if reruns one journal: name no other file")}
		}
		return openWhatIf(cmd, path, span)
	}
	opened, err := files.openFiles(cmd, args)
	if err != nil {
		return source{}, err
	}
	s := source{Closer: opened, run: report.Run{Span: report.Span{From: span.From}}, base: config.Defaults()}
	if s.run.History, err = backtest.HistoryOfFiles(opened.Streams, span.From); err != nil {
		return source{}, errors.Join(err, opened.Close())
	}
	return s, nil
}

func openWhatIf(cmd *cobra.Command, path string, span report.Span) (source, error) {
	for _, name := range []string{"symbol", "interval", "bars", "funding"} {
		if cmd.Flags().Changed(name) {
			return source{}, usageError{fmt.Errorf("--%s is for candle files: narrow a journal with --from and --to", name)}
		}
	}
	reader, err := journal.Open(path)
	if err != nil {
		return source{}, err
	}
	history, err := backtest.HistoryOfJournal(reader)
	if err != nil {
		return source{}, errors.Join(err, reader.Close())
	}
	original, err := report.OfJournal(cmd.Context(), reader, span)
	if err != nil {
		return source{}, errors.Join(err, reader.Close())
	}
	s := source{Closer: reader, run: report.Run{Span: span, Simulated: original.Simulated}, base: config.Defaults(), original: &original}
	s.run.History, s.base.Settings = history.Between(span.From, span.To), original.Settings
	s.base.Model = forecast.WithoutDefaults(s.base.Model)
	return s, nil
}

// addSignals gives the history the directions in a file.
func (s *source) addSignals(cmd *cobra.Command, files *history, path string) error {
	options := *files.table
	options.Stdin = cmd.InOrStdin()
	all, warnings, err := signals.Read(cmd.Context(), path, options)
	for _, warning := range warnings {
		warn(cmd, warning)
	}
	if err != nil {
		return err
	}
	if s.run.History, err = s.run.History.WithSignals(all); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	for _, coverage := range files.summary.Symbols {
		first := slices.IndexFunc(all, func(signal signals.Signal) bool { return signal.Symbol == coverage.Symbol })
		if first >= 0 && all[first].Time.UTC().After(coverage.Last) {
			warn(cmd, fmt.Sprintf("every signal for %s is later than its last bar", coverage.Symbol))
		}
	}
	return nil
}

// addFunding charges the funding in some files, or with none named, in those that fetch saved beside the candles.
func (s *source) addFunding(cmd *cobra.Command, files *history, candlePaths, paths []string) error {
	if paths == nil && s.original == nil {
		for _, path := range candlePaths {
			if _, err := os.Stat(fetch.FundingPath(path)); err == nil {
				paths = append(paths, fetch.FundingPath(path))
			}
		}
	}
	if paths == nil {
		return nil
	}
	options := *files.table
	options.Stdin = cmd.InOrStdin()
	bySymbol, err := funding.Read(cmd.Context(), paths, s.run.History.Symbols(), options)
	if err != nil {
		return err
	}
	for _, coverage := range files.summary.Symbols {
		settled := bySymbol[coverage.Symbol]
		if len(settled) == 0 {
			continue
		}
		s.run.History = s.run.History.WithFunding(coverage.Symbol, settled)
		first, last := settled[0].Time, settled[len(settled)-1].Time
		if first.UTC().After(coverage.First.AddDate(0, 0, 1)) || last.UTC().Before(coverage.Last.AddDate(0, 0, -1)) {
			warn(cmd, fmt.Sprintf("%s has funding only from %s to %s, so none is charged on its other bars", coverage.Symbol, first, last))
		}
	}
	return nil
}

// withSignalBook adds a book named signals, unless one takes signals already.
func withSignalBook(c config.Config) (config.Config, error) {
	const name = "signals"
	if c.FirstBook(risk.RoleSignal) != "" {
		return c, nil
	}
	if _, taken := c.Books[name]; taken {
		return c, fmt.Errorf(`books.%s does not take signals: give it role = "signal"`, name)
	}
	policy := risk.DefaultPolicy(name)
	policy.Role, c.Books = risk.RoleSignal, maps.Clone(c.Books)
	c.Books[name] = policy
	return c.Resolve()
}
