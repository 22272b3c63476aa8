package report

import (
	"fmt"
	"maps"
	"slices"

	"gonum.org/v1/gonum/floats"

	"gptui/exchange"
	"gptui/internal/page"
	"gptui/internal/research/stats"
	"gptui/internal/trades"
	"gptui/journal/record"
	"gptui/risk"
	"gptui/risk/calibration"
)

// Result is a session's or a backtest's report. Unless a field says otherwise, it covers live bars alone.
type Result struct {
	Verdict []string `json:"verdict"`

	Session   string      `json:"session"`
	Mode      record.Mode `json:"mode"`
	Venue     string      `json:"venue"`
	Simulated bool        `json:"simulated"`
	Notice    string      `json:"notice,omitempty"`
	Interval  string      `json:"interval"`
	Symbols   []string    `json:"symbols"`
	Currency  string      `json:"currency"`
	// NotTraded lists the symbols that are quoted in another currency.
	NotTraded []string `json:"not_traded,omitempty"`
	// Unfunded lists the perpetuals of a backtest that had no funding rates.
	Unfunded []string `json:"unfunded,omitempty"`
	// From and To are the first bar's open and the last one's close. They are absent before any live bar.
	From string `json:"from,omitempty"`
	To   string `json:"to,omitempty"`
	Bars int    `json:"bars"`

	Books      map[string]Book `json:"books"`
	BuyAndHold Holding         `json:"buy_and_hold"`
	LateFills  int             `json:"late_fills"`
	// Reviewed names the books whose trades are listed, and Prices outlines the symbols that they traded most.
	Reviewed []string                `json:"reviewed"`
	Prices   map[string][]PricePoint `json:"prices,omitempty"`

	Interruptions []Interruption     `json:"interruptions"` // the latest
	Downtime      map[Cause]Downtime `json:"downtime"`

	Calibration map[record.Phase]Calibration `json:"calibration"`
	// AgainstBaseline compares pinball losses.
	AgainstBaseline stats.Comparison `json:"against_baseline"`
	Direction       stats.Direction  `json:"direction"`
	Fits            Fits             `json:"fits"`

	// Settings are the last in force.
	Settings        record.Settings `json:"settings"`
	SettingsChanged bool            `json:"settings_changed"`

	Race   *Race   `json:"race,omitempty"`
	WhatIf *WhatIf `json:"what_if,omitempty"`

	// The curves start at begin and have a point every step.
	begin, step, end exchange.Time
	interval         exchange.Interval
	hasSpot          bool
	splits           map[string]splits // of the symbols in Prices
}

// Holding is the result of trades.BuyAndHold.
type Holding struct {
	Return float64              `json:"return"`
	Sharpe stats.SharpeEstimate `json:"sharpe"`
	curve  []float64
}

// Calibration is a tally of scores and what follows from it.
type Calibration struct {
	Verdict      calibration.Verdict `json:"verdict"`
	Outside      [3]float64          `json:"outside"` // shares, for 1, 2 and 3 sigma
	Skill        float64             `json:"skill"`
	LogScoreGain float64             `json:"log_score_gain"`
	R2           float64             `json:"r2"`
	// Horizons has the longer holding times, which Verdict covers too.
	Horizons []Horizon         `json:"horizons"`
	Tally    calibration.Tally `json:"tally"`
}

// Horizon is how the forecasts for one holding time fared.
type Horizon struct {
	Bars    int                 `json:"bars"`
	Scored  int                 `json:"scored"`
	Verdict calibration.Verdict `json:"verdict"`
	Outside [3]float64          `json:"outside"`
	// Touched is the share of paths that passed the levels given chances of 50, 10 and 2%.
	Touched []float64 `json:"touched,omitempty"`
}

func outside(c calibration.Coverage) [3]float64 {
	return [3]float64{c.Share(1), c.Share(2), c.Share(3)}
}

// Calibrate sums up a tally.
func Calibrate(t calibration.Tally) Calibration {
	c := Calibration{
		Verdict: t.Verdict(), Outside: outside(t.Model), Horizons: []Horizon{},
		Skill: t.Skill(), LogScoreGain: t.LogScoreGain(), R2: t.R2(), Tally: t,
	}
	for _, h := range t.Horizons() {
		horizon := Horizon{Bars: h.Bars, Scored: h.Ends.Count, Verdict: h.Verdict(), Outside: outside(h.Ends)}
		if h.HasPaths {
			horizon.Touched = h.Touched[:]
		}
		c.Horizons = append(c.Horizons, horizon)
	}
	return c
}

// Fits counts refits.
type Fits struct {
	Count  int `json:"count"`
	Failed int `json:"failed"`
	Late   int `json:"late"`
}

func (f *Fits) add(fit record.Fit) {
	f.Count++
	if fit.Failure != "" {
		f.Failed++
	} else if fit.LateBars > 0 {
		f.Late++
	}
}

// Result reports on the records so far, with a review of the named book or, with no name, of the usual ones.
// It fails if the span that was asked for holds nothing.
func (s *Fold) Result(book string) (Result, error) {
	if s.span != (Span{}) && s.recorded != (Span{}) && !s.begun && s.live.Model.Count+len(s.unseen) == 0 {
		return Result{}, fmt.Errorf("there is nothing to report between --from and --to: the bars run from %s to %s", s.recorded.From, s.recorded.To)
	}
	r := Result{
		Session: s.header.Name, Mode: s.header.Mode, Venue: s.header.Venue, Simulated: s.header.Simulated,
		Notice: s.start.Notice, Interval: s.header.Interval.String(), Currency: s.currency,
		Symbols: slices.Sorted(maps.Keys(s.symbols)), Bars: s.bars, LateFills: s.lateFills,
		Books: s.bookResults(), BuyAndHold: s.buyAndHold(), Calibration: map[record.Phase]Calibration{},
		AgainstBaseline: stats.DieboldMariano(s.tradedPeriods(&s.lossOverRival)), Direction: s.calls.Direction(),
		Fits: s.fits, Settings: s.start.Settings, SettingsChanged: s.settingsChanged,
		begin: s.begin, step: s.header.Interval.Span(s.periodBars()), end: s.end, interval: s.header.Interval,
	}
	if s.begun {
		r.From, r.To = s.begin.String(), s.end.String()
	}
	r.Interruptions, r.Downtime = s.interruptions.result(s.end)
	for _, name := range r.Symbols {
		m := s.symbols[name]
		switch {
		case !m.listing.TradesIn(s.currency):
			r.NotTraded = append(r.NotTraded, name)
		case m.listing.Kind != exchange.Perpetual && !m.funded:
			r.hasSpot = true
		case !m.funded && r.Mode == record.ModeBacktest:
			r.Unfunded = append(r.Unfunded, name)
		}
	}
	for phase, tally := range s.unseen {
		r.Calibration[phase] = Calibrate(*tally)
	}
	if s.live.Model.Count > 0 {
		r.Calibration[record.PhaseLive] = Calibrate(s.live)
	}
	if err := r.review(book, s); err != nil {
		return Result{}, err
	}
	r.Verdict = r.verdict()
	return r, nil
}

func (s *Fold) bookResults() map[string]Book {
	s.trades.Flush(s.closed)
	open, judged := map[string][]trades.Trade{}, 0
	for _, t := range s.trades.Open() {
		open[t.Book] = append(open[t.Book], t)
	}
	for _, b := range s.books {
		if b.Trades >= MinTrades {
			judged++
		}
	}
	results := map[string]Book{}
	for name, b := range s.books {
		book := b.result(s, open[name])
		book.judge(judged)
		results[name] = book
	}
	return results
}

// periods returns a copy of p's sums that runs to the end, and so lines up with every other.
func (s *Fold) periods(p *stats.Periods) []float64 {
	p.Add(s.barAt(s.end), 0)
	return slices.Clone(p.Sums)
}

// tradedPeriods is periods without those before the books could trade.
func (s *Fold) tradedPeriods(p *stats.Periods) []float64 {
	return s.periods(p)[s.barAt(s.readyAt())/s.periodBars():]
}

func (s *Fold) readyAt() exchange.Time { return min(max(s.ready, s.begin), s.end) }

// periodBars is the length of the periods.
func (s *Fold) periodBars() int {
	s.holdGains.Add(s.barAt(s.end), 0)
	return s.holdGains.Bars()
}

func (s *Fold) periodsPerYear() float64 {
	return stats.PeriodsPerYear(s.header.Interval.Duration()) / float64(s.periodBars())
}

func (s *Fold) buyAndHold() Holding {
	share := 1 / float64(max(len(s.hold.Symbols()), 1))
	h := Holding{curve: s.periods(&s.holdGains)}
	floats.Scale(share, h.curve)
	returns := s.tradedPeriods(&s.holdGains)
	for i, gain := range returns {
		returns[i] = share * gain / (1 + h.Return)
		h.Return += share * gain
	}
	h.Sharpe = stats.EstimateSharpe(returns, s.periodsPerYear())
	return h
}

// bookNames lists the books in the order that they have everywhere.
func (r Result) bookNames() []string {
	return slices.SortedFunc(maps.Keys(r.Books), record.CompareBooks)
}

// firstBook is the model-driven book whose decisions are recorded in full.
func (r Result) firstBook() string { return r.Settings.FirstBook(risk.RoleModel) }

// fixed and signed write money with as many decimals as the capital calls for.
func (r Result) fixed(amount float64) string {
	return page.Fixed(amount, risk.MoneyDecimals(r.Settings.Capital))
}

func (r Result) signed(amount float64) string {
	return page.Signed(amount, risk.MoneyDecimals(r.Settings.Capital))
}

func (r Result) live() Calibration { return r.Calibration[record.PhaseLive] }
