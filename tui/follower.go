package tui

import (
	"maps"
	"slices"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"gptui/internal/session"
	"gptui/internal/view"
	"gptui/journal"
	"gptui/journal/record"
	"gptui/risk"
)

const (
	pollEvery    = 500 * time.Millisecond // of the exchange's time
	quickestPoll = 200 * time.Millisecond
	// restPerRead is how many times as long as a read the screen then rests, so that
	// following a flood of records, as in a warm-up, takes little from the session.
	restPerRead = 4
	// mostInFull is how many symbols are kept ready to show. Of more, each is read as it comes into focus.
	mostInFull = 8
	// newsLasts is how long news stays on the bottom line.
	newsLasts = 6 * time.Second
)

// follower keeps up with a running session, also while the view is paused.
type follower struct {
	desk      Session
	session   *view.Session
	liveState session.LiveState
	round     int // counts polls, so that a timer that was overtaken is ignored
	// reading says that a poll is under way, and hurried that the next should follow at once.
	reading, hurried bool
	sending          int // counts the commands that await their answer
}

// message replaces the bottom line until the next key, or for a time.
type message struct {
	text span
	left time.Duration // zero: no limit
}

type (
	pollDue struct{ round int }
	polled  struct {
		liveState session.LiveState
		update    view.Update
		took      time.Duration
		err       error
	}
	// sent is the session's answer to a command, and the dialog that made it, if any.
	sent struct {
		command record.Command
		from    dialog
		err     error
	}
)

// poll reads what is new, now or after the poll that is under way.
func (m *model) poll() tea.Cmd {
	if m.live.hurried = m.live.reading; m.live.reading {
		return nil
	}
	m.live.reading, m.live.round = true, m.live.round+1
	desk, reader, place := m.live.desk, m.reader, m.live.session.Cursor()
	want := m.want(m.present(), mostInFull, m.past == nil)
	return func() tea.Msg {
		var p polled
		began := time.Now()
		if p.liveState, p.err = desk.LiveState(); p.err == nil {
			p.update, p.err = view.Read(reader, place, p.liveState.Seq, want)
		}
		p.took = time.Since(began)
		return p
	}
}

func (m *model) polled(p polled) tea.Cmd {
	if p.err != nil {
		m.err = p.err
		return tea.Quit
	}
	rest := max(time.Duration(float64(pollEvery)/max(p.liveState.Speed, 1)), quickestPoll, restPerRead*p.took)
	cmds := []tea.Cmd{m.after(pick(m.live.hurried, 0, rest), pollDue{m.live.round})}
	m.live.reading = false
	if !p.update.Empty() || looksDifferent(m.live.liveState, p.liveState) {
		m.frame = ""
	}
	if m.message.left > 0 {
		if m.message.left -= rest; m.message.left <= 0 {
			m.message, m.frame = message{}, ""
		}
	}
	if heard := m.live.session.Seq; heard > 0 && m.announce(p.update.Entries, heard) {
		cmds = append(cmds, ringBell)
	}
	m.live.session.Apply(p.update)
	m.live.liveState = p.liveState
	return tea.Batch(cmds...)
}

// looksDifferent reports whether two states differ in anything that is drawn.
func looksDifferent(a, b session.LiveState) bool {
	return a.Now/1000 != b.Now/1000 || a.Speed != b.Speed || !slices.Equal(a.AlertFailures, b.AlertFailures) || !maps.EqualFunc(a.Tickers, b.Tickers, func(a, b session.Ticker) bool {
		return a.State == b.State && a.Loaded == b.Loaded && a.Forming == b.Forming && a.Quote.Bid == b.Quote.Bid && a.Quote.Ask == b.Quote.Ask
	})
}

var announced = []record.Kind{record.KindHalt, record.KindMarket, record.KindAlert}

// announce puts the announced kinds of event, and what became of the operator's orders, on the bottom line, and reports
// whether any event after heard should ring.
func (m *model) announce(entries []journal.Entry, heard journal.Seq) (ring bool) {
	for _, entry := range entries {
		event, isEvent := entry.Record.(record.Event)
		if !isEvent || entry.Seq <= heard {
			continue
		}
		if m.pacer != nil && m.pacer.stopsFor(m.present(), event) {
			m.complain(m.pacer.stop())
		}
		ring = ring || m.options.Bell != nil && m.options.Bell(event)
		if isOrderOf(m.live.session.FirstBook(risk.RoleManual).Name, event) || slices.Contains(announced, event.Kind) {
			about := pick(event.Symbol == "", "", event.Symbol+": ")
			m.message = message{text: kindColor(event.Kind).Text(about + event.Text()), left: newsLasts}
		}
	}
	return ring
}

func (m *model) send(commands []record.Command, from dialog) tea.Cmd {
	desk := m.live.desk
	m.live.sending++
	return func() tea.Msg {
		answer := sent{from: from}
		for _, answer.command = range commands {
			if answer.err = desk.Send(answer.command); answer.err != nil {
				break
			}
		}
		return answer
	}
}

// listSymbols asks the venue what it trades.
func (m *model) listSymbols() tea.Cmd {
	desk := m.live.desk
	m.catalogue = catalogue{asked: true}
	return func() tea.Msg {
		symbols, err := desk.Symbols()
		return catalogue{symbols, err, true}
	}
}

// done has words for the commands whose effect may not be on screen.
var done = map[record.Action]string{
	record.ActionFlatten: "Flattening: each position closes at its next fresh quote.",
	record.ActionClose:   "Closing at the next fresh quote.",
	record.ActionProtect: "The exits are set.",
	record.ActionNote:    "Noted.",
	record.ActionWatch:   "Added to the watchlist.",
	record.ActionUnwatch: "Removed from the watchlist.",
}

// sent shows a refusal, and reopens the dialog so that nothing typed is lost.
func (m *model) sent(s sent) {
	m.live.sending--
	if s.err == nil {
		if words := done[s.command.Action]; words != "" && m.message.text.Text == "" {
			m.message = message{text: good.Text(words), left: newsLasts}
		}
		return
	}
	m.message = message{text: bad.Bold("Refused: " + s.err.Error())}
	if _, asksYesOrNo := s.from.(*confirmation); m.dialog == nil && !asksYesOrNo {
		m.dialog = s.from
	}
}
