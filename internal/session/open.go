package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"gptui/exchange"
	"gptui/exchange/feed"
	"gptui/internal/direction"
	"gptui/internal/engine"
	"gptui/internal/runner"
	"gptui/journal"
	"gptui/journal/record"
)

const concurrentLookups = 8

// Options says which session to run.
type Options struct {
	Feed     exchange.Feed
	Interval exchange.Interval
	Settings record.Settings // resolved
	Mode     record.Mode
	Program  string
	Location Location
	// Symbols join whatever the session watches already. Fallback serves if that leaves none.
	Symbols, Fallback []string
	// Plans are rules that follow the journal from outside, and need its history as the books' own do.
	Plans []*direction.Plan
	// WaitForNetwork waits for the network, as any resumed session does, instead of failing.
	WaitForNetwork bool
	// Waiting is told why, each time that happens.
	Waiting func(error)
	// Ready, if set, can still refuse once the exchange and the symbols have proved good.
	Ready func() error
	// Progress, if set, is told the share of symbols whose models have been restored.
	Progress func(share float64)

	historyBars int // zero: the model's window, or leastHistoryBars
}

// Open connects, then resumes the session's journal or starts one. Nothing is written
// unless the settings and every symbol are good. The caller runs and closes the result.
func Open(ctx context.Context, o Options) (*Session, error) {
	if err := engine.CheckSettings(o.Settings, o.Interval); err != nil {
		return nil, err
	}
	o.WaitForNetwork = o.WaitForNetwork || o.Location.mayResume(o.Interval)
	venue, err := feed.Retry(ctx, o.patience(), func() (exchange.Venue, error) { return o.Feed.Connect(ctx) })
	if err != nil {
		return nil, err
	}
	s := &Session{
		interval: o.Interval, feed: o.Feed, venue: venue, plans: o.Plans,
		books: &runner.Recorder{Portfolio: engine.NewPortfolio(o.Interval), SaveTrackers: true}, models: map[string]*runner.Model{},
		pool:    runner.NewPool(o.Interval, true, 1), // a fit spreads over the cores
		barrier: newBarrier(o.Interval, venue.Speed), barrierDue: time.NewTimer(catchUpWait),
		historyBars: cmp.Or(o.historyBars, max(o.Settings.Model.Window, leastHistoryBars)),
		from:        map[string]exchange.Time{}, requests: make(chan request), ended: make(chan struct{}),
		past: map[string]pastState{}, fetched: make(chan fetched), historySlots: semaphore.NewWeighted(concurrentHistories),
		fundings: map[string][]exchange.Funding{}, questions: map[string]*question{},
	}
	if err := s.open(ctx, o); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Session) open(ctx context.Context, o Options) error {
	header := record.Header{Venue: s.venue.Name, Mode: o.Mode, Simulated: s.venue.Simulated, Interval: o.Interval}
	var err error
	if header.Name, s.path, err = o.Location.locate(header); err != nil {
		return err
	}
	earlier, err := s.restore(o, header)
	if err != nil {
		return err
	}
	markets, err := s.lookUp(ctx, o)
	if err != nil {
		return err
	}
	if o.Ready != nil {
		if err := o.Ready(); err != nil {
			return err
		}
	}
	if !earlier.resumed {
		if err := s.create(header, &earlier); err != nil {
			return err
		}
	}
	if o.Location.Temporary {
		if err := s.writer.MarkTemporary(); err != nil {
			return err
		}
	}
	s.write, s.began = s.writer.Append, s.writer.Last()

	now := s.feed.Now()
	story := earlier.describe(header.Name, now, o.Settings, s.books.Portfolio)
	s.books.Start(now, o.Program, s.venue.Notice, o.Settings)
	s.books.Say(now, record.KindStart, "", story)
	replayed, err := s.replayModels(ctx, markets, o.Progress)
	if err != nil {
		return err
	}
	for i, market := range markets {
		if err := s.watch(ctx, market, replayed[i]); err != nil {
			return err
		}
	}
	return s.commit(ctx)
}

// lookUp fetches the rules of every symbol to be watched.
func (s *Session) lookUp(ctx context.Context, o Options) ([]exchange.Market, error) {
	e := s.books
	symbols := slices.Concat(e.Watched(), slices.DeleteFunc(slices.Clone(o.Symbols), e.Watches))
	if len(symbols) == 0 {
		symbols = o.Fallback
	}
	for _, symbol := range engine.SymbolsNamed(o.Settings, o.Interval) {
		if !slices.Contains(symbols, symbol) {
			symbols = append(slices.Clip(symbols), symbol)
		}
	}
	if len(symbols) > s.venue.MaxSymbols {
		return nil, s.tooManySymbols()
	}
	markets := make([]exchange.Market, len(symbols))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(concurrentLookups)
	for i, symbol := range symbols {
		group.Go(func() (err error) {
			markets[i], err = feed.Retry(ctx, o.patience(), func() (exchange.Market, error) { return s.feed.Market(ctx, symbol) })
			if errors.Is(err, exchange.ErrUnknownSymbol) && e.Watches(symbol) {
				markets[i], err = e.Market(symbol), nil // delisted since: the feed halts it alone
			}
			return err
		})
	}
	return markets, group.Wait()
}

// patience waits for an exchange that is out of reach for ever, or not at all.
func (o Options) patience() feed.Patience {
	if !o.WaitForNetwork {
		return feed.Patience{Tries: 1}
	}
	return feed.Patience{Waiting: func(err error, _ time.Duration) { o.Waiting(err) }}
}

// restore takes the journal, if there is one to resume, and restores the books from it.
func (s *Session) restore(o Options, want record.Header) (earlierRuns, error) {
	if !exists(s.path) {
		return earlierRuns{}, nil
	}
	if o.Location.New && o.Location.Path != "" {
		return earlierRuns{}, fmt.Errorf("%s exists, and a new session may not replace it: name another file", s.path)
	}
	var err error
	s.writer, err = journal.OpenWriter(s.path)
	if o.Location.New && !errors.Is(err, journal.ErrLocked) { // even a damaged journal is kept
		return earlierRuns{why: "asked for with --new", damaged: errors.Is(err, journal.ErrDamaged) || errors.Is(err, journal.ErrNotJournal) || errors.Is(err, journal.ErrLogMissing)}, nil
	}
	if err != nil {
		return earlierRuns{}, err
	}
	if s.reader, err = journal.Open(s.path); err != nil {
		return earlierRuns{}, err
	}
	if got := s.reader.Header(); got.Venue != want.Venue || got.Interval != want.Interval || got.Mode != want.Mode {
		return earlierRuns{}, fmt.Errorf("%s holds a %s session of %s bars from %s, which cannot take %s bars from %s: choose another --session or --journal",
			s.path, got.Mode, got.Interval, got.Venue, want.Interval, want.Venue)
	}
	entries, err := s.reader.Context(s.writer.Last(), engine.RestoreBars)
	if err != nil {
		return earlierRuns{}, err
	}
	found := earlierRunsOf(entries, o.Interval)
	if s.venue.Simulated && found.lastClose > s.feed.Now()+o.Interval.Span(1) {
		if o.Location == (Location{}) {
			return earlierRuns{why: "the simulator's clock has gone back"}, nil
		}
		return earlierRuns{}, fmt.Errorf("the simulator is at %s, before the session's last bar: start it later, or begin a new session", s.feed.Now())
	}
	if err := s.restoreBooks(entries); err != nil {
		return earlierRuns{}, err
	}
	if was := s.books.Settings().Capital; len(entries) > 0 && was != o.Settings.Capital {
		return earlierRuns{}, fmt.Errorf("capital is %v but this session's books began with %v: restore it, or begin a new session with --new", o.Settings.Capital, was)
	}
	return found, nil
}

// restoreBooks trusts no record of the books' state, however old, until the hash chain has vouched for it.
func (s *Session) restoreBooks(entries []journal.Entry) error {
	restorer := engine.NewRestorer(s.interval)
	lastBars := map[string]journal.Seq{} // they mark the positions
	var trusted []journal.Seq
	for _, entry := range entries {
		switch r := entry.Record.(type) {
		case record.Start, record.Listing, record.Boundary, record.Tally, record.Order, record.Position, record.Lockout, record.Equity:
			trusted = append(trusted, entry.Seq)
		case record.Bar:
			lastBars[r.Symbol] = entry.Seq
		}
	}
	for _, seq := range slices.AppendSeq(trusted, maps.Values(lastBars)) {
		if err := s.reader.CheckRecord(seq); err != nil {
			return err
		}
	}
	for _, entry := range entries {
		restorer.Add(entry.Record)
	}
	s.books.Portfolio = restorer.Portfolio()
	return nil
}

// create starts the journal. One that is in its way is kept under another name.
func (s *Session) create(header record.Header, earlier *earlierRuns) (err error) {
	if earlier.why != "" {
		if err := s.Close(); err != nil {
			return err
		}
		if earlier.keptAs, err = setAside(s.path, header.Name, earlier.damaged); err != nil {
			return fmt.Errorf("cannot begin a new session (%s): %w", earlier.why, err)
		}
	}
	if s.writer, err = journal.Create(s.path, header); err != nil {
		return err
	}
	s.reader, err = journal.Open(s.path)
	return err
}
