// Package canvas is a grid of terminal cells. Drawing is clipped, so no size or position
// can panic, and text is made printable on its way in, so none can drive the terminal.
package canvas

import (
	"image"
	"slices"
	"strings"
)

// Color indexes a palette. Zero is the terminal's own colour.
type Color uint8

// Style is how a cell looks. Drawing with a zero Bg keeps the background that is there.
type Style struct {
	Fg, Bg Color
	Bold   bool
}

// cell holds one grapheme cluster. The right half of a wide one is marked covered.
type cell struct {
	glyph   string
	style   Style
	covered bool
}

// Canvas is one frame. Its zero value is empty.
type Canvas struct {
	width, height int
	cells         []cell
	encoded       int // length of the last frame, to size the next
}

// Reset blanks the canvas at the given size and returns all of it.
func (c *Canvas) Reset(width, height int) Region {
	c.width, c.height = max(width, 0), max(height, 0)
	c.cells = slices.Grow(c.cells[:0], c.width*c.height)[:c.width*c.height]
	clear(c.cells)
	return Region{W: c.width, H: c.height, canvas: c, clip: image.Rect(0, 0, c.width, c.height)}
}

// Encode returns the frame as lines. Begin gives the escape sequence that starts a style,
// or nothing; glyph may replace what is outside ASCII with text of the same width.
func (c *Canvas) Encode(begin func(Style) string, glyph func(string) string) string {
	const reset = "\x1b[m"
	var out strings.Builder
	out.Grow(c.encoded + c.encoded/8)
	for y := range c.height {
		if y > 0 {
			out.WriteByte('\n')
		}
		current, open := Style{}, false
		for _, cell := range c.cells[y*c.width : (y+1)*c.width] {
			blank := cell.glyph == "" || cell.glyph == " "
			// A blank shows only its background, so it need not end a run.
			if cell.style != current && (!blank || cell.style.Bg != current.Bg) {
				if open {
					out.WriteString(reset)
				}
				sequence := begin(cell.style)
				out.WriteString(sequence)
				current, open = cell.style, sequence != ""
			}
			switch {
			case cell.covered:
			case blank:
				out.WriteByte(' ')
			case len(cell.glyph) == 1:
				out.WriteByte(cell.glyph[0])
			default:
				out.WriteString(glyph(cell.glyph))
			}
		}
		if open {
			out.WriteString(reset)
		}
	}
	c.encoded = out.Len()
	return out.String()
}

// Region is a rectangle of a canvas, with its own origin. It may reach beyond its parent,
// which is how a tall page scrolls.
type Region struct {
	W, H   int
	canvas *Canvas
	origin image.Point
	clip   image.Rectangle
}

// Sub returns the rectangle at x, y.
func (r Region) Sub(x, y, w, h int) Region {
	r.origin = r.origin.Add(image.Pt(x, y))
	r.W, r.H = max(w, 0), max(h, 0)
	r.clip = r.clip.Intersect(image.Rectangle{r.origin, r.origin.Add(image.Pt(r.W, r.H))})
	return r
}

// CutTop splits off the first h rows, or as many as there are.
func (r Region) CutTop(h int) (top, rest Region) {
	h = max(min(h, r.H), 0)
	return r.Sub(0, 0, r.W, h), r.Sub(0, h, r.W, r.H-h)
}

// CutBottom splits off the last h rows.
func (r Region) CutBottom(h int) (rest, bottom Region) { return r.CutTop(r.H - h) }

// CutRight splits off the last w columns.
func (r Region) CutRight(w int) (rest, right Region) {
	w = max(min(w, r.W), 0)
	return r.Sub(0, 0, r.W-w, r.H), r.Sub(r.W-w, 0, w, r.H)
}

// Row returns one row.
func (r Region) Row(y int) Region { return r.Sub(0, y, r.W, 1) }

// Set draws one of the program's own glyphs, which must be one cell wide.
func (r Region) Set(x, y int, glyph string, style Style) {
	r.put(x, y, cell{glyph: glyph, style: style})
}

// Fill blanks the region with a background.
func (r Region) Fill(bg Color) {
	for y := range r.H {
		for x := range r.W {
			if r.holds(x, y) {
				r.put(x, y, cell{})
				r.at(x, y).style.Bg = bg
			}
		}
	}
}

// Dim redraws everything in one colour, to set it behind what comes next. Glyphs in the
// colours of backgrounds go, as the backgrounds do.
func (r Region) Dim(fg Color, grounds ...Color) {
	for y := range r.H {
		for x := range r.W {
			if r.holds(x, y) {
				c := r.at(x, y)
				if slices.Contains(grounds, c.style.Fg) {
					c.glyph = ""
				}
				c.style = Style{Fg: fg}
			}
		}
	}
}

// Find returns where in the region a cell of the canvas lies, and whether it does.
func (r Region) Find(x, y int) (at image.Point, inside bool) {
	return image.Pt(x, y).Sub(r.origin), image.Pt(x, y).In(r.clip)
}

func (r Region) holds(x, y int) bool { return r.origin.Add(image.Pt(x, y)).In(r.clip) }

func (r Region) at(x, y int) *cell {
	return &r.canvas.cells[(r.origin.Y+y)*r.canvas.width+r.origin.X+x]
}

// put replaces a cell, and blanks the other half of a wide glyph that it cuts.
func (r Region) put(x, y int, c cell) {
	if !r.holds(x, y) {
		return
	}
	old := r.at(x, y)
	if old.covered {
		r.at(x-1, y).glyph = ""
	} else if r.origin.X+x+1 < r.canvas.width {
		r.at(x+1, y).covered = false
	}
	if c.style.Bg == 0 {
		c.style.Bg = old.style.Bg
	}
	*old = c
}
