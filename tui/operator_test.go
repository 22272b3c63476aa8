package tui

import (
	"io"
	"strings"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"
	"github.com/muesli/termenv"
)

// operator sits at a model, and runs each command to its end before the next key.
type operator struct {
	tb testing.TB
	*model
	timers []tea.Msg
	quit   bool
}

func testTheme(profile termenv.Profile, options Options) *theme {
	renderer := lipgloss.NewRenderer(io.Discard)
	renderer.SetColorProfile(profile)
	return newTheme(renderer, options)
}

func sitAt(m *market, desk Session) *operator {
	o := &operator{tb: m.tb, model: newModel(m.reader, desk, Options{}, testTheme(termenv.Ascii, Options{}))}
	o.after = func(_ time.Duration, msg tea.Msg) tea.Cmd {
		o.timers = append(o.timers, msg)
		return nil
	}
	o.run(o.Init())
	return o.resize(120, 40)
}

func (m *market) live() *operator   { return sitAt(m, m) }
func (m *market) replay() *operator { return sitAt(m, nil) }

func (o *operator) run(cmd tea.Cmd) {
	if cmd == nil {
		return
	}
	switch msg := cmd().(type) {
	case tea.BatchMsg:
		for _, cmd := range msg {
			o.run(cmd)
		}
	case tea.QuitMsg:
		o.quit = true
	default:
		o.take(msg)
	}
}

func (o *operator) take(msg tea.Msg) *operator {
	_, cmd := o.Update(msg)
	o.run(cmd)
	return o
}

// wait lets each timer that is set go off.
func (o *operator) wait() *operator {
	due := o.timers
	o.timers = nil
	for _, msg := range due {
		o.take(msg)
	}
	return o
}

func (o *operator) resize(width, height int) *operator {
	return o.take(tea.WindowSizeMsg{Width: width, Height: height})
}

var namedKeys = map[string]tea.KeyType{
	"enter": tea.KeyEnter, "esc": tea.KeyEsc, "tab": tea.KeyTab, "shift+tab": tea.KeyShiftTab, "space": tea.KeySpace,
	"left": tea.KeyLeft, "right": tea.KeyRight, "up": tea.KeyUp, "down": tea.KeyDown, "home": tea.KeyHome, "end": tea.KeyEnd,
	"pgup": tea.KeyPgUp, "pgdown": tea.KeyPgDown, "backspace": tea.KeyBackspace, "ctrl+u": tea.KeyCtrlU,
}

// keys presses each word of a script: a key's name, or else its letters. A live screen polls after each.
func (o *operator) keys(script string) *operator {
	for word := range strings.FieldsSeq(script) {
		k := tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(word)}
		if named, found := namedKeys[word]; found {
			k = tea.KeyMsg{Type: named, Runes: pick(named == tea.KeySpace, []rune{' '}, nil)}
		}
		if o.take(k); o.live != nil {
			o.wait()
		}
	}
	return o
}

func (o *operator) screen() string { return ansi.Strip(o.View()) }

func (o *operator) sees(wanted ...string) *operator {
	o.tb.Helper()
	for _, text := range wanted {
		if !strings.Contains(o.screen(), text) {
			o.tb.Fatalf("%q is not on the screen:\n%s", text, o.screen())
		}
	}
	return o
}

func (o *operator) misses(text string) *operator {
	o.tb.Helper()
	if strings.Contains(o.screen(), text) {
		o.tb.Fatalf("%q is on the screen:\n%s", text, o.screen())
	}
	return o
}
