package tui

import (
	"slices"
	"strings"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"

	"gptui/exchange"
	"gptui/internal/view"
	"gptui/journal"
	"gptui/journal/record"
	"gptui/risk"
	"gptui/tui/canvas"
)

// eventsView lists what has happened, newest first.
type eventsView struct {
	why    whyPane // what enter opens
	at     cursor[journal.Seq]
	filter string // lower case
}

func kindColor(kind record.Kind) canvas.Color {
	switch kind {
	case record.KindStale, record.KindRefused:
		return bad
	case record.KindHalt, record.KindGap, record.KindMarket:
		return warn
	case record.KindMiss, record.KindNote, record.KindAlert:
		return special
	case record.KindGate, record.KindFill:
		return good
	}
	return accent
}

// isOrderOf reports whether an event tells what became of a book's order.
func isOrderOf(book string, e record.Event) bool {
	return e.Book == book && (e.Kind == record.KindOrder || e.Kind == record.KindFill || e.Kind == record.KindRefused)
}

// shown returns the events that hold every word of the filter, and the cursor's key for them.
func (v *eventsView) shown(s *scene) ([]view.Event, func(int) journal.Seq) {
	events := s.Events
	for word := range strings.FieldsSeq(v.filter) {
		events = slices.DeleteFunc(slices.Clone(events), func(e view.Event) bool {
			return !strings.Contains(strings.ToLower(string(e.Kind)+" "+e.Symbol+" "+e.Text()), word)
		})
	}
	return events, func(i int) journal.Seq { return events[i].Seq }
}

func (v *eventsView) move(s *scene, rows int) reaction {
	events, seq := v.shown(s)
	v.at.move(rows, len(events), seq)
	return reaction{}
}

func (v *eventsView) press(s *scene, k tea.KeyMsg) reaction {
	switch events, seq := v.shown(s); {
	case key.Matches(k, keyFilter):
		return reaction{ask: newPrompt("Filter the events", "By kind, symbol or any words, such as: fill manual", func(text string) (reaction, error) {
			v.filter = strings.ToLower(text)
			return reaction{}, nil
		})}
	case key.Matches(k, keyBack):
		v.filter, v.at = "", cursor[journal.Seq]{}
	case key.Matches(k, keyOpen) && len(events) > 0:
		event := events[len(events)-1-v.at.row(len(events), seq)]
		// A fill's event directly follows it.
		if at := slices.IndexFunc(s.Fills, func(f view.Fill) bool { return f.Seq == event.Seq-1 }); at >= 0 && event.Kind == record.KindFill {
			return explainFill(s, v.why, s.Fills[at])
		}
		// A note names its own bar. Anything else follows from the bar that closed before it.
		pane := v.why
		pane.book = event.Book
		return explain(s, pane, event.Symbol, event.Time-s.Interval.Span(pick(event.Kind == record.KindNote, 0, 1)))
	}
	return reaction{}
}

func (v *eventsView) hints(*scene) []binding {
	return []binding{pick(v.filter == "", keyFilter, saying(keyBack, "all")), keyOpen, keyDown}
}

func (v *eventsView) draw(r region, s *scene) {
	events, seq := v.shown(s)
	selected := v.at.row(len(events), seq)
	columns := []column{{title: "time", left: true}, {title: "kind", left: true, width: 7}, {title: "symbol", left: true}, {left: true}}
	narrow := r.W < 72
	if narrow {
		columns = []column{columns[0], columns[3]}
	}
	row := func(i int) line {
		e := events[len(events)-1-i]
		if narrow {
			return line{dim.Text(s.briefly(e.Time)), plain.Text(e.Text())}
		}
		return line{dim.Text(s.moment(e.Time)), kindColor(e.Kind).Text(string(e.Kind)), dim.Text(e.Symbol), plain.Text(e.Text())}
	}
	cards := []card{{title: titled("Events"), plotRows: 3, plot: func(r region) { list(r, columns, len(events), selected, row) }}}
	if v.filter != "" {
		cards[0].title = append(cards[0].title, warn.Text(" with "+v.filter))
	}
	if len(events) > 0 {
		e := events[len(events)-1-selected]
		lines := paragraph(plain.Text(e.Text()), r.W)
		cards = append(cards, card{
			title: line{kindColor(e.Kind).Bold(string(e.Kind)), plain.Text(strings.TrimRight(" "+e.Symbol, " "))},
			aside: line{dim.Text(s.format(e.Time, "2006-01-02 15:04:05 MST"))}, lines: append(lines, make([]line, max(2-len(lines), 0))...),
		})
	}
	stack(r, cards...)
}

// newsCard is the desk's list of the latest events, without the routine of starting, or the many fills of the other model-driven books.
func newsCard(s *scene) card {
	return card{title: titled("Latest"), plotRows: 1, plot: func(r region) {
		y := 0
		for _, e := range slices.Backward(s.Events) {
			if isOrderOf(e.Book, e.Event) && e.Book != s.leader().Name && s.policy(e.Book).Role == risk.RoleModel {
				continue
			}
			if e.Cause == record.CauseNewModel || e.Cause == record.Cause(exchange.StateLoading) {
				continue
			}
			x := r.Write(0, y, dim.Text(s.briefly(e.Time)+" "), kindColor(e.Kind).Text("● "))
			about := pick(e.Symbol == "" || e.Symbol == s.symbol.Symbol, "", e.Symbol+" ")
			lines := canvas.Wrap(plain.Text(about+e.Text()), r.W-x)
			r.Sub(x, y, r.W-x, r.H-y).WriteLines(lines)
			if y += len(lines); y >= r.H {
				return
			}
		}
	}}
}
