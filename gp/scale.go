package gp

import (
	"cmp"
	"math"

	"gptui/gp/matrix"
)

// Scale is the mean and the standard deviation of a column. That of a constant column is exactly zero.
type Scale struct{ Mean, Deviation float64 }

// unit is what the column is divided by.
func (s Scale) unit() float64 { return cmp.Or(s.Deviation, 1) }

func (s Scale) standardise(v float64) float64 { return (v - s.Mean) / s.unit() }
func (s Scale) restore(v float64) float64     { return s.Mean + s.unit()*v }

// scalesOf measures each column of x, which has rows.
func scalesOf(x matrix.Dense) []Scale {
	scales, first, n := make([]Scale, x.Cols), x.Row(0), float64(x.Rows)
	for i := range x.Rows {
		for j, v := range x.Row(i) {
			scales[j].Mean += (v - first[j]) / n // so that a constant column comes out exactly so
		}
	}
	for j := range scales {
		scales[j].Mean += first[j]
	}
	for i := range x.Rows {
		for j, v := range x.Row(i) {
			scales[j].Deviation += (v - scales[j].Mean) / n * (v - scales[j].Mean)
		}
	}
	for j := range scales {
		scales[j].Deviation = math.Sqrt(scales[j].Deviation)
	}
	return scales
}

// standardise returns a copy of x in deviations from the mean of each column.
func standardise(x matrix.Dense, scales []Scale) matrix.Dense {
	mustHaveWidth(x.Cols, len(scales))
	standard := x.Clone()
	for i := range x.Rows {
		row := standard.Row(i)
		for j, s := range scales {
			row[j] = s.standardise(row[j])
		}
	}
	return standard
}
