package strategy

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// part is a piece of an expression's source, and the node that computes it.
type part struct {
	text      string
	depth     int
	node      ref
	condition bool
}

// Part is a piece of an expression with its value on one bar.
type Part struct {
	Text      string
	Depth     int     // 0 for the whole, 1 for its operands, and so on
	Value     float64 // NaN if unknown
	Condition bool    // Value is 1 for true and 0 for false
}

// ValueText spells the value: true, false, unknown, or a number to eight digits.
func (p Part) ValueText() string {
	switch {
	case math.IsNaN(p.Value):
		return "unknown"
	case p.Condition:
		return strconv.FormatBool(p.Value == 1)
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(p.Value, 'e', 7, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}

// Explain gives expression i at the last bar, and then each piece of it in reading order, less the
// numbers that are written out.
func (s *State) Explain(i int, position Position) []Part {
	s.setPosition(position)
	var parts []Part
	for _, p := range s.program.expressions[i].parts {
		if literal := strings.Trim(p.text, "0123456789.e+-") == "" && p.text != "e"; !literal || p.depth == 0 {
			parts = append(parts, Part{Text: p.text, Depth: p.depth, Value: s.values[p.node], Condition: p.condition})
		}
	}
	return parts
}

// addOverlays lists the outermost parts that a chart can draw over the bars: those that come from
// an indicator or a forecast, and stay near the price in a market that stands still.
func (g *graph) addOverlays(parts []part) {
	drawnDepth := math.MaxInt // of the overlay whose own parts are being passed over
	for _, p := range parts {
		if p.depth > drawnDepth {
			continue
		}
		drawnDepth = math.MaxInt
		n := g.nodes[p.node]
		derived, nearPrice := n.needs.indicator || n.needs.forecast, math.Abs(n.flat/flatPrice-1) < 0.5
		if !derived || !nearPrice || n.needs.position {
			continue
		}
		drawnDepth = p.depth
		if !slices.ContainsFunc(g.program.overlays, func(drawn part) bool { return drawn.node == p.node }) {
			g.program.overlays = append(g.program.overlays, p)
		}
	}
}

// Overlays gives the source of each distinct part that is on the symbol's price scale, such as an
// average or a band, for a chart to draw.
func (p *Program) Overlays() []string {
	texts := make([]string, len(p.overlays))
	for i, overlay := range p.overlays {
		texts[i] = overlay.text
	}
	return texts
}

// Overlay is the value at the last bar of the ith of Program.Overlays, or NaN if it is unknown.
func (s *State) Overlay(i int) float64 { return s.values[s.program.overlays[i].node] }
