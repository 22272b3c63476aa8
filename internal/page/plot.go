package page

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/charmbracelet/lipgloss"

	"gptui/internal/text"
)

// Plot draws series on shared axes, later ones on top. Points that are not finite are left out.
type Plot struct {
	Title  string
	Series []Series
	// XLabel writes a place on the x axis; nil writes the number.
	XLabel func(x float64) string
	// Log gives equal ratios equal heights. It suits values that span a factor of five or more.
	Log bool
	// Rows is the height in a terminal. With none, the plot appears only in HTML.
	Rows int
}

// Series is one set of points. X rises, except where each point stands apart.
type Series struct {
	Name  string // for the legend; may be empty
	Style Style
	X, Y  []float64
	Upper []float64 // of a Band, whose lower edge is Y
}

// Add appends a point.
func (s *Series) Add(x, y float64) { s.X, s.Y = append(s.X, x), append(s.Y, y) }

// Style is how a series is drawn.
type Style string

// The styles.
const (
	Line    Style = "line"
	Dots    Style = "dots"
	Band    Style = "band"
	Columns Style = "columns" // from zero
	Guide   Style = "guide"   // a faint line to compare with
	// These mark points as Dots does, for entries and exits.
	Ups     Style = "ups"
	Downs   Style = "downs"
	Crosses Style = "crosses"
)

// marks are the styles' characters. Lines take theirs in turn.
var marks = map[Style]rune{Dots: 'o', Band: '░', Columns: '█', Guide: '┄', Ups: '▲', Downs: '▼', Crosses: '×'}

// Level is a Guide at height y.
func Level(name string, y, fromX, toX float64) Series {
	return Series{Name: name, Style: Guide, X: []float64{fromX, toX}, Y: []float64{y, y}}
}

// Steps returns n places on an axis.
func Steps(first, step float64, n int) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = first + float64(i)*step
	}
	return x
}

// axis is the range of one coordinate.
type axis struct{ lo, hi float64 }

func (a *axis) cover(values ...float64) {
	for _, v := range values {
		if finite(v) {
			a.lo, a.hi = min(a.lo, v), max(a.hi, v)
		}
	}
}

func (a axis) share(v float64) float64 { return (v - a.lo) / (a.hi - a.lo) }

func (a axis) at(share float64) float64 { return a.lo + share*(a.hi-a.lo) }

func (a axis) widened() axis {
	if a.lo > a.hi {
		return axis{0, 1}
	}
	if a.lo == a.hi {
		margin := max(1, math.Abs(a.lo)/100)
		return axis{a.lo - margin, a.hi + margin}
	}
	return a
}

func (p Plot) axes() (x, y axis) {
	x = axis{math.Inf(1), math.Inf(-1)}
	y = x
	for _, s := range p.Series {
		x.cover(s.X...)
		y.cover(s.Y...)
		y.cover(s.Upper...)
		if s.Style == Columns {
			y.cover(0)
		}
	}
	return x.widened(), y.widened()
}

func (p Plot) xLabel(x float64) string {
	if p.XLabel == nil {
		return Digits(x)
	}
	return text.Printable(p.XLabel(x))
}

// Ticks returns the round values from lo to hi, and the distance between them: 1, 2 or 5 times a
// power of ten, and no less than least.
func Ticks(lo, hi, least float64) (ticks []float64, step float64) {
	if !(least > 0) || !finite((hi-lo)/least) {
		return nil, 0
	}
	decade := math.Pow(10, math.Floor(math.Log10(least)))
	for _, multiple := range []float64{1, 2, 5, 10} {
		if step = multiple * decade; step >= least {
			break
		}
	}
	ticks = Steps(math.Ceil(lo/step)*step, step, int((hi-lo)/least)+1)
	return slices.DeleteFunc(ticks, func(v float64) bool { return !(v <= hi) }), step
}

// ticks cuts the axis into at most so many steps.
func (a axis) ticks(steps int) (ticks []float64, step float64) {
	return Ticks(a.lo, a.hi, (a.hi-a.lo)/float64(steps))
}

// label is a place on an axis and its words.
type label struct {
	at   float64
	text string
}

func (p Plot) yLabels(y axis, steps int) (labels []label) {
	if p.Log {
		return logLabels(y)
	}
	ticks, step := y.ticks(steps)
	decimals := -int(math.Floor(math.Log10(step) + 1e-9))
	for _, value := range ticks {
		words := Digits(value)
		if decimals >= -12 && decimals <= 12 {
			words = Fixed(value, max(decimals, 0))
		}
		labels = append(labels, label{value, words})
	}
	return labels
}

// logLabels are for an axis of base-ten logarithms.
func logLabels(y axis) (labels []label) {
	multiples := []float64{1, 2, 5}
	if y.hi-y.lo > 2 {
		multiples = multiples[:1]
	}
	for decade := math.Floor(y.lo); decade <= y.hi; decade++ {
		for _, multiple := range multiples {
			if at := decade + math.Log10(multiple); y.lo-1e-9 <= at && at <= y.hi+1e-9 {
				labels = append(labels, label{at, Fixed(multiple*math.Pow(10, decade), max(-int(decade), 0))})
			}
		}
	}
	return labels
}

// scaled returns the plot with the heights at which its points are drawn.
func (p Plot) scaled() Plot {
	if !p.Log {
		return p
	}
	logs := func(values []float64) (heights []float64) {
		for _, v := range values {
			heights = append(heights, math.Log10(v))
		}
		return heights
	}
	p.Series = slices.Clone(p.Series)
	for i, s := range p.Series {
		p.Series[i].Y, p.Series[i].Upper = logs(s.Y), logs(s.Upper)
	}
	return p
}

// Text draws the plot in characters, each series with its own mark.
func (p Plot) Text() string {
	if p.Rows < 2 {
		return ""
	}
	p = p.scaled()
	c := canvas{cells: make([][]rune, p.Rows)}
	c.x, c.y = p.axes()
	margin, labels := 10, map[int]string{}
	for _, l := range p.yLabels(c.y, min(p.Rows-1, 6)) {
		labels[c.row(l.at)], margin = l.text, max(margin, len(l.text))
	}
	c.columns = width - margin - 2
	for row := range c.cells {
		c.cells[row] = slices.Repeat([]rune{' '}, c.columns)
	}
	var legend []string
	lineMarks := []rune("•+x*#")
	for _, s := range p.Series {
		mark := marks[s.Style]
		if s.Style == Line {
			mark = lineMarks[0]
			lineMarks = append(lineMarks[1:], mark)
		}
		c.draw(s, mark)
		if s.Name != "" {
			legend = append(legend, string(mark)+" "+text.Printable(s.Name))
		}
	}
	var out strings.Builder
	out.WriteString(strings.Join(append([]string{text.Printable(p.Title)}, legend...), "   ") + "\n")
	for row, cells := range c.cells {
		tick := "│"
		if labels[row] != "" {
			tick = "┤"
		}
		fmt.Fprintf(&out, "%*s %s%s\n", margin, labels[row], tick, strings.TrimRight(string(cells), " "))
	}
	left, right := p.xLabel(c.x.lo), p.xLabel(c.x.hi)
	fmt.Fprintf(&out, "%*s%s%*s\n", margin+2, "", left, c.columns-lipgloss.Width(left), right)
	return out.String()
}

// canvas is a grid of characters with its first row on top.
type canvas struct {
	cells   [][]rune
	columns int
	x, y    axis
}

func (c canvas) column(x float64) int { return int(math.Round(c.x.share(x) * float64(c.columns-1))) }

func (c canvas) row(y float64) int {
	return int(math.Round((1 - c.y.share(y)) * float64(len(c.cells)-1)))
}

// fill marks one column between two heights.
func (c canvas) fill(column int, from, to float64, mark rune) {
	if !finite(c.y.share(from) + c.y.share(to)) {
		return
	}
	for row := max(c.row(max(from, to)), 0); row <= min(c.row(min(from, to)), len(c.cells)-1); row++ {
		c.cells[row][column] = mark
	}
}

func (c canvas) draw(s Series, mark rune) {
	lower, upper := s.Y, s.Y
	switch s.Style {
	case Band:
		upper = s.Upper
	case Columns:
		lower = make([]float64, len(s.Y))
	}
	for i, x := range s.X {
		if !finite(c.x.share(x)) {
			continue
		}
		here := c.column(x)
		c.fill(here, lower[i], upper[i], mark)
		if i == 0 || pointShapes[s.Style] != "" || s.Style == Columns || !finite(c.x.share(s.X[i-1])) {
			continue
		}
		before := c.column(s.X[i-1])
		for column := before + 1; column < here; column++ {
			share := float64(column-before) / float64(here-before)
			c.fill(column, axis{lower[i-1], lower[i]}.at(share), axis{upper[i-1], upper[i]}.at(share), mark)
		}
	}
}
