package tui

import (
	"math"
	"strconv"
	"strings"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"

	"gptui/internal/page"
	"gptui/internal/ticket"
	"gptui/risk"
)

// priceCursor is a price that the operator moves over the chart, to read the chance of touching it.
type priceCursor struct {
	look   *chartLook
	symbol string
	price  float64
	typed  string // a price or a distance that is being typed
}

func newPriceCursor(s *scene, look *chartLook) *priceCursor {
	return &priceCursor{look: look, symbol: s.symbol.Symbol, price: s.lastPrice()}
}

func (c *priceCursor) covers(region) bool { return true }

func (c *priceCursor) hints() []binding {
	return []binding{saying(keyDown, "or type a price"), saying(keyBuy, "order here"), keyAlert, keyLonger}
}

// moveBy goes down by some rows of the chart, to a round price.
func (c *priceCursor) moveBy(s *scene, rows int) {
	const mostRows = 10
	_, step := c.look.scale.Ticks(1)
	step = max(step, math.Pow10(-s.decimals))
	price := (math.Round(c.price/step) - float64(clamp(rows, -mostRows, mostRows))) * step
	if price > 0 && price <= risk.MaxPrice {
		c.price, c.typed = risk.RoundToTick(price, s.symbol.Market), ""
	}
}

// moveTo goes to a row of the chart.
func (c *priceCursor) moveTo(s *scene, row int) {
	scale := c.look.scale
	c.price = scale.Hi - (float64(row)+0.5)*(scale.Hi-scale.Lo)/float64(scale.Rows)
	c.price = max(c.price, math.Pow10(-s.decimals))
	c.moveBy(s, 0)
}

func (c *priceCursor) press(s *scene, k tea.KeyMsg) reaction {
	s = s.about(s.Symbol(c.symbol))
	switch rows := rowsOf(k, c.look.scale.Rows); {
	case rows != 0:
		c.moveBy(s, rows)
	case key.Matches(k, keyCursor, keyQuit):
		return reaction{close: true}
	case key.Matches(k, keyBuy, keySell, keyAlert) && !s.tradable:
		return reaction{say: readOnly}
	case key.Matches(k, keyBuy, keySell, keyAlert) && s.liveState == nil:
		return reaction{say: viewPaused}
	case key.Matches(k, keyBuy, keySell):
		t := newTicket(s, c.look, key.Matches(k, keySell))
		t.set(fieldEntry, s.plainPrice(c.price))
		return reaction{ask: t}
	case key.Matches(k, keyAlert):
		return toggleAlert(s, c.price)
	case key.Matches(k, keyLonger, keyShorter):
		c.look.stepTimeframe(s.Interval, pick(key.Matches(k, keyLonger), 1, -1))
	case key.Matches(k, keyZoomIn, keyZoomOut):
		c.look.stepZoom(pick(key.Matches(k, keyZoomIn), 1, -1))
	case k.Type == tea.KeyBackspace:
		c.edit(c.typed[:max(len(c.typed)-1, 0)])
	case k.Type == tea.KeyRunes && strings.Trim(string(k.Runes), "0123456789.,") == "" && len(c.typed) < 24:
		c.edit(c.typed + string(k.Runes))
	case key.Matches(k, keyConfirm):
		c.typed = ""
	}
	return reaction{}
}

func (c *priceCursor) edit(typed string) {
	c.typed = typed
	if price, err := ticket.Level("price", typed, 0, true, nil); err == nil && price > 0 {
		c.price = price
	}
}

func (c *priceCursor) draw(r region, s *scene) {
	s = s.about(s.Symbol(c.symbol))
	readout := c.readout(s, r.W)
	r, bottom := r.CutBottom(readout.height())
	// Half a typed price is far away, and would flatten the chart.
	chartCard(s, c.look, -1, level{"", c.price, special, pick(c.typed == "", always, standingPull)}).draw(r)
	readout.draw(bottom)
}

func (c *priceCursor) readout(s *scene, width int) card {
	from := s.lastPrice()
	price := special.Bold(s.price(c.price))
	if c.typed != "" {
		price = special.Bold(c.typed + "▏")
	}
	readout := card{title: line{price, dim.Text("  " + page.SignedPercent(c.price/from-1, 2) + " from the price now")}, border: special}
	columns, row := []column{{left: true}}, line{dim.Text(pick(width >= 60, "chance of touching it", "touched"))}
	for _, h := range s.horizons(true) {
		outlook := s.outlook(h.bars)
		if outlook == nil {
			readout.lines = []line{{dim.Text("There is no forecast yet.")}}
			return readout
		}
		columns = append(columns, column{title: h.name, width: 5, spare: pick(h.major, 0, 1)})
		row = append(row, roughly(outlook, chance(outlook.Touch(math.Log(c.price/from)))))
		readout.footer = caveat(outlook)
	}
	columns[0].title = "within the next"
	readout.lines = table(width-cardMargin, columns, []line{row})
	return readout
}

// plainPrice writes a price as it would be typed.
func (s *scene) plainPrice(price float64) string {
	return strconv.FormatFloat(risk.RoundToTick(price, s.symbol.Market), 'f', -1, 64)
}
