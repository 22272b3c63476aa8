// Package horizon forecasts the path of the price over any holding time from one bar to a month.
package horizon

import "gptui/exchange"

// Want is a request for the latest closed bars of a longer interval.
type Want struct {
	Interval exchange.Interval
	Bars     int
}

// longer lists the bars from which the longer horizons are learned.
var longer = []Want{{exchange.Minute, 3000}, {exchange.Hour, 3000}, {exchange.Day, 1000}}

// Wants lists the longer bars that help a model on bars of an interval, shortest first.
func Wants(interval exchange.Interval) (wants []Want) {
	for _, want := range longer {
		if want.Interval > interval && want.Interval%interval == 0 {
			wants = append(wants, want)
		}
	}
	return wants
}
