package signals

import (
	"fmt"
	"strings"
	"testing"

	"gptui/internal/table"
)

func read(t *testing.T, content string) (got string, warnings []string, err error) {
	all, warnings, err := Read(t.Context(), "-", table.Options{Stdin: strings.NewReader(content)})
	return fmt.Sprint(all), warnings, err
}

func TestSpellings(t *testing.T) {
	const want = "[{2024-01-13T05:00:00Z BTCUSDT 1} {2024-01-13T05:00:00Z ETHUSDT -1} {2024-01-15T05:00:00Z BTCUSDT 0}]"
	for name, content := range map[string]string{
		"plain":        "time,symbol,side\n2024-01-13T05:00:00Z,BTCUSDT,long\n2024-01-13T05:00:00Z,ETHUSDT,short\n2024-01-15T05:00:00Z,BTCUSDT,flat\n",
		"no header":    "1705294800,btc/usdt,0\n1705122000,ETH-USDT,SELL\n1705122000,BTCUSDT,+1\n1705122000,BTCUSDT,Buy\n",
		"data frame":   ",Pair,score,signal\n2024-01-13 05:00:00,BTCUSDT,0.7,1.0\n2024-01-13 05:00:00,ETHUSDT,0.1,-1.0\n2024-01-14 05:00:00,ETHUSDT,,\n2024-01-15 05:00:00,BTCUSDT,0.5,0.0\n",
		"two columns":  "Side;Ticker;Date;Time (UTC+1)\nlong;BTCUSDT;13.01.2024;06:00\nshort;ETHUSDT;13.01.2024;06:00\nexit;BTCUSDT;15.01.2024;06:00\n",
		"local nights": "time,symbol,side\n2024-01-13 00:00-05:00,BTCUSDT,long\n2024-01-13 00:00-05:00,ETHUSDT,short\n2024-01-15 00:00-05:00,BTCUSDT,flat\n",
		"with venues":  "time,ticker,action\n1705122000,BINANCE:BTCUSDT,buy\n1705122000,BYBIT:ETHUSDT.P,sell\n1705294800,OKX:BTC/USDT:USDT,exit\n",
		"json":         `[{"time":1705122000000,"symbol":"BTCUSDT","side":1},{"time":1705122000000,"symbol":"ETHUSDT","side":-1},{"time":1705294800000,"symbol":"BTCUSDT","side":0}]`,
	} {
		if got, _, err := read(t, content); got != want || err != nil {
			t.Errorf("%s: got %s, %v", name, got, err)
		}
	}
}

func TestBareDatesAreQuestioned(t *testing.T) {
	got, warnings, err := read(t, "date,symbol,side\n2024-01-13,ACME,long\n")
	if got != "[{2024-01-13T00:00:00Z ACME 1}]" || len(warnings) != 1 || !strings.Contains(warnings[0], "when its day begins") || err != nil {
		t.Errorf("got %s, %q, %v", got, warnings, err)
	}
}

func TestMistakes(t *testing.T) {
	const first = "time,symbol,side\n2024-01-13T05:00:00Z,BTCUSDT,long\n"
	for content, want := range map[string]string{
		first + "2024-01-13T06:00:00Z,BTCUSDT,hold\n":                               `line 3: side "hold" is not`,
		first + "2024-01-13T06:00:00Z,BTCUSDT,0.5\n":                                `line 3: side "0.5" is not`,
		first + "2024-01-13T06:00:00Z,,short\n":                                     "line 3: the symbol is blank",
		first + "2024-01-13T06:00:00Z,short\n":                                      "line 3: the row ends before its side",
		first + "2024-02-30T06:00:00Z,BTCUSDT,short\n":                              "line 3: time",
		first + "tomorrow,BTCUSDT,short\n":                                          "line 3: time",
		first + "2024-01-13T05:00:00Z,BTCUSDT,short\n":                              "line 2 and stdin line 3 give BTCUSDT different sides",
		"time,symbol,side\nsoon,BTCUSDT,short\n2024-01-13T05:00:00Z,BTCUSDT,long\n": "line 2: time",
		"time,symbol,view\n2024-01-13,BTCUSDT,long\n":                               "no side column",
		"2024-01-13,long\n":                                                         "three columns",
		"time,symbol,side\n":                                                        "no signals in",
	} {
		if got, _, err := read(t, content); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %s, %v, want %s", content, got, err, want)
		}
	}
}
