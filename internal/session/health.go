package session

import (
	"errors"
	"maps"
	"slices"
	"time"

	"gptui/exchange"
	"gptui/journal/record"
)

// What a healthy session may wait for, on the wall clock.
const (
	lateBarGrace = 30 * time.Second // a bar, after its close
	loadingGrace = 2 * time.Minute  // the next page of history, which a rate limit can delay
)

// Health is a session's condition, for monitoring.
type Health struct {
	Session string `json:"session"`
	Running bool   `json:"running"`
	// Healthy is false if any symbol is stale, if the exchange has halted them all, or if alerts are failing.
	Healthy       bool           `json:"healthy"`
	Symbols       []SymbolHealth `json:"symbols"`
	FailingAlerts []AlertFailure `json:"failing_alerts"`
}

// SymbolHealth is one symbol's part of Health.
type SymbolHealth struct {
	Symbol  string         `json:"symbol"`
	State   exchange.State `json:"state"`
	LastBar string         `json:"last_bar"` // open time; empty before the first
}

// Health judges a live state. Overdue bars and stalled history count as stale whatever the
// session says of itself, so one that has hung is caught too.
func (p LiveState) Health(header record.Header) Health {
	health := Health{Session: header.Name, Running: true, FailingAlerts: append([]AlertFailure{}, p.AlertFailures...)}
	overdue := func(since exchange.Time, grace time.Duration) bool {
		return p.Now.Sub(since).Seconds() > grace.Seconds()*max(p.Speed, 1)
	}
	for _, symbol := range slices.Sorted(maps.Keys(p.Tickers)) {
		ticker := p.Tickers[symbol]
		row := SymbolHealth{Symbol: symbol, State: ticker.State}
		if ticker.LastBar > 0 {
			row.LastBar = ticker.LastBar.String()
		}
		if row.State == exchange.StateLive && ticker.LastBar > 0 && overdue(ticker.LastBar+header.Interval.Span(2), lateBarGrace) ||
			row.State == exchange.StateLoading && overdue(p.Loading, loadingGrace) {
			row.State = exchange.StateStale
		}
		health.Symbols = append(health.Symbols, row)
	}
	health.Healthy = health.Problem() == nil
	return health
}

// Problem says why a session is not healthy, or is nil.
func (h Health) Problem() error {
	count := map[exchange.State]int{}
	for _, symbol := range h.Symbols {
		count[symbol.State]++
	}
	switch {
	case count[exchange.StateStale] > 0 || count[exchange.StateHalted] == len(h.Symbols):
		return errors.New("a symbol is stale, or the exchange has halted them all: the latest events say why, and `gptui doctor` checks the connection")
	case len(h.FailingAlerts) > 0:
		return errors.New("alerts are failing: `gptui alert test` tries each destination")
	}
	return nil
}
