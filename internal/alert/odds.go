package alert

import (
	"cmp"

	"gptui/exchange"
	"gptui/internal/ticket"
	"gptui/internal/view"
	"gptui/journal/record"
	"gptui/risk"
)

// rearmShare is the share of its threshold under which a chance must fall before it is told again.
const rearmShare = 0.75

// oddsWatch tells when the chance of a position's stop or target, as the desk shows it, rises to a threshold.
type oddsWatch struct {
	stopChance, targetChance float64
	// armed has the exits whose chance has been seen under its threshold. One that began above it is no news.
	armed map[exit]bool
}

type exit struct {
	book, symbol string
	reason       risk.Reason
}

// step judges every position at its last close.
func (w *oddsWatch) step(s *view.Session, now exchange.Time) (events []record.Event) {
	was := w.armed
	w.armed = map[exit]bool{}
	for _, book := range s.Books() {
		desk := ticket.Desk{Session: s, Book: book, Now: now, Ticker: func(string) exchange.Ticker { return exchange.Ticker{} }}
		for _, symbol := range book.Symbols() {
			stakes := desk.Standing(symbol)
			judge := func(reason risk.Reason, price, chance, threshold float64) {
				key := exit{book.Name, symbol, reason}
				if price == 0 || threshold == 0 || !w.crosses(key, was, chance, threshold) {
					return
				}
				events = append(events, record.Event{Time: now, Symbol: symbol, Book: book.Name, Cause: record.CauseOdds, Particulars: record.Particulars{
					Price: risk.Price(price), Value: chance, Detail: string(reason), At: cmp.Or(stakes.Exits.Until, now+s.Interval.Span(risk.Plan{}.HoldBars(s.Interval))),
				}})
			}
			if stakes.Outlook != nil {
				judge(risk.ReasonStop, stakes.StopsAt(), stakes.Odds.StopFirst, w.stopChance)
				judge(risk.ReasonTarget, stakes.Exits.Target, stakes.Odds.TargetFirst, w.targetChance)
			}
		}
	}
	return events
}

// crosses notes an exit's chance, and reports whether it is to be told.
func (w *oddsWatch) crosses(key exit, was map[exit]bool, chance, threshold float64) bool {
	armed, known := was[key]
	w.armed[key] = chance < rearmShare*threshold || chance < threshold && (armed || !known)
	return armed && chance >= threshold
}
