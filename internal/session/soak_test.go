package session

import (
	"os"
	"runtime"
	"testing"
	"time"

	"gptui/exchange"
	"gptui/exchange/sim"
	"gptui/internal/config"
	"gptui/internal/engine"
	"gptui/internal/runner"
	"gptui/journal"
	"gptui/journal/record"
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
		tally := must(s.Reader().Latest(journal.Tallies, "BTCUSDT", journal.End)).Record.(record.Tally)
		t.Logf("%d live bars; heap KiB %v; goroutines %v; journal %d bytes a bar", tally.Live.Model.Count, heaps, goroutines, must(os.Stat(s.Path())).Size()/bars)
		if tally.Live.Model.Count < bars*0.99 || heaps[4] > heaps[0]*3/2 || goroutines[4] > goroutines[0]+3 {
			t.Error("bars were lost, or heap or goroutines grew")
		}
	})
}

// BenchmarkBarToDecision times a closed bar through the default model and the books, refits apart.
func BenchmarkBarToDecision(b *testing.B) {
	market := sim.Process{Seed: 1}.Generator("BTCUSDT", someDay)
	settings, pool := must(config.Defaults().Resolve()).Settings, runner.NewPool(exchange.Minute, false, 1)
	defer pool.Wait()
	books, model := runner.Recorder{Portfolio: engine.NewPortfolio(exchange.Minute)}, must(pool.NewModel(someDay, "BTCUSDT", "", settings.Model))
	books.Start(someDay, "", "", settings)
	books.Apply(record.Listing{Market: exchange.Market{Symbol: "BTCUSDT"}, Watched: true})
	next := func() {
		bar, _ := market.Next()
		if _, due := model.FitDue(); due {
			b.StopTimer()
			pool.Wait()
			b.StartTimer()
		}
		books.Close([]runner.Step{must(model.Step(b.Context(), record.Bar{Symbol: "BTCUSDT", Phase: record.PhaseLive, Bar: bar}, true))}, nil)
		books.Take()
	}
	for range settings.Model.Window {
		next()
	}
	b.ResetTimer()
	for range b.N {
		next()
	}
}
