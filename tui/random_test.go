package tui

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"
	"github.com/muesli/termenv"

	"gptui/exchange"
	"gptui/journal/record"
)

// checkFrame fails unless the frame fills the terminal exactly, with nothing but colours and printable text.
func (o *operator) checkFrame(doing string) {
	o.tb.Helper()
	lines := strings.Split(o.View(), "\n")
	if len(lines) != o.height {
		o.tb.Fatalf("%s: %d lines at %dx%d", doing, len(lines), o.width, o.height)
	}
	for _, l := range lines {
		for _, sequence := range o.theme.sequences {
			l = strings.ReplaceAll(l, sequence, "")
		}
		l = strings.ReplaceAll(l, "\x1b[m", "")
		unfit := func(r rune) bool {
			return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) || o.theme.ascii && r > unicode.MaxASCII
		}
		if ansi.StringWidth(l) != o.width || strings.ContainsFunc(l, unfit) {
			o.tb.Fatalf("%s: at %dx%d, a line is %q", doing, o.width, o.height, l)
		}
	}
}

const awkward = "\x1b]0;title\a\x1b[2J\r\n\t\u009b31m\u202e 日本語 e\u0301 👩‍👩‍👧 \xff"

func TestRandomKeysAndSizes(t *testing.T) {
	seeds := pick(os.Getenv("GPTUI_LONG") == "", 3, 300)
	words := slices.Concat(slices.Sorted(maps.Keys(namedKeys)), strings.Split("123456jkgG?[]v/bsxfhcmadtnNe<>y0.-+popwA%日", ""), []string{"enter", "esc", "esc"})
	for seed := range uint64(seeds) {
		random, m := rand.New(rand.NewPCG(seed, 0)), newMarket(t)
		prices := [][2]float64{{0.00000001, 0.00000001}, {1_000_000, 0.01}, {1, 0.0001}}[seed%3]
		c := m.list("A"+awkward[:len(awkward)-1], prices[0], prices[1])
		m.commit()
		o := m.live()
		for step := range 300 {
			switch roll := random.IntN(30); {
			case step == 200:
				o = m.replay()
			case roll < 6:
				most := pick(roll < 2, 12, pick(roll < 5, 90, 220))
				o.resize(1+random.IntN(most), 1+random.IntN(most/3))
			case roll == 6:
				o.frame = ""
				o.theme = testTheme(termenv.Profile(random.IntN(4)), Options{Theme: "light", ASCII: random.IntN(2) == 0})
			case roll == 7:
				o.take(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(awkward), Paste: true})
				o.take(tea.MouseMsg{Button: tea.MouseButtonWheelDown})
			case roll == 8:
				m.report(c, pick(c.state == exchange.StateLive, exchange.StateStale, exchange.StateLive), awkward)
				must(t, m.Send(record.Command{Action: record.ActionNote, Symbol: c.name, Bar: m.now - exchange.Minute.Span(1), Text: awkward}))
			case roll == 9 && len(m.coins) == 1:
				m.list("B", 100, 0.01)
			case roll < 12:
				m.run(random.IntN(4), record.PhaseLive)
				o.wait()
			default:
				o.keys(words[random.IntN(len(words))])
			}
			o.checkFrame(fmt.Sprintf("seed %d, step %d", seed, step))
		}
	}
}

func TestEveryViewFitsTheSmallestSizes(t *testing.T) {
	o := tradingDay(t, 10).live()
	for _, script := range slices.Concat(toViews, toOthers) {
		o.keys("esc esc " + script)
		for _, width := range []int{1, 2, 5, 9, 14, 23} {
			for _, height := range []int{1, 2, 3, 4, 6, 11} {
				o.resize(width, height).checkFrame(script)
			}
		}
	}
}
