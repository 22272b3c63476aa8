package tui

import (
	"errors"
	"time"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"

	"gptui/exchange"
	"gptui/internal/page"
	"gptui/internal/view"
	"gptui/journal"
	"gptui/tui/canvas"
)

// speeds are in bars a second.
var speeds = []int{1, 2, 5, 10, 30, 100, 300, 1000}

const (
	defaultSpeed = 2
	// mostStepsPerSecond limits reads; a faster replay takes several bars at a step.
	mostStepsPerSecond = 10
	// mostQueued limits the moves that wait, so that a key held down stops when it is let go.
	mostQueued = 8
)

// jumpKinds are what n and N can jump to.
var jumpKinds = []struct {
	name      string
	landmarks []journal.Landmark
}{
	{"event", []journal.Landmark{journal.AtFill, journal.AtGateChange, journal.AtRefit, journal.AtMiss, journal.AtNote}},
	{"fill", []journal.Landmark{journal.AtFill}},
	{"gate change", []journal.Landmark{journal.AtGateChange}},
	{"refit", []journal.Landmark{journal.AtRefit}},
	{"big miss", []journal.Landmark{journal.AtMiss}},
	{"note", []journal.Landmark{journal.AtNote}},
}

var travelKeys = []binding{
	keyPause, keyStep, keyStepBack, keySlower, keyFaster, keySeek, keyJump, keyJumpBack, keyJumpKind, keyFirst, keyLast,
}

// player shows a session as of an earlier record: a replay, or a live session's paused view.
type player struct {
	session *view.Session
	last    journal.Seq // of the journal
	trips   []trip      // the first is under way
	playing bool
	run     int // counts plays, so that the timer of an earlier one is ignored
	speed   int
	jump    int
}

// trip is a move, and what to say if there is nowhere to go.
type trip struct {
	move    view.Move
	nowhere string
	// then, if set, is asked what to do on arrival.
	then func(*scene) reaction
}

type (
	playDue struct{ run int }
	arrived struct {
		player *player
		update view.Update
		last   journal.Seq
		err    error
	}
)

// steer takes one of travelKeys. In a live session, any of them first pauses the view.
func (m *model) steer(s *scene, k tea.KeyMsg) tea.Cmd {
	switch {
	case key.Matches(k, keySeek):
		return m.react(reaction{ask: seekPrompt(s)})
	case m.live != nil && m.past != nil && key.Matches(k, keyPause, keyLast):
		m.past = nil
		return nil
	case m.live != nil && key.Matches(k, keyLast, keySlower, keyFaster):
		return nil
	}
	var pausing tea.Cmd
	if m.past == nil {
		pausing = m.travel(trip{move: view.Stay})
	}
	p := m.past
	kind := jumpKinds[p.jump]
	var t trip
	switch {
	case key.Matches(k, keyPause) && m.live == nil:
		p.playing, p.run = !p.playing, p.run+1
		return m.playOn(playDue{p.run})
	case key.Matches(k, keySlower, keyFaster):
		p.speed = max(min(p.speed+pick(key.Matches(k, keyFaster), 1, -1), len(speeds)-1), 0)
	case key.Matches(k, keyJumpKind):
		p.jump = (p.jump + 1) % len(jumpKinds)
	case key.Matches(k, keyStep):
		t = trip{move: view.Forward(1), nowhere: "This is the last bar."}
	case key.Matches(k, keyStepBack):
		t = trip{move: view.Back, nowhere: "This is the first bar."}
	case key.Matches(k, keyJump):
		t = trip{move: view.ToNext(kind.landmarks...), nowhere: "There is no later " + kind.name + "."}
	case key.Matches(k, keyJumpBack):
		t = trip{move: view.ToPrevious(kind.landmarks...), nowhere: "There is no earlier " + kind.name + "."}
	case key.Matches(k, keyFirst):
		t = trip{move: view.ToStart}
	case key.Matches(k, keyLast):
		t = trip{move: view.ToEnd}
	}
	if t.move == nil {
		return pausing
	}
	p.playing, m.bars = false, cursor[exchange.Time]{}
	return tea.Batch(pausing, m.travel(t))
}

// playOn takes the next step of a replay that is playing, unless the last is still under way.
func (m *model) playOn(due playDue) tea.Cmd {
	p := m.past
	if p == nil || !p.playing || due.run != p.run {
		return nil
	}
	steps := min(speeds[p.speed], mostStepsPerSecond)
	next := m.after(time.Second/time.Duration(steps), due)
	if len(p.trips) > 0 {
		return next
	}
	return tea.Batch(next, m.travel(trip{move: view.Forward(speeds[p.speed] / steps), nowhere: "The recording ends here."}))
}

// travel queues a trip. Trips run one at a time, each from where the last ended.
func (m *model) travel(t trip) tea.Cmd {
	if m.past == nil {
		m.past = &player{session: view.New(m.reader.Header()), speed: defaultSpeed}
	}
	if len(m.past.trips) < mostQueued {
		m.past.trips = append(m.past.trips, t)
	}
	if len(m.past.trips) > 1 {
		return nil
	}
	return m.depart()
}

func (m *model) depart() tea.Cmd {
	s, reader, curves := m.scene(), m.reader, m.tabs[m.tab].curves
	a := arrived{player: m.past}
	move, place, from, symbol := m.past.trips[0].move, m.past.session.Place(), s.Seq, s.symbol.Symbol
	return func() tea.Msg {
		to, err := move(reader, symbol, from)
		if a.err = err; err == nil {
			a.update, a.err = view.Read(reader, place, to, curves)
		}
		if a.err == nil {
			a.last, a.err = reader.Last()
		}
		return a
	}
}

func (m *model) arrived(a arrived) tea.Cmd {
	p := m.past
	if a.player != p {
		return nil
	}
	t := p.trips[0]
	p.trips = p.trips[1:]
	var then reaction
	switch {
	case errors.Is(a.err, view.ErrNoFurther):
		p.playing, then.say = false, t.nowhere
	case a.err != nil && m.scene().Seq == 0:
		m.err = a.err
		return tea.Quit
	case a.err != nil:
		p.playing, then.say = false, a.err.Error()
	default:
		p.session.Apply(a.update)
		if p.last = a.last; t.then != nil {
			then = t.then(m.scene())
		}
	}
	var next tea.Cmd
	if len(p.trips) > 0 {
		next = m.depart()
	}
	return tea.Batch(next, m.react(then))
}

// drawTransport shows where in the journal the view is, and the keys that move it.
func (m *model) drawTransport(r region, s *scene) {
	p := m.past
	state := line{plain.Text(" "), plain.Bold(pick(p.playing, "playing", "paused ")), dim.Textf(" %4s bars/s", page.Count(speeds[p.speed]))}
	keys := []binding{saying(keyPause, pick(p.playing, "pause", "play "))}
	if m.live != nil {
		state = line{plain.Text(" "), badge("VIEW PAUSED", warn)}
		keys = []binding{saying(keyPause, "live")}
	}
	keys = append(keys, keyStep, saying(keyJump, jumpKinds[p.jump].name), keySeek, saying(keyJumpKind, "kind"))
	if m.live == nil {
		keys = append(keys, keySlower)
	}
	const leastTrack = 8
	x := r.Write(0, 0, state...) + 1
	hints := hintLine(keys, r.W-x-leastTrack-2)
	r.WriteRight(0, hints...)
	last := max(p.last, m.present().Seq, 1)
	track := max(r.W-x-hints.Width()-2, 0)
	r.Write(x, 0, gauge(float64(s.Seq)/float64(last), track, accent)...)
	if track > 0 {
		r.Set(x+min(int(s.Seq*journal.Seq(track)/last), track-1), 0, "●", canvas.Style{Fg: accent})
	}
}
