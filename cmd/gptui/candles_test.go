package main

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gptui/exchange/candles"
)

func TestCandlesCommand(t *testing.T) {
	path := filepath.Join(t.TempDir(), "btc-usdt.csv")
	content := "Date;Open;High;Low;Close;Volume\n01/02/2024 00:00;5;6,5;4;6;1\n01/02/2024 00:30;6;7;3;4;2\n01/02/2024 01:00;4;4;4;4;0\n"
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}

	if got := gptui(t, "candles", path); got.code != 1 || got.stdout != "" || !strings.Contains(got.stderr, "--date-order day-first") {
		t.Errorf("ambiguous dates: got %+v", got)
	}

	got := gptui(t, "candles", path, "--date-order", "day-first", "--interval", "1h", "--to", "2024-02-01T01:00:00Z")
	want := "time,open,high,low,close,volume,trades,taker_buy_volume,symbol\n2024-02-01T00:00:00Z,5,7,3,4,3,,,BTCUSDT\n"
	if got.code != 0 || got.stdout != want || !strings.Contains(got.stderr, "BTCUSDT 1h: 1 bar from") {
		t.Errorf("got %+v, want\n%s", got, want)
	}

	var summary candles.Summary
	got = gptui(t, "candles", path, "--date-order", "month-first", "--json")
	if err := json.Unmarshal([]byte(got.stdout), &summary); err != nil || summary.Symbols[0].Bars != 3 || summary.Symbols[0].First.Day() != 2 {
		t.Errorf("--json: got %+v, %v", got, err)
	}

	for _, flags := range []string{"--bars=-1", "--from=01/02/2024", "--interval=7x", "--decimal=dot", "--from=2024-02-01 --to=2024-01-01"} {
		if got := gptui(t, append(strings.Fields("candles "+flags), path)...); got.code != 2 {
			t.Errorf("%s: got %+v, want wrong usage", flags, got)
		}
	}
}

func TestFlagsSayWhatAFileCannot(t *testing.T) {
	path := filepath.Join(t.TempDir(), "ACME.csv")
	content := "2024-01-02 09:00,10,81,82,79,80\n2024-01-02 10:00,10,80,82,79,81\n2024-01-02 11:00,20,41,42,39,40\n"
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	file := []string{path, "--columns", "time,volume,close,high,low,open", "--zone", "Europe/Paris"}
	run := func(words string) result { return gptui(t, append(strings.Fields(words), file...)...) }

	if got := run("backtest"); got.code != 1 || !strings.Contains(got.stderr, "--split 2024-01-02T10:00:00Z=2:1") {
		t.Errorf("a backtest over a split: got %+v", got)
	}
	for words, want := range map[string]string{
		"candles":               "T08:00:00Z,80,82,79,81,10,",
		"candles --jumps real":  "T08:00:00Z,80,82,79,81,10,",
		"candles --jumps split": "T08:00:00Z,40,41,39.5,40.5,20,",
		"candles --split 2024-01-02T10:00:00Z=2:1": "T08:00:00Z,40,41,39.5,40.5,20,",
	} {
		if got := run(words); got.code != 0 || !strings.Contains(got.stdout, want) {
			t.Errorf("%s: got %+v, want %s", words, got, want)
		}
	}
	for _, flag := range []string{"--zone=Mars/Base", "--split=2024-01-02", "--split=soon=2", "--split=2024-01-02=0:1", "--jumps=maybe"} {
		if got := run("candles " + flag); got.code != 2 {
			t.Errorf("%s: got %+v, want wrong usage", flag, got)
		}
	}
}

// hourlyFile writes a bar for each close, from the start of 2024. A close of zero is a gap.
func hourlyFile(t *testing.T, symbol string, closes ...float64) string {
	var content strings.Builder
	content.WriteString("time,open,high,low,close,volume\n")
	for hour, price := range closes {
		if price > 0 {
			fmt.Fprintf(&content, "%d,%v,%[2]v,%[2]v,%[2]v,1\n", 1704067200+3600*hour, price)
		}
	}
	path := filepath.Join(t.TempDir(), symbol+".csv")
	if err := os.WriteFile(path, []byte(content.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// addedColumns gives each row of the command's output from its symbol on.
func addedColumns(t *testing.T, args ...string) (rows []string) {
	t.Helper()
	got := gptui(t, append([]string{"candles"}, args...)...)
	records, err := csv.NewReader(strings.NewReader(got.stdout)).ReadAll()
	if got.code != 0 || err != nil {
		t.Fatalf("got %+v, %v", got, err)
	}
	for _, cells := range records {
		rows = append(rows, strings.Join(cells[8:], "|"))
	}
	return rows
}

func TestCandlesAddAColumnForEachExpression(t *testing.T) {
	btc, eth := hourlyFile(t, "BTCUSDT", 10, 11, 12, 11), hourlyFile(t, "ETHUSDT", 0, 5, 0, 6, 7)
	for want, args := range map[string][]string{
		"symbol|sma(close, 2)|close > 11 BTCUSDT||0 BTCUSDT|10.5|0 BTCUSDT|11.5|1 BTCUSDT|11.5|0": {btc, "--expr", "sma(close, 2)", "--expr", "close > 11"},
		"symbol|'-close[3] BTCUSDT|-10": {btc, "--expr", "-close[3]", "--bars", "1"},
		"symbol|close - ethusdt.close BTCUSDT| BTCUSDT|6 BTCUSDT|7 BTCUSDT|5 ETHUSDT|0 ETHUSDT|0 ETHUSDT|0": {btc, eth, "--expr", "close - ethusdt.close"},
	} {
		if got := strings.Join(addedColumns(t, args...), " "); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}

	var summary struct{ Expressions []latestValue }
	got := gptui(t, "candles", btc, "--json", "--expr", "close[1] ?? close[9]")
	if err := json.Unmarshal([]byte(got.stdout), &summary); err != nil || *summary.Expressions[0].Value != 12 || summary.Expressions[0].Parts[2].Value != nil {
		t.Errorf("--json: got %+v, %v", got, err)
	}
	if got := gptui(t, "candles", btc, "--expr", "sma(clse, 2)"); got.code != 2 || !strings.Contains(got.stderr, "column 5") || !strings.Contains(got.stderr, "did you mean close?") {
		t.Errorf("a mistake: got %+v", got)
	}
	if got := gptui(t, "candles", btc, "--expr", "SOLUSDT.close"); got.code != 1 || got.stdout != "" || !strings.Contains(got.stderr, "SOLUSDT") {
		t.Errorf("a symbol with no bars: got %+v", got)
	}
}

func TestCandleExpressionsReadForecastsAndNoLaterBar(t *testing.T) {
	random, closes := rand.New(rand.NewPCG(1, 2)), []float64{100}
	for len(closes) < 400 {
		closes = append(closes, closes[len(closes)-1]*(1+0.01*random.NormFloat64()))
	}
	expressions := []string{"--expr", "lo2 < close < hi2 and 0.005 < sigma < 0.02", "--expr", `sigma("1d")`}
	whole := addedColumns(t, append(expressions, hourlyFile(t, "BTCUSDT", closes...))...)
	early := addedColumns(t, append(expressions, hourlyFile(t, "BTCUSDT", closes[:350]...))...)
	if !slices.Equal(early, whole[:len(early)]) || !strings.HasPrefix(early[350], "BTCUSDT|1|0.0") {
		t.Errorf("bar 350 is %s, and with later bars %s", early[350], whole[350])
	}
}
