package tui

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"

	"gptui/exchange/decimal"
	"gptui/journal/record"

	"gptui/exchange"
	"gptui/internal/page"
	"gptui/risk"
)

// The ticket's fields, in order.
const (
	fieldHold = iota
	fieldQuantity
	fieldStop
	fieldTarget
	fieldCount
)

var fieldNames = [fieldCount]string{"hold for", "quantity", "stop", "target"}

// ticketDialog is the operator's own order. A field follows the market until it is typed over.
type ticketDialog struct {
	symbol string
	short  bool
	focus  int
	fields [fieldCount]field
	typed  [fieldCount]bool
	// edges has the band at whose edge the stop and the target lie; 0 is none.
	edges [fieldCount]int
	moved [fieldCount]bool // to another edge, by the operator
}

func newTicket(s *scene, short bool) *ticketDialog {
	t := &ticketDialog{symbol: s.symbol.Symbol, short: short}
	for i := range t.fields {
		t.fields[i] = newField(24)
	}
	t.edges[fieldStop], t.edges[fieldTarget] = 2, 2
	return t
}

// draft is a ticket as it stands at one moment.
type draft struct {
	risk.Ticket
	texts, remarks [fieldCount]string
	quote          exchange.Quote
	// held is the position now. Exits are those that it will have: the ticket's, or else its own.
	held    risk.Position
	exits   risk.Exits
	bands   *record.Bands // for the holding time; nil without a forecast
	problem error         // the first reason why it cannot be placed
}

func (d *draft) fault(err error) {
	if d.problem == nil {
		d.problem = err
	}
}

// work fills in what was not typed, reads what was, and checks the whole.
func (t *ticketDialog) work(s *scene) *draft {
	d := &draft{quote: s.ticker().Quote, held: s.manual().Position(t.symbol)}
	adds := !d.held.Quantity.IsZero() && d.held.Quantity.IsNegative() == t.short
	if adds {
		d.exits = d.held.Exits
	}
	for i := range t.fields {
		d.texts[i] = t.fields[i].text()
	}
	if s.ticker().State != exchange.StateLive {
		d.fault(errors.New(pick(s.stale(), "the feed is stale, so nothing fills", "history is still loading")))
	}
	bars := t.workHold(s, d, adds)
	if f := s.symbol.Last().Forecast; f != nil && d.quote.Valid() {
		d.bands = new(f.BandsAhead(bars))
	}
	t.workQuantity(s, d)
	d.Stop, d.Target = t.workLevel(s, d, fieldStop, &d.exits.Stop), t.workLevel(s, d, fieldTarget, &d.exits.Target)
	d.Ticket = d.Rounded(s.symbol.Market)
	d.fault(s.manual().CheckTicket(d.Ticket, s.policy(s.manual().Name), s.symbol.Market, d.quote))
	return d
}

// workHold reads the holding time, and returns the bars over which risk is judged. Adding to a
// position leaves its deadline alone, unless one is typed.
func (t *ticketDialog) workHold(s *scene, d *draft, adds bool) (bars int) {
	if !t.typed[fieldHold] && !adds {
		d.texts[fieldHold] = formatDuration(max(time.Hour, s.Interval.Duration()))
	}
	if d.texts[fieldHold] != "" {
		var err error
		if d.Hold, err = parseDuration(d.texts[fieldHold]); err != nil || d.Hold <= 0 {
			d.fault(errors.New("write the holding time like 45m, 4h or 2d"))
		}
		d.remarks[fieldHold] = page.Counted(d.HoldBars(s.Interval), "bar") + pick(d.exits.Until > 0, ", a new deadline", "")
		return d.HoldBars(s.Interval)
	}
	if d.exits.Until == 0 {
		d.remarks[fieldHold] = "no deadline"
		return d.HoldBars(s.Interval)
	}
	left := max(d.exits.Until.Sub(s.now()), time.Second)
	d.remarks[fieldHold] = "stays: " + formatDuration(left) + " left"
	return risk.Plan{Hold: left}.HoldBars(s.Interval)
}

func (t *ticketDialog) workQuantity(s *scene, d *draft) {
	held := d.held.Quantity
	switch {
	case t.typed[fieldQuantity]:
	case !held.IsZero() && held.IsNegative() != t.short:
		d.texts[fieldQuantity], d.remarks[fieldQuantity] = held.Abs().String(), ", all that is held"
	case d.bands != nil:
		size := t.largest(s, d)
		d.texts[fieldQuantity] = decimal.Max(size.Quantity.Abs().Sub(held.Abs()), decimal.Zero).String()
		d.remarks[fieldQuantity] = ", set by " + string(size.Cap)
	case d.quote.Valid():
		d.fault(errors.New("there is no forecast to size from: type a quantity"))
	}
	d.Quantity = risk.RoundToLot(decimal.FromFloat(pick(t.short, -1.0, 1)*d.number(fieldQuantity)), s.symbol.Market)
	value := math.Abs(d.Quantity.Float()) * d.quote.Mid()
	d.remarks[fieldQuantity] = page.Percent(value/s.manual().Equity.Float(), 1) + " of equity" + d.remarks[fieldQuantity]
}

// largest is the most that the manual book's caps allow over the holding time.
func (t *ticketDialog) largest(s *scene, d *draft) risk.Size {
	book, policy := s.manual(), s.policy(s.manual().Name)
	var recent []exchange.Bar
	for _, bar := range s.symbol.Bars[max(len(s.symbol.Bars)-risk.RecentBars, 0):] {
		recent = append(recent, bar.Bar)
	}
	return policy.Size(book.Stake(policy), book.Exposure(t.symbol), risk.Opportunity{
		Market: s.symbol.Market, Short: t.short, Recent: recent,
		// Priced with its costs, so that a size at the leverage cap survives a tick against it.
		Price:      d.quote.Ask * (1 + s.Start.Settings.Costs.RoundTrip()),
		TailMove:   risk.TailMove(t.short, d.bands.Lo(3), d.bands.Hi(3)),
		Confidence: risk.Unlimited,
	})
}

// workLevel returns the stop or the target that the ticket asks for, or zero, and brings the position's own up to date.
func (t *ticketDialog) workLevel(s *scene, d *draft, i int, own *float64) float64 {
	if k := t.edges[i]; !t.typed[i] && k > 0 && d.bands != nil && (*own == 0 || t.moved[i]) {
		d.texts[i] = strconv.FormatFloat(d.edge(k, (i == fieldTarget) != t.short), 'f', s.decimals, 64)
		d.remarks[i] = fmt.Sprintf(", the %dσ edge", k)
	}
	level := d.number(i)
	switch {
	case level == 0 && *own == 0:
		d.remarks[i] = "none"
	case level == 0:
		d.remarks[i] = "stays at " + s.price(*own)
	case *own != 0:
		d.remarks[i] = signedPercent(level/d.quote.Mid()-1, 2) + ", was " + s.price(*own)
	default:
		d.remarks[i] = signedPercent(level/d.quote.Mid()-1, 2) + d.remarks[i]
	}
	*own = cmp.Or(level, *own)
	return level
}

// edge is the price at one edge of the k-sigma band, kept to what can be typed.
func (d *draft) edge(k int, upper bool) float64 {
	return min(d.quote.Mid()*math.Exp(pick(upper, d.bands.Hi(k), d.bands.Lo(k))), largestFigure)
}

const largestFigure = 1e15

// number reads a field. An empty one is zero.
func (d *draft) number(i int) float64 {
	if d.texts[i] == "" {
		return 0
	}
	v, err := strconv.ParseFloat(d.texts[i], 64)
	if err != nil || !(v >= 0 && v <= largestFigure) {
		d.fault(fmt.Errorf("write the %s as a plain positive number, like 1234.5", fieldNames[i]))
		return 0
	}
	return v
}

func (t *ticketDialog) hints() []binding {
	return []binding{saying(keyConfirm, "place"), keyField, saying(keyBuy, "side"), keyEdgeIn, keyClearText}
}

func (t *ticketDialog) press(s *scene, k tea.KeyMsg) reaction {
	s = s.about(s.Symbol(t.symbol))
	d, i := t.work(s), t.focus
	// An s after a figure in the holding time means seconds.
	seconds := i == fieldHold && t.typed[i] && key.Matches(k, keySell)
	switch {
	case key.Matches(k, keyConfirm):
		if d.problem == nil {
			return reaction{close: true, command: record.Command{Action: record.ActionTicket, Symbol: t.symbol, Ticket: d.Ticket}}
		}
	case key.Matches(k, keyField, keyFieldUp):
		t.focus = (i + pick(key.Matches(k, keyField), 1, fieldCount-1)) % fieldCount
	case key.Matches(k, keyBuy, keySell) && !seconds:
		t.short = key.Matches(k, keySell)
	case key.Matches(k, keyEdgeIn, keyEdgeOut):
		t.edges[i] = max(min(t.edges[i]+pick(key.Matches(k, keyEdgeOut), 1, -1), 3), 0)
		t.typed[i], t.moved[i] = false, true
		t.fields[i].Reset()
	default:
		// Typing replaces a proposal; any other key edits it.
		if !t.typed[i] && k.Type != tea.KeyRunes {
			t.fields[i].SetValue(d.texts[i])
		}
		t.typed[i] = true
		t.fields[i].press(k)
	}
	return reaction{}
}
