// Package page lays out a result as notes, tables and plots, and prints it as plain
// text or as one self-contained HTML file. Every string stays text in both.
package page

import (
	"fmt"
	"io"
	"strings"

	"github.com/charmbracelet/lipgloss"

	"gptui/internal/text"
)

// width is the columns that prose and plots take in a terminal.
const width = 80

// Page is a titled result with its conclusions on top.
type Page struct {
	Title    string
	Verdict  []string
	Sections []Section
}

// Section is a heading and what stands under it.
type Section struct {
	Title  string
	Blocks []Block
}

// Block is a Note, a Table, a Plot or a HeatMap.
type Block interface {
	// Text returns the block as whole lines.
	Text() string
	view() blockView
}

// Add appends a section.
func (p *Page) Add(title string, blocks ...Block) {
	p.Sections = append(p.Sections, Section{title, blocks})
}

// WriteText prints the page without colour or escape codes.
func (p Page) WriteText(w io.Writer) error {
	parts := []string{Note(p.Title).Text()}
	for _, line := range p.Verdict {
		parts = append(parts, Note(line).Text())
	}
	for _, section := range p.Sections {
		title := "── " + text.Printable(section.Title) + " "
		heading := title + strings.Repeat("─", max(width-lipgloss.Width(title), 0)) + "\n"
		for _, block := range section.Blocks {
			if lines := block.Text(); lines != "" {
				parts, heading = append(parts, heading+lines), ""
			}
		}
	}
	_, err := io.WriteString(w, strings.Join(parts, "\n"))
	return err
}

// InHTML makes a block that a terminal leaves out, and so need not pay for.
type InHTML func() Block

// Text is empty.
func (InHTML) Text() string { return "" }

func (block InHTML) view() blockView { return block().view() }

// InTerminal is a block that an HTML page leaves out.
type InTerminal struct{ Block }

func (InTerminal) view() blockView { return blockView{} }

// Note is a paragraph.
type Note string

// Notef formats a Note.
func Notef(format string, args ...any) Note { return Note(fmt.Sprintf(format, args...)) }

// Text wraps the note between words.
func (n Note) Text() string { return wrap(string(n), "") }

func wrap(words, indent string) string {
	var out strings.Builder
	out.WriteString(indent)
	column := 0
	for word := range strings.FieldsSeq(text.Printable(words)) {
		size := lipgloss.Width(word)
		if column > 0 && len(indent)+column+1+size > width {
			out.WriteString("\n" + indent)
			column = 0
		} else if column > 0 {
			out.WriteByte(' ')
			column++
		}
		out.WriteString(word)
		column += size
	}
	return out.String() + "\n"
}

// Table is rows under a head. Its first Labels columns are words, set left; the rest are set right.
type Table struct {
	Labels int
	Head   []string
	Rows   [][]string
	// Remarks are words of any length that stand under some of the rows.
	Remarks map[int]string
}

// NewTable starts a table with the given number of label columns.
func NewTable(labels int, head ...string) *Table { return &Table{Labels: labels, Head: head} }

// Add appends a row, which is no longer than the head.
func (t *Table) Add(cells ...string) { t.Rows = append(t.Rows, cells) }

// Remark puts words, if there are any, under the last row.
func (t *Table) Remark(words string) {
	if t.Remarks == nil {
		t.Remarks = map[int]string{}
	}
	t.Remarks[len(t.Rows)-1] = words
}

func (t *Table) widths() []int {
	widths := make([]int, len(t.Head))
	for _, row := range append([][]string{t.Head}, t.Rows...) {
		for i, cell := range row {
			widths[i] = max(widths[i], lipgloss.Width(text.Printable(cell)))
		}
	}
	return widths
}

// Text aligns the columns.
func (t *Table) Text() string {
	var out strings.Builder
	widths := t.widths()
	for at, row := range append([][]string{t.Head}, t.Rows...) {
		cells := make([]string, len(row))
		for i, cell := range row {
			cell = text.Printable(cell)
			gap := strings.Repeat(" ", widths[i]-lipgloss.Width(cell))
			if cells[i] = gap + cell; i < t.Labels {
				cells[i] = cell + gap
			}
		}
		out.WriteString(strings.TrimRight(strings.Join(cells, "  "), " ") + "\n")
		if remark := t.Remarks[at-1]; remark != "" {
			out.WriteString(wrap(remark, "  "))
		}
	}
	return out.String()
}
