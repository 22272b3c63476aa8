package sim

import (
	"math"
	"slices"
	"testing"

	"gptui/exchange"
)

func TestLongerBarsAgreeWithShorterOnesAndReachYearsBack(t *testing.T) {
	server, err := New(Config{Process: Demo(1)})
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	barsOf := func(interval exchange.Interval, from exchange.Time) (bars []exchange.Bar) {
		for _, r := range server.markets[0].longer(interval, from, syntheticStart-1, math.MaxInt, syntheticStart) {
			bars = append(bars, r.Bar)
		}
		return bars
	}
	days := barsOf(exchange.Day, 0)
	if len(days) < 5*365 {
		t.Fatalf("only %d days", len(days))
	}
	for i, day := range days[1:] {
		if day.Validate() != nil || day.Open != days[i].Close || day.OpenTime != days[i].OpenTime+exchange.Day.Span(1) {
			t.Fatalf("%+v follows %+v", day, days[i])
		}
	}
	samePrices := func(a, b exchange.Bar) bool {
		return a.Without(exchange.FieldVolume|exchange.FieldTakerBuyVolume) == b.Without(exchange.FieldVolume|exchange.FieldTakerBuyVolume)
	}
	for interval, count := range map[exchange.Interval]int{exchange.Minute: 8, 15 * exchange.Minute: 150, exchange.Hour: 600} {
		built := exchange.Aggregate(barsOf(interval, syntheticStart-exchange.Day.Span(count)), interval, exchange.Day)
		if !slices.EqualFunc(built, days[len(days)-count:], samePrices) {
			t.Errorf("%d days built from %v bars differ from those served", count, interval)
		}
	}
}
