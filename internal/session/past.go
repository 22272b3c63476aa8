package session

import (
	"fmt"
	"reflect"
	"strings"
	"time"

	"gptui/exchange"
	"gptui/internal/engine"
	"gptui/journal"
)

// past is what a start has to say about the runs before it.
type past struct {
	resumed   bool
	lastClose exchange.Time // of any bar
	lastSeen  exchange.Time
	why       string // it began anew although there was a journal
	damaged   bool   // that journal could not be opened
	keptAs    string // that journal's name now
}

func pastOf(context []journal.Entry, interval exchange.Interval) past {
	p := past{resumed: true}
	for _, entry := range context {
		switch r := entry.Record.(type) {
		case journal.Bar:
			p.lastClose = max(p.lastClose, r.OpenTime+interval.Span(1))
		case journal.Event:
			p.lastSeen = max(p.lastSeen, r.Time)
		}
	}
	p.lastSeen = max(p.lastSeen, p.lastClose)
	return p
}

// describe words the start event. The engine must not have had the new Start yet.
func (p past) describe(name string, now exchange.Time, settings journal.Settings, e *engine.Engine) string {
	switch {
	case p.keptAs != "":
		return fmt.Sprintf("new session %s: %s; the last one is kept as %s", name, p.why, p.keptAs)
	case p.lastSeen == 0:
		return fmt.Sprintf("new session %s: there was none to resume", name)
	}
	text := fmt.Sprintf("resumed %s after %s away; %s", name, max(now.Sub(p.lastSeen), 0).Round(time.Second), describeOpen(e.Positions()))
	if changed := changedTables(e.Settings(), settings); len(changed) > 0 {
		text += "; settings changed: " + strings.Join(changed, ", ")
	}
	return text
}

func describeOpen(positions []journal.Position) string {
	if len(positions) == 0 {
		return "nothing is open"
	}
	var each []string
	for _, p := range positions {
		each = append(each, fmt.Sprintf("%s %s %s", p.Book, p.Quantity, p.Symbol))
	}
	return "open: " + strings.Join(each, ", ")
}

// changedTables names the config tables that differ. Both versions are in the journal in full.
func changedTables(was, is journal.Settings) (changed []string) {
	for _, table := range []struct {
		name string
		same bool
	}{
		{"model", was.Model == is.Model}, {"gate", was.Gate == is.Gate},
		{"costs", was.Costs == is.Costs}, {"books", reflect.DeepEqual(was.Books, is.Books)},
	} {
		if !table.same {
			changed = append(changed, table.name)
		}
	}
	return changed
}
