// Package fetch downloads history into a candle file. It adds to what an earlier download
// left, whether that one finished or not.
package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gptui/exchange"
	"gptui/exchange/feed"
	"gptui/exchange/venue"
)

const (
	// MaxBars bounds one download: nineteen years of minutes.
	MaxBars = 10_000_000
	// DefaultBars is how far back a download with no From goes.
	DefaultBars = 20_000

	tries = 6
	// longestHold is the longest rate limit that is sat out.
	longestHold = 10 * time.Minute
)

// Download asks for the closed bars that open from From to before To.
type Download struct {
	Exchange feed.Config
	Symbol   string
	From, To exchange.Time // zero To means now, and zero From DefaultBars before To
	Path     string        // a .csv file
	// Progress hears the share done, from 0 to 1, and Warn why there is a wait.
	Progress func(share float64)
	Warn     func(message string)
}

// Result describes the file that was written.
type Result struct {
	Path    string    `json:"path"`
	Bars    int       `json:"bars"`
	Fetched int       `json:"fetched"` // by this run
	First   time.Time `json:"first"`
	Last    time.Time `json:"last"`
	Gaps    int       `json:"gaps"`
	// FundingPath and Settlements describe the file of a perpetual's funding.
	FundingPath string `json:"funding_path,omitempty"`
	Settlements int    `json:"settlements,omitempty"`
}

// job is a Download under way.
type job struct {
	Download
	client   *feed.Client
	interval exchange.Interval
	kind     exchange.Kind
}

// Run leaves at Path either what was there or the finished file, and its progress in Path.part.
func (d Download) Run(ctx context.Context) (Result, error) {
	if !strings.EqualFold(filepath.Ext(d.Path), ".csv") {
		return Result{}, fmt.Errorf("%s is not a .csv file: name one with --out", d.Path)
	}
	j, err := d.begin(ctx)
	if err != nil {
		return Result{}, err
	}
	part, err := openPart(d.Path + ".part")
	if err != nil {
		return Result{}, err
	}
	defer part.close()

	result, err := j.run(ctx, part)
	if err != nil && (ctx.Err() != nil || errors.Is(err, exchange.ErrUnreachable)) {
		err = fmt.Errorf("%w; the same command resumes the download", err)
	}
	return result, err
}

func (j *job) run(ctx context.Context, part *partFile) (result Result, err error) {
	var bars []exchange.Bar
	for _, path := range []string{j.Path, part.path} {
		held, err := j.held(ctx, path)
		if err != nil {
			return result, err
		}
		bars = merge(bars, held)
	}
	var heldFunding []exchange.Funding
	if j.kind == exchange.Perpetual {
		if heldFunding, err = j.heldFunding(ctx); err != nil {
			return result, err
		}
	}
	fetched, err := j.fill(ctx, bars, part)
	if err != nil {
		return result, err
	}
	if bars = merge(bars, fetched); len(bars) == 0 {
		return result, fmt.Errorf("the exchange has no closed %s bars from %v to %v: try another --from", j.Symbol, j.From, j.To)
	}
	first, last := bars[0].OpenTime, bars[len(bars)-1].OpenTime
	result = Result{Path: j.Path, Bars: len(bars), Fetched: len(fetched), First: first.UTC(), Last: last.UTC()}
	for i := range len(bars) - 1 {
		if bars[i+1].OpenTime-bars[i].OpenTime >= j.interval.Span(2) {
			result.Gaps++
		}
	}
	if j.kind == exchange.Perpetual {
		result.FundingPath = FundingPath(j.Path)
		if result.Settlements, err = j.saveFunding(ctx, heldFunding, first, last+j.interval.Span(1)); err != nil {
			return Result{}, err
		}
	}
	if err := replace(j.Path, j.Symbol, bars); err != nil {
		return Result{}, err
	}
	return result, part.file.Truncate(0)
}

// begin checks the symbol and settles the span, before any file is touched.
func (d Download) begin(ctx context.Context) (*job, error) {
	client, err := venue.OpenHistory(d.Exchange)
	if err != nil {
		return nil, err
	}
	j := &job{Download: d, client: client, interval: d.Exchange.Interval}
	if _, err := retry(ctx, j, func() (exchange.Venue, error) { return client.Connect(ctx) }); err != nil {
		return nil, err
	}
	market, err := retry(ctx, j, func() (exchange.Market, error) { return client.Market(ctx, d.Symbol) })
	if err != nil {
		return nil, err
	}
	j.kind = market.Kind
	if d.From > client.Now() {
		return nil, fmt.Errorf("--from is in the future: the exchange's time is %v", exchange.Second.Floor(client.Now()))
	}
	now := j.interval.Floor(client.Now())
	j.To = min(cmp.Or(d.To, now), now)
	j.From = max(cmp.Or(d.From, j.To-j.interval.Span(DefaultBars)), 0)
	if n := (j.To - j.From) / j.interval.Span(1); n > MaxBars {
		return nil, fmt.Errorf("%d bars are over the limit of %d for one file: narrow --from and --to", n, MaxBars)
	}
	return j, nil
}

// held reads an earlier download, and has the exchange confirm that it is of this market.
func (j *job) held(ctx context.Context, path string) ([]exchange.Bar, error) {
	bars, err := readOwn(ctx, path, j.Symbol)
	if err != nil || len(bars) == 0 {
		return nil, err
	}
	// A venue that keeps little history may have lost the file's first bars.
	page := feed.Page{Next: bars[0].OpenTime, More: true}
	for len(page.Bars) == 0 && page.More {
		if page, err = j.page(ctx, page.Next); err != nil {
			return nil, err
		}
	}
	if len(page.Bars) > 0 && page.Bars[0].OpenTime > bars[len(bars)-1].OpenTime {
		return nil, foreign(path, "ends before the exchange's history begins, so that it cannot be checked")
	}
	if len(page.Bars) == 0 || !slices.Contains(bars, page.Bars[0]) {
		return nil, foreign(path, fmt.Sprintf("is not of this exchange's %v bars", j.interval))
	}
	return bars, nil
}

// fill fetches the bars that held lacks, and logs them to part as they come.
func (j *job) fill(ctx context.Context, held []exchange.Bar, part *partFile) (fetched []exchange.Bar, err error) {
	for cursor := j.From; ; {
		for ; len(held) > 0 && held[0].OpenTime < cursor+j.interval.Span(1); held = held[1:] {
			if held[0].OpenTime >= cursor {
				cursor = held[0].OpenTime + 1
			}
		}
		if cursor >= j.To {
			return fetched, nil
		}
		j.Progress(float64(cursor-j.From) / float64(j.To-j.From))
		page, err := j.page(ctx, cursor)
		if err != nil {
			return nil, err
		}
		news := slices.DeleteFunc(page.Bars, func(bar exchange.Bar) bool {
			_, known := slices.BinarySearchFunc(held, bar, byTime)
			return known || bar.OpenTime >= j.To
		})
		if err := part.append(j.Symbol, news); err != nil {
			return nil, err
		}
		if fetched, cursor = append(fetched, news...), page.Next; !page.More {
			return fetched, nil
		}
	}
}

func (j *job) page(ctx context.Context, from exchange.Time) (feed.Page, error) {
	page, err := retry(ctx, j, func() (feed.Page, error) { return j.client.Bars(ctx, j.Symbol, from) })
	if page.Rejected > 0 {
		j.Warn(fmt.Sprintf("left out %d impossible bars after %v", page.Rejected, from))
	}
	return page, err
}

// retry sits out rate limits, and tries again a few times after other passing failures.
func retry[T any](ctx context.Context, j *job, call func() (T, error)) (T, error) {
	result, err := feed.Retry(ctx, feed.Patience{Tries: tries, LongestWait: longestHold, Waiting: func(err error, wait time.Duration) {
		j.Warn(fmt.Sprintf("%v; trying again in %v", err, wait.Round(time.Second)))
	}}, call)
	if ctx.Err() != nil {
		err = errors.New("interrupted")
	}
	return result, err
}

func byTime(a, b exchange.Bar) int { return cmp.Compare(a.OpenTime, b.OpenTime) }

// merge joins two runs of bars in order of time. Where both have a bar, older's is kept.
func merge(older, newer []exchange.Bar) []exchange.Bar {
	if len(older) == 0 {
		return newer
	}
	bars := append(older, newer...)
	slices.SortStableFunc(bars, byTime)
	return slices.CompactFunc(bars, func(a, b exchange.Bar) bool { return a.OpenTime == b.OpenTime })
}
