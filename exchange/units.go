package exchange

import "math"

// usualRatios are the sizes of most splits, and of reverse splits. Larger ones are powers of ten.
var usualRatios = []float64{1.5, 2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 20, 25, 30, 40, 50, 75, 100, 150, 200, 300}

const (
	// marketShare is the part of a jump, in logs, that may be the market's own move on the night
	// of a split: 4% either side of 2 for 1, and enough to take in every jump from fivefold up.
	marketShare = 0.06
	// After longAbsence a market may have made any move short of longAbsenceRatio by itself.
	longAbsence      = 5 * Week
	longAbsenceRatio = 50
)

// UnitsChange reports whether the jump from one bar's close to the next one's open looks like a
// split or a redenomination, and how many new units the nearest usual ratio gives for each old one:
// 4 where the price falls to a quarter. A move within a bar never does, however large.
func UnitsChange(before, after Bar) (newPerOld float64, likely bool) {
	high, low := max(before.Close, after.Open), min(before.Close, after.Open)
	rangesMeet := after.High >= before.Low && after.Low <= before.High
	if rangesMeet || high < 1.4*low || fewTicks(low, high) {
		return 1, false
	}
	size := math.Log(high / low)
	miss := func(ratio float64) float64 { return math.Abs(size - math.Log(ratio)) }
	ratio := math.Pow10(int(math.Round(size / math.Ln10)))
	for _, usual := range usualRatios {
		if miss(usual) < miss(ratio) {
			ratio = usual
		}
	}
	rose := after.Open > before.Close
	switch {
	case ratio < 10 && miss(ratio) > marketShare*math.Log(ratio):
		return 1, false
	case ratio < longAbsenceRatio && after.OpenTime-before.OpenTime > longAbsence.Span(1):
		return 1, false
	case rose && ratio < 2: // a takeover bid; nobody merges three shares into two
		return 1, false
	case rose:
		return 1 / ratio, true
	}
	return ratio, true
}

// fewTicks is true of prices such as 0.0001 and 0.0002, which a tick or two doubles.
func fewTicks(low, high float64) bool {
	tick := math.Pow10(int(math.Floor(math.Log10(low) + 1e-9)))
	whole := func(price float64) bool { return math.Abs(price/tick-math.Round(price/tick)) < 1e-6 }
	return low < 0.1 && high < 9.5*tick && whole(low) && whole(high)
}
