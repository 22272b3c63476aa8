package tui

import (
	"math"
	"slices"

	"gptui/exchange"
	"gptui/internal/page"
	"gptui/tui/canvas"
)

// series is one named curve of shares.
type series struct {
	name   string
	color  canvas.Color
	values []float64
}

// curveAxis is the width of the labels to the right of a plot of curves.
const curveAxis = 9

// drawCurves plots series on one scale of percentages, under their names and over a line at level.
func drawCurves(r region, level float64, all ...series) {
	legend, r := r.CutTop(1)
	scale, x := canvas.Scale{Lo: level, Hi: level}, 0
	for _, s := range all {
		scale.Lo, scale.Hi = min(scale.Lo, slices.Min(s.values)), max(scale.Hi, slices.Max(s.values))
	}
	for _, s := range all {
		// The last value ties a name to the end of its curve where there is no colour.
		entry := line{s.color.Text("━ "), dim.Text(s.name + " "), s.color.Text(curveLabel(s.values[len(s.values)-1]) + "  ")}
		if x > 0 && x+entry.Width()-2 > r.W {
			legend, r = r.CutTop(1)
			x = 0
		}
		x = legend.Write(x, 0, entry...)
	}
	plot, axis := r.CutRight(curveAxis)
	scale.Rows = plot.H
	if scale.Lo == scale.Hi {
		scale.Lo, scale.Hi = level-1e-4, level+1e-4
	}
	for x := range plot.W {
		plot.Set(x, scale.Step(level, 1), "╌", canvas.Style{Fg: faint})
	}
	for _, s := range slices.Backward(all) {
		plot.Curve(s.values, scale, s.color)
	}
	label := func(v float64, fg canvas.Color) {
		row := axis.Row(scale.Step(v, 1))
		row.Fill(plain)
		row.WriteRight(0, fg.Text(curveLabel(v)))
	}
	for _, v := range []float64{level, scale.Lo, scale.Hi} {
		label(v, dim)
	}
	for _, s := range slices.Backward(all) {
		label(s.values[len(s.values)-1], s.color)
	}
}

func curveLabel(share float64) string {
	size := math.Abs(share)
	return page.Percent(share, pick(size >= 10, 0, pick(size > 0 && size < 5e-4, 3, 2)))
}

// drawSpan labels the two ends of a plot of curves with their times.
func drawSpan(r region, s *scene, from, to exchange.Time) {
	r, _ = r.CutRight(curveAxis)
	layout := pick(s.Interval >= exchange.Hour, "2006-01-02", "Jan 02 15:04")
	r.Write(0, 0, dim.Text(s.format(from, layout)))
	if r.W > 2*len(layout) {
		r.WriteRight(0, dim.Text(s.format(to, layout)))
	}
}
