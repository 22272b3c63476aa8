package timeseries

import (
	"math"

	"gonum.org/v1/gonum/mat"
)

// Smoothing is simple exponential smoothing: each value moves the level by Alpha of the distance to it.
type Smoothing struct {
	Alpha    float64 `json:"alpha"`
	HalfLife float64 `json:"half_life"` // the steps in which a value's weight halves
	Level    float64 `json:"level"`     // after the last value, and so the forecast
}

// FitSmoothing finds the Alpha with the least squared one-step error. The level starts at the first value.
func FitSmoothing(x []float64) (Smoothing, error) {
	if err := usable(x); err != nil {
		return Smoothing{}, err
	}
	n := float64(len(x))
	search := problem{
		lo: []float64{1e-6}, hi: []float64{1},
		value: func(alpha []float64) float64 { return n / 2 * math.Log(smooth(x, alpha[0]).errors) },
		slope: func(alpha []float64) ([]float64, *mat.SymDense) {
			s := smooth(x, alpha[0])
			return []float64{-n * s.products / s.errors}, mat.NewSymDense(1, []float64{n * s.slopes / s.errors})
		},
	}
	start, least := 0.0, math.Inf(1)
	for _, alpha := range []float64{0.001, 0.01, 0.03, 0.1, 0.3, 1} {
		if errors := smooth(x, alpha).errors; errors < least {
			start, least = alpha, errors
		}
	}
	best, _ := search.minimize([]float64{start})
	return Smoothing{best[0], halfLife(1 - best[0]), smooth(x, best[0]).level}, nil
}

// smoothed has the last level, and sums the squares of the errors, the squares of the
// level's derivatives by alpha, and the products of the two.
type smoothed struct{ level, errors, slopes, products float64 }

func smooth(x []float64, alpha float64) smoothed {
	s, slope := smoothed{level: x[0]}, 0.0
	for _, value := range x {
		miss := value - s.level
		s = smoothed{s.level + alpha*miss, s.errors + miss*miss, s.slopes + slope*slope, s.products + miss*slope}
		slope = miss + (1-alpha)*slope
	}
	return s
}
