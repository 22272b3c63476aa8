package horizon

import (
	"math"

	"gptui/exchange"
	"gptui/risk/calibration"
)

// holdingTimes are those that are learned, besides one bar. Others lie between two of them.
var holdingTimes = []exchange.Interval{
	15 * exchange.Second, exchange.Minute, 5 * exchange.Minute, 15 * exchange.Minute,
	exchange.Hour, 4 * exchange.Hour, exchange.Day, exchange.Week, 30 * exchange.Day,
}

// maxSuitedBars is the longest horizon that is learned on some bars if longer ones can be built from them.
const maxSuitedBars = 300

// ladder lists the horizons that are learned on an interval, in bars. It reaches a month, and calibration.Horizons.
func ladder(interval exchange.Interval) []int {
	rungs := []int{1}
	for _, hold := range holdingTimes {
		if bars := barsIn(hold, interval); bars >= 2*rungs[len(rungs)-1] {
			rungs = append(rungs, bars)
		}
	}
	for rungs[len(rungs)-1] < calibration.Horizons[len(calibration.Horizons)-1] {
		rungs = append(rungs, 4*rungs[len(rungs)-1])
	}
	return rungs
}

func barsIn(length, interval exchange.Interval) int {
	return int(math.Round(float64(length) / float64(interval)))
}

// suited returns the bars on which to learn a horizon of so many bars of an interval. Its Bars is 0 for that interval itself.
func suited(interval exchange.Interval, bars int) Want {
	best, length := Want{Interval: interval}, interval*exchange.Interval(bars)
	for _, want := range longerBars {
		if want.Interval > interval && want.Interval%interval == 0 && barsIn(length, best.Interval) > maxSuitedBars {
			best = want
		}
	}
	return best
}
