package tui

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"

	"gptui/exchange"
	"gptui/internal/page"
	"gptui/internal/text"
	"gptui/internal/view"
	"gptui/journal/record"
	"gptui/risk"
)

var actionKeys = []binding{keyBuy, keySell, keyClose, keyFlatten, keyHalt, keyClear, keyNote, keyAdd, keyRemove, keyAlert}

const (
	readOnly   = "A replay is read-only."
	viewPaused = "The view is paused. Press space to go back to the present."
)

// act takes one of actionKeys. They act on the present, s; a note is about the bar that is shown.
func act(s, shown *scene, bars *cursor[exchange.Time], look *chartLook, k tea.KeyMsg) reaction {
	name := s.symbol.Symbol
	switch {
	case !s.tradable:
		return reaction{say: readOnly}
	case key.Matches(k, keyFlatten):
		return flatten(s)
	case key.Matches(k, keyHalt):
		return sending(record.Command{Action: pick(s.leader().Halts.Operator, record.ActionResume, record.ActionHalt)})
	case key.Matches(k, keyClear):
		return clearDrawdown(s)
	case key.Matches(k, keyAdd):
		return reaction{ask: &addDialog{field: newField(40)}}
	case key.Matches(k, keyNote):
		return note(shown, bars)
	case name != shown.symbol.Symbol:
		return reaction{say: "The paused view shows another symbol. Press space to go back to the present."}
	case key.Matches(k, keyBuy, keySell):
		return reaction{ask: newTicket(s, look, key.Matches(k, keySell))}
	case key.Matches(k, keyAlert):
		return reaction{ask: alertPrompt(s)}
	case key.Matches(k, keyClose):
		return closePosition(s, s.manual().Name)
	}
	return reaction{ask: &confirmation{
		title: "Remove " + name + "?", text: "Its bars and results stay in the journal.",
		command: record.Command{Action: record.ActionUnwatch, Symbol: name},
	}}
}

func closePosition(s *scene, book string) reaction {
	if newPerOld, asked := s.splitQuestion(); asked {
		return reaction{ask: splitPrompt(s, newPerOld)}
	}
	if s.ticker().State == exchange.StateHalted {
		return reaction{ask: writeOffPrompt(s)}
	}
	return sending(record.Command{Action: record.ActionClose, Book: book, Symbol: s.symbol.Symbol})
}

func haltKey(s *scene) binding {
	return saying(keyHalt, pick(s.leader().Halts.Operator, "resume", "halt"))
}

func flatten(s *scene) reaction {
	open := 0
	for _, book := range s.Books() {
		open += len(book.Positions)
	}
	return reaction{ask: &confirmation{
		title: "Flatten every book?",
		text: fmt.Sprintf("This cancels every resting entry and closes whatever is open, now %s, at the next fresh quote. A gate may open again on the next bar: h halts entries.",
			page.Counted(open, "position")),
		command: record.Command{Action: record.ActionFlatten},
	}}
}

func clearDrawdown(s *scene) reaction {
	for _, book := range s.Books() {
		if book.Halts.Drawdown {
			return reaction{ask: &confirmation{
				title:   "Clear the drawdown halt of " + book.Name + "?",
				text:    fmt.Sprintf("It may trade again, and its peak is reset from %s to %s.", s.money(book.Peak), s.money(book.Equity)),
				command: record.Command{Action: record.ActionClearDrawdown, Book: book.Name},
			}}
		}
	}
	return reaction{say: "No book has a drawdown halt."}
}

func note(s *scene, bars *cursor[exchange.Time]) reaction {
	selected := selectedBar(s, bars)
	if selected < 0 {
		return reaction{say: "There is no bar to note yet."}
	}
	command := record.Command{Action: record.ActionNote, Symbol: s.symbol.Symbol, Bar: s.symbol.Bars[selected].OpenTime}
	return reaction{ask: newPrompt("Note on "+command.Symbol+" "+s.barTime(command.Bar), "It is kept in the journal and marked on the chart.",
		func(text string) (reaction, error) {
			if len(text) > record.MaxNoteBytes {
				return reaction{}, fmt.Errorf("too long by %s", page.Counted(len(text)-record.MaxNoteBytes, "byte"))
			}
			command.Text = text
			return sending(command), nil
		})}
}

// splitQuestion reports whether the symbol is held until a jump in its price is explained, and what split that looks like.
func (s *scene) splitQuestion() (newPerOld float64, asked bool) {
	if s.symbol.Status.State != exchange.StateHalted {
		return 0, false
	}
	for _, e := range slices.Backward(s.Events) {
		if e.Cause == record.CauseUnitsChanged && e.Symbol == s.symbol.Symbol && e.Time == s.symbol.Status.Time {
			return e.Value, true
		}
	}
	return 0, false
}

func splitPrompt(s *scene, likely float64) *prompt {
	name, suggested := s.symbol.Symbol, strconv.FormatFloat(likely, 'f', -1, 32)
	hint := "Its price jumped as if each old unit had become " + suggested + " new ones. Type that number if so, the right one if not, or 1 if the move was real."
	return newPrompt("Was "+name+" split?", hint, func(text string) (reaction, error) {
		newPerOld, err := strconv.ParseFloat(text, 64)
		if err != nil || !(newPerOld > 0 && newPerOld <= risk.MaxPrice) {
			return reaction{}, errors.New("write a plain number, like " + suggested)
		}
		return sending(record.Command{Action: record.ActionSplit, Symbol: name, NewPerOld: newPerOld}), nil
	})
}

// writeOffPrompt asks at what price to close a symbol that the exchange has halted, and then whether that is meant.
func writeOffPrompt(s *scene) *prompt {
	name, last := s.symbol.Symbol, s.price(s.symbol.Last().Close)
	hint := "The exchange has halted it, so no order can fill. Type the price at which to close it in every book: its last was " + last + ", and 0 is a total loss."
	return newPrompt("Write off "+name, hint, func(text string) (reaction, error) {
		price, err := strconv.ParseFloat(text, 64)
		if err != nil || !(price >= 0 && price <= risk.MaxPrice) {
			return reaction{}, errors.New("write the price as a plain number, like " + last)
		}
		return reaction{ask: &confirmation{
			title: "Write off " + name + " at " + risk.Price(price).String() + "?", text: "Every book's position in it closes at that price, and its orders are cancelled. This cannot be undone.",
			command: record.Command{Action: record.ActionWriteOff, Symbol: name, Ticket: risk.Ticket{Price: price}},
		}}, nil
	})
}

func seekPrompt(s *scene) *prompt {
	shown := s.symbol.Last().OpenTime.UTC().In(s.zone)
	hint := shown.Format("15:04, 2006-01-02 15:04 (MST), or from here: ") + "-2h, +1d."
	return newPrompt("Go to a time", hint, func(text string) (reaction, error) {
		at, err := parseMoment(text, shown)
		return reaction{seek: &seek{move: view.ToTime(exchange.TimeOf(at)), nowhere: "There are no bars to go to."}}, err
	})
}

// parseMoment reads a time of day, a date, both, or a signed distance, from the moment shown and in its zone.
func parseMoment(typed string, shown time.Time) (time.Time, error) {
	if sign := typed[0]; sign == '+' || sign == '-' {
		if d, err := text.ParseDuration(typed[1:]); err == nil {
			return shown.Add(pick(sign == '-', -d, d)), nil
		}
	}
	if t, err := time.Parse(time.RFC3339, typed); err == nil {
		return t, nil
	}
	for _, whole := range []string{strings.Replace(typed, "T", " ", 1), shown.Format("2006-01-02 ") + typed} {
		for _, layout := range []string{time.DateTime, "2006-01-02 15:04", time.DateOnly} {
			if t, err := time.ParseInLocation(layout, whole, shown.Location()); err == nil {
				return t, nil
			}
		}
	}
	return shown, errors.New("not a time: write it as in the examples")
}
