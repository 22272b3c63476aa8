package fetch

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"gptui/exchange"
	"gptui/exchange/candles"
	"gptui/exchange/funding"
	"gptui/exchange/sim"
	"gptui/exchange/venue"
	"gptui/internal/table"
)

// fixture is a download of a recording of 2,400 bars with one gap.
type fixture struct {
	Download
	server   *sim.Server
	bars     []exchange.Bar
	warnings []string
}

func bubble(t *testing.T, name string, test func(*testing.T, *fixture)) {
	t.Run(name, func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) { test(t, newFixture(t, sim.Process{})) })
	})
}

func newFixture(t *testing.T, process sim.Process) *fixture {
	series, _ := process.Series("BTCUSDT", 1.6e12, 2501)
	series.Bars = slices.Delete(series.Bars, 1200, 1300)
	server, err := sim.New(sim.Config{Recorded: []exchange.Series{series}, Start: series.Bars[2400].OpenTime})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Close)
	f := &fixture{server: server, bars: series.Bars[:2400]}
	f.Download = Download{
		Exchange: server.FeedConfig(),
		Symbol:   "BTCUSDT", Path: filepath.Join(t.TempDir(), "bars.csv"),
		Progress: func(float64) {}, Warn: func(message string) { f.warnings = append(f.warnings, message) },
	}
	return f
}

// want runs the download, and checks that the folder then holds one file, of bars.
func (f *fixture) want(t *testing.T, bars []exchange.Bar, fetched int) Result {
	t.Helper()
	result, err := f.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	data, _ := os.ReadFile(f.Path)
	if string(data) != string(encode(f.Symbol, bars)) || result.Bars != len(bars) || result.Fetched != fetched || len(f.files()) != 1 {
		t.Fatalf("got %+v and files %v, want %d bars, %d of them fetched", result, f.files(), len(bars), fetched)
	}
	return result
}

func (f *fixture) files() []os.DirEntry {
	entries, _ := os.ReadDir(filepath.Dir(f.Path))
	return entries
}

func (f *fixture) wantError(t *testing.T, ctx context.Context, want string) {
	t.Helper()
	if _, err := f.Run(ctx); err == nil || !strings.Contains(err.Error(), want) {
		t.Fatalf("got error %v, want one with %q", err, want)
	}
}

func TestDownload(t *testing.T) {
	bubble(t, "everything but the forming bar", func(t *testing.T, f *fixture) {
		result := f.want(t, f.bars, 2400)
		series, _, err := candles.Read(t.Context(), []string{f.Path}, candles.Options{})
		if err != nil || !slices.Equal(series[0].Bars, f.bars) || result.Gaps != 1 {
			t.Errorf("read back with %v after %+v", err, result)
		}
	})
	bubble(t, "a file grows both ways", func(t *testing.T, f *fixture) {
		f.From, f.To = f.bars[500].OpenTime, f.bars[501].OpenTime
		f.want(t, f.bars[500:501], 1)
		f.From, f.To = f.bars[400].OpenTime-1, f.bars[600].OpenTime
		f.want(t, f.bars[400:600], 199)
		f.From, f.To = f.bars[450].OpenTime, f.bars[460].OpenTime
		f.want(t, f.bars[400:600], 0)
	})
	bubble(t, "rate limits and failures are sat out", func(t *testing.T, f *fixture) {
		f.To = f.bars[2399].OpenTime + 1
		f.server.Inject(sim.Offline, 2*time.Second) // which meets the first request
		faults := []sim.Fault{sim.RateLimit, sim.ServerError}
		f.Progress = func(float64) {
			if len(faults) > 0 {
				f.server.Inject(faults[0], 5*time.Second)
				faults = faults[1:]
			}
		}
		f.want(t, f.bars, 2400)
		if said := strings.Join(f.warnings, "\n"); strings.Count(said, "429") != 1 || !strings.Contains(said, "502") {
			t.Errorf("warned %q", said)
		}
	})
	bubble(t, "resumes after an interrupt and a torn line", func(t *testing.T, f *fixture) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		f.From = f.bars[0].OpenTime
		f.Progress = func(share float64) {
			if share > 0.5 {
				cancel()
			}
		}
		f.wantError(t, ctx, "interrupted; the same command resumes")
		info, err := os.Stat(f.Path + ".part")
		if err != nil || len(f.files()) != 1 {
			t.Fatalf("want only the part file, got %v, %v", f.files(), err)
		}
		if err := os.Truncate(f.Path+".part", info.Size()-20); err != nil {
			t.Fatal(err)
		}
		f.want(t, f.bars, 2400-2*1000+1)
	})
}

func TestOtherDataIsLeftAlone(t *testing.T) {
	other := func(process sim.Process, symbol string) string {
		series, _ := process.Series(symbol, 1.6e12, 20)
		return string(encode(symbol, series.Bars))
	}
	for name, content := range map[string]string{
		"notes":            "buy low\n",
		"another layout":   "time,open,high,low,close,volume,note\n2020-09-13T12:26:00Z,1,1,1,1,1,mine\n",
		"another symbol":   other(sim.Process{}, "ETHUSDT"),
		"another market":   other(sim.Process{Seed: 1}, "BTCUSDT"),
		"another interval": other(sim.Process{Interval: exchange.Hour}, "BTCUSDT"),
	} {
		bubble(t, name, func(t *testing.T, f *fixture) {
			for _, path := range []string{f.Path, f.Path + ".part"} {
				if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
					t.Fatal(err)
				}
				f.wantError(t, t.Context(), "was left as it is")
				if data, _ := os.ReadFile(path); string(data) != content || len(f.files()) != 1 {
					t.Errorf("%s now holds %q, among %v", path, data, f.files())
				}
				os.Remove(path)
			}
		})
	}
}

func TestRefusalsLeaveNoFile(t *testing.T) {
	for want, spoil := range map[string]func(*fixture){
		"unknown symbol":    func(f *fixture) { f.Symbol = "NOPE" },
		"not a .csv":        func(f *fixture) { f.Path += ".gz" },
		"over the limit":    func(f *fixture) { f.From = 1 },
		"no closed BTCUSDT": func(f *fixture) { f.To = f.bars[0].OpenTime },
		"in the future":     func(f *fixture) { f.From = f.server.Now().Add(time.Hour) },
		"cannot reach":      func(f *fixture) { f.server.Inject(sim.Offline, time.Hour) },
		"banned":            func(f *fixture) { f.Progress = func(float64) { f.server.Inject(sim.Ban, time.Hour) } },
	} {
		bubble(t, want, func(t *testing.T, f *fixture) {
			spoil(f)
			if f.wantError(t, t.Context(), want); len(f.files()) > 0 {
				t.Errorf("left %v", f.files())
			}
		})
	}
	bubble(t, "a second download", func(t *testing.T, f *fixture) {
		part, err := openPart(f.Path + ".part")
		if err != nil {
			t.Fatal(err)
		}
		defer part.close()
		f.wantError(t, t.Context(), "another download")
	})
}

func TestEveryVenueGivesItsBarsAndFunding(t *testing.T) {
	for _, name := range venue.Names() {
		bubble(t, name, func(t *testing.T, f *fixture) {
			server, err := sim.New(sim.Config{Venue: name, Process: sim.Process{Interval: exchange.Hour}})
			if err != nil {
				t.Fatal(err)
			}
			defer server.Close()
			f.Exchange, f.From = server.FeedConfig(), server.Now()-exchange.Day.Span(40)
			for _, later := range []time.Duration{time.Minute, 9 * time.Hour} {
				time.Sleep(later)
				result, err := f.Run(t.Context())
				if data, _ := os.ReadFile(f.Path); err != nil || string(data) != string(encode(f.Symbol, server.Closed(f.Symbol, f.From))) {
					t.Fatalf("got %+v, %v", result, err)
				}
				want := server.Funded(f.Symbol, f.From)
				got, _ := funding.Read(t.Context(), []string{FundingPath(f.Path)}, []string{f.Symbol}, table.Options{})
				if !slices.Equal(got[f.Symbol], want) || result.Settlements != len(want) || len(f.warnings) > 0 {
					t.Errorf("saved %d settlements, want %d; warned %q", len(got[f.Symbol]), len(want), f.warnings)
				}
			}
		})
	}
}

func TestAFileOutlivesAShortHistory(t *testing.T) {
	bubble(t, "hyperliquid", func(t *testing.T, f *fixture) {
		server, err := sim.New(sim.Config{Venue: "hyperliquid"})
		if err != nil {
			t.Fatal(err)
		}
		defer server.Close()
		f.Exchange = server.FeedConfig()
		for _, want := range []int{4999, 4999 + 24*60} {
			if result, err := f.Run(t.Context()); err != nil || result.Bars != want || result.Gaps != 0 {
				t.Errorf("got %+v, %v, want %d bars", result, err, want)
			}
			time.Sleep(24 * time.Hour)
		}
	})
}
