package tui

import (
	"cmp"
	"slices"
	"time"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"

	"gptui/exchange"
	"gptui/internal/session"
	"gptui/internal/view"
	"gptui/journal"
	"gptui/journal/record"
	"gptui/tui/canvas"
)

// pane is a view, or something opened over one.
type pane interface {
	draw(r region, s *scene)
	// move goes down by some rows, or up if they are negative.
	move(s *scene, rows int) reaction
	// press takes a key that nothing else has claimed.
	press(s *scene, k tea.KeyMsg) reaction
	// hints lists the keys for the bottom line, the most useful first.
	hints(s *scene) []binding
}

// dialog is a question over the screen. It takes every key until it closes.
type dialog interface {
	draw(r region, s *scene)
	press(s *scene, k tea.KeyMsg) reaction
	hints() []binding
}

// reaction is what a pane or a dialog asks of the model. Its zero value asks nothing.
type reaction struct {
	close   bool
	open    pane
	ask     dialog
	command record.Command
	seek    *seek
	focus   string // a symbol
	show    string // a view
	say     string
}

// tab is one of the numbered views.
type tab struct {
	name, short string
	pane
	curves bool // it draws the whole session
}

// model routes keys and messages, and lays the screen out.
type model struct {
	options Options
	theme   *theme
	reader  *journal.Reader
	live    *follower // nil in a replay
	past    *player   // nil while a live session is being followed

	tabs   []tab
	tab    int
	over   pane // shown instead of the view, if not nil
	dialog dialog
	bars   cursor[exchange.Time]
	zoom   int
	focus  string

	message message
	touched bool // by a key, which dismisses the greeting
	err     error

	width, height int
	canvas        canvas.Canvas
	frame         string // empty if something shown has changed
	// after delays a command. Tests replace it, to keep time themselves.
	after func(time.Duration, tea.Msg) tea.Cmd
}

func newModel(reader *journal.Reader, desk session.Control, options Options, theme *theme) *model {
	options.Zone = cmp.Or(options.Zone, time.UTC)
	m := &model{options: options, theme: theme, reader: reader, focus: options.Focus, zoom: defaultZoom}
	m.after = func(d time.Duration, msg tea.Msg) tea.Cmd { return tea.Tick(d, func(time.Time) tea.Msg { return msg }) }
	if desk != nil {
		m.live = &follower{desk: desk, session: view.New(reader.Header())}
	}
	m.tabs = []tab{
		{name: "desk", short: "desk", pane: &deskView{bars: &m.bars, zoom: &m.zoom}},
		{name: "watchlist", short: "watch", pane: &watchlistView{zoom: &m.zoom}},
		{name: "calibration", short: "calib", pane: &calibrationView{}, curves: true},
		{name: "model", short: "model", pane: &modelView{}},
		{name: "books", short: "books", pane: &booksView{bars: &m.bars}, curves: true},
		{name: "events", short: "events", pane: &eventsView{bars: &m.bars}},
	}
	return m
}

func (m *model) Init() tea.Cmd {
	if m.live != nil {
		return m.poll()
	}
	return m.startSeek(seek{move: view.ToStart})
}

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case pollDue:
		if msg.round != m.live.round {
			return m, nil
		}
		return m, m.poll()
	case polled:
		return m, m.polled(msg)
	case tea.WindowSizeMsg:
		m.width, m.height = sizeOf(msg)
	case tea.KeyMsg:
		cmd = m.typed(msg)
	case tea.MouseMsg:
		if rows := wheelRows[msg.Button]; rows != 0 && m.dialog == nil {
			cmd = m.react(m.top().move(m.scene(), rows))
		}
	case sent:
		m.sent(msg)
		cmd = m.poll()
	case playDue:
		cmd = m.playOn(msg)
	case arrived:
		cmd = m.arrived(msg)
	}
	m.frame = ""
	return m, cmd
}

// sizeOf takes a terminal that does not know its size, such as a serial line, to have the usual one.
func sizeOf(msg tea.WindowSizeMsg) (width, height int) {
	return cmp.Or(msg.Width, 80), cmp.Or(msg.Height, 24)
}

var wheelRows = map[tea.MouseButton]int{tea.MouseButtonWheelDown: 2, tea.MouseButtonWheelUp: -2}

func (m *model) typed(k tea.KeyMsg) tea.Cmd {
	var cmds []tea.Cmd
	for _, single := range singly(k) {
		cmds = append(cmds, m.press(single))
	}
	return tea.Batch(cmds...)
}

func (m *model) press(k tea.KeyMsg) tea.Cmd {
	m.touched, m.message = true, message{}
	s := m.scene()
	switch rows := rowsOf(k, m.height); {
	case key.Matches(k, keyInterrupt):
		return tea.Quit
	case m.dialog != nil && key.Matches(k, keyBack):
		m.dialog = nil
	case m.dialog != nil:
		return m.react(m.dialog.press(m.present(), k))
	case key.Matches(k, keyQuit):
		return tea.Quit
	case key.Matches(k, keyHelp):
		_, showing := m.over.(*helpPane)
		m.over = pick[pane](showing, nil, &helpPane{views: len(m.tabs)})
	case m.over != nil && key.Matches(k, keyBack):
		m.over = nil
	case key.Matches(k, keyView(len(m.tabs))):
		return m.react(reaction{show: m.tabs[k.Runes[0]-'1'].name})
	case key.Matches(k, keySymbol, keySymbolUp):
		return m.react(reaction{focus: m.nextSymbol(s, pick(key.Matches(k, keySymbol), 1, -1))})
	case key.Matches(k, keyZoomIn, keyZoomOut):
		m.zoom = max(min(m.zoom+pick(key.Matches(k, keyZoomIn), 1, -1), len(pitches)-1), 0)
	case rows != 0:
		return m.react(m.top().move(s, rows))
	case key.Matches(k, actionKeys...):
		return m.react(act(m.present(), s, &m.bars, k))
	case key.Matches(k, replayKeys...):
		return m.handleReplayKey(s, k)
	default:
		return m.react(m.top().press(s, k))
	}
	return nil
}

func (m *model) react(r reaction) tea.Cmd {
	var cmds []tea.Cmd
	if r.command.Action != "" {
		cmds = append(cmds, m.send(r.command, m.dialog))
	}
	if r.close {
		m.dialog = nil
	}
	if r.ask != nil {
		m.dialog = r.ask
	}
	if r.open != nil {
		m.over = r.open
	}
	if r.say != "" {
		m.message = message{text: warn.Text(r.say)}
	}
	m.focus = cmp.Or(r.focus, m.focus)
	if r.show != "" {
		m.tab, m.over = slices.IndexFunc(m.tabs, func(t tab) bool { return t.name == r.show }), nil
		m.bars = cursor[exchange.Time]{} // so that the desk never opens on an old verdict
	}
	switch lacking := r.focus != "" || r.show != "" && m.tabs[m.tab].curves; {
	case r.seek != nil:
		cmds = append(cmds, m.startSeek(*r.seek))
	case lacking && m.past != nil:
		cmds = append(cmds, m.startSeek(seek{move: view.Stay}))
	case lacking:
		cmds = append(cmds, m.poll())
	}
	return tea.Batch(cmds...)
}

func (m *model) top() pane {
	if m.over != nil {
		return m.over
	}
	return m.tabs[m.tab].pane
}

func (m *model) nextSymbol(s *scene, by int) string {
	watched := s.Watched()
	if len(watched) == 0 {
		return ""
	}
	return watched[(slices.Index(watched, s.symbol)+by+len(watched))%len(watched)].Symbol
}

// wanted returns the symbol in focus or, if the session does not watch that, the first that it does.
func (m *model) wanted(session *view.Session) *view.Symbol {
	symbol := session.Symbol(m.focus)
	if symbol.Watched {
		return symbol
	}
	return append(session.Watched(), symbol)[0]
}

// scene returns the moment on screen.
func (m *model) scene() *scene {
	if m.past != nil && (m.live == nil || m.past.session.Seq > 0) {
		return m.sceneOf(m.past.session, nil)
	}
	return m.present()
}

// present returns the moment that commands act on, even while the view is paused.
func (m *model) present() *scene {
	if m.live == nil {
		return m.sceneOf(m.past.session, nil)
	}
	return m.sceneOf(m.live.session, &m.live.liveState)
}

func (m *model) sceneOf(session *view.Session, liveState *session.LiveState) *scene {
	return scene{Session: session, liveState: liveState, zone: m.options.Zone, shaded: m.theme.shaded, tradable: m.live != nil}.about(m.wanted(session))
}

func (m *model) View() string {
	if m.frame == "" {
		m.draw(m.canvas.Reset(m.width, m.height))
		m.frame = m.canvas.Encode(m.theme.begin, m.theme.glyph)
	}
	return m.frame
}

func (m *model) draw(screen region) {
	s := m.scene()
	if !s.Knows(s.symbol.Symbol) {
		s = s.about(s.Symbol(s.Focus)) // until it has been read; keys act on it already
	}
	header, r := screen.CutTop(1)
	r, footer := r.CutBottom(1)
	m.drawHeader(header, s)
	m.drawFooter(footer, s)
	if m.past != nil {
		var transport region
		r, transport = r.CutBottom(1)
		m.drawTransport(transport, s)
	}
	r = m.drawBanners(r, s)
	m.top().draw(r, s)
	if m.dialog != nil {
		m.dialog.draw(r, m.present())
	}
	m.drawMessage(screen)
}
