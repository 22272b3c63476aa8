package canvas

import (
	"fmt"
	"iter"
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"gptui/internal/text"
)

// Span is text in one style.
type Span struct {
	Text string
	Style
}

// Text returns s in this colour.
func (c Color) Text(s string) Span { return Span{s, Style{Fg: c}} }

// Textf formats text in this colour.
func (c Color) Textf(format string, args ...any) Span { return c.Text(fmt.Sprintf(format, args...)) }

// Bold returns s in this colour and in bold.
func (c Color) Bold(s string) Span { return Span{s, Style{Fg: c, Bold: true}} }

// Line is one row of text.
type Line []Span

// Width is the number of cells that the line takes.
func (l Line) Width() int {
	width := 0
	for _, span := range l {
		width += Width(span.Text)
	}
	return width
}

// Width is the number of cells that s takes.
func Width(s string) int {
	width := 0
	for _, w := range clusters(s) {
		width += w
	}
	return width
}

// clusters yields the visible grapheme clusters of s, made printable, and their widths.
func clusters(s string) iter.Seq2[string, int] {
	return func(yield func(string, int) bool) {
		for s != "" {
			cluster, width := s[:1], 1
			shown := cluster
			if s[0] < ' ' || s[0] > '~' || len(s) > 1 && s[1] >= utf8.RuneSelf {
				cluster, width = ansi.FirstGraphemeCluster(s, ansi.GraphemeWidth)
				if shown = text.Printable(cluster); shown != cluster {
					shown, width = " ", 1
				}
			}
			s = s[len(cluster):]
			if width > 0 && !yield(shown, min(width, 2)) {
				return
			}
		}
	}
}

// Write draws spans from x, y and returns the column after them. What does not fit ends in an ellipsis.
func (r Region) Write(x, y int, spans ...Span) int {
	for _, span := range spans {
		for glyph, width := range clusters(span.Text) {
			if x+width > r.W {
				if strings.TrimSpace(span.Text) != "" {
					r.Set(r.W-1, y, "…", span.Style)
				}
				return r.W
			}
			if width == 1 {
				r.Set(x, y, glyph, span.Style)
			} else if r.holds(x, y) && r.holds(x+1, y) {
				r.Set(x+1, y, "", span.Style)
				r.Set(x, y, glyph, span.Style)
				r.at(x+1, y).covered = true
			}
			x += width
		}
	}
	return x
}

// WriteRight draws spans so that they end at the right edge.
func (r Region) WriteRight(y int, spans ...Span) {
	r.Write(max(r.W-Line(spans).Width(), 0), y, spans...)
}

// WriteLines draws lines from the top.
func (r Region) WriteLines(lines []Line) {
	for y, line := range lines[:min(len(lines), r.H)] {
		r.Write(0, y, line...)
	}
}

// Wrap breaks a span into lines of at most width cells, at spaces where it can.
func Wrap(span Span, width int) []Line {
	var lines []Line
	// A break after a hyphen would part a loss from its sign.
	const unbreaking = "\u2011"
	whole := strings.ReplaceAll(text.Printable(span.Text), "-", unbreaking)
	for row := range strings.SplitSeq(ansi.Wrap(whole, max(width, 1), ""), "\n") {
		lines = append(lines, Line{{strings.ReplaceAll(row, unbreaking, "-"), span.Style}})
	}
	return lines
}
