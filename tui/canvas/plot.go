package canvas

import (
	"math"
	"strings"

	"gptui/internal/page"
)

// Scale maps values onto rows, with Hi at the top of the first and Lo at the bottom of the last.
type Scale struct {
	Lo, Hi float64
	Rows   int
}

// Step returns which of a scale's Rows x perRow steps holds v, from the top. A value off
// the scale gives the step just beyond it.
func (s Scale) Step(v float64, perRow int) int {
	steps := float64(s.Rows * perRow)
	at := (s.Hi - v) / (s.Hi - s.Lo) * steps
	switch {
	case math.IsNaN(at):
		return int(steps / 2)
	case v == s.Lo:
		return int(steps) - 1
	}
	return int(math.Floor(max(min(at, steps), -1)))
}

// Ticks returns round values on the scale, at least rowsApart apart, and the distance between them.
func (s Scale) Ticks(rowsApart int) (ticks []float64, step float64) {
	return page.Ticks(s.Lo, s.Hi, (s.Hi-s.Lo)/float64(s.Rows)*float64(rowsApart))
}

var eighthsUp = strings.Split(" ▁▂▃▄▅▆▇█", "")

// eighths converts a share of some cells to eighths of a cell. Anything above zero shows.
func eighths(share float64, cells int) int {
	if !(share > 0) {
		return 0
	}
	return max(int(math.Round(min(share, 1)*float64(8*max(cells, 0)))), 1)
}

// Spark draws each value as one cell, from the lowest block at lo to the highest at hi.
func Spark(values []float64, lo, hi float64) string {
	var spark strings.Builder
	for _, v := range values {
		spark.WriteString(eighthsUp[max(eighths((v-lo)/(hi-lo), 1), 1)])
	}
	return spark.String()
}

// Column draws a vertical bar at x that fills a share of the region's height.
func (r Region) Column(x int, share float64, fg Color) {
	for y, filled := r.H-1, eighths(share, r.H); filled > 0; y, filled = y-1, filled-8 {
		r.Set(x, y, eighthsUp[min(filled, 8)], Style{Fg: fg})
	}
}

// Curve draws values, evenly spaced across the region, as a line of braille dots.
func (r Region) Curve(values []float64, scale Scale, fg Color) {
	if len(values) == 0 || r.W == 0 {
		return
	}
	dotBits := [2][4]rune{{0x01, 0x02, 0x04, 0x40}, {0x08, 0x10, 0x20, 0x80}}
	dots := make([]rune, r.H)
	previous := scale.Step(values[0], 4)
	for x := range 2 * r.W {
		at := float64(x) / float64(2*r.W-1) * float64(len(values)-1)
		i := int(at)
		v := values[i] + (values[min(i+1, len(values)-1)]-values[i])*(at-float64(i))
		step := scale.Step(v, 4)
		for y := max(min(step, previous+1), 0); y <= max(step, previous-1) && y < 4*r.H; y++ {
			dots[y/4] |= dotBits[x%2][y%4]
		}
		previous = step
		if x%2 == 0 {
			continue
		}
		for y, bits := range dots {
			if bits != 0 {
				r.Set(x/2, y, string(0x2800+bits), Style{Fg: fg})
			}
		}
		clear(dots)
	}
}
