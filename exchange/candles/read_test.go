package candles

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gptui/exchange"
	"gptui/internal/table"
)

const start exchange.Time = 1704067200000 // Monday 1 January 2024

// minutes writes a bar for each minute after start, with prices that rise by the minute.
func minutes(offsets ...int) string {
	out := header
	for _, m := range offsets {
		out += fmt.Sprintf("%d,%d,%d,%d,%d,0.1\n", start+exchange.Minute.Span(m), 100+m, 102+m, 99+m, 101+m)
	}
	return out
}

func folder(tb testing.TB, namesAndContents ...string) string {
	dir := tb.TempDir()
	for pair := range slices.Chunk(namesAndContents, 2) {
		if err := os.WriteFile(filepath.Join(dir, pair[0]), []byte(pair[1]), 0o600); err != nil {
			tb.Fatal(err)
		}
	}
	return dir
}

// outline gives each series as its symbol, interval and minutes after start.
func outline(all []exchange.Series) string {
	var words []string
	for _, series := range all {
		words = append(words, series.Symbol, series.Interval.String())
		for _, bar := range series.Bars {
			words = append(words, fmt.Sprint(bar.OpenTime.Sub(start).Minutes()))
		}
	}
	return strings.Join(words, " ")
}

func TestBadRowsAreNamedOrCounted(t *testing.T) {
	for row, cause := range map[string]string{
		"1704067500,5,4,6,5,1":     "high 4 is under low 6",
		"1704067500,0,6,4,5,1":     "price 0",
		"1704067500,5,6,4,abc,1":   `close "abc" is not a number`,
		"1704067230,5,6,4,NaN,1":   "close is blank",
		"1704067500,5,6,4,7,1":     "lies outside",
		"1704067500,5,6,4,5,-2":    "volume -2",
		"1704067500,5,6":           "only 3 of 6 cells",
		"1704067500,5,6,4,5,1,000": "7 cells in a table of 6 columns",
		`1704067500,5,6,4,5",1`:    "bare \"",
		"1704067500,a,b,c,d,e":     `open "a"`,
		"2024-02-30,5,6,4,5,1":     "is not a date",
		"1.70407E+12,5,6,4,5,1":    "lost its digits",
		"oops,5,6,4,5,1":           `time "oops"`,
	} {
		for _, line := range []int{2, 4} {
			content := strings.Join(slices.Insert(strings.Split(minutes(0, 1, 2, 3), "\n"), line-1, row), "\n")
			_, _, err := readText(t, content, Options{})
			if err == nil || !strings.Contains(err.Error(), fmt.Sprintf("stdin line %d: ", line)) || !strings.Contains(err.Error(), cause) {
				t.Errorf("%s on line %d: got %v, want its place and %q", row, line, err, cause)
			}
			series, summary, err := readText(t, content, Options{SkipBadRows: true})
			if err != nil || summary.BadRows != 1 || outline(series) != "UNKNOWN 1m 0 1 2 3" {
				t.Errorf("%s on line %d, skipping: got %s, %+v, %v", row, line, outline(series), summary, err)
			}
		}
	}
}

func TestTextAmongTheRowsIsNeverPassedOver(t *testing.T) {
	for at, want := range map[int]string{1: "below the header", 2: "line 3: text", 3: "below the table"} {
		_, summary, err := readText(t, strings.Join(slices.Insert(strings.Split(minutes(0, 1), "\n"), at, "connection reset"), "\n"), Options{})
		if said := fmt.Sprint(summary.Warnings, err); !strings.Contains(said, want) {
			t.Errorf("got %s, want %q", said, want)
		}
	}
}

func TestRefusalsSayWhatToDo(t *testing.T) {
	for content, want := range map[string]string{
		"":                                       "no rows",
		header:                                   "no rows",
		"time,open,high,low\n1704067200,1,2,1\n": "no close column",
		"open,high,low,close\n1,2,1,2\n":         "no time column",
		"1,2,3\n":                                "with no header",
		header + "01/02/2024,5,6,4,5,1\n02/02/2024,5,6,4,5,1\n":                       "--date-order",
		header + "13/02/2024,5,6,4,5,1\n02/14/2024,5,6,4,5,1\n":                       "is day first but",
		"time;open;high;low;close\n2024-01-01;1.250;1.260;1.240;1.255\n":              "--decimal",
		"1.7E+12,5,6,4,5,1\n1.7E+12,5,6,4,5,1\n":                                      "use the original file",
		minutes(0) + "\"1704067500,5,6,4,5,1\n1704067560,5,6,4,5,1\n":                 "line 3 opens a quote",
		`[[1704067200,5,6,4,5],[1704067260,5`:                                         "bad JSON after 1 rows",
		`{"a":[[1704067200,5,6,4,5]],"b":[[1704067200,5,6,4,5]]}`:                     "second table",
		zipped("content.xml", ""):                                                     "save the sheet as CSV",
		zipped("xl/workbook.xml", "<"):                                                "damaged",
		"Zeit;Er\xf6ffnung;Hoch;Tief;Schluss\n2024-01-01;5;6;4;5\n":                   "not UTF-8",
		"1704067200,9000,5,6,4,5\n1704067260,8000,5,6,4,5\n1704067320,7000,6,7,5,5\n": "--columns",
		"1704067200,4,6,5,5.5\n":                                                      "--columns",
		gzipped(gzipped(gzipped(gzipped(wantCSV)))):                                   "nested past the limit",
		header + strings.Repeat("1", 2<<20):                                           "longer than the limit",
		minutes(0) + strings.Repeat("1,", 20_000):                                     "limit of 10000 columns",
	} {
		if _, _, err := readText(t, content, Options{SkipBadRows: true}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: got %v, want %q", content, err, want)
		}
	}
}

func TestTheWholeColumnSettlesTheDateOrder(t *testing.T) {
	content := header
	for hour := range 13 * 24 { // the 13th comes after the rows that are sampled
		content += (start + exchange.Hour.Span(hour)).UTC().Format("01/02/2006 15:04") + ",5,6,4,5,1\n"
	}
	if _, summary, err := readText(t, content, Options{}); err != nil || summary.Symbols[0].Gaps != 0 {
		t.Errorf("got %+v, %v, want unbroken hours", summary, err)
	}
	for order, want := range map[table.DateOrder]string{table.DayFirst: "2003-02-01", table.MonthFirst: "2003-01-02", table.YearFirst: "2001-02-03"} {
		series, _, err := readText(t, header+"01/02/03,5,6,4,5,1", Options{Options: table.Options{DateOrder: order}})
		if err != nil || !strings.Contains(toCSV(t, series), want) {
			t.Errorf("got %v, %v, want %s", series, err, want)
		}
	}
}

func TestFilesMergeBySymbolAndTime(t *testing.T) {
	mixed := "symbol," + header + "ETH/USDT,1704067200,5,6,4,5,1\nBTC/USDT,1704067200,5,6,4,5,1\nETH/USDT,1704067260,5,6,4,5,1\nBTC/USDT,1704067260,5,6,4,5,1\n"
	sideBySide := "Ticker,A,A,A,A,B,B,B,B\nPrice,Open,High,Low,Close,Open,High,Low,Close\n1704067200,5,6,4,5,,,,\n1704067260,5,6,4,5,5,6,4,5\n1704067320,5,6,4,5,5,6,4,5\n"
	intervals := []string{"BTCUSDT-1m.csv", minutes(0, 1, 2), "BTCUSDT-5m.csv", minutes(0, 5, 10)}
	conflict := []string{"a.csv", minutes(0, 1), "b.csv", strings.Replace(minutes(1, 2, 3), ",101,", ",102,", 1)}
	for name, c := range map[string]struct {
		files   []string
		options Options
		want    string // the outline, or empty for an error
		says    string
	}{
		"overlap":            {files: []string{"BTCUSDT-b.csv", minutes(0, 1), "BTC_USDT-a.csv.gz", gzipped(minutes(1, 2)), "eth-usd.csv", minutes(0, 1)}, want: "BTCUSDT 1m 0 1 2 ETHUSD 1m 0 1", says: "dropped 1 repeated row"},
		"other files":        {files: []string{"a.csv", minutes(0, 1), "notes.txt", "hello", "trades.csv", "id,qty\n1,2\n", "a.zip.CHECKSUM", "0"}, want: "UNKNOWN 1m 0 1", says: "skipped"},
		"gap":                {files: []string{"a.csv", minutes(0, 1, 5, 6)}, want: "UNKNOWN 1m 0 1 5 6", says: "1 gap, 3 bars missing"},
		"conflict":           {files: conflict, says: "a.csv line 3 and "},
		"conflict skipped":   {files: conflict, options: Options{SkipBadRows: true}, want: "UNKNOWN 1m 0 2 3", says: "skipped 2 bad rows"},
		"symbol column":      {files: []string{"SOLUSDT.csv", mixed}, want: "BTCUSDT 1m 0 1 ETHUSDT 1m 0 1"},
		"side by side":       {files: []string{"a.csv", sideBySide}, want: "A 1m 0 1 2 B 1m 1 2"},
		"symbol picked":      {files: []string{"a.csv", mixed}, options: Options{Symbol: "eth-usdt"}, want: "ETHUSDT 1m 0 1", says: "left out BTCUSDT"},
		"symbol overridden":  {files: []string{"XBTUSD_1.csv", minutes(0, 1)}, options: Options{Symbol: "btc/usdt"}, want: "BTCUSDT 1m 0 1"},
		"mark prices beside": {files: []string{"A_USDT_USDT-1m-futures.json", minutes(0, 1), "A_USDT_USDT-1m-mark.json", minutes(2, 3)}, want: "AUSDT 1m 0 1", says: "left out the mark prices"},
		"mark prices alone":  {files: []string{"A_USDT_USDT-1m-mark.json", minutes(2, 3)}, want: "AUSDT 1m 2 3"},
		"two markets":        {files: []string{"A_USDT_USDT-1m-futures.json", minutes(0, 1), "A_USDT-1m.json", minutes(2, 3)}, says: "name the files of one market"},
		"two intervals":      {files: intervals, says: "choose with --interval"},
		"interval chosen":    {files: intervals, options: Options{Interval: 5 * exchange.Minute}, want: "BTCUSDT 5m 0 5 10", says: "all but the 5m bars"},
		"resampled down":     {files: intervals[2:], options: Options{Interval: exchange.Minute}, says: "multiple of 5m"},
		"last bars":          {files: intervals[:2], options: Options{Bars: 2}, want: "BTCUSDT 1m 1 2"},
		"first bars":         {files: intervals[:2], options: Options{From: start + 1, Bars: 1}, want: "BTCUSDT 1m 1"},
		"to is exclusive":    {files: intervals[:2], options: Options{To: start + exchange.Minute.Span(2)}, want: "BTCUSDT 1m 0 1"},
		"nothing in range":   {files: intervals[:2], options: Options{To: start}, says: "no bars lie between"},
	} {
		series, summary, err := Read(t.Context(), []string{folder(t, c.files...)}, c.options)
		if said := fmt.Sprint(summary.Warnings, err); outline(series) != c.want || !strings.Contains(said, c.says) {
			t.Errorf("%s: got %q and %s, want %q and %q", name, outline(series), said, c.want, c.says)
		}
	}
}

func TestARepeatMayAddFields(t *testing.T) {
	dir := folder(t, "a.csv", wantCSV, "b.csv", textForms()["Binance futures"])
	series, _, err := Read(t.Context(), []string{dir}, Options{})
	if err != nil || series[0].Bars[0].Missing != 0 || series[0].Bars[0].Trades != 7 {
		t.Errorf("got %+v, %v, want the bars with trades", series, err)
	}
}

func TestResamplingInventsNothing(t *testing.T) {
	content := strings.Replace(minutes(0, 1, 2, 7, 8), "109,0.1", "109,", 1)
	series, summary, err := readText(t, content, Options{Interval: 3 * exchange.Minute, Symbol: "X"})
	want := "2024-01-01T00:00:00Z,100,104,99,103,0.3,,,X\n2024-01-01T00:06:00Z,107,110,106,109,,,,X\n"
	if got := toCSV(t, series); err != nil || !strings.HasSuffix(got, "symbol\n"+want) || len(summary.Warnings) != 2 {
		t.Errorf("got\n%s%v, %v, want\n%sand warnings of the partial bar and the gap", got, summary.Warnings, err, want)
	}
}

func TestIntervalComesFromTheData(t *testing.T) {
	const day = 24 * 60
	for _, c := range []struct {
		want  string
		steps []int // minutes
	}{
		{"1m", []int{9, 3, 2, 2, 2, 1}},
		{"1m", []int{7}},
		{"10m", []int{10, 10, 30}},
		{"1h", []int{60, 60, 88, 60, 60}},
		{"1d", []int{day, 3*day - 60, day}},
		{"1w", []int{7 * day, 7 * day}},
	} {
		var between steps
		open := start
		between.add(open)
		for _, step := range c.steps {
			open += exchange.Minute.Span(step)
			between.add(open)
		}
		if got, _ := between.interval(); got.String() != c.want {
			t.Errorf("steps %v: got %s, want %s", c.steps, got, c.want)
		}
	}
}

func TestSymbolFromPath(t *testing.T) {
	for path, want := range map[string]string{
		"BTCUSDT-1m-2025-01.zip/BTCUSDT-1m-2025-01.csv": "BTCUSDT",
		"BINANCE_BTCUSDT.P, 60_a1b2c.csv":               "BTCUSDT",
		"Binance_1000SHIBUSDT_1h.csv":                   "1000SHIBUSDT",
		"XRP_USDT_USDT-1h-futures.json":                 "XRPUSDT",
		"BINANCE_BTC_USDT.csv":                          "BTCUSDT",
		"BTC_FDUSD-1m.feather":                          "BTCFDUSD",
		"XRP_ETH-1m.feather":                            "XRPETH",
		"EURUSD60.csv":                                  "EURUSD",
		"USDJPY_H1_2019.csv":                            "USDJPY",
		"binance_btc-usdt_1m.csv":                       "BTCUSDT",
		"ethbtc.csv":                                    "ETHBTC",
		"AAPL_1d.csv":                                   "AAPL",
		"NASDAQ_MSFT, 1D.csv":                           "MSFT",
		"SOLUSDT/1m/2024-01.csv":                        "SOLUSDT",
		"country_history.csv":                           UnknownSymbol,
		"my_btc.csv":                                    UnknownSymbol,
		"MSFT.xlsx/Sheet1":                              "MSFT",
		"prices.xlsx/IBM":                               "IBM",
		"OHLCV.csv":                                     UnknownSymbol,
	} {
		if got := symbolFromPath(path); got != want {
			t.Errorf("%s: got %s, want %s", path, got, want)
		}
	}
}

func TestBarsCSVRoundTripsExactly(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var want []exchange.Series
	for _, symbol := range []string{"1INCHUSDT", `=A,"B"`, UnknownSymbol} {
		series := exchange.Series{Symbol: symbol, Interval: exchange.Second}
		for at := range 300 {
			low := math.Exp(10 * random.NormFloat64())
			bar := exchange.Bar{
				OpenTime: start + 250 + exchange.Second.Span(at), Open: low * 1.1, High: low * 1.3, Low: low, Close: low * 1.2,
				Volume: random.ExpFloat64(), TakerBuyVolume: random.Float64(), Trades: random.Int64N(1e9), Missing: exchange.Field(random.IntN(8)),
			}
			series.Bars = append(series.Bars, fill(bar, exchange.Bar{Missing: bar.Missing}))
		}
		want = append(want, series)
	}
	content := toCSV(t, want)
	if got, _, err := readText(t, content, Options{Jumps: JumpsAreReal}); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("the bars changed (%v)", err)
	}
	if strings.Contains(content, `,"=`) {
		t.Error("a symbol was written as a formula")
	}
}

func TestReadStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	silent, writer := io.Pipe()
	defer writer.Close()
	for _, path := range []string{"-", folder(t, "a.csv", wantCSV)} {
		if _, _, err := Read(ctx, []string{path}, Options{Options: table.Options{Stdin: silent}}); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v", path, err)
		}
	}
}

func TestMonthlyBarsAreNamedOrRefused(t *testing.T) {
	content := header
	for _, month := range []int{1, 2, 3, 4, 6, 7} {
		content += fmt.Sprintf("2023-%02d-01,5,6,4,5,1\n", month)
	}
	dir := []string{folder(t, "BTCUSDT.csv", content)}
	_, summary, err := Read(t.Context(), dir, Options{Months: true})
	if err != nil {
		t.Fatal(err)
	}
	if c := summary.Symbols[0]; c.Interval != "1M" || c.Bars != 6 || c.MissingBars != 1 || len(summary.Warnings) != 1 {
		t.Errorf("got %+v, want six 1M bars and a warning that May is missing", summary)
	}
	for _, options := range []Options{{}, {Months: true, Interval: exchange.Week}} {
		if _, _, err := Read(t.Context(), dir, options); err == nil || !strings.Contains(err.Error(), "monthly") {
			t.Errorf("%+v: got %v, want a refusal of monthly bars", options, err)
		}
	}
}
