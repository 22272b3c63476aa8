package report

import (
	"fmt"
	"maps"
	"slices"

	"gonum.org/v1/gonum/floats"

	"gptui/exchange"
	"gptui/internal/page"
	"gptui/internal/research/stats"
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
	// From and To are the first bar's open and the last one's close. They are absent before any live bar.
	From string `json:"from,omitempty"`
	To   string `json:"to,omitempty"`
	Bars int    `json:"bars"`

	Books      map[string]Book `json:"books"`
	BuyAndHold Holding         `json:"buy_and_hold"`
	LateFills  int             `json:"late_fills"`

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
}

// Holding is the result of buying the symbols in equal parts and keeping them, before costs.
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
	Tally        calibration.Tally   `json:"tally"`
}

// Calibrate sums up a tally.
func Calibrate(t calibration.Tally) Calibration {
	return Calibration{
		Verdict: t.Verdict(), Outside: [3]float64{t.Model.Share(1), t.Model.Share(2), t.Model.Share(3)},
		Skill: t.Skill(), LogScoreGain: t.LogScoreGain(), R2: t.R2(), Tally: t,
	}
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

// Result reports on the records so far. It fails if the span that was asked for holds nothing.
func (s *Fold) Result() (Result, error) {
	if s.span != (Span{}) && s.recorded != (Span{}) && !s.begun && len(s.tallies) == 0 {
		return Result{}, fmt.Errorf("there is nothing to report between --from and --to: the bars run from %s to %s", s.recorded.From, s.recorded.To)
	}
	r := Result{
		Session: s.header.Name, Mode: s.header.Mode, Venue: s.header.Venue, Simulated: s.header.Simulated,
		Notice: s.start.Notice, Interval: s.header.Interval.String(), Currency: s.currency,
		Symbols: slices.Sorted(maps.Keys(s.symbols)), Bars: s.bars, LateFills: s.lateFills,
		Books: map[string]Book{}, BuyAndHold: s.holding(), Calibration: map[record.Phase]Calibration{},
		AgainstBaseline: stats.DieboldMariano(s.periods(&s.lossOverRival)), Direction: s.calls.Direction(),
		Fits: s.fits, Settings: s.start.Settings, SettingsChanged: s.settingsChanged,
		begin: s.begin, step: s.header.Interval.Span(s.lossOverRival.Bars()), end: s.end,
	}
	if s.begun {
		r.From, r.To = s.begin.String(), s.end.String()
	}
	for _, name := range r.Symbols {
		if !s.symbols[name].market.TradesIn(s.currency) {
			r.NotTraded = append(r.NotTraded, name)
		}
	}
	for phase, tally := range s.tallies {
		r.Calibration[phase] = Calibrate(*tally)
	}
	traded := 0
	for _, b := range s.books {
		traded += min(b.Trades, 1)
	}
	for name, b := range s.books {
		book := b.result(s)
		book.Finding = book.find(traded)
		r.Books[name] = book
	}
	r.Verdict = r.verdict()
	return r, nil
}

// periods returns a copy of p's sums that runs to the end, and so lines up with every other.
func (s *Fold) periods(p *stats.Periods) []float64 {
	p.Add(s.barAt(s.end), 0)
	return slices.Clone(p.Sums)
}

func (s *Fold) periodsPerYear(p *stats.Periods) float64 {
	return stats.PeriodsPerYear(s.header.Interval.Duration()) / float64(p.Bars())
}

func (s *Fold) holding() Holding {
	var total stats.Periods
	h, count := Holding{curve: s.periods(&total)}, 0.0
	for _, name := range slices.Sorted(maps.Keys(s.symbols)) {
		if m := s.symbols[name]; m.first > 0 && m.market.TradesIn(s.currency) {
			floats.Add(h.curve, s.periods(&m.holding))
			count++
		}
	}
	floats.Scale(1/max(count, 1), h.curve)
	returns := make([]float64, len(h.curve))
	for i, change := range h.curve {
		returns[i] = change / (1 + h.Return)
		h.Return += change
	}
	h.Sharpe = stats.EstimateSharpe(returns, s.periodsPerYear(&total))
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
