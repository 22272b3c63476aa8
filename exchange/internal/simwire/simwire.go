// Package simwire holds the simulator's two additions to each venue's protocol: headers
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
	marketHeader   = "X-Simulator-Market"
	speedHeader    = "X-Simulator-Speed"
	noticeHeader   = "X-Simulator-Notice"
	venueHeader    = "X-Simulator-Venue"
	intervalHeader = "X-Simulator-Interval"
	timeHeader     = "X-Simulator-Time"
)

// Announcement is what a simulator says of itself in every reply.
type Announcement struct {
	Venue    exchange.Venue
	Dialect  string            // the name of the venue whose protocol it speaks
	Interval exchange.Interval // of its own bars; shorter ones are invented
	// Time stands in for this machine's clock, against which an exchange's is first judged.
	Time exchange.Time
}

// Announce writes a into a reply's headers.
func Announce(header http.Header, a Announcement) {
	header.Set(marketHeader, a.Venue.Name)
	header.Set(speedHeader, strconv.FormatFloat(a.Venue.Speed, 'f', -1, 64))
	header.Set(noticeHeader, a.Venue.Notice)
	header.Set(venueHeader, a.Dialect)
	header.Set(intervalHeader, a.Interval.String())
	header.Set(timeHeader, strconv.FormatInt(int64(a.Time), 10))
}

// Announced reads what Announce wrote. It is zero for a real exchange.
func Announced(header http.Header) Announcement {
	name := header.Get(marketHeader)
	if name == "" {
		return Announcement{}
	}
	a := Announcement{Venue: exchange.Venue{Name: name, Simulated: true, Speed: 1, Notice: header.Get(noticeHeader)}, Dialect: header.Get(venueHeader)}
	if speed, err := strconv.ParseFloat(header.Get(speedHeader), 64); err == nil && speed >= 1 && speed <= MaxSpeed {
		a.Venue.Speed = speed
	}
	a.Interval, _ = exchange.ParseInterval(header.Get(intervalHeader))
	milliseconds, _ := strconv.ParseInt(header.Get(timeHeader), 10, 48)
	a.Time = exchange.Time(milliseconds)
	return a
}
