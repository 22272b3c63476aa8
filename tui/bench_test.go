package tui

import (
	"fmt"
	"math/rand/v2"
	"os"
	"testing"

	"github.com/muesli/termenv"

	"gptui/exchange"
	"gptui/internal/view"
	"gptui/journal/record"
)

func busyMarket(b *testing.B, symbols, barsEach int) *market {
	m := newMarket(b)
	for i := range symbols {
		m.list(fmt.Sprint("COIN", i), 67_412.5, 0.01)
	}
	for range barsEach / 100 {
		m.run(100, record.PhaseLive)
	}
	return m
}

// BenchmarkFrame draws each view at 200x60 in true colour, with 50 symbols, and positions and orders in eight.
func BenchmarkFrame(b *testing.B) {
	o := busyMarket(b, 50, 500).live().resize(200, 60)
	for range 8 {
		o.keys("b tab 1% enter b up 1% tab tab 1% enter tab")
	}
	o.theme = testTheme(termenv.TrueColor, Options{Theme: "dark"})
	for i, name := range []string{"desk", "watchlist", "calibration", "model", "books", "events", "why", "ticket", "cursor", "5m"} {
		o.keys("esc esc " + append(toViews, "1 b", "p k", "+")[i])
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				o.frame = ""
				o.View()
			}
		})
	}
}

// BenchmarkIdle is one poll that brings nothing.
func BenchmarkIdle(b *testing.B) {
	o := busyMarket(b, 1, 100).live()
	for b.Loop() {
		o.wait().View()
	}
}

// BenchmarkSeek goes to a random time and draws it, in 50,000 bars or with GPTUI_LONG=1 in a million.
func BenchmarkSeek(b *testing.B) {
	bars := pick(os.Getenv("GPTUI_LONG") == "", 50_000, 1_000_000)
	for _, symbols := range []int{1, 50} {
		b.Run(fmt.Sprint("symbols=", symbols), func(b *testing.B) {
			o, random := busyMarket(b, symbols, bars/symbols).replay().resize(200, 60), rand.New(rand.NewPCG(1, 1))
			for _, shown := range []struct{ name, key string }{{"desk", "1"}, {"books", "5"}} {
				o.keys(shown.key)
				b.Run(shown.name, func(b *testing.B) {
					for b.Loop() {
						o.run(o.startSeek(seek{move: view.ToTime(epoch + exchange.Minute.Span(random.IntN(bars/symbols)))}))
						o.View()
					}
				})
			}
		})
	}
}
