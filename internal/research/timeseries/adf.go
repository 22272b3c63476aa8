package timeseries

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

// UnitRoot is the result of an augmented Dickey-Fuller test. A small P speaks against
// a unit root, and so for a stationary series.
type UnitRoot struct {
	Statistic float64 `json:"statistic"`
	Lags      int     `json:"lags"`
	P         float64 `json:"p"`
}

// ADF regresses the changes of x on a constant, its level and earlier changes. AIC picks
// how many, up to 12 (n/100)^¼, on the rows that the longest regression has.
func ADF(x []float64) (UnitRoot, error) {
	if err := usable(x); err != nil {
		return UnitRoot{}, err
	}
	levels, changes := centred(x)[:len(x)-1], Difference(x)
	most := min(int(math.Ceil(12*math.Pow(float64(len(x))/100, 0.25))), len(x)/2-2)
	r, err := autoregress(changes, most, levels, 0)
	if err != nil {
		return UnitRoot{}, err
	}
	lags, least := 0, math.Inf(1)
	for k := range most + 1 {
		if aic := float64(r.rows)*math.Log(r.unexplained(k+2)) + 2*float64(k); aic < least {
			lags, least = k, aic
		}
	}
	if r, err = autoregress(changes, lags, levels, lags); err != nil {
		return UnitRoot{}, err
	}
	// With the level last, its t statistic is what it adds over the residuals' deviation.
	statistic := r.factor.At(r.size-1, r.size) / math.Sqrt(r.unexplained(r.size)/float64(r.rows-r.size))
	return UnitRoot{statistic, lags, macKinnon(statistic)}, nil
}

// macKinnon is the p-value from MacKinnon's (1994) response surface, for one series and a constant.
func macKinnon(t float64) float64 {
	switch {
	case t < -18.83:
		return 0
	case t <= -1.61:
		return distuv.UnitNormal.CDF(2.1659 + t*(1.4412+t*0.038269))
	case t <= 2.74:
		return distuv.UnitNormal.CDF(1.7339 + t*(0.93202+t*(-0.12745-t*0.010368)))
	}
	return 1
}
