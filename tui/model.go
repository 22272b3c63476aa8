package tui

import (
	"cmp"
	"slices"
	"time"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"

	"gptui/exchange"
	"gptui/internal/session"
	"gptui/internal/ticket"
	"gptui/internal/view"
	"gptui/journal"
	"gptui/journal/record"
	"gptui/risk"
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

// A dialog may draw the whole body of the screen, and a pane may take a key that would otherwise act on the symbol.
type (
	coverer interface{ covers(r region) bool }
	claimer interface{ claims(k tea.KeyMsg) bool }
)

// reaction is what a pane or a dialog asks of the model. Its zero value asks nothing.
type reaction struct {
	close bool
	open  pane
	ask   dialog
	// commands are sent in order, until one is refused.
	commands []record.Command
	// read runs aside, and what it returns is then asked how to go on.
	read     func(*journal.Reader) func(*scene) reaction
	nextRule bool // for the chart
	seek     *seek
	focus    string // a symbol
	show     string // a view
	say      string
}

func sending(command record.Command) reaction { return reaction{commands: []record.Command{command}} }

// hasRead is the message that ends a reaction's read.
type hasRead func(*scene) reaction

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
	look   chartLook
	rule   int // counts the presses that choose the charted book
	focus  string

	catalogue catalogue
	pacer     *pacer // nil unless the market is for practice

	message message
	touched bool // by a key, which dismisses the greeting
	err     error

	width, height int
	canvas        canvas.Canvas
	frame         string // empty if something shown has changed
	// after delays a command. Tests replace it, to keep time themselves.
	after func(time.Duration, tea.Msg) tea.Cmd
}

func newModel(reader *journal.Reader, desk Session, options Options, theme *theme) *model {
	options.Zone = cmp.Or(options.Zone, time.UTC)
	m := &model{options: options, theme: theme, reader: reader, focus: options.Focus, look: chartLook{zoom: defaultZoom, fanShare: 0.2}}
	m.after = func(d time.Duration, msg tea.Msg) tea.Cmd { return tea.Tick(d, func(time.Time) tea.Msg { return msg }) }
	if desk != nil {
		m.live = &follower{desk: desk, session: view.New(reader.Header())}
	} else {
		m.past = newPlayer(reader.Header())
	}
	if options.Pace != nil {
		m.pacer = &pacer{Pace: options.Pace}
	}
	m.tabs = []tab{
		{name: "desk", short: "desk", pane: &deskView{bars: &m.bars, look: &m.look}},
		{name: "watchlist", short: "watch", pane: &watchlistView{look: &m.look}},
		{name: "calibration", short: "calib", pane: &calibrationView{}, curves: true},
		{name: "model", short: "model", pane: &modelView{}},
		{name: "books", short: "books", pane: &booksView{why: whyPane{bars: &m.bars, look: &m.look}}, curves: true},
		{name: "events", short: "events", pane: &eventsView{why: whyPane{bars: &m.bars, look: &m.look}}},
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
	before := m.demand()
	switch msg := msg.(type) {
	case pollDue:
		if msg.round != m.live.round {
			return m, nil
		}
		return m, m.poll()
	case polled:
		cmd = m.polled(msg)
		if m.demand() != before { // as when why follows the newest bar
			cmd = tea.Batch(cmd, m.poll())
		}
		return m, cmd
	case tea.WindowSizeMsg:
		m.width, m.height = sizeOf(msg)
	case tea.KeyMsg:
		cmd = m.typed(msg)
	case tea.MouseMsg:
		cmd = m.pointed(msg)
	case hasRead:
		cmd = m.react(msg(m.scene()))
	case catalogue:
		m.catalogue = msg
	case sent:
		m.sent(msg)
		cmd = m.poll()
	case playDue:
		cmd = m.playOn(msg)
	case arrived:
		cmd = m.arrived(msg)
	}
	if t, isTicket := m.dialog.(*ticketDialog); isTicket {
		t.look.timeframe = t.timeframe(m.present())
	}
	if m.demand() != before {
		cmd = tea.Batch(cmd, m.reread())
	}
	if m.pacer != nil {
		m.complain(m.pacer.waitFor(m.dialog != nil || m.live.sending > 0 && m.pacer.forDialog))
	}
	m.frame = ""
	return m, cmd
}

// sizeOf takes a terminal that does not know its size, such as a serial line, to have the usual one.
func sizeOf(msg tea.WindowSizeMsg) (width, height int) {
	return cmp.Or(msg.Width, 80), cmp.Or(msg.Height, 24)
}

var wheelRows = map[tea.MouseButton]int{tea.MouseButtonWheelDown: 2, tea.MouseButtonWheelUp: -2}

// pointed scrolls by the wheel, and puts the price cursor where the desk's chart is clicked.
func (m *model) pointed(msg tea.MouseMsg) tea.Cmd {
	cursor, isCursor := m.dialog.(*priceCursor)
	at, onChart := m.look.area.Find(msg.X, msg.Y)
	switch rows := wheelRows[msg.Button]; {
	case rows != 0 && isCursor:
		cursor.moveBy(m.present(), rows/2)
	case rows != 0 && m.dialog == nil:
		return m.react(m.top().move(m.scene(), rows))
	case msg.Button != tea.MouseButtonLeft || msg.Action == tea.MouseActionRelease || !onChart:
	case isCursor:
		cursor.moveTo(m.scene(), at.Y)
	case m.dialog == nil && m.over == nil && m.tab == 0:
		cursor = newPriceCursor(m.scene(), &m.look)
		cursor.moveTo(m.scene(), at.Y)
		m.dialog = cursor
	}
	return nil
}

func (m *model) complain(err error) {
	if err != nil {
		m.message = message{text: bad.Text(err.Error())}
	}
}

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
		return m.react(m.dialog.press(m.dialogScene(), k))
	case key.Matches(k, keyQuit):
		return tea.Quit
	case key.Matches(k, keyHelp):
		_, showing := m.over.(*helpPane)
		m.over = pick[pane](showing, nil, &helpPane{views: len(m.tabs)})
	case m.over != nil && key.Matches(k, keyBack):
		if why, isWhy := m.over.(*whyPane); isWhy && why.story != nil {
			m.bars = cursor[exchange.Time]{} // the operator chose a fill, and not its bar
		}
		m.over = nil
	case key.Matches(k, keyView(len(m.tabs))):
		return m.react(reaction{show: m.tabs[k.Runes[0]-'1'].name})
	case key.Matches(k, keySymbol, keySymbolUp):
		return m.react(reaction{focus: m.nextSymbol(s, pick(key.Matches(k, keySymbol), 1, -1))})
	case key.Matches(k, keyZoomIn, keyZoomOut):
		m.look.stepZoom(pick(key.Matches(k, keyZoomIn), 1, -1))
	case key.Matches(k, keyLonger, keyShorter):
		m.look.stepTimeframe(s.Interval, pick(key.Matches(k, keyLonger), 1, -1))
	case key.Matches(k, keyCursor) && s.lastPrice() > 0:
		m.dialog = newPriceCursor(s, &m.look)
	case claims(m.top(), k):
		return m.react(m.top().press(s, k))
	case m.pacer != nil && m.past == nil && key.Matches(k, keyPause, keySlower, keyFaster):
		m.complain(m.pacer.press(s, k))
		return m.poll()
	case rows != 0:
		return m.react(m.top().move(s, rows))
	case key.Matches(k, actionKeys...):
		return m.react(act(m.present(), s, &m.bars, &m.look, k))
	case key.Matches(k, replayKeys...):
		return m.handleReplayKey(s, k)
	default:
		return m.react(m.top().press(s, k))
	}
	return nil
}

func claims(p pane, k tea.KeyMsg) bool {
	c, can := p.(claimer)
	return can && c.claims(k)
}

func (m *model) react(r reaction) tea.Cmd {
	var cmds []tea.Cmd
	if len(r.commands) > 0 {
		cmds = append(cmds, m.send(r.commands, m.dialog))
	}
	if r.read != nil {
		reader := m.reader
		cmds = append(cmds, func() tea.Msg { return hasRead(r.read(reader)) })
	}
	if _, adds := r.ask.(*addDialog); adds && (!m.catalogue.asked || m.catalogue.err != nil) {
		cmds = append(cmds, m.listSymbols())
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
	if r.nextRule {
		m.rule++
		m.message = message{text: plain.Text("The chart shows " + m.scene().rule + "."), left: newsLasts}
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
	case lacking:
		cmds = append(cmds, m.reread())
	}
	return tea.Batch(cmds...)
}

// reread fetches what the screen lacks, and stays at the moment that it shows.
func (m *model) reread() tea.Cmd {
	if m.past != nil {
		return m.startSeek(seek{move: view.Stay})
	}
	return m.poll()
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

// dialogScene is the present, but for the price cursor, which reads the chart that is on screen.
func (m *model) dialogScene() *scene {
	if _, reads := m.dialog.(*priceCursor); reads {
		return m.scene()
	}
	return m.present()
}

// charted names the book whose indicators and fills the chart shows.
func (m *model) charted(session *view.Session) string {
	books := chartable(&session.Start.Settings)
	if why, open := m.over.(*whyPane); open && slices.Contains(books, why.book) {
		return why.book
	}
	if len(books) == 0 {
		return ""
	}
	return books[m.rule%len(books)]
}

// timeframe is that of the chart on screen.
func (m *model) timeframe() exchange.Interval {
	if t, isTicket := m.dialog.(*ticketDialog); isTicket {
		return t.look.timeframe
	}
	return m.look.timeframe
}

// demand is what the screen needs read besides the records. When that changes, it is read at once.
type demand struct {
	timeframe exchange.Interval
	rule      string
	asked     view.Asked
}

func (m *model) demand() demand {
	s := m.scene()
	return demand{m.timeframe(), s.rule, m.question(s).Asked}
}

// question is what the why pane asks of a strategy, if it is open on one.
func (m *model) question(s *scene) view.Question {
	if why, open := m.over.(*whyPane); open {
		return why.question(s)
	}
	return view.Question{}
}

// want says what to read for a scene. Of one that is not on screen, only what a dialog may show is wanted.
func (m *model) want(s *scene, inFull int, onScreen bool) view.Want {
	want := view.Want{Symbol: s.symbol.Symbol, MostInFull: inFull, Timeframe: m.timeframe()}
	if policy := s.policy(s.rule); policy.Role == risk.RoleRule && m.timeframe() <= mostTracedBars*policy.BarInterval(s.Interval) {
		want.Rule, want.Policy = s.rule, policy
	}
	if onScreen {
		want.Curves, want.Question = m.tabs[m.tab].curves, m.question(s)
	}
	return want
}

func (m *model) sceneOf(session *view.Session, liveState *session.LiveState) *scene {
	return scene{
		Session: session, liveState: liveState, zone: m.options.Zone, shaded: m.theme.shaded, tradable: m.live != nil,
		rule: m.charted(session), catalogue: &m.catalogue, risks: map[string]ticket.Risk{},
	}.about(m.wanted(session))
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
	if c, can := m.dialog.(coverer); !can || !c.covers(r) {
		m.top().draw(r, s)
	}
	if m.dialog != nil {
		m.dialog.draw(r, m.dialogScene())
	}
	m.drawMessage(screen)
}
