package candles

import (
	"strings"
	"testing"

	"gptui/internal/table"
)

func TestLocalTimesAndDates(t *testing.T) {
	for name, c := range map[string]struct{ zone, times, want string }{
		"clocks go back":      {"America/New_York", "2023-11-05 00:30|2023-11-05 01:00|2023-11-05 01:30|2023-11-05 01:00|2023-11-05 01:30", "05T04:30 05T05:00 05T05:30 05T06:00 05T06:30"},
		"newest first":        {"America/New_York", "2023-11-05 02:00|2023-11-05 01:00|2023-11-05 01:00|2023-11-05 00:00", "05T04:00 05T05:00 05T06:00 05T07:00"},
		"clocks go forward":   {"EET", "2023-03-26 02:00|2023-03-26 04:00", "26T00:00 26T01:00"},
		"the skipped hour":    {"Europe/Berlin", "2023-03-26 01:00|2023-03-26 02:00", "wrong zone"},
		"the cell's own zone": {"Asia/Tokyo", "2023-05-01T10:00Z|1682938800", "01T10:00 01T11:00"},
		"midnight, east":      {"UTC", "2023-03-24 00:00+01:00|2023-03-27 00:00+02:00", "24T00:00 27T00:00"},
		"midnight, west":      {"UTC", "2023-03-01 00:00-05:00|2023-03-02 00:00-05:00", "01T00:00 02T00:00"},
		"an early open":       {"UTC", "2023-03-01 10:00+13:00|2023-03-02 10:00+13:00", "01T00:00 02T00:00"},
		"an evening open":     {"UTC", "2023-03-01 17:00-05:00|2023-03-02 17:00-05:00", "01T22:00 02T22:00"},
		"dates alone":         {"Asia/Tokyo", "2023-03-01|2023-03-02", "01T00:00 02T00:00"},
		"Unix midnights":      {"UTC+8", "1677600000|1677686400", "01T00:00 02T00:00"},
		"hours over midnight": {"UTC", "2023-03-02 00:00+09:00|2023-03-02 01:00+09:00", "01T15:00 01T16:00"},
	} {
		zone, err := table.ParseZone(c.zone)
		if err != nil {
			t.Fatal(err)
		}
		content := header + strings.ReplaceAll(c.times+"|", "|", ",5,6,4,5,1\n")
		series, _, err := readText(t, content, Options{Options: table.Options{Zone: zone}})
		if err != nil {
			if !strings.Contains(err.Error(), c.want) {
				t.Errorf("%s: %v", name, err)
			}
			continue
		}
		var got []string
		for _, bar := range series[0].Bars {
			got = append(got, bar.OpenTime.UTC().Format("02T15:04"))
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %v, want %s", name, got, c.want)
		}
	}
}

func TestDailyBarsKeepTheirDatesInTheZoneThatAFileStores(t *testing.T) {
	for _, path := range []string{"testdata/zoned/daily.parquet", "testdata/zoned/daily.feather"} {
		series, _, err := Read(t.Context(), []string{path}, Options{})
		if err != nil || outline(series) != "UNKNOWN 1d 0 1440" {
			t.Errorf("%s: got %s, %v", path, outline(series), err)
		}
	}
}
