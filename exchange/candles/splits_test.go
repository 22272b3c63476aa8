package candles

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"gptui/exchange"
)

func TestAChangeOfUnitsIsSettledOrQuestioned(t *testing.T) {
	// days writes three days, the last at a price of its own, with an extra column.
	days := func(price float64, extra ...string) string {
		extra = append(extra, "", "", "", "")
		return fmt.Sprintf("date,open,high,low,close,volume,%s\n2024-01-01,400,404,396,400,10,%s\n2024-01-02,400,404,396,400,10,%s\n2024-01-03,%[5]v,%[5]v,%[5]v,%[5]v,40,%[4]s\n",
			extra[0], extra[1], extra[2], extra[3], price)
	}
	third := start + exchange.Day.Span(2)
	given := func(newPerOld float64) map[exchange.Time]float64 { return map[exchange.Time]float64{third: newPerOld} }
	for name, c := range map[string]struct {
		content   string
		options   Options
		firstOpen float64 // zero for an error
		says      string
	}{
		"nothing settles it":      {days(101), Options{}, 0, "--split 2024-01-03T00:00:00Z=4:1"},
		"nor does resampling":     {days(101), Options{Interval: exchange.Week}, 0, "--jumps split"},
		"before the bars kept":    {days(101), Options{From: third}, 101, ""},
		"after the bars kept":     {days(101), Options{To: third}, 400, ""},
		"only a warning":          {days(101), Options{Jumps: WarnOfJumps}, 400, "2024-01-03"},
		"all are real":            {days(101), Options{Jumps: JumpsAreReal}, 400, ""},
		"all are splits":          {days(101), Options{Jumps: JumpsAreSplits}, 100, "4:1"},
		"a redenomination":        {days(370_000), Options{Jumps: JumpsAreSplits}, 400_000, "1:1000"},
		"this one is real":        {days(101), Options{Jumps: JumpsAreSplits, Splits: given(1)}, 400, "real"},
		"a small split, given":    {days(322), Options{Splits: given(1.25)}, 320, "--split shows"},
		"a split given in vain":   {days(401), Options{Splits: given(2)}, 400, "changed nothing"},
		"an adjusted close":       {days(101, "Adj Close", "100", "100", "101"), Options{}, 100, "the adjusted close shows a split of 4:1"},
		"a dividend":              {days(390, "Adj Close", "392", "392", "390"), Options{}, 400, ""},
		"an adjusted collapse":    {days(101, "Adj Close", "400", "400", "101"), Options{}, 400, "real"},
		"a missed redenomination": {days(4e5, "Adj Close", "400", "400", "400000"), Options{}, 0, "1:1000"},
		"a split column":          {days(101, "Stock Splits", "0", "0", "4"), Options{}, 100, "the split column"},
		"already allowed for":     {days(385, "Stock Splits", "0", "0", "4"), Options{}, 400, ""},
	} {
		c.options.Symbol = "X"
		series, summary, err := readText(t, c.content, c.options)
		said := strings.Join(summary.Warnings, "\n")
		var first exchange.Bar
		if err != nil {
			said = err.Error()
		} else {
			first = series[0].Bars[0]
		}
		if math.Abs(first.Open-c.firstOpen) > 1e-6 || !strings.Contains(said, c.says) || c.says == "" && strings.Contains(said, "split") {
			t.Errorf("%s: got %v and %q, want an open of %v and %q", name, first, said, c.firstOpen, c.says)
		}
		if first.OpenTime == start && math.Abs(first.Open*first.Volume-4000) > 1e-6 {
			t.Errorf("%s: got %v, want the turnover unchanged", name, first)
		}
	}
}
