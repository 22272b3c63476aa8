package stats

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// Comparison tests whether two forecasts have the same expected loss.
type Comparison struct {
	Statistic Number `json:"statistic"` // negative if the first has the smaller loss
	P         Number `json:"p"`         // two-sided
}

// Better reports whether the first forecast wins at the 5% level.
func (c Comparison) Better() bool { return c.P < 0.05 && c.Statistic < 0 }

// Worse reports whether the second forecast wins at the 5% level.
func (c Comparison) Worse() bool { return c.P < 0.05 && c.Statistic > 0 }

// DieboldMariano tests the first forecast's losses less the second's, in time order.
// Their variance is Newey and West's over ∛n lags, since losses cluster.
func DieboldMariano(differences []float64) Comparison {
	n := len(differences)
	if n < MinPeriods {
		return Comparison{Undefined, Undefined}
	}
	mean, centred := stat.Mean(differences, nil), append([]float64(nil), differences...)
	floats.AddConst(-mean, centred)
	lags := int(math.Cbrt(float64(n)))
	variance := floats.Dot(centred, centred)
	for lag := 1; lag <= lags; lag++ {
		variance += 2 * (1 - float64(lag)/float64(lags+1)) * floats.Dot(centred[lag:], centred[:n-lag])
	}
	if variance <= 0 {
		return Comparison{Undefined, Undefined}
	}
	statistic := mean * float64(n) / math.Sqrt(variance)
	p := 2 * distuv.StudentsT{Sigma: 1, Nu: float64(n - 1)}.CDF(-math.Abs(statistic))
	return Comparison{Number(statistic), Number(p)}
}

// Compare is DieboldMariano on the losses of two forecasts of the same outcomes.
func Compare(first, second []float64) Comparison {
	return DieboldMariano(floats.SubTo(make([]float64, len(first)), first, second))
}
