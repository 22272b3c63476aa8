package trades

import (
	"gptui/exchange"
	"gptui/journal/record"
)

// Notes are what the operator wrote on bars. A note may be written long after its trade
// has closed, so they are gathered apart from the Fold.
type Notes []record.Command

// Add keeps a command if it is a note.
func (n *Notes) Add(command record.Command) {
	if command.Action == record.ActionNote {
		*n = append(*n, command)
	}
}

// On returns a trade's own note with those on its bars, from the last that had closed when it opened.
func (n Notes) On(t *Trade, interval exchange.Interval) string {
	text := t.Note
	for i := range n {
		note := &n[i]
		if note.Symbol == t.Symbol && note.Bar+interval.Span(2) > t.EntryTime && (t.IsOpen() || note.Bar < t.ExitTime) {
			text = join(text, note.Text)
		}
	}
	return text
}

func join(notes, next string) string {
	if notes == "" || next == "" {
		return notes + next
	}
	return notes + "; " + next
}
