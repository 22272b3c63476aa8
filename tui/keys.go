package tui

import (
	"strconv"
	"strings"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"
)

type binding = key.Binding

// bind makes a binding. Label and does are how the help and the bottom line name it;
// a binding with no label is named by its neighbour.
func bind(label, does string, names ...string) binding {
	return key.NewBinding(key.WithKeys(names...), key.WithHelp(label, does))
}

// The key map.
var (
	keyQuit      = bind("q", "quit", "q")
	keyInterrupt = bind("", "", "ctrl+c")
	keyHelp      = bind("?", "help", "?")
	keyBack      = bind("esc", "back", "esc")
	keySymbol    = bind("tab", "symbol", "tab")
	keySymbolUp  = bind("", "", "shift+tab")
	keyDown      = bind("j/k", "move", "j", "down")
	keyUp        = bind("", "", "k", "up")
	keyPageDown  = bind("pgup/pgdn", "move a page", "pgdown", "ctrl+d")
	keyPageUp    = bind("", "", "pgup", "ctrl+u")
	keyTop       = bind("g/G", "top, bottom", "g")
	keyBottom    = bind("", "", "G")
	keyOpen      = bind("enter", "why", "enter")
	keyZoomOut   = bind("[ ]", "zoom", "[")
	keyZoomIn    = bind("", "", "]")
	keySheet     = bind("v", "next sheet", "v")
	keyLonger    = bind("+/-", "timeframe", "+", "=")
	keyShorter   = bind("", "", "-", "_")
	keyCursor    = bind("p", "price odds", "p")
	keyOrders    = bind("o", "orders", "o")
	keyWhy       = bind("w", "why", "w")
	keyFilter    = bind("/", "filter", "/")

	keyBuy     = bind("b/s", "ticket", "b")
	keySell    = bind("", "", "s")
	keyClose   = bind("x", "close", "x")
	keyFlatten = bind("f", "flatten", "f")
	keyHalt    = bind("h", "halt", "h")
	keyClear   = bind("c", "clear drawdown", "c")
	keyNote    = bind("m", "note", "m")
	keyAlert   = bind("A", "alert", "A")
	keyAdd     = bind("a", "add", "a")
	keyRemove  = bind("d", "remove", "d")

	keyPause    = bind("space", "pause", " ")
	keyStep     = bind("←─ ─→", "step", "right")
	keyStepBack = bind("", "", "left")
	keySlower   = bind("</>", "speed", "<", ",")
	keyFaster   = bind("", "", ">", ".")
	keySeek     = bind("t", "time", "t")
	keyJump     = bind("n/N", "jump", "n")
	keyJumpBack = bind("", "", "N")
	keyJumpKind = bind("e", "jump kind", "e")
	keyFirst    = bind("home/end", "first, last bar", "home")
	keyLast     = bind("", "", "end")

	keyConfirm   = bind("enter", "confirm", "enter")
	keyYes       = bind("y", "yes", "y", "Y")
	keyNo        = bind("n", "no", "n", "N", "q")
	keyField     = bind("tab", "next", "tab", "down")
	keyFieldUp   = bind("", "", "shift+tab", "up")
	keyLess      = bind("[ ]", "less, more", "[")
	keyMore      = bind("", "", "]")
	keyClearText = bind("ctrl+u", "clear", "ctrl+u")
)

// keyView numbers the views, of which there can be nine.
func keyView(views int) binding {
	return bind("1-"+strconv.Itoa(views), "change view", strings.Split("123456789"[:views], "")...)
}

// saying returns a binding under other words, for a place where it does something more particular.
func saying(b binding, does string) binding {
	b.SetHelp(b.Help().Key, does)
	return b
}

type keyGroup struct {
	title string
	keys  []binding
}

// keyGroups is the key map as the help shows it.
func keyGroups(views int) []keyGroup {
	return []keyGroup{
		{"Look", []binding{
			keyView(views), saying(keySymbol, "next symbol"), saying(keyDown, "move; so do arrows and the wheel"), keyPageDown, keyTop,
			saying(keyCursor, "price cursor: the chance of touching a price; so does a click"), saying(keyLonger, "longer, shorter bars on the chart"),
			saying(keyZoomOut, "zoom the chart"), saying(keyOpen, "why this bar traded or did not, or why this fill"),
			saying(keySheet, "next rule on the chart, order of the watchlist, sheet of the books, or book in why"),
			saying(keyFilter, "filter the events"), keyBack, saying(keyQuit, "quit, or detach"),
		}},
		{"Act, on paper", []binding{
			saying(keyBuy, "ticket to buy, to sell"), saying(keyOrders, "choose a position or an order: then enter amends it, x ends it, w explains it"),
			saying(keyClose, "close your position in this symbol, or settle a halted one"), saying(keyAlert, "set or remove a price alert"),
			saying(keyFlatten, "flatten every book"), saying(keyHalt, "halt or resume entries"),
			saying(keyClear, "clear a drawdown halt"), saying(keyNote, "note on the selected bar"),
			saying(keyAdd, "add a symbol"), saying(keyRemove, "remove this symbol"),
		}},
		{"Travel in time", []binding{
			saying(keyPause, "pause or resume the view; in a demo, the market"), saying(keyStep, "one bar back, forward"), saying(keySeek, "go to a time"),
			saying(keyJump, "jump forward, back"), saying(keyJumpKind, "choose what to jump to"), keyFirst,
			saying(keySlower, "slower, faster, in a replay or a demo"),
		}},
	}
}

// rowsOf is how far down a key moves a list.
func rowsOf(k tea.KeyMsg, height int) int {
	const allTheWay = 1 << 20
	page := max(height/2, 1)
	for _, move := range []struct {
		binding
		rows int
	}{{keyDown, 1}, {keyUp, -1}, {keyPageDown, page}, {keyPageUp, -page}, {keyBottom, allTheWay}, {keyTop, -allTheWay}} {
		if key.Matches(k, move.binding) {
			return move.rows
		}
	}
	return 0
}

// singly parts keys that arrived together, and so came as one message. A paste stays whole.
func singly(k tea.KeyMsg) (keys []tea.KeyMsg) {
	if k.Type != tea.KeyRunes || k.Paste || len(k.Runes) == 1 {
		return []tea.KeyMsg{k}
	}
	for _, r := range k.Runes {
		keys = append(keys, tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune{r}})
	}
	return keys
}
