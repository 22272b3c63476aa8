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
