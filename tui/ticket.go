package tui

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"

	"gptui/exchange"
	"gptui/internal/page"
	"gptui/internal/ticket"
	"gptui/journal/record"
	"gptui/risk"
)

// The ticket's fields, in order.
const (
	fieldEntry = iota
	fieldHold
	fieldSize
	fieldStop
	fieldTarget
	fieldTrail
	fieldNote
	fieldCount
)

var fieldNames = [fieldCount]string{"entry", "hold for", "size", "stop", "target", "trail", "note"}

// ticketDialog places the operator's own order, amends a resting one, or changes a position's exits.
type ticketDialog struct {
	// look is its own chart's, whose bars are long enough to show the holding time.
	look chartLook
	// about has the book, the symbol, and the order that is amended, if any.
	about    holding
	protects bool // it changes the exits of a position, and trades nothing
	short    bool
	order    []int // the fields that it has
	focus    int
	fields   [fieldCount]field
	// typed says which fields the operator has set. The rest hold proposals, which follow the market.
	typed [fieldCount]bool
	// editing says that the field in focus has been typed in since it got the focus.
	editing bool
	// was has what the fields of an amendment began with.
	was ticket.Form
}

func newTicket(s *scene, look *chartLook, short bool) *ticketDialog {
	t := &ticketDialog{
		look: chartLook{zoom: look.zoom, fanShare: 0.4}, about: holding{book: s.manual().Name, symbol: s.symbol.Symbol}, short: short, focus: fieldHold,
		order: []int{fieldEntry, fieldHold, fieldSize, fieldStop, fieldTarget, fieldTrail, fieldNote},
	}
	for i := range t.fields {
		t.fields[i] = newField(pick(i == fieldNote, record.MaxNoteBytes/utf8.UTFMax, 32))
	}
	return t
}

// amendTicket opens a position's exits, or a resting entry.
func amendTicket(s *scene, look *chartLook, h holding) *ticketDialog {
	book := s.Book(h.book)
	t := newTicket(s, look, book.Position(h.symbol).Quantity.IsNegative())
	t.about = h
	if h.order == 0 {
		t.protects, t.order, t.focus = true, []int{fieldHold, fieldStop, fieldTarget, fieldTrail}, fieldStop
		return t
	}
	t.was = formOf(s, book.Orders[book.OrderIndex(h.order)])
	t.short, t.order, t.focus = t.was.Short, t.order[:fieldNote], fieldEntry
	return t
}

// formOf writes a resting entry as it could have been typed.
func formOf(s *scene, o risk.Order) ticket.Form {
	form := ticket.Form{
		Symbol: o.Symbol, Short: !o.Buys(), Replaces: o.ID,
		Entry: s.plainPrice(o.Price) + " " + string(o.Type), Size: o.Quantity.Abs().String(),
	}
	if o.Plan.Hold > 0 {
		form.Hold = page.Duration(o.Plan.Hold)
	}
	if o.Plan.Stop > 0 {
		form.Stop = s.plainPrice(o.Plan.Stop)
	}
	if o.Plan.Target > 0 {
		form.Target = s.plainPrice(o.Plan.Target)
	}
	if o.Plan.Trail > 0 {
		form.Trail = strconv.FormatFloat(100*o.Plan.Trail, 'f', -1, 32) + "%"
	}
	return form
}

func (t *ticketDialog) set(i int, text string) {
	t.typed[i] = true
	t.fields[i].SetValue(text)
	t.fields[i].CursorEnd()
}

// proposals is the form before anything is typed. What a position has already is left as it is.
func (t *ticketDialog) proposals(s *scene, held risk.Position) ticket.Form {
	if t.about.order != 0 {
		return t.was
	}
	form := ticket.Form{Symbol: t.about.symbol}
	if t.protects {
		return form
	}
	if held.Quantity.IsZero() || held.Quantity.IsNegative() != t.short {
		held.Exits, form.Hold = risk.Exits{}, page.Duration(max(time.Hour, s.Interval.Duration()))
	}
	if s.symbol.Last().Forecast != nil {
		trails := t.typed[fieldTrail] && !ticket.IsNone(t.fields[fieldTrail].text())
		form.Stop = pick(held.Exits.Stop == 0 && !trails, "2 sigma", "")
		form.Target = pick(held.Exits.Target == 0, "2 sigma", "")
	}
	return form
}

// textsOf gives a form's fields by their numbers. It has no note.
func textsOf(form *ticket.Form) [fieldCount]*string {
	return [fieldCount]*string{&form.Entry, &form.Hold, &form.Size, &form.Stop, &form.Target, &form.Trail, new(string)}
}

// worked is a ticket as it stands at one moment.
type worked struct {
	*ticket.Draft
	form    ticket.Form
	command record.Command
}

// form is the proposals, with what has been typed over them.
func (t *ticketDialog) form(s *scene, held risk.Position) ticket.Form {
	form := t.proposals(s, held)
	form.Short = t.short
	for i, text := range textsOf(&form) {
		if t.typed[i] {
			*text = t.fields[i].text()
		}
	}
	return form
}

// emptied lists the exits whose fields the operator has cleared.
func (t *ticketDialog) emptied() (exits risk.ExitSet) {
	for i, exit := range map[int]risk.ExitSet{fieldStop: risk.ExitStop, fieldTarget: risk.ExitTarget, fieldTrail: risk.ExitTrail, fieldHold: risk.ExitDeadline} {
		if t.typed[i] && ticket.IsNone(t.fields[i].text()) {
			exits |= exit
		}
	}
	return exits
}

func (t *ticketDialog) work(s *scene) worked {
	desk := s.desk(s.Book(t.about.book))
	w := worked{form: t.form(s, desk.Book.Position(t.about.symbol))}
	if t.protects {
		w.Draft, w.command = desk.SetExits(w.form, t.emptied())
		return w
	}
	if w.Draft = desk.Draft(w.form); w.Afresh { // so it needs exits of its own
		w.form = t.form(s, risk.Position{})
		w.Draft = desk.Draft(w.form)
	}
	w.command = desk.Command(w.form, w.Draft)
	w.command.Text = t.fields[fieldNote].text()
	switch {
	case s.stale():
		w.Problem = errors.New("the feed is stale, so nothing fills")
	case s.ticker().State != exchange.StateLive:
		w.Problem = errors.New("history is still loading")
	case t.about.order != 0 && desk.Book.OrderIndex(t.about.order) < 0:
		w.Problem = errors.New("that order has filled or ended")
	}
	return w
}

// timeframe is the shortest on which the holding time takes up few enough bars to lie within the fan.
func (t *ticketDialog) timeframe(s *scene) exchange.Interval {
	const mostBars = 16
	hold := 24 * time.Hour
	if until := t.work(s.about(s.Symbol(t.about.symbol))).Exits.Until; until > 0 {
		hold = until.Sub(s.now())
	}
	frames := timeframes(s.Interval)
	for _, frame := range frames {
		if hold <= mostBars*frame.Duration() {
			return frame
		}
	}
	return frames[len(frames)-1]
}

// shown is the text of a field that has not been typed in.
func (t *ticketDialog) shown(s *scene, w worked, i int) string {
	switch text := *textsOf(&w.form)[i]; {
	case text != "":
		return text
	case i == fieldEntry:
		return string(risk.Market)
	case i == fieldSize:
		return w.Quantity.Abs().String()
	case i == fieldStop && w.Exits.Stop > 0:
		return s.plainPrice(w.Exits.Stop)
	case i == fieldTarget && w.Exits.Target > 0:
		return s.plainPrice(w.Exits.Target)
	case i == fieldTrail && w.Exits.Trail > 0:
		return percent(w.Exits.Trail)
	case i == fieldHold && w.Exits.Until > 0:
		return timeLeft(w.Exits.Until.Sub(s.now()))
	}
	return ""
}

func (t *ticketDialog) hints() []binding {
	if t.protects || t.about.order != 0 {
		return []binding{saying(keyConfirm, "amend"), keyField, keyLess, saying(keyClearText, "none")}
	}
	hints := []binding{saying(keyConfirm, "place"), keyField, keyLess, saying(keyClearText, "none")}
	if t.changesSide() {
		hints = slices.Insert(hints, 3, saying(keyBuy, "side"))
	}
	return hints
}

// changesSide reports whether b and s do so. Within a word, and where one may begin, as "stop" does an entry, they are letters.
func (t *ticketDialog) changesSide() bool {
	return !t.editing && t.focus != fieldEntry && t.focus != fieldNote && !t.protects && t.about.order == 0
}

func (t *ticketDialog) press(s *scene, k tea.KeyMsg) reaction {
	s = s.about(s.Symbol(t.about.symbol))
	w, i := t.work(s), t.focus
	switch {
	case key.Matches(k, keyConfirm):
		if w.Problem == nil {
			return reaction{close: true, commands: []record.Command{w.command}}
		}
	case key.Matches(k, keyField, keyFieldUp):
		step := pick(key.Matches(k, keyField), 1, len(t.order)-1)
		t.focus, t.editing = t.order[(slices.Index(t.order, i)+step)%len(t.order)], false
	case key.Matches(k, keyBuy, keySell) && t.changesSide():
		t.short = key.Matches(k, keySell)
	case key.Matches(k, keyLess, keyMore) && i != fieldNote:
		t.step(s, w, key.Matches(k, keyMore))
	case k.Type == tea.KeyRunes && !t.editing && i != fieldNote:
		t.set(i, "") // typing replaces what is there
		fallthrough
	default:
		if !t.typed[i] {
			t.set(i, t.shown(s, w, i))
		}
		t.editing = true
		t.fields[i].press(k)
	}
	return reaction{}
}

// holdSteps are the holding times that [ and ] go through. Past the last there is no deadline.
var holdSteps = []time.Duration{
	5 * time.Minute, 15 * time.Minute, time.Hour, 4 * time.Hour, 12 * time.Hour, 24 * time.Hour, 72 * time.Hour, 168 * time.Hour, 720 * time.Hour,
}

// step makes the field in focus the next round value, up or down. The size gets its proposal back.
func (t *ticketDialog) step(s *scene, w worked, up bool) {
	t.editing = false
	switch i := t.focus; {
	case i == fieldSize:
		t.typed[i] = false
	case i == fieldHold:
		t.set(i, stepHold(w.Exits.Until, s.now(), up))
	case w.Outlook != nil:
		from, price := w.Entry, [fieldCount]float64{fieldStop: w.Exits.Stop, fieldTarget: w.Exits.Target}[i]
		if i == fieldEntry {
			from, price = s.lastPrice(), w.Price
		} else if i == fieldTrail && w.Exits.Trail > 0 {
			price = from * (1 + pick(t.short, 1.0, -1)*w.Exits.Trail)
		}
		t.set(i, stepSigmas(ticket.Sigmas(w.Outlook.Bands, from, price), pick(i == fieldEntry, 0.25, 1), up))
	}
}

func stepHold(until, now exchange.Time, up bool) string {
	at := len(holdSteps)
	if until > 0 {
		var exact bool
		if at, exact = slices.BinarySearch(holdSteps, until.Sub(now)); up && !exact {
			at--
		}
	}
	if at = max(at+pick(up, 1, -1), 0); at >= len(holdSteps) {
		return ""
	}
	return page.Duration(holdSteps[at])
}

func stepSigmas(sigmas, step float64, up bool) string {
	const most = 3
	if sigmas = min((math.Round(sigmas/step)+pick(up, 1.0, -1))*step, most); sigmas <= 0 {
		return ""
	}
	return strconv.FormatFloat(sigmas, 'f', -1, 64) + " sigma"
}

// examples shows what the field in focus takes.
func (t *ticketDialog) examples(s *scene) string {
	return [fieldCount]string{
		fieldEntry:  "market, a price, or -1%; add limit or stop to say which",
		fieldHold:   "45m, 4h, 2d, or none for no deadline",
		fieldSize:   ticket.SizeExamples(s.symbol.Market),
		fieldStop:   "a price, 2%, 2 sigma, or none",
		fieldTarget: "a price, 3%, 2 sigma, 2r for twice the stop, or none",
		fieldTrail:  "1% or 1 sigma: the stop follows the best price",
		fieldNote:   "why you are taking this trade, for the review",
	}[t.focus]
}
