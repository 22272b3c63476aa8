package risk

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"gptui/exchange"
	"gptui/internal/text"
)

// Strategy is the part of a Policy for a book that sizes a position once and then holds it.
type Strategy struct {
	Symbols  []string           `toml:"symbols,omitempty" json:"symbols,omitempty"`  // that it trades; empty: all
	Interval Period             `toml:"interval,omitempty" json:"interval,omitzero"` // of its bars; zero: the session's
	Params   map[string]float64 `toml:"params,omitempty,inline" json:"params,omitempty"`
	Long     string             `toml:"long,omitempty" json:"long,omitempty"`
	Short    string             `toml:"short,omitempty" json:"short,omitempty"`
	Exit     string             `toml:"exit,omitempty" json:"exit,omitempty"`
	Horizon  Period             `toml:"horizon,omitempty" json:"horizon,omitzero"` // how long it expects to hold
	Sizing   Sizing             `toml:"size,omitempty" json:"size,omitzero"`
	Stop     Distance           `toml:"stop,omitempty" json:"stop,omitzero"`
	Target   Distance           `toml:"target,omitempty" json:"target,omitzero"`
	Trail    Distance           `toml:"trail,omitempty" json:"trail,omitzero"`
}

// MaxHorizon is the longest holding time that is forecast, unless one bar is longer.
const MaxHorizon = 31 * 24 * time.Hour

// BarInterval is the length of the bars that the strategy reads, in a session with the given ones.
func (s *Strategy) BarInterval(session exchange.Interval) exchange.Interval {
	return cmp.Or(exchange.Interval(s.Interval.Duration), session)
}

// HorizonBars is the horizon in the session's bars. By default it is 30 of the strategy's own.
func (s *Strategy) HorizonBars(session exchange.Interval) int {
	const defaultBars = 30
	horizon := cmp.Or(s.Horizon.Duration, min(defaultBars*s.BarInterval(session).Duration(), MaxHorizon))
	return max(int(horizon/session.Duration()), 1)
}

// NeedsForecast reports whether a size or an exit comes from the horizon's band.
func (s *Strategy) NeedsForecast() bool {
	return s.Sizing.Percent == 0 || s.Stop.Sigmas+s.Target.Sigmas+s.Trail.Sigmas > 0
}

// Covers reports whether the strategy trades a symbol.
func (s *Strategy) Covers(symbol string) bool {
	return len(s.Symbols) == 0 || slices.Contains(s.Symbols, symbol)
}

// Exits lays out the stop, the target and the trail of an entry at a price, given the horizon's sigma.
func (s *Strategy) Exits(price, sigma float64, short bool) (plan Plan) {
	if move := s.Stop.Move(sigma, short); move != 0 {
		plan.Stop = min(max(price*(1+move), 0), MaxPrice)
	}
	if move := s.Target.Move(sigma, !short); move != 0 {
		plan.Target = min(max(price*(1+move), 0), MaxPrice)
	}
	plan.Trail = min(math.Abs(s.Trail.Move(sigma, short)), MaxTrail)
	return plan
}

// Period is a length of time, written as 4h or 5d.
type Period struct{ time.Duration }

// MarshalText implements encoding.TextMarshaler.
func (p Period) MarshalText() ([]byte, error) {
	return []byte(exchange.Interval(p.Duration).String()), nil
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (p *Period) UnmarshalText(given []byte) (err error) {
	p.Duration, err = text.ParseDuration(string(given))
	return err
}

// Sizing is a position's share of equity, written as 10%. Zero, written as risk, sizes it from the horizon's band.
type Sizing struct{ Percent float64 }

// MarshalText implements encoding.TextMarshaler.
func (s Sizing) MarshalText() ([]byte, error) {
	if s.Percent == 0 {
		return []byte("risk"), nil
	}
	return fmt.Appendf(nil, "%v%%", s.Percent), nil
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *Sizing) UnmarshalText(given []byte) error {
	percent, ok := numberBefore(string(given), "%")
	if s.Percent = percent; !ok && !strings.EqualFold(string(given), "risk") {
		return fmt.Errorf(`%.40q is not a size: write "risk", or a share of equity such as "10%%"`, given)
	}
	return nil
}

// Distance is how far an exit lies from the entry: in sigmas of the horizon, written as 2 sigma,
// or as a share of the price, written as 3%. Zero, written as none, is no exit.
type Distance struct{ Sigmas, Percent float64 }

// MarshalText implements encoding.TextMarshaler.
func (d Distance) MarshalText() ([]byte, error) {
	switch {
	case d.Sigmas > 0:
		return fmt.Appendf(nil, "%v sigma", d.Sigmas), nil
	case d.Percent > 0:
		return fmt.Appendf(nil, "%v%%", d.Percent), nil
	}
	return []byte("none"), nil
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Distance) UnmarshalText(given []byte) error {
	written := strings.NewReplacer("sigmas", "sigma", "σ", "sigma").Replace(strings.ToLower(string(given)))
	sigmas, inSigmas := numberBefore(written, "sigma")
	percent, inPercent := numberBefore(written, "%")
	if *d = (Distance{sigmas, percent}); !inSigmas && !inPercent && written != "none" {
		return fmt.Errorf(`%.40q is not a distance: write "2 sigma", "3%%" or "none"`, given)
	}
	return nil
}

// Move is the distance as a signed share of the price, upward or downward, given the horizon's sigma.
func (d Distance) Move(sigma float64, up bool) float64 {
	switch {
	case d.Sigmas > 0 && up:
		return simpleReturn(d.Sigmas * sigma)
	case d.Sigmas > 0:
		return simpleReturn(-d.Sigmas * sigma)
	case up:
		return d.Percent / 100
	}
	return -d.Percent / 100
}

// numberBefore reads a positive number that is followed by a unit.
func numberBefore(written, unit string) (number float64, ok bool) {
	digits, found := strings.CutSuffix(strings.TrimSpace(written), unit)
	number, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	if !found || err != nil || !(number > 0 && number < 1e9) {
		return 0, false
	}
	return number, true
}
