package calibration

import (
	"encoding/binary"
	"errors"
)

// TouchChances are the chances with which a path should pass its three lows, and its three highs.
var TouchChances = [3]float64{0.5, 0.1, 0.02}

// MaxRungs is the most horizons that are learned for one interval.
const MaxRungs = 11

const (
	// samplesPerHorizon is about how many of a horizon's scored forecasts are open at a time.
	// More would overlap so much as to tell nothing new.
	samplesPerHorizon = 6
	// minStride saves work on short horizons, which have outcomes to spare.
	minStride = 3
)

// Stride is the number of bars between two scored forecasts of a horizon.
func Stride(horizonBars int) int {
	return max(minStride, (horizonBars+samplesPerHorizon/2)/samplesPerHorizon)
}

// PathMark scores the forecast of one path.
type PathMark struct {
	Bars uint32
	Rung uint8 // the horizon's place among those that are learned
	// Outside is the widest band that the end left; Lows and Highs count the levels passed. Each is 0 to 3.
	Outside, Lows, Highs uint8
	// A trial race was run between a stop and a target at random distances. StopPercent is the chance
	// that was given to the stop's coming first, and StopFirst is whether it did.
	StopPercent uint8
	StopFirst   bool
}

// pathMarkBytes follow the varint in a mark's encoding.
const pathMarkBytes = 6

// EncodePathMarks returns marks as a journal stores them: for each a varint of Bars, then a byte for each other field.
func EncodePathMarks(marks []PathMark) (data []byte) {
	for _, m := range marks {
		var stopFirst byte
		if m.StopFirst {
			stopFirst = 1
		}
		data = append(binary.AppendUvarint(data, uint64(m.Bars)), m.Rung, m.Outside, m.Lows, m.Highs, m.StopPercent, stopFirst)
	}
	return data
}

// DecodePathMarks undoes EncodePathMarks.
func DecodePathMarks(data []byte) (marks []PathMark, err error) {
	for len(data) > 0 {
		bars, used := binary.Uvarint(data)
		if used <= 0 || len(data) < used+pathMarkBytes {
			return nil, errors.New("the scores of the paths are cut short")
		}
		b := data[used:]
		marks, data = append(marks, PathMark{uint32(bars), b[0], b[1], b[2], b[3], b[4], b[5] != 0}), b[pathMarkBytes:]
	}
	return marks, nil
}

// PathTally sums one horizon's marks.
type PathTally struct {
	Bars int      `json:"bars,omitzero"`
	Ends Coverage `json:"ends,omitzero"`
	// Passed counts the lows and the highs that were passed, at each of TouchChances.
	Passed [3]int `json:"passed,omitzero"`
}

// RaceTally sums trial races.
type RaceTally struct {
	Count       int `json:"count,omitzero"`
	StopPercent int `json:"stop_percent,omitzero"` // summed
	StopFirst   int `json:"stop_first,omitzero"`
}

// Forecast is the mean chance that was given to the stop's coming first.
func (r RaceTally) Forecast() float64 { return ratio(float64(r.StopPercent)/100, float64(r.Count)) }

// Observed is the share of races in which it did.
func (r RaceTally) Observed() float64 { return ratio(float64(r.StopFirst), float64(r.Count)) }

func (t *Tally) addPath(m PathMark) {
	if int(m.Rung) >= len(t.Paths) {
		return
	}
	path := &t.Paths[m.Rung]
	path.Bars = int(m.Bars)
	path.Ends.add(int(m.Outside))
	for k := range path.Passed {
		for _, passed := range [...]uint8{m.Lows, m.Highs} {
			if int(passed) > k {
				path.Passed[k]++
			}
		}
	}
	if m.Bars == 1 {
		return // one bar does not show which level came first
	}
	race := &t.Races[min(int(m.StopPercent)/10, len(t.Races)-1)]
	race.Count++
	race.StopPercent += int(m.StopPercent)
	if m.StopFirst {
		race.StopFirst++
	}
}

func (p *PathTally) merge(q PathTally, sign int) {
	p.Bars = max(p.Bars, q.Bars)
	p.Ends.merge(q.Ends, sign)
	for k := range p.Passed {
		p.Passed[k] += sign * q.Passed[k]
	}
	if p.Ends.Count == 0 {
		p.Bars = 0
	}
}

func (r *RaceTally) merge(s RaceTally, sign int) {
	r.Count += sign * s.Count
	r.StopPercent += sign * s.StopPercent
	r.StopFirst += sign * s.StopFirst
}
