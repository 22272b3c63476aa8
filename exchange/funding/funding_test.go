package funding

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gptui/exchange"
	"gptui/internal/realdata"
	"gptui/internal/table"
)

func read(t *testing.T, name, content string, symbols ...string) (map[string][]exchange.Funding, error) {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return Read(t.Context(), []string{path}, symbols, table.Options{})
}

func TestFormsThatPeopleHave(t *testing.T) {
	want := []exchange.Funding{{Time: 1704067200000, Rate: 0.0001}, {Time: 1704096000000, Rate: -0.00005}}
	var own strings.Builder
	if err := Write(&own, "BTCUSDT", want); err != nil {
		t.Fatal(err)
	}
	for name, content := range map[string]string{
		"own.csv":                             own.String(),
		"BTCUSDT-fundingRate-2024-01.csv":     "calc_time,funding_interval_hours,last_funding_rate\n1704067200003,8,0.0001\n1704096000000,8,-0.00005\n",
		"binance.json":                        `[{"symbol":"BTCUSDT","fundingTime":1704067200001,"fundingRate":"0.0001","markPrice":""},{"symbol":"BTCUSDT","fundingTime":1704096000000,"fundingRate":"-0.00005","markPrice":""}]`,
		"okx.json":                            `{"code":"0","data":[{"instId":"BTC-USDT-SWAP","fundingRate":"0.3","realizedRate":"-0.00005","fundingTime":"1704096000000"},{"instId":"BTC-USDT-SWAP","fundingRate":"0.3","realizedRate":"0.0001","fundingTime":"1704067200000"}]}`,
		"hyperliquid.json":                    `[{"coin":"BTC","fundingRate":"0.0001","time":1704067201356},{"coin":"DOGE","fundingRate":"0.2","time":1704067201356},{"coin":"BTC","fundingRate":"-0.00005","time":1704096000065}]`,
		"BTC_USDT_USDT-1h-funding_rate.json":  `[[1704067200000,0.0001,0,0,0,0],[1704070800000,0,0,0,0,0],[1704096000000,-0.00005,0,0,0,0]]`,
		"website.csv":                         "Time,Contracts,Funding Interval,Funding Rate\n2024-01-01 08:00:00,BTCUSDT Perpetual,8h,-0.005000%\n2024-01-01 00:00:00,BTCUSDT Perpetual,8h,0.010000%\n",
		"btcusdt in percent and repeated.csv": "date;rate (%)\n2024-01-01 00:00;0,01\n2024-01-01 00:00;0,01\n2024-01-01 08:00;-0,005\n",
	} {
		got, err := read(t, name, content, "ETHUSDT", "BTCUSDT")
		if err != nil || len(got) != 1 || !slices.Equal(got["BTCUSDT"], want) {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}

func TestWrongFilesAreRefused(t *testing.T) {
	const header = "funding_time,funding_rate,mark_price\n"
	var percent strings.Builder
	for day := range 12 {
		percent.WriteString(exchange.Day.Span(19_000+day).String() + ",0.01,1\n")
	}
	for want, file := range map[string][2]string{
		"needs the columns":     {"bars.csv", "time,open,high,low,close\n2024-01-01,1,1,1,1\n"},
		"holds no funding of":   {"ETHUSDT-funding.csv", header + "2024-01-01,0.0001,1\n"},
		"has two rates":         {"a.csv", header + "2024-01-01,0.0001,1\n2024-01-01,0.0002,1\n"},
		"looks like percent":    {"a.csv", header + percent.String()},
		"is not a funding rate": {"a.csv", header + "2024-01-01,0.0001,1\n2024-01-02,42000,1\n"},
		"is not a symbol":       {"a.csv", "time,rate,symbol\n2024-01-01,0.0001,BTCUSDT\n2024-01-02,0.0001,BTCUSDT.\n"},
		"is not a mark price":   {"a.csv", header + "2024-01-01,0.0001,-1\n"},
	} {
		if _, err := read(t, file[0], file[1], "BTCUSDT"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := read(t, "a.csv", header+"2024-01-01,0.0001,1\n", "BTCUSDT", "ETHUSDT"); err == nil || !strings.Contains(err.Error(), "whose funding") {
		t.Errorf("got %v for two symbols", err)
	}
}

func TestRecordedFunding(t *testing.T) {
	all, err := Read(t.Context(), []string{realdata.Path(t, "perpetual/BTCUSDT-perp-funding-2020-2026.csv.gz")}, []string{"BTCUSDT"}, table.Options{})
	if got := all["BTCUSDT"]; err != nil || len(got) != 6985 || got[0] != (exchange.Funding{Time: 1577836800000, Rate: -0.00012359, Mark: 7195.36581933}) {
		t.Errorf("got %d settlements, %v", len(got), err)
	}
}
