package session

import (
	"os"
	"runtime"
	"testing"
	"time"

	"gptui/exchange"
	"gptui/exchange/sim"
	"gptui/internal/config"
	"gptui/journal"
)

// TestSoak sends bars through the websocket, the engine and the journal, with a follower
// that never reads, and compares heap and goroutines between the first and the last fifth.
func TestSoak(t *testing.T) {
	if !long {
		t.Skip("set GPTUI_LONG=1")
	}
	const bars = 1_000_000
	withMarket(t, 10, func(t *testing.T, server *sim.Server, o Options) {
		o.Settings, o.historyBars = must(config.Defaults().Resolve()).Settings, 0
		s := must(Open(t.Context(), o))
		stuck := make(chan struct{})
		defer close(stuck)
		go func() {
			for _, err := range s.Follow(t.Context(), journal.AllTypes) {
				if err != nil {
					t.Error(err)
				}
				<-stuck
				return
			}
		}()
		defer wantCleanStop(t, launch(s))

		var heaps []uint64
		var goroutines []int
		for range 5 {
			time.Sleep(bars / 5 * time.Second / 10)
			var memory runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&memory)
			heaps, goroutines = append(heaps, memory.HeapAlloc>>10), append(goroutines, runtime.NumGoroutine())
		}
		tally := must(s.Reader().Latest(journal.Tallies, "BTCUSDT", journal.End)).Record.(journal.Tally)
		t.Logf("%d live bars; heap KiB %v; goroutines %v; journal %d bytes a bar", tally.Live.Model.Count, heaps, goroutines, must(os.Stat(s.Path())).Size()/bars)
		if tally.Live.Model.Count < bars*0.99 || heaps[4] > heaps[0]*3/2 || goroutines[4] > goroutines[0]+3 {
			t.Error("bars were lost, or heap or goroutines grew")
		}
	})
}

// BenchmarkBarToDecision times a closed bar through the default model and the books, refits apart.
func BenchmarkBarToDecision(b *testing.B) {
	market := sim.Process{Seed: 1}.Generator("BTCUSDT", someDay)
	d := newDriver(exchange.Minute, false)
	backtest := Backtest{History: History{Markets: []exchange.Market{{Symbol: "BTCUSDT"}}}, Settings: must(config.Defaults().Resolve()).Settings}
	if err := backtest.begin(d, someDay); err != nil {
		b.Fatal(err)
	}
	track := d.engine.Track("BTCUSDT")
	next := func() {
		bar, _ := market.Next()
		if err := d.step(journal.Bar{Symbol: "BTCUSDT", Phase: journal.PhaseLive, Bar: bar}); err != nil {
			b.Fatal(err)
		}
		if _, due := track.FitDue(); due {
			b.StopTimer()
			fit := track.Pending().Run(b.Context())
			b.StartTimer()
			d.apply(fit)
		}
		d.take()
	}
	for range backtest.Settings.Model.Window {
		next()
	}
	b.ResetTimer()
	for range b.N {
		next()
	}
}
