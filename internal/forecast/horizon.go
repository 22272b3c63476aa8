package forecast

import (
	"math"

	"gptui/journal/record"
	"gptui/risk/calibration"
)

// horizon forecasts the return over several bars and scores each forecast when it ends.
type horizon struct {
	shape shape
	// open is a ring with a place for each bar of the horizon.
	open []openForecast
	next uint32
}

// openForecast is a forecast whose bars have not all closed.
type openForecast struct {
	Made         bool // and no gap has come since
	At           shapeInputs
	Distribution distribution
	Return       float64 // so far
}

func newHorizon(bars int) horizon {
	return horizon{shape: shape{Weights: horizonPrior}, open: make([]openForecast, bars)}
}

// overlapWorth is how many independent outcomes the overlapping ones of one horizon's length count as.
const overlapWorth = 6

// interrupt drops the forecasts that would span a gap.
func (h *horizon) interrupt() { clear(h.open) }

// score takes in a bar's return, and scores the forecast that ends with it, if there is one.
func (h *horizon) score(o outcome) (mark calibration.AheadMark, ended bool) {
	for i := range h.open {
		h.open[i].Return += o.value
	}
	h.next = (h.next + 1) % uint32(len(h.open))
	f := h.open[h.next]
	if !f.Made {
		return mark, false
	}
	h.open[h.next].Made = false
	o.value = f.Return
	miss, _ := f.Distribution.miss(o)
	h.shape.learn(f.At, excessOf(miss), overlapWorth/float64(len(h.open)))
	return calibration.AheadMark{Bars: len(h.open), Outside: calibration.Mark{Miss: miss}.Outside()}, true
}

// issue forecasts from the next bar's distribution, whose widths it never undercuts.
func (h *horizon) issue(next distribution, scale float64, at shapeInputs) record.Horizon {
	w := h.shape.widths(at).times(scale * math.Sqrt(float64(len(h.open))))
	for k := range w {
		w[k] = max(w[k], next.Below[k], next.Above[k])
	}
	d := symmetric(next.Mean, w)
	h.open[h.next] = openForecast{Made: true, At: at, Distribution: d}
	return record.Horizon{Bars: len(h.open), Bands: d.bands()}
}

func (h *horizon) persist(a *archive) { a.values(&h.shape, h.open, &h.next) }
