package tui

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/lipgloss"

	"gptui/internal/page"
	"gptui/journal"
	"gptui/tui/canvas"
)

// Pick lets the operator choose one of some sessions, and returns its path, or nothing if they leave.
func Pick(ctx context.Context, sessions []journal.SessionInfo, options Options) (path string, err error) {
	p := &picker{sessions: sessions, zone: cmp.Or(options.Zone, time.UTC), theme: newTheme(lipgloss.DefaultRenderer(), options)}
	err = run(ctx, p)
	return p.chosen, err
}

type picker struct {
	sessions      []journal.SessionInfo // at least one
	zone          *time.Location
	theme         *theme
	at            int
	chosen        string
	width, height int
}

func (p *picker) Init() tea.Cmd { return nil }

func (p *picker) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		p.width, p.height = sizeOf(msg)
	case tea.MouseMsg:
		p.at += wheelRows[msg.Button]
	case tea.KeyMsg:
		switch {
		case key.Matches(msg, keyQuit, keyInterrupt, keyBack):
			return p, tea.Quit
		case key.Matches(msg, keyOpen) && p.sessions[p.at].Err == nil:
			p.chosen = p.sessions[p.at].Path
			return p, tea.Quit
		}
		for _, k := range singly(msg) {
			p.at += rowsOf(k, p.height)
		}
	}
	p.at = max(min(p.at, len(p.sessions)-1), 0)
	return p, nil
}

func (p *picker) View() string {
	var screen canvas.Canvas
	header, r := screen.Reset(p.width, p.height).CutTop(1)
	r, footer := r.CutBottom(1)
	header.Write(0, 0, badge("REPLAY", warn), plain.Text("  Choose a session"))
	footer.Write(1, 0, hintLine([]binding{saying(keyOpen, "replay"), keyDown, keyQuit}, footer.W-1)...)

	columns := []column{
		{title: "session", left: true}, {title: "mode", left: true, spare: 2}, {title: "symbols", left: true, spare: 4}, {title: "bar", spare: 5},
		{title: "from", left: true, spare: 7}, {title: "until, " + time.Now().In(p.zone).Format("MST"), left: true, spare: 1},
		{title: "bars", spare: 6}, {title: "main net", spare: 3},
	}
	selected := p.sessions[p.at]
	detail := card{title: titled(selected.Name), lines: paragraph(dim.Text(selected.Path), r.W)}
	if selected.Err != nil {
		detail.lines = paragraph(bad.Text(selected.Err.Error()), r.W)
	}
	stack(r, card{title: titled("Sessions"), plotRows: 2, plot: func(r region) { list(r, columns, len(p.sessions), p.at, p.row) }}, detail)
	return screen.Encode(p.theme.begin, p.theme.glyph)
}

func (p *picker) row(i int) line {
	s, row := p.sessions[i], make(line, 8)
	row[0], row[1] = plain.Text(s.Name), bad.Text("unreadable")
	if s.Err != nil {
		return row
	}
	symbols := strings.Join(s.Symbols, " ")
	if len(s.Symbols) > 2 {
		symbols = s.Symbols[0] + " and " + page.Count(len(s.Symbols)-1) + " more"
	}
	row[1] = dim.Text(string(s.Header.Mode) + pick(s.Header.Simulated, ", sim", "") + pick(s.Held, ", running", ""))
	row[2], row[3], row[6] = plain.Text(symbols), dim.Text(s.Header.Interval.String()), plain.Text(page.Count(s.Bars))
	if s.Bars > 0 {
		const layout = "2006-01-02 15:04"
		row[4], row[5] = dim.Text(s.First.UTC().In(p.zone).Format(layout)), plain.Text(s.Last.UTC().In(p.zone).Format(layout))
	}
	if len(s.Books) > 0 {
		row[7] = signedMoney(s.Books[0].Net.Float(), s.Books[0].Capital.Float())
	}
	return row
}
