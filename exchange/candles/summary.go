package candles

import (
	"cmp"
	"fmt"
	"time"

	"gptui/exchange"
	"gptui/internal/page"
)

// Summary is what a Read found besides bars.
type Summary struct {
	Files        int        `json:"files"`
	BadRows      int        `json:"bad_rows"`
	RepeatedRows int        `json:"repeated_rows"`
	Symbols      []Coverage `json:"symbols"` // one for each Series
	Warnings     []string   `json:"warnings"`
}

// Coverage describes one Series.
type Coverage struct {
	Symbol      string    `json:"symbol"`
	Interval    string    `json:"interval"`
	Bars        int       `json:"bars"`
	First       time.Time `json:"first"`
	Last        time.Time `json:"last"`
	LastClose   float64   `json:"last_close"`
	Gaps        int       `json:"gaps"`
	MissingBars int       `json:"missing_bars"`
}

// String puts the coverage on one line.
func (c Coverage) String() string {
	return fmt.Sprintf("%s %s: %s from %s to %s, last close %v, %s",
		c.Symbol, c.Interval, page.Counted(c.Bars, "bar"), exchange.TimeOf(c.First), exchange.TimeOf(c.Last), c.LastClose, page.Counted(c.Gaps, "gap"))
}

// describe adds a series to the summary, with warnings of its gaps and of bars off the grid.
func (r *reading) describe(s exchange.Series) {
	last := s.Bars[len(s.Bars)-1]
	c := Coverage{
		Symbol: s.Symbol, Interval: s.Interval.String(), Bars: len(s.Bars),
		First: s.Bars[0].OpenTime.UTC(), Last: last.OpenTime.UTC(), LastClose: last.Close,
	}
	span, longest, offGrid := s.Interval.Span(1), 0, 0
	var longestAfter, firstOffGrid exchange.Time
	for at, bar := range s.Bars {
		if s.Interval != exchange.Month && s.Interval.Floor(bar.OpenTime) != bar.OpenTime {
			offGrid, firstOffGrid = offGrid+1, cmp.Or(firstOffGrid, bar.OpenTime)
		}
		before := s.Bars[max(at-1, 0)].OpenTime
		if step := bar.OpenTime - before; 2*step >= 3*span {
			missing := int((step+span/2)/span) - 1
			c.Gaps++
			c.MissingBars += missing
			if missing > longest {
				longest, longestAfter = missing, before
			}
		}
	}
	r.summary.Symbols = append(r.summary.Symbols, c)
	if c.Gaps > 0 {
		r.warn("gaps", "%s: %s, %s missing and not filled; the longest is %s after %s",
			s.Symbol, page.Counted(c.Gaps, "gap"), page.Counted(c.MissingBars, "bar"), page.Counted(longest, "bar"), longestAfter)
	}
	if offGrid > 0 {
		r.warn("grid", "%s: %s off the %s grid of UTC, the first at %s", s.Symbol, page.Counted(offGrid, "bar"), s.Interval, firstOffGrid)
	}
}

// warn adds a warning, but keeps a folder of a thousand files from printing a thousand lines.
func (r *reading) warn(kind, format string, values ...any) {
	const maxAlike = 5
	r.warned[kind]++
	if r.warned[kind] <= maxAlike {
		r.summary.Warnings = append(r.summary.Warnings, fmt.Sprintf(format, values...))
	} else if r.warned[kind] == maxAlike+1 {
		r.summary.Warnings = append(r.summary.Warnings, "and more of that kind")
	}
}
