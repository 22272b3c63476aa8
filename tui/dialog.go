package tui

import (
	"slices"
	"strings"

	caret "github.com/charmbracelet/bubbles/cursor"
	"github.com/charmbracelet/bubbles/key"
	"github.com/charmbracelet/bubbles/textinput"
	tea "github.com/charmbracelet/bubbletea"

	"gptui/journal/record"
	"gptui/tui/canvas"
)

const dialogWidth = 64

// confirmation asks before it sends a command.
type confirmation struct {
	title, text string
	command     record.Command
}

func (c *confirmation) hints() []binding { return []binding{keyYes, keyNo} }

func (c *confirmation) press(_ *scene, k tea.KeyMsg) reaction {
	if key.Matches(k, keyYes) {
		return reaction{close: true, commands: []record.Command{c.command}}
	}
	return reaction{close: key.Matches(k, keyNo)}
}

func (c *confirmation) draw(r region, _ *scene) {
	width := min(dialogWidth, r.W)
	overlay(r, width, card{title: titled(c.title), lines: paragraph(plain.Text(c.text), width), footer: hintLine(c.hints(), width)})
}

// field is a line of text being edited.
type field struct{ textinput.Model }

func newField(mostRunes int) field {
	f := field{textinput.New()}
	f.CharLimit = mostRunes
	f.Cursor.SetMode(caret.CursorStatic)
	f.Focus()
	return f
}

func (f *field) press(k tea.KeyMsg) { f.Model, _ = f.Update(k) }

func (f *field) text() string { return strings.TrimSpace(f.Value()) }

// line shows the text and its caret in width cells.
func (f *field) line(width int) line {
	runes := []rune(f.Value())
	before, after := runes[:f.Position()], runes[f.Position():]
	before = before[max(len(before)-max(width, 0), 0):]
	for len(before) > 0 && canvas.Width(string(before)) >= width {
		before = before[1:]
	}
	return line{plain.Text(string(before)), accent.Text("▏"), plain.Text(string(after))}
}

// prompt asks for one line of text.
type prompt struct {
	title, hint string
	field       field
	accept      func(text string) (reaction, error) // never given an empty text
	problem     error
}

func newPrompt(title, hint string, accept func(string) (reaction, error)) *prompt {
	return &prompt{title: title, hint: hint, field: newField(2 * record.MaxNoteBytes), accept: accept}
}

func (p *prompt) hints() []binding { return []binding{keyConfirm, keyClearText} }

func (p *prompt) press(_ *scene, k tea.KeyMsg) reaction {
	p.problem = nil
	if !key.Matches(k, keyConfirm) {
		p.field.press(k)
		return reaction{}
	}
	var accepted reaction
	if text := p.field.text(); text != "" {
		if accepted, p.problem = p.accept(text); p.problem != nil {
			return reaction{}
		}
	}
	accepted.close = true
	return accepted
}

func (p *prompt) draw(r region, _ *scene) {
	width := min(dialogWidth, r.W)
	lines := slices.Concat([]line{p.field.line(width - cardMargin), nil}, paragraph(dim.Text(p.hint), width))
	if p.problem != nil {
		lines = append(lines, paragraph(bad.Text(p.problem.Error()), width)...)
	}
	overlay(r, width, card{title: titled(p.title), lines: lines})
}
