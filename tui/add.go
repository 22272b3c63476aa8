package tui

import (
	"cmp"
	"slices"
	"strings"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"

	"gptui/exchange"
	"gptui/journal/record"
)

// catalogue is the venue's list of symbols, which is fetched when it is first needed.
type catalogue struct {
	symbols []string
	err     error
	asked   bool
}

// addDialog asks for a symbol to watch, and completes it.
type addDialog struct {
	field field
	at    int // among the matches
}

const mostMatches = 7

// matches lists the unwatched symbols that hold what is typed: the very one, then the asset
// in the session's currency, then the others in that currency.
func (d *addDialog) matches(s *scene) []string {
	typed := exchange.NormalSymbol(d.field.text())
	if typed == "" {
		return nil
	}
	var found []string
	for _, name := range s.catalogue.symbols {
		if strings.Contains(name, typed) && (name == typed || !s.Symbol(name).Watched) {
			found = append(found, name)
		}
	}
	currency := s.Currency()
	rank := func(name string) int {
		starts, counts := strings.HasPrefix(name, typed), strings.HasSuffix(name, currency)
		return slices.Index([]bool{name == typed, name == typed+currency, starts && counts, starts, true}, true)
	}
	slices.SortStableFunc(found, func(a, b string) int { return cmp.Or(rank(a)-rank(b), len(a)-len(b)) })
	return found[:min(len(found), mostMatches)]
}

func (d *addDialog) hints() []binding {
	return []binding{saying(keyConfirm, "add"), saying(keyField, "next match"), keyClearText}
}

func (d *addDialog) press(s *scene, k tea.KeyMsg) reaction {
	switch matches := d.matches(s); {
	case key.Matches(k, keyConfirm) && d.field.text() == "":
		return reaction{close: true}
	case key.Matches(k, keyConfirm):
		name := exchange.NormalSymbol(d.field.text())
		if d.at < len(matches) {
			name = matches[d.at]
		}
		return reaction{close: true, commands: []record.Command{{Action: record.ActionWatch, Symbol: name}}}
	case key.Matches(k, keyField, keyFieldUp):
		if len(matches) > 0 {
			d.at = (d.at + pick(key.Matches(k, keyField), 1, len(matches)-1)) % len(matches)
		}
	default:
		d.at = 0
		d.field.press(k)
	}
	return reaction{}
}

func (d *addDialog) draw(r region, s *scene) {
	width := min(dialogWidth*2/3, r.W)
	var below []line
	for i, name := range d.matches(s) {
		below = append(below, pick(i == d.at, line{accent.Text("▸ "), plain.Bold(name)}, line{spaces(2), plain.Text(name)}))
	}
	switch {
	case below != nil:
	case s.catalogue.err != nil:
		below = paragraph(dim.Text("Type it in full, as the exchange's list did not come: "+s.catalogue.err.Error()), width)
	case d.field.text() == "" || s.catalogue.symbols == nil:
		below = paragraph(dim.Text("For example eth, ETHUSDT or eth/usdt."), width)
	default:
		below = paragraph(dim.Text("The exchange lists nothing else like that."), width)
	}
	// A fixed height keeps the field still while the matches change.
	below = append(below, make([]line, max(mostMatches-len(below), 0))...)
	overlay(r, width, card{title: titled("Add a symbol"), lines: append([]line{d.field.line(width - cardMargin), nil}, below...)})
}
