package tui

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"gptui/exchange"
	"gptui/internal/session"
	"gptui/journal"
	"gptui/journal/record"
	"gptui/risk"
)

func openMarket(tb testing.TB, price, tick float64) *market {
	m := newMarket(tb)
	m.list("BTC", price, tick)
	m.run(30, record.PhaseLive)
	return m
}

func (m *market) wantSent(actions ...record.Action) {
	m.tb.Helper()
	if !slices.EqualFunc(m.sent, actions, func(c record.Command, a record.Action) bool { return c.Action == a }) {
		m.tb.Fatalf("sent %+v, want %v", m.sent, actions)
	}
}

func TestTicketIsSizedFromTheBands(t *testing.T) {
	for _, price := range []struct{ at, tick float64 }{{1_000_000, 0.01}, {150, 0.01}, {0.00001234, 0.00000001}} {
		for _, side := range []string{"b", "s"} {
			m := openMarket(t, price.at, price.tick)
			m.live().keys(side + " enter").sees("manual " + pick(side == "b", "bought", "sold"))
			got, c, sign := m.sent[0].Ticket, m.coins[0], pick(side == "b", 1.0, -1)
			hour := c.forecast.Over(60).Bands
			loss := sign * got.Quantity.Float() * c.price * (risk.TailMove(side == "s", hour.Lo(3), hour.Hi(3)) + risk.DefaultCosts().WithSpread(c.tick/c.price).RoundTrip())
			if budget := 10_000 * risk.DefaultPolicy(risk.Manual).TailBudget; got.Hold != time.Hour || loss > 1.001*budget || loss < 0.98*budget {
				t.Errorf("%s at %v: %+v loses %v at 3σ with costs, want just under %v over an hour", side, price.at, got, loss, budget)
			}
			low, high := min(got.Stop, got.Target), max(got.Stop, got.Target)
			if sign*(got.Target-got.Stop) < 0 || math.Abs(low-c.price*math.Exp(hour.Lo(2))) > 2*c.tick || math.Abs(high-c.price*math.Exp(hour.Hi(2))) > 2*c.tick {
				t.Errorf("%s at %v: stop %v and target %v are not the 2σ edges", side, c.price, got.Stop, got.Target)
			}
		}
	}
}

func TestEveryFigureOfATicketCanBeTypedOver(t *testing.T) {
	m := openMarket(t, 100, 0.01)
	m.live().keys("b 2d12h tab 3.5 tab ctrl+u tab 250 enter")
	if got := m.sent[0].Ticket; got.Hold != 60*time.Hour || got.Quantity.String() != "3.5" || got.Stop != 0 || got.Target != 250 {
		t.Errorf("got %+v", got)
	}
}

func TestTicketWarnsAndRefuses(t *testing.T) {
	m := openMarket(t, 100, 0.01)
	o := m.live()
	o.keys("b").misses("loses money").keys("tab tab tab").take(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(o.scene().price(m.coins[0].price + 0.05))}).sees("loses money")
	for script, problem := range map[string]string{
		"now": "holding time", "-5m": "✗", "tab NaN": "write the size", "tab 1e99": "write the size",
		"tab 1,5": "write the size", "tab 0": "✗", "tab tab 900": "✗",
	} {
		o.keys("esc b " + script + " enter").sees(problem)
	}
	m.report(m.coins[0], exchange.StateStale, "no data")
	o.keys("esc b enter").sees("the feed is stale")
	m.wantSent()
}

func TestCommands(t *testing.T) {
	m := openMarket(t, 100, 0.01)
	o := m.live()
	o.keys("f enter n").wait()
	m.wantSent()
	o.keys("b enter x f y h").sees("ENTRIES HALTED").keys("h").misses("ENTRIES HALTED").keys("c").sees("No book has a drawdown halt")
	o.keys("j j m quiet space day enter enter").sees("¶ quiet day")
	m.wantSent(record.ActionTicket, record.ActionClose, record.ActionFlatten, record.ActionHalt, record.ActionResume, record.ActionNote)
	if got, want := m.sent[5].Bar, m.now.Add(-3*time.Minute); got != want {
		t.Errorf("the note is on %v, want the selected bar, %v", got, want)
	}
}

func TestDrawdownHaltIsShownAndCleared(t *testing.T) {
	m := openMarket(t, 100, 0.01)
	o := m.live().keys("b 9d tab 90 tab ctrl+u enter")
	m.coins[0].price = 50
	m.run(1, record.PhaseLive)
	o.wait().sees("manual drawdown (c clears)").keys("c").sees("Clear the drawdown halt of manual?").keys("y").misses("manual drawdown (c clears)")
}

func TestRefusalKeepsWhatWasTyped(t *testing.T) {
	m := openMarket(t, 100, 0.01)
	m.live().keys("a eth/usdt enter").sees("Refused: the watchlist is fixed", "eth/usdt▏")
	if got := m.sent[0].Symbol; got != "ETHUSDT" {
		t.Errorf("asked for %q", got)
	}
}

func TestPastedTextIsNotKeys(t *testing.T) {
	m := openMarket(t, 100, 0.01)
	o := m.live()
	for _, text := range []string{"h", "q", "fy", "1"} {
		o.take(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(text), Paste: true})
	}
	if m.wantSent(); o.quit {
		t.Error("a pasted q quit")
	}
}

func TestPausedViewStaysWhileTheSessionGoesOn(t *testing.T) {
	m := openMarket(t, 100, 0.01)
	o := m.live().keys("space").sees("VIEW PAUSED", "▸ 00:29")
	m.run(2, record.PhaseLive)
	o.wait().sees("▸ 00:29").keys("h").sees("ENTRIES HALTED").keys("space").misses("VIEW PAUSED").keys("j k j").sees("▸ 00:30")
}

func TestScreenEndsWithItsSession(t *testing.T) {
	m := openMarket(t, 100, 0.01)
	o := m.live()
	m.ended = true
	if o.wait(); !o.quit || !errors.Is(o.err, session.ErrEnded) {
		t.Errorf("quit %v with %v", o.quit, o.err)
	}
}

func TestIdleScreenIsNotRedrawn(t *testing.T) {
	o := openMarket(t, 100, 0.01).live()
	if o.View(); o.wait().frame == "" {
		t.Error("a poll that brought nothing asked for a new frame")
	}
}

func TestBellRingsOnlyForNewChosenEvents(t *testing.T) {
	o := openMarket(t, 100, 0.01).live()
	o.options.Bell = func(e record.Event) bool { return e.Kind == record.KindStale }
	entries := []journal.Entry{{Seq: 5, Record: record.Event{Kind: record.KindStale}}, {Seq: 6, Record: record.Event{Kind: record.KindGap}}}
	if !o.announce(entries, 4) || o.announce(entries, 5) {
		t.Error("want a ring for the new stale event, and none for an old one or a gap")
	}
}

func TestKeysActOnTheChosenSymbolBeforeItIsRead(t *testing.T) {
	m := newMarket(t)
	for i := range mostInFull + 1 {
		m.list(fmt.Sprint("COIN", i), 100, 0.01)
	}
	m.run(60, record.PhaseLive)
	o := m.live()
	if o.scene().Knows("COIN1USDT") {
		t.Fatal("every symbol was read in full")
	}
	_, read := o.Update(tea.KeyMsg{Type: tea.KeyTab})
	o.sees("PAPER   COIN0USDT").keys("b enter").run(read)
	o.sees("PAPER   COIN1USDT", "last 59 bars")
	if got := m.sent[0].Symbol; got != "COIN1USDT" {
		t.Errorf("bought %s", got)
	}
}

func TestSelectionStaysOnItsBarUntilTheViewIsLeft(t *testing.T) {
	m := openMarket(t, 100, 0.01)
	o := m.live().take(tea.MouseMsg{Button: tea.MouseButtonWheelDown}).sees("Forecast after 00:27", "esc newest")
	m.run(2, record.PhaseLive)
	o.wait().sees("Forecast after 00:27").keys("G").sees("▸ 00:00").keys("2 1").sees("Next bar")
}
