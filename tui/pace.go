package tui

import (
	"slices"

	"gptui/journal/record"
	"gptui/risk"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"
)

// Pace is the clock of a practice market, in market seconds per second. Zero stops it.
type Pace interface {
	SetSpeed(speed float64) error
	Speed() float64
}

// paceSteps are the speeds that the keys go through, as far as mostBarsPerSecond allows.
var paceSteps = []float64{1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 14400, 43200, 86400, 432000}

const mostBarsPerSecond = 30

// pacer lets the operator slow and stop a practice market.
type pacer struct {
	Pace
	resumeAt float64 // the speed that a pause interrupted
	// forDialog says that it stopped only to give the operator time to answer.
	forDialog bool
}

func (p *pacer) stopped() bool { return p.Speed() == 0 }

func (p *pacer) stop() error {
	p.resumeAt = p.Speed()
	return p.SetSpeed(0)
}

func (p *pacer) resume() error { return p.SetSpeed(max(p.resumeAt, 1)) }

// press takes the keys for pausing and for speed. A change of speed also ends a pause.
func (p *pacer) press(s *scene, k tea.KeyMsg) error {
	switch {
	case key.Matches(k, keyPause) && p.stopped():
		return p.resume()
	case key.Matches(k, keyPause):
		return p.stop()
	}
	at, exact := slices.BinarySearch(paceSteps, pick(p.stopped(), p.resumeAt, p.Speed()))
	switch {
	case key.Matches(k, keySlower):
		at--
	case exact:
		at++
	}
	return p.SetSpeed(min(paceSteps[clamp(at, 0, len(paceSteps)-1)], mostBarsPerSecond*s.Interval.Duration().Seconds()))
}

// stopsFor reports whether an event should stop a hurried market, so that the operator sees it
// happen: one of their alerts, or a fill of theirs that they did not just ask for.
func (p *pacer) stopsFor(s *scene, e record.Event) bool {
	alerts := e.Kind == record.KindAlert && e.Cause != record.CauseAlertSet && e.Cause != record.CauseAlertDropped
	fills := e.Kind == record.KindFill && e.Book == s.manual().Name && e.Cause != record.Cause(risk.ReasonOperator)
	if fills && e.Cause == record.Cause(risk.ReasonTicket) {
		fills = s.manual().OrderIndex(e.Order) >= 0 // it had been resting
	}
	return (alerts || fills) && p.Speed() > s.Interval.Duration().Seconds()
}

// waitFor stops a hurried market while a dialog is open, since hours would pass in the typing of a ticket.
func (p *pacer) waitFor(open bool) error {
	switch {
	case open && p.Speed() > 1:
		p.forDialog = true
		return p.stop()
	case !open && p.forDialog:
		p.forDialog = false
		return p.resume()
	}
	return nil
}
