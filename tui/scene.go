package tui

import (
	"math"
	"strings"
	"time"

	"gptui/exchange/decimal"
	"gptui/journal/record"

	"gptui/exchange"
	"gptui/internal/page"
	"gptui/internal/session"
	"gptui/internal/ticket"
	"gptui/internal/view"
	"gptui/risk"
)

// scene is everything that a pane may read: one moment of a session, and the symbol in focus.
type scene struct {
	*view.Session
	symbol *view.Symbol
	// liveState is nil when the moment is in the past, which has no quote and no forming bar.
	liveState *session.LiveState
	zone      *time.Location
	shaded    bool // see theme
	// tradable says that there is a running session to send commands to.
	tradable bool
	decimals int
	// rule names the book whose indicators and fills the chart shows.
	rule      string
	catalogue *catalogue
	risks     map[string]ticket.Risk // by book, once worked out
}

// about returns the same moment with another symbol in focus.
func (s scene) about(symbol *view.Symbol) *scene {
	s.symbol, s.decimals = symbol, symbol.Decimals()
	return &s
}

// ticker returns the symbol's live state, or in the past what the journal says of it.
func (s *scene) ticker() session.Ticker {
	if s.liveState != nil {
		return s.liveState.Tickers[s.symbol.Symbol]
	}
	return session.Ticker{State: s.symbol.Status.State}
}

// stale reports whether the symbol's data has stopped.
func (s *scene) stale() bool {
	state := s.ticker().State
	return state == exchange.StateStale || state == exchange.StateHalted
}

// now is the exchange's time, or in the past the latest time of anything shown.
func (s *scene) now() exchange.Time {
	if s.liveState != nil {
		return s.liveState.Now
	}
	if len(s.symbol.Bars) == 0 {
		return s.LastEvent
	}
	last := s.symbol.Last()
	now := s.closeOf(last)
	if last.Phase == record.PhaseWarmUp || last.Phase == record.PhaseCatchUp {
		return now
	}
	return max(now, s.LastEvent)
}

func (s *scene) closeOf(bar view.Bar) exchange.Time { return bar.OpenTime + s.Interval.Span(1) }

// lastPrice is the newest price known, or zero.
func (s *scene) lastPrice() float64 {
	if forming, ok := s.forming(); ok {
		return forming.Close
	}
	return s.symbol.Last().Close
}

// forming returns the bar in progress, if it is the one after the last closed bar.
func (s *scene) forming() (exchange.Bar, bool) {
	bar := s.ticker().Forming
	return bar, !s.stale() && bar.Close > 0 && bar.OpenTime == s.closeOf(s.symbol.Last())
}

// dayChange is the change of the newest price over 24 hours.
func (s *scene) dayChange() (change float64, known bool) {
	return s.lastPrice()/s.symbol.DayAgo - 1, s.symbol.DayAgo > 0
}

// desk is a book as package ticket sees it.
func (s *scene) desk(book *risk.Book) ticket.Desk {
	return ticket.Desk{Session: s.Session, Book: book, Now: s.now(), Ticker: func(symbol string) exchange.Ticker {
		if s.liveState == nil {
			return exchange.Ticker{}
		}
		return s.liveState.Tickers[symbol].Ticker
	}}
}

// outlook is the symbol's over some bars, or nil if it has no forecast.
func (s *scene) outlook(bars int) *ticket.Outlook {
	return ticket.Desk{Session: s.Session, Now: s.now()}.Outlook(s.symbol.Symbol, bars)
}

func (s *scene) riskOf(book *risk.Book) ticket.Risk {
	together, known := s.risks[book.Name]
	if !known {
		together = s.desk(book).Risk()
		s.risks[book.Name] = together
	}
	return together
}

func (s *scene) policy(book string) risk.Policy { return s.Start.Settings.Books[book] }

func (s *scene) price(p float64) string { return page.Fixed(p, s.decimals) }

// priceColumn returns a way to write the prices of any symbol so that, set to the right, their points line up.
func (s *scene) priceColumn() func(symbol string, price float64) string {
	fraction := func(decimals int) int { return decimals + min(decimals, 1) }
	widest := 0
	for _, symbol := range s.Watched() {
		widest = max(widest, fraction(symbol.Decimals()))
	}
	return func(symbol string, price float64) string {
		decimals := s.Symbol(symbol).Decimals()
		return page.Fixed(price, decimals) + spaces(widest-fraction(decimals)).Text
	}
}

// priceRange writes the prices to which two log returns lead from a bar's close.
func (s *scene) priceRange(bar view.Bar, lo, hi float64) string {
	return s.price(bar.Close*math.Exp(lo)) + " – " + s.price(bar.Close*math.Exp(hi))
}

func (s *scene) format(t exchange.Time, layout string) string {
	return t.UTC().In(s.zone).Format(layout)
}

// barTime writes a time as finely as the session's bars need.
func (s *scene) barTime(t exchange.Time) string {
	switch {
	case s.Interval < exchange.Minute:
		return s.format(t, time.TimeOnly)
	case s.Interval < exchange.Hour:
		return s.format(t, "15:04")
	case s.Interval < exchange.Day:
		return s.format(t, "Jan 02 15:04")
	}
	return s.format(t, time.DateOnly)
}

// stamp writes a time with its day: to the second, or with the year if bars are long.
func (s *scene) stamp(t exchange.Time) string {
	return s.format(t, pick(s.Interval < exchange.Hour, "Jan 02 15:04:05", "2006-01-02 15:04"))
}

// moment writes a time to the second, with its day unless that is today.
func (s *scene) moment(t exchange.Time) string {
	return pick(s.isToday(t), s.format(t, time.TimeOnly), s.stamp(t))
}

// briefly writes the minute of a time today, and the day of any other.
func (s *scene) briefly(t exchange.Time) string {
	return s.format(t, pick(s.isToday(t), "15:04", "Jan 02"))
}

// briefMoment writes a time to the minute, with its day unless that is today.
func (s *scene) briefMoment(t exchange.Time) string {
	return s.format(t, pick(s.isToday(t), "15:04", "Jan 02 15:04"))
}

func (s *scene) isToday(t exchange.Time) bool {
	return s.format(t, time.DateOnly) == s.format(s.now(), time.DateOnly)
}

// barsAhead writes a number of bars as a length of time, if the market never closes.
func (s *scene) barsAhead(bars int) string {
	if s.Closes(s.symbol) {
		return page.Counted(bars, "bar")
	}
	return page.Duration(time.Duration(bars) * s.Interval.Duration())
}

// quantity writes an amount of the symbol's base asset.
func (s *scene) quantity(q decimal.Decimal) string {
	return strings.TrimSpace(q.String() + " " + s.symbol.BaseAsset)
}

// leader is the model-driven book whose gate the desk shows.
func (s *scene) leader() *risk.Book { return s.FirstBook(risk.RoleModel) }

// manual is the book that takes tickets.
func (s *scene) manual() *risk.Book { return s.FirstBook(risk.RoleManual) }

// amount writes money to as many decimals as the capital calls for.
func (s *scene) amount(money float64) string {
	return page.Fixed(money, risk.MoneyDecimals(s.Start.Settings.Capital))
}

// gain is amount with a sign and its colour.
func (s *scene) gain(money float64) span { return signedMoney(money, s.Start.Settings.Capital) }

func (s *scene) money(amount decimal.Decimal) string { return s.amount(amount.Float()) }

func (s *scene) result(amount decimal.Decimal) span { return s.gain(amount.Float()) }
