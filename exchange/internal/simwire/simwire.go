// Package simwire holds the simulator's two additions to Binance's protocol: headers
// that announce it, and a value for the fields that a recording lacks.
package simwire

import (
	"net/http"
	"strconv"

	"gptui/exchange"
)

// Missing stands for a volume or trade count that was not recorded.
const Missing = -1

// MaxSpeed is the fastest clock that may be announced: a day in under a tenth of a second.
const MaxSpeed = 1e6

const (
	marketHeader = "X-Simulator-Market"
	speedHeader  = "X-Simulator-Speed"
	noticeHeader = "X-Simulator-Notice"
)

// Announce describes a simulated venue in a reply's headers.
func Announce(header http.Header, venue exchange.Venue) {
	header.Set(marketHeader, venue.Name)
	header.Set(speedHeader, strconv.FormatFloat(venue.Speed, 'f', -1, 64))
	header.Set(noticeHeader, venue.Notice)
}

// Announced reads what Announce wrote. It reports false for a real exchange.
func Announced(header http.Header) (exchange.Venue, bool) {
	venue := exchange.Venue{Name: header.Get(marketHeader), Simulated: true, Speed: 1, Notice: header.Get(noticeHeader)}
	if speed, err := strconv.ParseFloat(header.Get(speedHeader), 64); err == nil && speed >= 1 && speed <= MaxSpeed {
		venue.Speed = speed
	}
	return venue, venue.Name != ""
}
