package main

import (
	"encoding/json"
	"os"
	"path/filepath"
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
