package table

import (
	"cmp"
	"errors"
	"regexp"
	"strings"
	"time"
	_ "time/tzdata" // zones must work on systems that ship none
)

// abbreviations name one offset the world over. CST and IST do not.
var abbreviations = map[string]string{
	"Z": "+0", "UTC": "+0", "GMT": "+0", "CET": "+1", "CEST": "+2", "EET": "+2", "EEST": "+3", "MSK": "+3",
	"HKT": "+8", "SGT": "+8", "JST": "+9", "KST": "+9", "EST": "-5", "EDT": "-4", "PDT": "-7",
}

// offsetPattern matches +09:00, GMT-0500 and UTC+8. A name may follow.
var offsetPattern = regexp.MustCompile(`^(?i:UTC|GMT)?([-+])(1[0-4]|0?\d)(?::?([0-5]\d))?(?:[ \[].*)?$`)

// zoneNamed reads the zone after a time: an abbreviation, an offset or a name such as US/Eastern. Anything else is nil.
func zoneNamed(name string) *time.Location {
	if name == "" {
		return nil
	}
	return zones.get([]byte(name))
}

var zones = memo[*time.Location]{compute: func(name string) *time.Location {
	parts := offsetPattern.FindStringSubmatch(cmp.Or(abbreviations[strings.ToUpper(name)], name))
	if parts == nil {
		zone, _ := time.LoadLocation(name)
		return zone
	}
	if east, _ := time.ParseDuration(parts[1] + parts[2] + "h0" + parts[3] + "m"); east != 0 {
		return time.FixedZone(name, int(east.Seconds()))
	}
	return time.UTC
}}

// ParseZone reads the zone of a whole file, in which CET and EET keep summer time.
func ParseZone(name string) (*time.Location, error) {
	zone, _ := time.LoadLocation(name)
	if zone = cmp.Or(zone, zoneNamed(name)); zone == nil {
		return nil, errors.New("write a zone as Europe/Berlin, America/New_York or UTC+8")
	}
	return zone, nil
}

// wallClock is what the clocks of a zone show at a Unix time.
func wallClock(millis int64, zone *time.Location) int64 {
	_, secondsEast := time.UnixMilli(millis).In(zone).Zone()
	return millis + int64(secondsEast)*1000
}

// instants undoes wallClock. The two differ in the hour that clocks go back over, and there are none in the hour that they skip.
func instants(wall int64, zone *time.Location) (first, last int64, exists bool) {
	if zone == time.UTC {
		return wall, wall, true
	}
	byOffsetAt := func(millis int64) int64 { return wall - (wallClock(millis, zone) - millis) }
	first, last = byOffsetAt(wall-dayMillis), byOffsetAt(wall+dayMillis)
	switch {
	case first == last:
	case wallClock(first, zone) != wall:
		return last, last, wallClock(last, zone) == wall
	case wallClock(last, zone) != wall:
		last = first
	}
	return first, last, true
}
