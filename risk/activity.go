package risk

import "gptui/exchange"

const (
	// RecentBars is how many bars SettledBars and RecentTurnover need.
	RecentBars = 100
	// lullBars in a row without a trade unsettle a market.
	lullBars = 5
)

// SettledBars counts the traded bars since the last gap or lull among recent, oldest first.
func SettledBars(recent []exchange.Bar, interval exchange.Interval) int {
	traded, idle, step := 0, 0, interval.Span(1)
	for i := len(recent) - 1; i >= 0 && idle < lullBars; i-- {
		bar := &recent[i]
		if bar.Volume > 0 || !bar.Has(exchange.FieldVolume) {
			traded, idle = traded+1, 0
		} else {
			idle++
		}
		if i > 0 && bar.OpenTime-recent[i-1].OpenTime > step {
			break
		}
	}
	return traded
}

// RecentTurnover is the mean value traded in a bar, in the quote asset, if the bars say.
func RecentTurnover(recent []exchange.Bar) (value float64, known bool) {
	count := 0
	for i := range recent {
		if bar := &recent[i]; bar.Has(exchange.FieldVolume) {
			value += float64(bar.Volume * bar.Close) // the conversion forbids FMA: all CPUs agree
			count++
		}
	}
	return value / float64(max(count, 1)), count > 0
}
