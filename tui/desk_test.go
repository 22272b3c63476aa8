package tui

import (
	"math"
	"regexp"
	"strings"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"gptui/exchange"
	"gptui/internal/page"
	"gptui/journal/record"
	"gptui/risk"
)

func (m *market) manual() *risk.Book { return m.books.Books()[2] }

func (m *market) lastSent() record.Command { return m.sent[len(m.sent)-1] }

func TestPositionsAndOrdersAreAmendedAndEndedInPlace(t *testing.T) {
	m := openMarket(t, 100, 0.01)
	o := m.live().resize(80, 24).keys("b tab 2 tab 80 tab 130 enter b up 90 tab tab 1 enter")
	o.sees("long", "80.00", "130.00", "limit", "90.00", "waits", "at risk")

	o.keys("o enter 85 tab ctrl+u enter")
	if exits := m.manual().Position("BTCUSDT").Exits; exits.Stop != 85 || exits.Target != 0 || exits.Until == 0 {
		t.Errorf("the exits are %+v", exits)
	}
	o.keys("w").sees("you placed a ticket", "stop at 80.00").keys("esc j enter 88 enter")
	if c := m.lastSent(); c.Action != record.ActionAmend || c.Ticket.Price != 88 {
		t.Errorf("sent %+v", c)
	}
	o.keys("x").sees("is cancelled").misses("88.00")
	if len(m.manual().Positions) != 1 {
		t.Error("cancelling the order closed the position")
	}
	o.keys("o x").sees("Positions none").keys("5 enter").sees("you closed it", "you moved it: stop at 85.00", "you removed the target")
}

func TestAKeyMeantForAnOrderThatHasFilledClosesNothing(t *testing.T) {
	m := openMarket(t, 100, 0.01)
	o := m.live().keys("b up 1% tab tab 1 tab 50 enter o")
	m.coins[0].price *= 0.98
	m.run(1, record.PhaseLive)
	o.wait().keys("x").sees("has ended")
	m.wantSent(record.ActionTicket)
}

func TestLettersInATicketDoNotChangeItsSide(t *testing.T) {
	m := openMarket(t, 100, 0.01)
	m.live().keys("b tab 500 space usdt tab 1.5 space sigma tab 2r tab tab breaks space out enter")
	if c := m.lastSent(); !c.Ticket.Quantity.IsPositive() || c.Ticket.Stop == 0 || c.Text != "breaks out" {
		t.Errorf("sent %+v", c)
	}
}

func TestAStopEntryCanBeTypedWordFirst(t *testing.T) {
	m := openMarket(t, 100, 0.01)
	m.live().keys("b up s top space +1% enter")
	if got := m.lastSent().Ticket; !got.Quantity.IsPositive() || got.Type != risk.Stop {
		t.Errorf("sent %+v", got)
	}
}

func TestAnEntryUnderTheStopGetsAStopOfItsOwn(t *testing.T) {
	m := openMarket(t, 100, 0.01)
	m.live().keys("b tab 1 tab 1% enter b up -2%").sees("opens a new one").keys("enter")
	if got := m.lastSent().Ticket; got.Type != risk.Limit || got.Stop == 0 || got.Stop >= got.Price {
		t.Errorf("sent %+v", got)
	}
}

func TestASplitIsNoFallOfTheDay(t *testing.T) {
	m := openMarket(t, 100, 0.01)
	m.run(24*60, record.PhaseLive)
	must(t, m.Send(record.Command{Action: record.ActionSplit, Symbol: "BTCUSDT", NewPerOld: 4}))
	m.coins[0].price /= 4
	m.run(1, record.PhaseLive)
	if moved, known := m.live().scene().dayChange(); !known || math.Abs(moved) > 0.1 {
		t.Errorf("the day's change is %v", moved)
	}
}

func TestBracketsStepAField(t *testing.T) {
	m := openMarket(t, 100, 0.01)
	m.live().keys("b ] ]").sees("12h").keys("tab tab ]").sees("3 sigma").keys("[ [ [ enter")
	if got := m.lastSent().Ticket; got.Hold != 12*time.Hour || got.Stop != 0 {
		t.Errorf("got %+v", got)
	}
}

func TestThePriceCursorReadsOddsAndPlacesOrdersAndAlerts(t *testing.T) {
	m := openMarket(t, 100, 0.01)
	c := m.coins[0]
	price := math.Round(c.price * 0.98)
	hour := c.forecast.Over(60)
	o := m.live().keys("p " + page.Fixed(price, 0)).sees(" " + chance(hour.Touch(math.Log(price/c.price))) + " ")
	o.keys("A esc").sees("alert ╌").keys("p " + page.Fixed(price, 0) + " b enter")
	if got := m.lastSent().Ticket; got.Type != risk.Limit || got.Price != price || m.sent[0].Ticket.Price != price {
		t.Errorf("sent %+v", m.sent)
	}
	o.keys("A none enter")
	m.wantSent(record.ActionAlert, record.ActionTicket, record.ActionDropAlert)

	o.View()
	o.take(tea.MouseMsg{X: 10, Y: 3, Button: tea.MouseButtonLeft})
	if cursor, open := o.dialog.(*priceCursor); !open || o.look.scale.Step(cursor.price, 1) > 2 {
		t.Errorf("a click near the top gave %+v", o.dialog)
	}
}

func TestLongerTimeframesJoinHistoryToTheSessionAndFollowIt(t *testing.T) {
	m := newMarket(t)
	c := m.list("BTC", 100, 0.01)
	m.run(130, record.PhaseLive)
	old := exchange.Bar{OpenTime: epoch.Add(-time.Hour), Open: 90, High: 99, Low: 77, Close: 99}
	m.pending = append(m.pending, record.History{Time: m.now, Symbol: c.name, Interval: exchange.Hour, Bars: []exchange.Bar{old}})
	m.commit()
	o := m.live().keys("+ + +").sees("[1h]")
	m.run(60, record.PhaseLive)
	want := append([]exchange.Bar{old}, exchange.Aggregate(o.wait().scene().symbol.RecentBars(190), exchange.Minute, exchange.Hour)...)
	for name, seen := range map[string]*operator{"live": o, "a replay": m.replay().keys("end + + +")} {
		got := seen.scene().Candles.Bars
		if len(got) != len(want) {
			t.Fatalf("%s has %d candles, want %d", name, len(got), len(want))
		}
		for i := range want {
			if got[i].OpenTime != want[i].OpenTime || got[i].Low != want[i].Low || got[i].Close != want[i].Close {
				t.Errorf("%s: candle %d is %+v, want %+v", name, i, got[i], want[i])
			}
		}
	}
}

func TestARuleIsDrawnAndExplainedOnAnyBar(t *testing.T) {
	m := newMarket(t, func(s *record.Settings) {
		policy := risk.DefaultPolicy("mine")
		policy.Role, policy.Long = risk.RoleRule, "close > sma(close, 3) and rsi(close, 5) < 70"
		s.Books["mine"] = policy
	})
	m.list("BTC", 100, 0.01)
	m.run(30, record.PhaseLive)
	o := m.live()
	m.run(2, record.PhaseLive)
	bars := o.wait().scene().symbol.RecentBars(5)
	mean := func(last int) float64 { return (bars[last].Close + bars[last-1].Close + bars[last-2].Close) / 3 }
	o.sees("mine  sma(close, 3) "+page.Fixed(mean(4), 2), "rsi(close, 5)")
	o.keys("j j enter").sees("Why 00:29 mine", "long close > sma(close, 3)")
	if got := o.scene().Explanation.Rule[0].Parts[3]; got.Text != "sma(close, 3)" || math.Abs(got.Value-mean(2)) > 1e-9 {
		t.Errorf("got %+v, want %v", got, mean(2))
	}
	o.keys("esc v").misses("sma(close, 3)")
}

func TestSymbolsAreCompleted(t *testing.T) {
	m := openMarket(t, 100, 0.01)
	o := m.live()
	for typed, want := range map[string]string{"eth": "ETHUSDT", "eth tab": "ETHFIUSDT", "eth/btc": "ETHBTC", "new": "NEW"} {
		if o.keys("esc a " + typed + " enter"); m.lastSent().Symbol != want {
			t.Errorf("%s asks for %s", typed, m.lastSent().Symbol)
		}
	}
}

func TestTheWatchlistSortsByTheDaysChange(t *testing.T) {
	m := newMarket(t)
	a, b := m.list("A", 100, 0.01), m.list("B", 100, 0.01)
	m.run(1, record.PhaseLive)
	then := b.price
	m.now, a.price, b.price = m.now.Add(1439*time.Minute), 50, 200
	m.run(1, record.PhaseLive)
	o := m.live().keys("2 v").sees("by the day's change", change(b.price/then-1).Text)
	if !regexp.MustCompile(`(?s)  BUSDT .*▸ AUSDT`).MatchString(o.screen()) {
		t.Errorf("B is not first:\n%s", o.screen())
	}
}

type dial struct{ speed float64 }

func (d *dial) SetSpeed(speed float64) error { d.speed = speed; return nil }
func (d *dial) Speed() float64               { return d.speed }

func TestAPracticeMarketWaitsForTheOperator(t *testing.T) {
	m, pace := openMarket(t, 100, 0.01), &dial{60}
	o := m.live()
	o.pacer = &pacer{Pace: pace}
	for _, step := range []struct {
		keys string
		want float64
	}{{"space", 0}, {"space", 60}, {"> >", 300}, {"<", 120}, {"b", 0}, {"enter", 120}, {"space b esc", 0}, {">", 300}} {
		if o.keys(step.keys); pace.speed != step.want {
			t.Fatalf("after %q the speed is %v, want %v", step.keys, pace.speed, step.want)
		}
	}
	m.coins[0].price *= 0.9
	m.run(1, record.PhaseLive)
	o.wait().sees("PAUSED", "(stop;")
}

func TestTheDeskNeverVouchesForBandsThatAreInDoubt(t *testing.T) {
	m := newMarket(t)
	c := m.list("BTC", 100, 0.01)
	m.run(260, record.PhaseLive)
	m.now = m.now.Add(time.Hour)
	m.run(1, record.PhaseLive)
	o := m.live().sees("Bands unsure after a break").keys("3").sees("do not trust the present").keys("1 b").sees("Do not trust these odds")
	m.report(c, exchange.StateStale, "no data")
	m.commit()
	o.keys("esc").sees("STALE FEED", "gate prices have stopped", "Bands out of date").misses("fresh")
}

func TestAJumpThatLooksLikeASplitIsAnswered(t *testing.T) {
	m := openMarket(t, 100, 0.01)
	m.report(m.coins[0], exchange.StateHalted, "held")
	m.pending = append(m.pending, record.Event{Time: m.now, Kind: record.KindHalt, Symbol: "BTCUSDT", Cause: record.CauseUnitsChanged, Particulars: record.Particulars{Value: 10}})
	m.commit()
	m.live().sees("WAS BTCUSDT SPLIT?").keys("x").sees("become 10").keys("10 enter")
	if c := m.lastSent(); c.Action != record.ActionSplit || c.NewPerOld != 10 {
		t.Errorf("sent %+v", c)
	}
}

func TestTinyPricesAndDearCurrenciesKeepTheirDigits(t *testing.T) {
	m := newMarket(t, func(s *record.Settings) { s.Capital = 20 })
	m.list("PEPE", 0.0000001234, 0.0000000001)
	m.run(30, record.PhaseLive)
	o := m.live().keys("b tab 50% enter 1").sees("-0.01")
	for _, size := range [][2]int{{80, 24}, {110, 34}, {120, 40}} {
		for _, script := range []string{"1", "enter", "2", "5 v", "b", "p"} {
			screen := o.resize(size[0], size[1]).keys("esc " + script).screen()
			for l := range strings.SplitSeq(screen, "\n") {
				if regexp.MustCompile(`0\.0000\d*…`).MatchString(l) {
					t.Errorf("%v, %s: a price is cut off in %s", size, script, l)
				}
			}
		}
	}
}
