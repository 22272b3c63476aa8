package tui

import (
	"cmp"
	"errors"
	"time"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"

	"gptui/exchange"
	"gptui/internal/view"
	"gptui/journal"
	"gptui/journal/record"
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

var replayKeys = []binding{
	keyPause, keyStep, keyStepBack, keySlower, keyFaster, keySeek, keyJump, keyJumpBack, keyJumpKind, keyFirst, keyLast,
}

// player shows a session as of an earlier record: a replay, or a live session's paused view.
type player struct {
	session     *view.Session
	first, last journal.Seq // the journal's first live bar, and its end
	seeks       []seek      // the first is under way
	playing     bool
	run         int // counts plays, so that the timer of an earlier one is ignored
	speed       int
	jump        int
}

func newPlayer(header record.Header) *player {
	return &player{session: view.New(header), speed: defaultSpeed}
}

// seek is a move, and what to say if there is nowhere to go.
type seek struct {
	move    view.Move
	nowhere string
	// then, if set, is asked what to do on arrival.
	then func(*scene) reaction
}

type (
	playDue struct{ run int }
	arrived struct {
		player      *player
		update      view.Update
		first, last journal.Seq
		err         error
	}
)

// handleReplayKey takes one of replayKeys. In a live session, any of them first pauses the view.
func (m *model) handleReplayKey(s *scene, k tea.KeyMsg) tea.Cmd {
	switch {
	case key.Matches(k, keySeek):
		return m.react(reaction{ask: seekPrompt(s)})
	case m.live != nil && m.past != nil && key.Matches(k, keyPause, keyLast):
		m.past = nil
		return m.poll()
	case m.live != nil && key.Matches(k, keyLast, keySlower, keyFaster):
		return nil
	}
	var pausing tea.Cmd
	if m.past == nil {
		pausing = m.startSeek(seek{move: view.Stay})
	}
	p := m.past
	kind := jumpKinds[p.jump]
	var t seek
	switch {
	case key.Matches(k, keyPause) && m.live == nil:
		p.playing, p.run = !p.playing, p.run+1
		return m.playOn(playDue{p.run})
	case key.Matches(k, keySlower, keyFaster):
		p.speed = clamp(p.speed+pick(key.Matches(k, keyFaster), 1, -1), 0, len(speeds)-1)
	case key.Matches(k, keyJumpKind):
		p.jump = (p.jump + 1) % len(jumpKinds)
		m.message = message{text: plain.Text("n and N jump to the next and the last " + jumpKinds[p.jump].name + "."), left: newsLasts}
	case key.Matches(k, keyStep):
		t = seek{move: view.Forward(1), nowhere: "This is the last bar."}
	case key.Matches(k, keyStepBack):
		t = seek{move: view.Back, nowhere: "This is the first bar."}
	case key.Matches(k, keyJump):
		t = seek{move: view.ToNext(kind.landmarks...), nowhere: "There is no later " + kind.name + "."}
	case key.Matches(k, keyJumpBack):
		t = seek{move: view.ToPrevious(kind.landmarks...), nowhere: "There is no earlier " + kind.name + "."}
	case key.Matches(k, keyFirst):
		t = seek{move: view.ToStart}
	case key.Matches(k, keyLast):
		t = seek{move: view.ToEnd}
	}
	if t.move == nil {
		return pausing
	}
	p.playing, m.bars = false, cursor[exchange.Time]{}
	return tea.Batch(pausing, m.startSeek(t))
}

// playOn takes the next step of a replay that is playing, unless the last is still under way.
func (m *model) playOn(due playDue) tea.Cmd {
	p := m.past
	if p == nil || !p.playing || due.run != p.run {
		return nil
	}
	steps := min(speeds[p.speed], mostStepsPerSecond)
	next := m.after(time.Second/time.Duration(steps), due)
	if len(p.seeks) > 0 {
		return next
	}
	return tea.Batch(next, m.startSeek(seek{move: view.Forward(speeds[p.speed] / steps), nowhere: "The recording ends here."}))
}

// startSeek queues a seek. Seeks run one at a time, each from where the last ended.
func (m *model) startSeek(t seek) tea.Cmd {
	if m.past == nil {
		m.past = newPlayer(m.reader.Header())
	}
	m.past.seeks = append(m.past.seeks[:min(len(m.past.seeks), mostQueued-1)], t)
	if len(m.past.seeks) > 1 {
		return nil
	}
	return m.depart()
}

func (m *model) depart() tea.Cmd {
	reader, a := m.reader, arrived{player: m.past}
	move, place, from := m.past.seeks[0].move, m.past.session.Cursor(), m.scene().Seq
	want := m.want(m.scene(), 1, true)
	return func() tea.Msg {
		a.err = a.read(reader, move, place, from, want)
		return a
	}
}

func (a *arrived) read(reader *journal.Reader, move view.Move, place view.Cursor, from journal.Seq, want view.Want) error {
	symbols, err := reader.Symbols()
	if err != nil {
		return err
	}
	if len(symbols) == 0 {
		return errors.New("the session has recorded nothing yet")
	}
	want.Symbol = cmp.Or(want.Symbol, symbols[0])
	to, err := move(reader, want.Symbol, from)
	if err != nil {
		return err
	}
	if a.update, err = view.Read(reader, place, to, want); err != nil {
		return err
	}
	if a.first, err = reader.Next(journal.AtLiveBar, symbols[0], 0); err != nil {
		return err
	}
	a.last, err = reader.Last()
	return err
}

func (m *model) arrived(a arrived) tea.Cmd {
	p := m.past
	if a.player != p {
		return nil
	}
	t := p.seeks[0]
	p.seeks = p.seeks[1:]
	var then reaction
	switch {
	case errors.Is(a.err, view.ErrNoFurther):
		p.playing, then.say = false, t.nowhere
	case a.err != nil && m.live == nil && p.session.Seq == 0:
		m.err = a.err
		return tea.Quit
	case a.err != nil:
		p.playing, then.say = false, a.err.Error()
	default:
		p.session.Apply(a.update)
		// A symbol that was not yet listed gives way to one that was, which may be known only in outline.
		if wanted := m.wanted(p.session); len(p.seeks) == 0 && wanted.Watched && !p.session.Knows(wanted.Symbol) {
			p.seeks = []seek{{move: view.Stay}}
		}
		if p.first, p.last = a.first, a.last; t.then != nil {
			then = t.then(m.scene())
		}
	}
	if len(p.seeks) == 0 && errors.Is(a.err, view.ErrNoFurther) {
		p.seeks = []seek{{move: view.Stay}} // the focus or the view may have changed
	}
	var next tea.Cmd
	if len(p.seeks) > 0 {
		next = m.depart()
	}
	return tea.Batch(next, m.react(then))
}

// drawTransport shows where in the journal the view is, and the keys that move it.
func (m *model) drawTransport(r region, s *scene) {
	p := m.past
	state := line{plain.Text(" "), plain.Bold(pick(p.playing, "playing", "paused")), dim.Textf(" %d/s", speeds[p.speed])}
	keys := []binding{saying(keyPause, pick(p.playing, "pause", "play "))}
	if m.live != nil {
		state = line{plain.Text(" "), badge("VIEW PAUSED", warn)}
		keys = []binding{saying(keyPause, "live")}
	}
	keys = append(keys, keyStep, saying(keyJump, jumpKinds[p.jump].name), saying(keyJumpKind, "kind"), keySeek)
	if m.live == nil {
		keys = append(keys, keySlower)
	}
	const leastTrack = 4
	x := r.Write(0, 0, state...) + 1
	hints := hintLine(keys, r.W-x-leastTrack-2)
	r.WriteRight(0, hints...)
	// Warm-up may be most of a journal, and is not part of the way.
	way := float64(max(s.Seq-p.first, 0)) / float64(max(p.last, m.present().Seq, p.first+1)-p.first)
	track := max(r.W-x-hints.Width()-2, 0)
	r.Write(x, 0, gauge(way, track, accent)...)
	if track > 0 {
		r.Set(x+min(int(way*float64(track)), track-1), 0, "●", canvas.Style{Fg: accent})
	}
}
