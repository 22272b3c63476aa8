package candles

import (
	"os"
	"strings"
	"testing"
)

// checkSound reads arbitrary content, which must give an error or bars that keep the promises of a Series.
func checkSound(t *testing.T, content string) {
	all, _, err := readText(t, content, Options{SkipBadRows: true})
	if err != nil {
		if strings.Contains(err.Error(), "runtime error") && !strings.Contains(err.Error(), "damaged") {
			t.Fatal(err)
		}
		return
	}
	for _, series := range all {
		if series.Interval <= 0 || series.Symbol == "" || len(series.Bars) == 0 {
			t.Fatalf("got %+v", series)
		}
		for at, bar := range series.Bars {
			if err := bar.Validate(); err != nil || at > 0 && bar.OpenTime <= series.Bars[at-1].OpenTime {
				t.Fatalf("bar %d is %+v: %v", at, bar, err)
			}
		}
	}
	written := toCSV(t, all)
	if again, _, err := readText(t, written, Options{}); err != nil || toCSV(t, again) != written {
		t.Fatalf("%v on reading back\n%s", err, written)
	}
}

func FuzzRead(f *testing.F) {
	for _, forms := range []map[string]string{textForms(), binaryForms(f)} {
		for _, content := range forms {
			f.Add(content)
		}
	}
	f.Fuzz(checkSound)
}

func TestFilesCutShortAreRefused(t *testing.T) {
	for name, content := range binaryForms(t) {
		for _, keep := range []int{12, len(content) / 2, len(content) - 1} {
			if _, _, err := readText(t, content[:keep], Options{SkipBadRows: true}); err == nil || !strings.Contains(err.Error(), "damaged") {
				t.Errorf("%s cut to %d bytes: got %v", name, keep, err)
			}
		}
	}
}

// Huge lengths are the damage that ends in an allocation too large to recover from.
func TestOverwrittenBytesNeverCrash(t *testing.T) {
	stride := 97
	if os.Getenv("GPTUI_LONG") != "" {
		stride = 1
	}
	for name, content := range binaryForms(t) {
		t.Run(name, func(t *testing.T) {
			for _, damage := range []string{"\xff\xff\xff\x7f", "\xfc\xff\xff\xff\xff\x07"} {
				for at := 0; at+len(damage) <= len(content); at += stride {
					checkSound(t, content[:at]+damage+content[at+len(damage):])
				}
			}
		})
	}
}
