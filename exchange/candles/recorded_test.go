package candles

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gptui/exchange"
	"gptui/internal/realdata"
	"gptui/internal/table"
)

func TestRecordedFilesGiveTheExpectedBars(t *testing.T) {
	for _, dir := range []string{"formats", "faults"} {
		content, err := os.ReadFile(realdata.Path(t, dir+"/expected.json"))
		if err != nil {
			t.Fatal(err)
		}
		var expected map[string]struct {
			Coverage
			Args []string
		}
		if err := json.Unmarshal(content, &expected); err != nil {
			t.Fatal(err)
		}
		for name, want := range expected {
			t.Run(name, func(t *testing.T) {
				_, summary, err := Read(t.Context(), []string{realdata.Path(t, dir+"/"+name)}, optionsOf(t, want.Args))
				if err != nil {
					t.Fatal(err)
				}
				if got := summary.Symbols[0]; got.Bars != want.Bars || !got.First.Equal(want.First) || !got.Last.Equal(want.Last) || got.LastClose != want.LastClose {
					t.Errorf("got %v, want %v", got, want.Coverage)
				}
			})
		}
	}
}

// optionsOf reads flags as `gptui candles` does.
func optionsOf(t *testing.T, args []string) Options {
	options := Options{Jumps: WarnOfJumps}
	for pair := range slices.Chunk(args, 2) {
		var err error
		switch pair[0] {
		case "--interval":
			options.Interval, err = exchange.ParseInterval(pair[1])
		case "--zone":
			options.Zone, err = table.ParseZone(pair[1])
		default:
			t.Fatalf("unknown flag %s", pair[0])
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return options
}

func TestRecordedCrashesAndGapsAreNeverQuestioned(t *testing.T) {
	for _, pattern := range []string{"market/*.gz", "closing/*.gz", "perpetual/*-1h-*.gz"} {
		paths, _ := filepath.Glob(filepath.Join(realdata.Path(t, filepath.Dir(pattern)), filepath.Base(pattern)))
		for _, path := range paths {
			if _, summary, err := Read(t.Context(), []string{path}, Options{}); err != nil || strings.Contains(strings.Join(summary.Warnings, ""), "split") {
				t.Errorf("%s: got %v, %v", path, summary.Warnings, err)
			}
		}
	}
}

// Apple's history holds four splits, and the night in September 2000 when it lost 47%.
func TestRecordedSplitsAreToldFromACollapse(t *testing.T) {
	_, _, err := Read(t.Context(), []string{realdata.Path(t, "closing/aapl.zip")}, Options{})
	want := "each: --split 2000-06-21T00:00:00Z=2:1 --split 2005-02-28T00:00:00Z=2:1 --split 2014-06-09T00:00:00Z=7:1 --split 2020-08-31T00:00:00Z=4:1"
	if err == nil || !strings.HasSuffix(err.Error(), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}
