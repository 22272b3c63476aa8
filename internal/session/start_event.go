package session

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"gptui/exchange"
	"gptui/internal/engine"
	"gptui/journal"
	"gptui/journal/record"
	"gptui/risk"
)

// earlierRuns is what a start has to say about the runs before it.
type earlierRuns struct {
	resumed   bool
	lastClose exchange.Time // of any bar
	lastSeen  exchange.Time
	why       string // it began anew although there was a journal
	damaged   bool   // that journal could not be opened
	keptAs    string // that journal's name now
}

func earlierRunsOf(context []journal.Entry, interval exchange.Interval) earlierRuns {
	p := earlierRuns{resumed: true}
	for _, entry := range context {
		switch r := entry.Record.(type) {
		case record.Bar:
			p.lastClose = max(p.lastClose, r.OpenTime+interval.Span(1))
		case record.Event:
			p.lastSeen = max(p.lastSeen, r.Time)
		}
	}
	p.lastSeen = max(p.lastSeen, p.lastClose)
	return p
}

// describe words the start event. The portfolio must not have had the new Start yet.
func (p earlierRuns) describe(name string, now exchange.Time, settings record.Settings, e *engine.Portfolio) string {
	switch {
	case p.keptAs != "":
		return fmt.Sprintf("new session %s: %s; the last one is kept as %s", name, p.why, p.keptAs)
	case p.lastSeen == 0:
		return fmt.Sprintf("new session %s: there was none to resume", name)
	}
	text := fmt.Sprintf("resumed %s after %s away; %s", name, max(now.Sub(p.lastSeen), 0).Round(time.Second), describeOpen(e.Books()))
	var tables []string // of the config; both versions are in the journal in full
	for _, change := range settings.ChangesFrom(e.Settings()) {
		table, _, _ := strings.Cut(change.Key, ".")
		tables = append(tables, table)
	}
	if tables != nil {
		text += "; settings changed: " + strings.Join(slices.Compact(tables), ", ")
	}
	return text
}

func describeOpen(books []*risk.Book) string {
	var each []string
	for _, book := range books {
		for _, symbol := range book.Symbols() {
			each = append(each, fmt.Sprintf("%s %s %s", book.Name, book.Positions[symbol].Quantity, symbol))
		}
		for _, o := range book.Orders {
			if !o.Exit {
				each = append(each, fmt.Sprintf("%s's %s order for %s %s", book.Name, o.Type, o.Quantity, o.Symbol))
			}
		}
	}
	if each == nil {
		return "nothing is open"
	}
	return "open: " + strings.Join(each, ", ")
}
