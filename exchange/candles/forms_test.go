package candles

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/unicode"

	"gptui/exchange"
)

// wantCSV is what every form must give, up to the volume.
const wantCSV = `time,open,high,low,close,volume
2024-01-13T11:00:00Z,1200.5,1215,1195.25,1210.25,10.5
2024-01-13T12:00:00Z,1210.25,1220.75,1201,1205,0
2024-01-13T13:00:00Z,1205,1209.5,1190.1,1198.75,2500
`

// render writes the bars of wantCSV by a template. <<2006-01-02>> is the time in that layout.
func render(template, separator string) string {
	var rows []string
	for _, line := range strings.Split(wantCSV, "\n")[1:4] {
		cells := strings.Split(line, ",")
		at, _ := time.Parse(time.RFC3339, cells[0])
		row := strings.NewReplacer(
			"$o", cells[1], "$h", cells[2], "$l", cells[3], "$c", cells[4], "$v", cells[5], "$i", fmt.Sprint(len(rows)),
			"$s", fmt.Sprint(at.Unix()), "$e", fmt.Sprint(at.Unix()+3599), "$q", []string{"12663", "0", "3000000"}[len(rows)],
		).Replace(template)
		for strings.Contains(row, "<<") {
			before, rest, _ := strings.Cut(row, "<<")
			layout, after, _ := strings.Cut(rest, ">>")
			if strings.Contains(layout, "-07") {
				at = at.In(time.FixedZone("", 9*3600))
			}
			row = before + at.Format(layout) + after
		}
		rows = append(rows, row)
	}
	return strings.Join(rows, separator)
}

func lines(template string) string { return render(template, "\n") + "\n" }

const header = "time,open,high,low,close,volume\n"

func textForms() map[string]string {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(wantCSV, ",", "\t"))
	rows := strings.SplitAfter(wantCSV, "\n")
	return map[string]string{
		"Binance milliseconds":    lines("$s000,$o,$h,$l,$c,$v,$e999,$q,7,0,0,0"),
		"Binance microseconds":    lines("$s000000,$o,$h,$l,$c,$v,$e999999,$q,7,0,0,0"),
		"Binance futures":         "open_time,open,high,low,close,volume,close_time,quote_volume,count,taker_buy_volume,taker_buy_quote_volume,ignore\n" + lines("$s000,$o,$h,$l,$c,$v,$e999,$q,7,0,0,0"),
		"Binance REST":            "[" + render(`[$s000,"$o","$h","$l","$c","$v",$e999,"$q",7,"0","0","0"]`, ",\n") + "]",
		"python-binance":          "Open time,Open,High,Low,Close,Volume,Close time,Quote asset volume\n" + lines("<<2006-01-02 15:04:05>>,$o,$h,$l,$c,$v,<<2006-01-02 15>>:59:59.999,$q"),
		"ccxt":                    "[" + render("[$s000,$o,$h,$l,$c,$v]", ",") + "]",
		"Bybit REST":              `{"retCode":0,"result":{"list":[` + render(`["$s000","$o","$h","$l","$c","$v","$q"]`, ",") + `]},"retExtInfo":{}}`,
		"Kraken archive":          lines("$s,$o,$h,$l,$c,$v,3"),
		"Kraken REST":             `{"error":[],"result":{"XXBTZUSD":[` + render(`[$s,"$o","$h","$l","$c","$o","$v",3]`, ",") + `],"last":1}}`,
		"MetaTrader 4":            lines("<<2006.01.02,15:04>>,$o,$h,$l,$c,$v"),
		"MetaTrader 5":            "<DATE>\t<TIME>\t<OPEN>\t<HIGH>\t<LOW>\t<CLOSE>\t<TICKVOL>\t<VOL>\t<SPREAD>\n" + lines("<<2006.01.02\t15:04:05>>\t$o\t$h\t$l\t$c\t99\t$v\t0"),
		"MetaTrader ticks":        "time,open,high,low,close,tick_volume,spread,real_volume\n" + lines("$s,$o,$h,$l,$c,$v,2,0"),
		"MetaTrader 5 chart":      lines("<<2006.01.02 15:04>>,$o,$h,$l,$c,$v,0"),
		"NinjaTrader":             lines("<<20060102 150405>>;$o;$h;$l;$c;$v"),
		"Stooq":                   "<TICKER>,<PER>,<DATE>,<TIME>,<OPEN>,<HIGH>,<LOW>,<CLOSE>,<VOL>\n" + lines("X,60,<<20060102,150405>>,$o,$h,$l,$c,$v"),
		"hours and minutes":       "Date,Time,Open,High,Low,Close,Volume\n" + lines("<<01/02/2006,1504>>,$o,$h,$l,$c,$v"),
		"Dukascopy":               "Local time,Open,High,Low,Close,Volume\n" + lines("<<02.01.2006 15:04:05.000 GMT-0700>>,$o,$h,$l,$c,$v"),
		"TradingView ISO":         "time,open,high,low,close,0.5,0.618,Volume,Volume MA,Low\n" + lines("<<2006-01-02T15:04:05-07:00>>,$o,$h,$l,$c,NaN,,$v,3,1"),
		"TradingView Unix":        "time,open,high,low,close,Volume MA,Volume\n" + lines("$s,$o,$h,$l,$c,NaN,$v"),
		"yfinance":                "Price,Adj Close,Close,High,Low,Open,Volume\nTicker,X,X,X,X,X,X\nDatetime,,,,,,\n" + lines("<<2006-01-02 15:04:05-07:00>>,1,$c,$h,$l,$o,$v"),
		"yfinance holiday":        "Date,Open,High,Low,Close,Adj Close,Volume\n" + lines("<<2006-01-02 15:04>>,$o,$h,$l,$c,1,$v") + "2024-01-14,null,null,null,null,null,null\n",
		"CryptoDataDownload":      "https://example.com\nunix,date,symbol,open,high,low,close,Volume USD,Volume BTC\n" + strings.Replace(lines("$s000,<<2006-01-02 03-PM>>,BTC/USD,$o,$h,$l,$c,$q,$v"), "000,", ".0,", 1),
		"swapped volumes":         "date,symbol,open,high,low,close,Volume BTC,Volume USD\n" + lines("<<2006-01-02 03-PM>>,BTC/USD,$o,$h,$l,$c,$q,$v"),
		"rounded beside dates":    "unix,date,open,high,low,close,volume\n" + lines("1.70515E+12,<<1/2/2006 3:04:05 PM>>,$o,$h,$l,$c,$v"),
		"pandas row numbers":      ",Unnamed: 0," + header + lines("$i,$i,$s,$o,$h,$l,$c,$v"),
		"pandas time index":       ",open,high,low,close,volume\n" + lines("$s000000000,$o,$h,$l,$c,$v"),
		"pandas without names":    ",0,1,2,3,4,5\n" + lines("$i,$s000,$o,$h,$l,$c,$v"),
		"pandas records":          "[" + render(`{"date":"<<2006-01-02T15:04:05.000Z>>","open":$o,"high":$h,"low":$l,"close":$c,"volume":$v}`, ",") + "]",
		"pandas index":            "{" + render(`"$s000":{"open":$o,"high":$h,"low":$l,"close":$c,"volume":$v}`, ",") + "}",
		"pandas split":            `{"columns":["open","high","low","close","volume"],"index":[` + render("$s000", ",") + `],"data":[` + render("[$o,$h,$l,$c,$v]", ",") + "]}",
		"pandas table":            `{"schema":{"fields":[{"name":"t"}]},"data":[` + render(`{"t":$s,"o":$o,"h":$h,"l":$l,"c":$c,"v":$v}`, ",") + "]}",
		"pandas columns":          fmt.Sprintf(`{"open":{%s},"high":{%s},"low":{%s},"close":{%s},"volume":{%s}}`, render(`"$s":$o`, ","), render(`"$s":$h`, ","), render(`"$s":$l`, ","), render(`"$s":$c`, ","), render(`"$s":$v`, ",")),
		"JSON lines":              lines(`{"t":$s,"o":$o,"h":$h,"l":$l,"c":$c,"v":$v}`),
		"JSON lines of arrays":    lines("[$s,$o,$h,$l,$c,$v]"),
		"spaces":                  lines("$s  $o $h   $l $c $v"),
		"any order and case":      "CLOSE | note | Low | HIGH | volume | Open | Open Time (UTC)\n" + lines(`$c | a, b | $l | $h | $v | $o | $s`),
		"zone in the header":      "Time (UTC+9),open,high,low,close,volume\n" + strings.ReplaceAll(lines("<<2006-01-02 15:04-07>>,$o,$h,$l,$c,$v"), "+09", ""),
		"decimal commas":          "\ufeffsep=;\r\n" + strings.NewReplacer(",", ";", ".", ",", "\n", "\r\n").Replace(wantCSV),
		"thousands":               header + strings.NewReplacer(`"1`, `"$1,`, "2500", "2.5K").Replace(lines(`"<<Jan 2, 2006 3:04 PM>>","$o","$h","$l","$c",$v`)),
		"European thousands":      "time;open;high;low;close;volume\n" + strings.NewReplacer(".", ",", "; 1", ";1.").Replace(lines("<<02/01/06 15:04>>; $o; $h; $l; $c;$v")),
		"spreadsheet days":        strings.NewReplacer("2024-01-13T11:00:00Z", "45304.45833", "2024-01-13T12:00:00Z", "45304.5", "2024-01-13T13:00:00Z", "45304.54167").Replace(wantCSV),
		"titles and totals":       "My \"best\" prices,,,,,\nExported,2024-02-01,,,,\n,,,,,\n" + strings.ReplaceAll(wantCSV, "\n", "\n\n") + "Total,1,2,3,4,5\nEnd of report\n",
		"units under the header":  header + ",-,-,-,-,-\n" + rows[1] + rows[2] + rows[3],
		"newest first":            header + rows[3] + rows[2] + rows[1],
		"shuffled, repeated":      header + rows[2] + rows[3] + rows[2] + rows[1],
		"two files joined":        header + rows[1] + "\ufeff" + header + rows[2] + rows[3],
		"open, close, high, low":  lines("$s,$o,$c,$h,$l,$v"),
		"low, high, open, close":  lines("$s,$l,$h,$o,$c,$v"),
		"close before open":       lines("$s,$h,$l,$c,$o,$v"),
		"prices under a key":      "[" + render(`{"time":$s,"volume":$v,"bid":{"o":1,"h":1,"l":1,"c":1},"mid":{"o":"$o","h":"$h","l":"$l","c":"$c"}}`, ",") + "]",
		"numbered keys":           `{"meta":{"1. zone":"UTC"},"series":{` + render(`"<<2006-01-02 15:04>>":{"1. open":$o,"2. high":$h,"3. low":$l,"4. close":$c,"5. volume":$v}`, ",") + "}}",
		"unlabelled clock":        header + lines("<<2006-01-02,15:04:05>>,$o,$h,$l,$c,$v"),
		"unlabelled index":        "X.Open X.High X.Low X.Close X.Volume\n" + lines(`"<<2006-01-02 15:04>>" $o $h $l $c $v`),
		"dates under Price":       "Price,Close,High,Low,Open,Volume\n" + lines("<<2006-01-02 15:04>>,$c,$h,$l,$o,$v"),
		"date beside a full time": "date,time,open,high,low,close,volume\n" + lines("<<2006-01-02,20060102150405>>000,$o,$h,$l,$c,$v"),
		"named zone":              header + strings.ReplaceAll(lines("<<20060102 15:04:05-07>>,$o,$h,$l,$c,$v"), "+09", " Asia/Tokyo"),
		"Chinese":                 "时间,开盘价,收盘价,最高价,最低价,成交额,成交量（手）\n" + lines("$s,$o,$c,$h,$l,$q,$v"),
		"Russian":                 "Дата;Время;Цена;Откр.;Макс.;Мин.;Объем\n" + lines("<<02.01.2006;15:04>>;$c;$o;$h;$l;$v"),
		"German":                  "Datum;Uhrzeit;Eröffnung;Hoch;Tief;Schlusskurs;Volumen;Stück\n" + lines("<<02.01.2006;15:04>>;$o;$h;$l;$c;$q;$v"),
		"Spanish":                 "Fecha,Hora,Último,Apertura,MAXIMO,Mínimo,Volumen\n" + lines("<<02/01/2006,15:04>>,$c,$o,$h,$l,$v"),
		"no close yet":            wantCSV + "2024-01-13T14:00:00Z,1198,1199,1197,,4\n",
		"saved unfinished":        header + "2024-01-13T11:00:00Z,1200.5,1201,1200,1201,2\n" + rows[1] + rows[2] + rows[3] + "2024-01-13T13:00:00Z,1204,1204,1204,1204,0\n",
		"bare CR":                 strings.ReplaceAll(wantCSV, "\n", "\r"),
		"UTF-16":                  utf16,
	}
}

func gzipped(content string) string {
	var out bytes.Buffer
	w, _ := gzip.NewWriterLevel(&out, gzip.BestSpeed)
	_, _ = w.Write([]byte(content))
	w.Close()
	return out.String()
}

func zipped(namesAndContents ...string) string {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for pair := range slices.Chunk(namesAndContents, 2) {
		member, _ := w.Create(pair[0])
		_, _ = member.Write([]byte(pair[1]))
	}
	w.Close()
	return out.String()
}

func binaryForms(tb testing.TB) map[string]string {
	forms := map[string]string{
		"gzip":        gzipped(wantCSV),
		"zip":         zipped("a.csv", wantCSV, "__MACOSX/._a.csv", "\x00", "readme.txt", "prices"),
		"gzip in zip": zipped("a.csv.gz", gzipped(wantCSV)),
	}
	paths, _ := filepath.Glob("testdata/*.[pf]*")
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			tb.Fatal(err)
		}
		forms[filepath.Base(path)] = string(content)
	}
	forms["xlsx"] = workbook(tb)
	forms["Parquet in gzip"] = gzipped(forms["index.parquet"])
	return forms
}

// workbook holds the bars on its second sheet, with the date and the time of day as numbers in two columns.
func workbook(tb testing.TB) string {
	book := excelize.NewFile()
	defer book.Close()
	_, err := book.NewSheet("Bars")
	err = errors.Join(err, book.SetCellStr("Sheet1", "A1", "Notes"),
		book.SetSheetRow("Bars", "B2", &[]string{"Date", "Time", "Open", "High", "Low", "Close", "Volume"}),
		book.SetSheetRow("Bars", "B3", &[]float64{45304, 11.0 / 24, 1200.5, 1215, 1195.25, 1210.25, 10.5}),
		book.SetSheetRow("Bars", "B4", &[]float64{45304, 12.0 / 24, 1210.25, 1220.75, 1201, 1205, 0}),
		book.SetSheetRow("Bars", "B5", &[]float64{45304, 13.0 / 24, 1205, 1209.5, 1190.1, 1198.75, 2500}),
		book.SetSheetRow("Bars", "B6", &[]float64{45304, 14.0 / 24}))
	var out bytes.Buffer
	if err := errors.Join(err, book.Write(&out)); err != nil {
		tb.Fatal(err)
	}
	return out.String()
}

func TestAWorkbookTellsItsDatesByTheirFormat(t *testing.T) {
	for _, from1904 := range []bool{false, true} {
		book := excelize.NewFile()
		defer book.Close()
		var out bytes.Buffer
		err := errors.Join(book.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &from1904}),
			book.SetSheetRow("Sheet1", "A1", &[]string{"When", "Open", "High", "Low", "Close"}),
			book.SetCellValue("Sheet1", "A2", time.Date(1962, 3, 4, 9, 30, 0, 0, time.UTC)),
			book.SetSheetRow("Sheet1", "B2", &[]float64{45000, 45002, 44999, 45001}), book.Write(&out))
		if err != nil {
			t.Fatal(err)
		}
		series, _, err := readText(t, out.String(), Options{})
		if got := toCSV(t, series); err != nil || !strings.Contains(got, "1962-03-04T09:30:00Z,45000,45002,44999,45001,") {
			t.Errorf("from 1904 %v: got %v\n%s", from1904, err, got)
		}
	}
}

// readText reads content as standard input.
func readText(tb testing.TB, content string, options Options) ([]exchange.Series, Summary, error) {
	options.Stdin = strings.NewReader(content)
	return Read(tb.Context(), []string{"-"}, options)
}

func toCSV(tb testing.TB, all []exchange.Series) string {
	var out strings.Builder
	w := NewWriter(&out)
	for _, series := range all {
		for _, bar := range series.Bars {
			if err := w.Write(series.Symbol, bar); err != nil {
				tb.Fatal(err)
			}
		}
	}
	if err := w.Flush(); err != nil {
		tb.Fatal(err)
	}
	return out.String()
}

func TestEveryFormGivesTheSameBars(t *testing.T) {
	for _, forms := range []map[string]string{textForms(), binaryForms(t)} {
		for name, content := range forms {
			t.Run(name, func(t *testing.T) {
				series, _, err := readText(t, content, Options{})
				if err != nil {
					t.Fatal(err)
				}
				got := ""
				for line := range strings.Lines(toCSV(t, series)) {
					got += strings.Join(strings.Split(line, ",")[:6], ",") + "\n"
				}
				if got != wantCSV || series[0].Interval != exchange.Hour {
					t.Errorf("got %s bars\n%s", series[0].Interval, got)
				}
			})
		}
	}
}

func TestOptionalFieldsAreReadOrMissing(t *testing.T) {
	forms := textForms()
	forms["always zero"] = header + lines("$s,$o,$h,$l,$c,0")
	forms["always -1"] = header + lines("$s,$o,$h,$l,$c,-1.0")
	forms["short first row"] = strings.Replace(wantCSV, ",10.5", "", 1)
	forms["no volume"] = lines("$s,$o,$h,$l,$c")
	forms["quote volume only"] = "time,open,high,low,close,Volume USDT\n" + lines("$s,$o,$h,$l,$c,$q")
	for name, want := range map[string]string{
		"Binance microseconds": "10.5,7,0,UNKNOWN",
		"Binance futures":      "10.5,7,0,UNKNOWN",
		"Kraken archive":       "10.5,3,,UNKNOWN",
		"Kraken REST":          "10.5,3,,UNKNOWN",
		"Bybit REST":           "10.5,,,UNKNOWN",
		"MetaTrader 5 chart":   "10.5,,,UNKNOWN",
		"CryptoDataDownload":   "10.5,,,BTCUSD",
		"yfinance":             "10.5,,,X",
		"always zero":          "1210.25,,,,UNKNOWN",
		"always -1":            "1210.25,,,,UNKNOWN",
		"short first row":      "1210.25,,,,UNKNOWN",
		"no volume":            "1210.25,,,,UNKNOWN",
		"quote volume only":    "1210.25,,,,UNKNOWN",
	} {
		series, _, err := readText(t, forms[name], Options{})
		if got := toCSV(t, series); err != nil || !strings.HasSuffix(strings.Split(got, "\n")[1], want) {
			t.Errorf("%s: got %v\n%swant the first bar to end %s", name, err, got, want)
		}
	}
}

func TestColumnsNameWhatAFileDoesNot(t *testing.T) {
	options := Options{Columns: strings.Split("time,-,close,high,low,open,volume", ",")}
	for _, labels := range []string{"", "Aika,Vaihto,Päätös,Ylin,Alin,Avaus,Määrä\n"} {
		series, _, err := readText(t, labels+lines("$s,$q,$c,$h,$l,$o,$v"), options)
		if got := toCSV(t, series); err != nil || !strings.Contains(got, "T11:00:00Z,1200.5,1215,1195.25,1210.25,10.5,") {
			t.Errorf("%q: got %v\n%s", labels, err, got)
		}
	}
}

func TestUnnamedPricesAreReadInAnyOrder(t *testing.T) {
	for _, order := range []string{"ohlc", "chlo", "oclh", "lhoc", "hlco"} {
		content := ""
		for at := 300; at > 0; at-- { // newest first, and flat for longer than the sample
			open, move := 100+min(at, 40), min(at+1, 40)-min(at, 40)
			prices := map[rune]int{'o': open, 'h': open + 3*move, 'l': open - move, 'c': open + move}
			content += fmt.Sprint("\n", int64(start+exchange.Hour.Span(at)))
			for _, name := range order {
				content += fmt.Sprint(",", prices[name])
			}
		}
		series, _, err := readText(t, content, Options{})
		if got := toCSV(t, series); err != nil || !strings.Contains(got, "01T01:00:00Z,101,104,100,102,") {
			t.Errorf("%s: got %v\n%.200s", order, err, got)
		}
	}
}

func TestAnOpenOrCloseJustOutsideWidensTheBar(t *testing.T) {
	series, summary, err := readText(t, header+"2024-01-01,50.01,50,49,49.5,1\n2024-01-02,49.5,50,49,48.9,1\n", Options{Symbol: "X"})
	if err != nil || series[0].Bars[0].High != 50.01 || series[0].Bars[1].Low != 48.9 || !strings.Contains(summary.Warnings[0], "in 2 rows, first at stdin line 2") {
		t.Errorf("got %v, %v, %v", series, summary.Warnings, err)
	}
}
