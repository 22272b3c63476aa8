package candles

import (
	"cmp"
	"fmt"
	"time"

	"gptui/exchange"
	"gptui/internal/page"
)

// Summary is what Open found besides bars.
type Summary struct {
	Files        int        `json:"files"`
	BadRows      int        `json:"bad_rows"`
	RepeatedRows int        `json:"repeated_rows"`
	Symbols      []Coverage `json:"symbols"` // one for each Stream
	Warnings     []string   `json:"warnings"`
}

// Coverage describes one Stream.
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

// describe adds a stream to the summary, with warnings of its gaps and of bars off the grid. It sets
// the stream's First, and returns when its last bar opens.
func (r *reading) describe(s *Stream) (last exchange.Time, err error) {
	c := Coverage{Symbol: s.Symbol, Interval: s.Interval.String()}
	span, longest, offGrid := s.Interval.Span(1), 0, 0
	var longestAfter, firstOffGrid exchange.Time
	for bar, err := range s.Bars(0) {
		if err != nil {
			return 0, err
		}
		if c.Bars == 0 {
			s.First, last = bar.OpenTime, bar.OpenTime
		}
		if s.Interval != exchange.Month && s.Interval.Floor(bar.OpenTime) != bar.OpenTime {
			offGrid, firstOffGrid = offGrid+1, cmp.Or(firstOffGrid, bar.OpenTime)
		}
		if step := bar.OpenTime - last; 2*step >= 3*span {
			missing := int((step+span/2)/span) - 1
			c.Gaps++
			c.MissingBars += missing
			if missing > longest {
				longest, longestAfter = missing, last
			}
		}
		c.Bars, c.LastClose, last = c.Bars+1, bar.Close, bar.OpenTime
	}
	c.First, c.Last = s.First.UTC(), last.UTC()
	r.summary.Symbols = append(r.summary.Symbols, c)
	if c.Gaps > 0 {
		r.warn("gaps", "%s: %s, %s missing and not filled; the longest is %s after %s",
			s.Symbol, page.Counted(c.Gaps, "gap"), page.Counted(c.MissingBars, "bar"), page.Counted(longest, "bar"), longestAfter)
	}
	if offGrid > 0 {
		r.warn("grid", "%s: %s off the %s grid of UTC, the first at %s", s.Symbol, page.Counted(offGrid, "bar"), s.Interval, firstOffGrid)
	}
	return last, nil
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
