package tui

import (
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"gptui/tui/canvas"
)

type (
	region = canvas.Region
	span   = canvas.Span
	line   = canvas.Line
)

// cardMargin is the width that a card's border and padding take.
const cardMargin = 4

// card is a titled box: lines of text, and under them a plot that takes any spare height.
type card struct {
	title  line
	aside  line      // at the right of the top border, if it fits
	footer line      // in the bottom border, if it fits
	keys   []binding // at the left of the bottom border, where they come before the footer
	// heading is a table's, set in the top border to save a row. The title covers its first column.
	heading line
	lines   []line
	plot    func(region)
	// plotRows is the least height of the plot.
	plotRows int
	border   canvas.Color // zero: faint
}

func titled(title string) line { return line{accent.Bold(title)} }

func (c card) height() int { return 2 + len(c.lines) + c.plotRows }

func (c card) draw(r region) {
	if r.H < 2 || r.W < cardMargin {
		return
	}
	style := canvas.Style{Fg: faint}
	if c.border != plain {
		style.Fg = c.border
	}
	right, bottom := r.W-1, r.H-1
	for x := 1; x < right; x++ {
		r.Set(x, 0, "─", style)
		r.Set(x, bottom, "─", style)
	}
	for y := 1; y < bottom; y++ {
		r.Set(0, y, "│", style)
		r.Set(right, y, "│", style)
	}
	r.Set(0, 0, "╭", style)
	r.Set(right, 0, "╮", style)
	r.Set(0, bottom, "╰", style)
	r.Set(right, bottom, "╯", style)

	edges := r.Sub(1, 0, r.W-2, r.H)
	x := 1
	for i, s := range c.heading {
		if i > 1 && strings.TrimSpace(s.Text) != "" {
			edges.Write(x-1, 0, padded(line{s})...)
		}
		x += canvas.Width(s.Text)
	}
	end := edges.Write(0, 0, padded(c.title)...)
	if width := c.aside.Width(); width > 0 && end+width+3 <= edges.W {
		edges.WriteRight(0, padded(c.aside)...)
	}
	end = 0
	if keys := hintLine(c.keys, edges.W-1); keys != nil {
		end = edges.Write(0, bottom, append(line{spaces(1)}, keys...)...)
	}
	if width := c.footer.Width(); width > 0 && end+width+2 <= edges.W {
		edges.WriteRight(bottom, padded(c.footer)...)
	}

	text, plot := r.Sub(2, 1, r.W-cardMargin, r.H-2).CutTop(len(c.lines))
	text.WriteLines(c.lines)
	if c.plot != nil && plot.H > 0 {
		c.plot(plot)
	}
}

func padded(l line) line { return slices.Concat(line{plain.Text(" ")}, l, line{plain.Text(" ")}) }

// paragraph wraps text to the inside of a card of the given width.
func paragraph(text span, width int) []line { return canvas.Wrap(text, width-cardMargin) }

func stackHeight(cards []card) int {
	height := 0
	for _, c := range cards {
		height += c.height()
	}
	return height
}

// stack fills r with cards from the top. It drops the last ones until the rest fit, and
// shares spare rows among the plots by their least heights, or gives them to the last card.
func stack(r region, cards ...card) {
	for len(cards) > 1 && stackHeight(cards) > r.H {
		cards = cards[:len(cards)-1]
	}
	spare, plotRows := r.H-stackHeight(cards), 0
	for _, c := range cards {
		plotRows += c.plotRows
	}
	for i, c := range cards {
		extra := spare
		if i < len(cards)-1 {
			extra = spare * c.plotRows / max(plotRows, 1)
		}
		spare, plotRows = spare-extra, plotRows-c.plotRows
		var box region
		box, r = r.CutTop(c.height() + extra)
		c.draw(box)
	}
}

// board lays cards out in columns, and scrolls when they are taller than the screen.
type board struct{ scroll int }

// leastColumn is the narrowest that a board's columns get while there are several.
const leastColumn = 40

// layOut shows the columns that build makes for a given width. If count of them do not fit
// side by side, it shows them one under another.
func (b *board) layOut(r region, count int, build func(width int) [][]card) {
	if r.W < count*leastColumn {
		count = 1
	}
	columns := build(r.W / count)
	if count == 1 {
		columns = [][]card{slices.Concat(columns...)}
	}
	height := r.H
	for _, column := range columns {
		height = max(height, stackHeight(column))
	}
	b.scroll = min(b.scroll, height-r.H)
	for i, column := range columns {
		left, right := i*r.W/count, (i+1)*r.W/count
		stack(r.Sub(left, -b.scroll, right-left, height), column...)
	}
	if height > r.H {
		thumb := max(r.H*r.H/height, 1)
		top := b.scroll * (r.H - thumb) / (height - r.H)
		for y := range thumb {
			r.Set(r.W-1, top+y, "┃", canvas.Style{Fg: accent})
		}
	}
}

func (b *board) move(_ *scene, rows int) reaction {
	b.scroll = max(b.scroll+rows, 0)
	return reaction{}
}

func (b *board) press(*scene, tea.KeyMsg) reaction { return reaction{} }

func (b *board) hints(*scene) []binding { return []binding{saying(keyDown, "scroll")} }

// overlay draws a card in the middle of r, over a dimmed screen.
func overlay(r region, width int, c card) {
	r.Dim(faint, innerBand, outerBand)
	height := min(c.height(), r.H)
	box := r.Sub((r.W-width)/2, (r.H-height)/2, width, height)
	box.Fill(plain)
	c.border = accent
	c.draw(box)
}
