package view

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"gptui/exchange"
	"gptui/journal"
	"gptui/journal/record"
	"gptui/risk"
	"gptui/risk/calibration"
)

// recentTallies sets the length of "recent": between 750 and 1,000 bars.
const recentTallies = journal.ContextTallies

// Symbol is one market's part of a session. Its slices are oldest first.
type Symbol struct {
	exchange.Market
	Watched  bool
	Status   record.Status // zero until the feed has spoken in this run
	Boundary record.Boundary
	Bars     []Bar
	Fits     []record.Fit
	GoodFit  *record.Fit // the newest that succeeded, or nil
	// DayAgo is the close a day before the last bar's, in that one's units, or zero if that is not known.
	DayAgo float64
	// Tally sums every outcome so far.
	Tally record.Tally

	tallies []record.Tally // as recorded
	order   int
}

// Bar is a closed bar, the forecast made at its close, and how that forecast fared.
// Any of the three pointers may be nil.
type Bar struct {
	exchange.Bar
	Phase      record.Phase
	Forecast   *record.Forecast
	Decision   *record.Decision
	Outcome    *record.Outcome
	Settings   *record.Settings // of its run
	InputNames []string         // nil if the model has been replaced since
	Notes      []string
}

func (s *Symbol) addBoundary(r record.Boundary) {
	s.Boundary = r
	for i := range s.Bars {
		s.Bars[i].InputNames = nil
	}
}

func (s *Symbol) addNote(r record.Event) {
	if i, found := s.Find(r.Time); found {
		s.Bars[i].Notes = append(s.Bars[i].Notes, r.Text())
	}
}

func (s *Symbol) addBar(r record.Bar, settings *record.Settings, limit int) {
	s.Bars = keep(s.Bars, Bar{Bar: r.Bar, Phase: r.Phase, Settings: settings, InputNames: s.Boundary.InputNames}, limit)
}

func (s *Symbol) addFit(r record.Fit) {
	r.Parameters = nil
	s.Fits = keep(s.Fits, r, journal.ContextFits)
	if r.Failure == "" {
		s.GoodFit = &r
	}
}

func (s *Symbol) addForecast(r record.Forecast) {
	if i, found := s.Find(r.Time); found {
		s.Bars[i].Forecast = &r
	}
}

func (s *Symbol) addDecision(r record.Decision) {
	if i, found := s.Find(r.Time); found {
		s.Bars[i].Decision = &r
	}
}

func (s *Symbol) addOutcome(r record.Outcome) {
	var reason risk.Rule
	if i, found := s.Find(r.Time); found {
		s.Bars[i].Outcome = &r
		if s.Bars[i].Decision != nil {
			reason = s.Bars[i].Decision.Reason
		}
	}
	s.Tally.Add(r, reason)
}

func (s *Symbol) addTally(r record.Tally) {
	s.Tally, s.tallies = r.Clone(), keep(s.tallies, r, recentTallies)
}

// Find returns the index of the bar that opened at a time, or of the first after it.
func (s *Symbol) Find(open exchange.Time) (i int, found bool) {
	return slices.BinarySearchFunc(s.Bars, open, func(b Bar, t exchange.Time) int { return cmp.Compare(b.OpenTime, t) })
}

// Last returns the newest bar, or a zero one.
func (s *Symbol) Last() Bar {
	if len(s.Bars) == 0 {
		return Bar{}
	}
	return s.Bars[len(s.Bars)-1]
}

// RecentBars returns the last bars, at most count of them.
func (s *Symbol) RecentBars(count int) []exchange.Bar {
	bars := make([]exchange.Bar, 0, count)
	for _, bar := range s.Bars[max(len(s.Bars)-count, 0):] {
		bars = append(bars, bar.Bar)
	}
	return bars
}

// Recent scores the last thousand bars or so.
func (s *Symbol) Recent() calibration.Tally {
	if len(s.tallies) < recentTallies {
		return s.Tally.All
	}
	return s.Tally.All.Minus(s.tallies[0].All)
}

// Decimals is how many decimals the symbol's prices need: its tick's, or enough for six digits.
func (s *Symbol) Decimals() int {
	if s.TickSize.IsPositive() {
		_, fraction, _ := strings.Cut(s.TickSize.String(), ".")
		return len(fraction)
	}
	if s.Last().Close <= 0 {
		return 2
	}
	return max(min(5-int(math.Floor(math.Log10(s.Last().Close))), 12), 2)
}

// Nearness is how far the first book's gate is toward opening: 1 if it is open, 0 if a check
// of health shuts it, and otherwise the lesser of confidence and edge over their limits.
func (b Bar) Nearness(skipped []risk.Rule) float64 {
	if b.Decision == nil {
		return 0
	}
	nearness := 1.0
	for _, check := range b.Decision.Checks {
		switch {
		case check.Pass || slices.Contains(skipped, check.Rule):
		case check.Rule.OfSignal():
			nearness = min(nearness, check.Value/check.Limit)
		default:
			return 0
		}
	}
	return nearness
}
