package exchange

import (
	"slices"
	"testing"
)

func TestAggregatorClosesABarWithItsLastPartOrAfterAGap(t *testing.T) {
	aggregator := Aggregator{From: Minute, To: 3 * Minute}
	var bars []Bar
	var counts []int
	for _, minute := range []int{0, 1, 2, 3, 11, 12} {
		price := float64(10 + minute)
		bars = aggregator.Add(bars, Bar{OpenTime: Minute.Span(minute), Open: price, High: price + 2, Low: price - 1, Close: price + 1, Volume: 0.1, Trades: 2})
		counts = append(counts, len(bars))
	}
	if want := []int{0, 0, 1, 1, 3, 3}; !slices.Equal(counts, want) {
		t.Errorf("bars closed after each part: got %v, want %v", counts, want)
	}
	if want := (Bar{Open: 10, High: 14, Low: 9, Close: 13, Volume: 0.3, Trades: 6}); bars[0] != want {
		t.Errorf("got %+v, want %+v", bars[0], want)
	}
	if forming, begun := aggregator.Forming(); !begun || forming.OpenTime != Minute.Span(12) || bars[2].OpenTime != Minute.Span(9) {
		t.Errorf("forming %+v after %+v", forming, bars[2])
	}
}

func TestNormalSymbolTakesEveryVenuesSpelling(t *testing.T) {
	for _, typed := range []string{"btcusdt", "BTC/USDT", "btc-usdt-swap", "BTC/USDT:USDT", "BTCUSDT.P", "BTC_USDT_PERP"} {
		if got := NormalSymbol(typed); got != "BTCUSDT" {
			t.Errorf("%s became %s", typed, got)
		}
	}
}
