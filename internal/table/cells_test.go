package table

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"
)

func TestNumberSpellings(t *testing.T) {
	const bad = -999
	for _, c := range []struct {
		text         string
		point, comma float64
	}{
		{"1234", 1234, 1234},
		{"1,234", 1234, 1.234},
		{"0,234", bad, 0.234},
		{"1234.567", 1234.567, bad},
		{"1.234,5", bad, 1234.5},
		{"12,34,567.5", 1234567.5, bad},
		{"1\u202f234,5 €", bad, 1234.5},
		{"-$1'234.5", -1234.5, bad},
		{"−.5", -0.5, bad},
		{"1,5E-03", bad, 0.0015},
		{"2.5M", 2.5e6, bad},
		{"0.12345678901234567890", 0.12345678901234568, bad},
		{"0." + strings.Repeat("0", 299) + "1", 1e-300, bad},
		{"1,23,4", bad, bad},
		{"1e999", bad, bad},
		{"0x10", bad, bad},
		{"Inf", bad, bad},
		{"5%", bad, bad},
		{"$", bad, bad},
		{"", bad, bad},
	} {
		for mark, want := range map[DecimalMark]float64{DecimalPoint: c.point, DecimalComma: c.comma} {
			if got, ok := parseNumber(c.text, mark); ok != (want != bad) || ok && got != want {
				t.Errorf("%q with %c: got %v, %v, want %v", c.text, mark, got, ok, want)
			}
		}
	}
}

func FuzzNumbersAgreeWithStrconv(f *testing.F) {
	random := rand.New(rand.NewPCG(1, 2))
	for digits := range 20 {
		f.Add(strconv.FormatFloat(random.ExpFloat64()*1000, 'f', digits, 64))
	}
	f.Add("9007199254740993")
	f.Fuzz(func(t *testing.T, text string) {
		got, ok := parseNumber(text, DecimalPoint)
		if want, err := strconv.ParseFloat(text, 64); ok && err == nil && got != want {
			t.Errorf("%q: got %v, want %v", text, got, want)
		}
	})
}

var timeSpellings = map[string]string{ // an empty time is a refusal
	"2024-01-13T13:30:00.250Z":                "2024-01-13T13:30:00.25Z",
	"2024-01-13 08:30:00-05:00":               "2024-01-13T13:30:00Z",
	"2024-01-13 19:00:00 +0530 IST":           "2024-01-13T13:30:00Z",
	"2024/1/13 13:30 UTC":                     "2024-01-13T13:30:00Z",
	"2024-01-13 14:30 CET":                    "2024-01-13T13:30:00Z",
	"Sat, 13 Jan 2024 13:30:00 GMT":           "2024-01-13T13:30:00Z",
	"Sat Jan 13 2024 14:30:00 GMT+0100 (CET)": "2024-01-13T13:30:00Z",
	"January 13th, 2024 1:30 pm":              "2024-01-13T13:30:00Z",
	"13-Jan-24 12:30 AM":                      "2024-01-13T00:30:00Z",
	"2024年1月13日 13:30":                        "2024-01-13T13:30:00Z",
	"20240113T133000Z":                        "2024-01-13T13:30:00Z",
	"20240113133000":                          "2024-01-13T13:30:00Z",
	"202401131330":                            "2024-01-13T13:30:00Z",
	"20240113":                                "2024-01-13T00:00:00Z",
	"1705152600":                              "2024-01-13T13:30:00Z",
	"1705152600000000000":                     "2024-01-13T13:30:00Z",
	"1,705,152,600,000":                       "2024-01-13T13:30:00Z",
	"1.7051526e+12":                           "2024-01-13T13:30:00Z",
	"45304,5625":                              "2024-01-13T13:30:00Z",
	"20240113 08:30:00 US/Eastern":            "2024-01-13T13:30:00Z",
	"2024-07-13T15:30+02:00[Europe/Paris]":    "2024-07-13T13:30:00Z",
	"2024-07-13 15:30 Europe/Paris":           "2024-07-13T13:30:00Z",
	"2024-03-31 02:30 Europe/Paris":           "",
	"Sept. 3, 2024":                           "2024-09-03T00:00:00Z",
	"1962-01-02":                              "1962-01-02T00:00:00Z",
	"1.70515E+12":                             "",
	"1.70515e+12":                             "",
	"2023-02-29":                              "",
	"2024-01-13 25:00":                        "",
	"2024-01-13 13:30 PM":                     "",
	"2024-01-13 13:30 CST":                    "",
	"01/02/2024":                              "",
	"30:00.0":                                 "",
	"7":                                       "",
}

func TestTimeSpellings(t *testing.T) {
	for text, want := range timeSpellings {
		got := ""
		if millis, err := ParseTime(text); err == nil {
			got = time.UnixMilli(millis).UTC().Format(time.RFC3339Nano)
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func FuzzTimesAgreeWithRFC3339(f *testing.F) {
	for text := range timeSpellings {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, err := ParseTime(text)
		if want, wantErr := time.Parse(time.RFC3339, text); err == nil && wantErr == nil && got != want.UnixMilli() {
			t.Errorf("%q: got %d, want %d", text, got, want.UnixMilli())
		}
	})
}
