package risk

import (
	"math"

	"gptui/exchange"
)

const (
	// RecentBars is how many bars the functions here need.
	RecentBars = 100
	// lullBars in a row without a trade unsettle a market.
	lullBars = 5
)

// SettledBars counts the traded bars among recent, oldest first, since the last lull, and since
// the bar that opened when the last outage ended.
func SettledBars(recent []exchange.Bar, outageEnded exchange.Time) int {
	traded, idle := 0, 0
	for i := len(recent) - 1; i >= 0 && idle < lullBars; i-- {
		bar := &recent[i]
		if bar.Volume > 0 || !bar.Has(exchange.FieldVolume) {
			traded, idle = traded+1, 0
		} else {
			idle++
		}
		if bar.OpenTime == outageEnded {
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

// Tick is the step between prices as a share of the last close: the market's own if it says,
// and otherwise the largest that divides every difference among recent prices.
// One under a tenth of a basis point may be given as zero.
func Tick(market exchange.Market, recent []exchange.Bar) float64 {
	if len(recent) == 0 {
		return 0
	}
	last := recent[len(recent)-1].Close
	if market.TickSize.IsPositive() {
		return market.TickSize.Float() / last
	}
	scale := math.Pow10(priceDecimals(last))
	units := func(price float64) int64 { return int64(math.Round(min(price*scale, 1e18))) }
	origin, step := units(last), int64(0)
	for i := len(recent) - 1; i >= 0; i-- {
		bar := &recent[i]
		for _, price := range [...]float64{bar.Open, bar.High, bar.Low, bar.Close} {
			for rest := max(units(price)-origin, origin-units(price)); rest != 0; {
				step, rest = rest, step%rest
			}
		}
		if step > 0 && step < origin/100_000 {
			return 0
		}
	}
	return float64(step) / float64(max(origin, 1))
}
