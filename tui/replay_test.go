package tui

import (
	"errors"
	"strings"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/muesli/termenv"

	"gptui/exchange"
	"gptui/journal"
	"gptui/journal/record"
	"gptui/tui/canvas"
)

// views draws every view of the moment on screen, without the lines above and below it.
func (o *operator) views() string {
	var all strings.Builder
	for _, script := range toViews {
		o.keys("esc esc " + script)
		s := o.scene()
		s.liveState = nil // the clock and the quote are not in the journal
		var c canvas.Canvas
		o.top().draw(c.Reset(200, 60), s)
		all.WriteString(c.Encode(o.theme.begin, o.theme.glyph))
	}
	return all.String()
}

// A screen that followed the session has seen nothing later, so agreeing with it also
// shows that a replay gives no glimpse of what came after.
func TestSeekAndPlayShowWhatLiveShowed(t *testing.T) {
	m := newMarket(t)
	btc := m.list("BTC", 67_412.5, 0.01)
	live := m.live()
	advance := func(bars int, phase record.Phase) {
		for range bars / 50 {
			m.run(50, phase)
			live.wait()
		}
	}
	advance(950, record.PhaseWarmUp)
	m.list("ETH", 3500, 0.01)
	advance(50, record.PhaseLive)
	live.keys("b enter m first enter")
	failed := madeUpFit(btc.name, m.now)
	failed.Failure = "no convergence"
	m.apply(failed)
	advance(50, record.PhaseLive)
	shown := map[string]string{"BTC": live.views(), "ETH": live.keys("tab").views()}
	m.run(30, record.PhaseLive)

	const then = "17:29"
	seek := m.replay().keys("end t " + then + " enter")
	play := m.replay().keys("> space")
	for range 98 {
		play.wait()
	}
	play.keys("space").sees("▸ " + then)
	for _, symbol := range []string{"BTC", "ETH"} {
		if difference := differ(play.views(), shown[symbol]); difference != "" {
			t.Errorf("%s played through, against live: %s", symbol, difference)
		}
		if difference := differ(seek.views(), shown[symbol]); difference != "" {
			t.Errorf("%s after a seek, against live: %s", symbol, difference)
		}
		seek.keys("tab")
		play.keys("tab")
	}
}

func TestStepsAndJumps(t *testing.T) {
	o := tradingDay(t, 30).replay().sees("REPLAY", "▸ 00:50")
	o.keys("right right").sees("▸ 00:52").misses("00:53  ").keys("left").sees("▸ 00:51")
	o.keys("t 01:07 enter").sees("▸ 01:04").keys("right").sees("▸ 01:10", "gap")
	o.keys("t -15m enter").sees("▸ 00:55").keys("t never enter").sees("not a time").keys("esc")
	o.keys("t 1999-01-01 enter").sees("▸ 00:00").keys("left").sees("This is the first bar")
	o.keys("end right").sees("▸ 01:40", "This is the last bar")
	o.keys("home e e e e e").misses("looks thin").keys("n").sees("▸ 01:34", "looks thin").keys("n").sees("no later note")
	o.keys("e e e e N").sees("▸ 00:19").keys("N").sees("no earlier refit")
	o.keys("b").sees("A replay is read-only")
	o.keys("home >>>>> space").wait().wait().sees("The recording ends here", "paused")
}

func TestFillOfAnotherSymbolIsExplained(t *testing.T) {
	day := tradingDay(t, 30)
	o := day.replay().keys("end left 6 / pepe space fill enter enter")
	o.sees("REPLAY   PEPEUSDT", "Why ", "What followed").misses("input 1")
}

func TestEventOlderThanTheKeptBarsIsExplained(t *testing.T) {
	m := openMarket(t, 100, 0.01)
	o := m.live().keys("m old enter")
	m.run(450, record.PhaseLive)
	o.keys("6 / note enter enter").sees("VIEW PAUSED", "Why 00:29", "¶ old")
}

func TestReplayOfAnEmptyJournalSaysSo(t *testing.T) {
	if o := newMarket(t).replay(); !o.quit || o.err == nil {
		t.Errorf("quit %v with %v", o.quit, o.err)
	}
}

func TestParseMoment(t *testing.T) {
	zone := time.FixedZone("IST", 19800)
	shown := time.Date(2026, time.March, 2, 9, 0, 0, 0, zone)
	for text, want := range map[string]time.Duration{
		"10:30": 90 * time.Minute, "09:00:05": 5 * time.Second, "2026-03-03": 15 * time.Hour, "2026-03-01 09:00": -24 * time.Hour,
		"2026-03-02T09:00:00Z": 330 * time.Minute, "-2h": -2 * time.Hour, "+1d1h": 25 * time.Hour,
	} {
		if got, err := parseMoment(text, shown); err != nil || got.Sub(shown) != want {
			t.Errorf("%s: got %v, %v; want %v from %v", text, got, err, want, shown)
		}
	}
}

func TestPickerChoosesOnlyWhatCanBeRead(t *testing.T) {
	p := &picker{zone: time.UTC, theme: testTheme(termenv.Ascii, Options{}), sessions: []journal.SessionInfo{
		{Name: "broken", Path: "broken.db", Err: errors.New("the file is cut short")},
		{Name: "night", Path: "night.db", Symbols: []string{"BTCUSDT", "ETHUSDT", "SOLUSDT"}, Bars: 1200, First: epoch, Last: epoch.Add(time.Hour),
			Header: record.Header{Mode: record.ModePaper, Interval: exchange.Minute}},
	}}
	p.Update(tea.WindowSizeMsg{Width: 100, Height: 10})
	golden(t, "picker", p.View()+"\n")
	if p.Update(tea.KeyMsg{Type: tea.KeyEnter}); p.chosen != "" {
		t.Errorf("chose %q", p.chosen)
	}
	p.Update(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune("jj")})
	if p.Update(tea.KeyMsg{Type: tea.KeyEnter}); p.chosen != "night.db" {
		t.Errorf("chose %q", p.chosen)
	}
}
