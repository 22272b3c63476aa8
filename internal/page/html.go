package page

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"

	"gptui/internal/text"
)

//go:embed page.html
var source string

// WriteHTML prints the page as one file with no script and nothing to fetch.
func (p Page) WriteHTML(w io.Writer) error {
	t, err := template.New("page").Funcs(template.FuncMap{"view": Block.view, "text": text.Printable}).Parse(source)
	if err != nil {
		return err
	}
	return t.Execute(w, p)
}

// blockView is what the template draws: one field is set.
type blockView struct {
	Note  string
	Table *Table
	Chart *chart
	Heat  *heatView
}

func (n Note) view() blockView   { return blockView{Note: string(n)} }
func (t *Table) view() blockView { return blockView{Table: t} }

// chart is a Plot in the coordinates of the template's SVG.
type chart struct {
	Title          string
	Shapes         []shape
	XTicks, YTicks []tick
}

type shape struct {
	Name   string
	Style  Style
	Colour int
	Path   string
}

type tick struct {
	At    int
	Label string
}

// The plotting area within the SVG's view box.
var frameX, frameY = axis{95, 830}, axis{215, 10}

func (p Plot) view() blockView {
	p = p.scaled()
	x, y := p.axes()
	xTicks := Steps(x.lo, (x.hi-x.lo)/4, 5)
	for _, s := range p.Series {
		if s.Style == Columns && len(s.X) > 0 {
			x.cover(s.X[0]-s.halfStep(), s.X[len(s.X)-1]+s.halfStep())
			xTicks, _ = x.ticks(5) // so that they stand under columns
		}
	}
	c, colours := &chart{Title: p.Title}, 0
	for _, s := range p.Series {
		c.Shapes = append(c.Shapes, shape{s.Name, s.Style, colours % 6, s.path(x, y)})
		if s.Style != Guide {
			colours++
		}
	}
	for _, value := range xTicks {
		c.XTicks = append(c.XTicks, tick{int(frameX.at(x.share(value))), p.xLabel(value)})
	}
	for _, l := range p.yLabels(y, 7) {
		c.YTicks = append(c.YTicks, tick{int(frameY.at(y.share(l.at))), l.text})
	}
	return blockView{Chart: c}
}

// halfStep is half the distance between columns.
func (s Series) halfStep() float64 {
	return (s.X[len(s.X)-1] - s.X[0]) / float64(max(len(s.X)-1, 1)) / 2
}

// pointShapes has the styles that mark each point apart, with the path that draws one from its place.
var pointShapes = map[Style]string{Dots: "h0", Ups: "l4 8h-8z", Downs: "l4 -8h-8z", Crosses: "m-3 -3l6 6m0 -6l-6 6"}

func (s Series) path(x, y axis) string {
	var out strings.Builder
	command := 'M'
	to := func(px, py float64) {
		if finite(px + py) {
			fmt.Fprintf(&out, "%c%.1f %.1f", command, frameX.at(x.share(px)), frameY.at(y.share(py)))
			command = 'L'
		}
	}
	for i, px := range s.X {
		switch s.Style {
		case Columns:
			half := 0.9 * s.halfStep()
			command = 'M'
			to(px-half, 0)
			to(px-half, s.Y[i])
			to(px+half, s.Y[i])
			to(px+half, 0)
		case Dots, Ups, Downs, Crosses:
			command = 'M'
			to(px, s.Y[i])
			if command == 'L' {
				out.WriteString(pointShapes[s.Style])
			}
		default:
			to(px, s.Y[i])
		}
	}
	for i, upper := range slices.Backward(s.Upper) {
		to(s.X[i], upper)
	}
	return out.String()
}
