package session

import (
	"time"

	"gptui/exchange"
	"gptui/journal/record"
	"gptui/risk"
)

// firstUpdateWithin is how soon after its open a bar that has traded shows in the stream.
const firstUpdateWithin = 2 * time.Second

// quote reads a symbol's quote now, so that no fill uses one from before its decision. It is
// not Valid while the books have missed bars still to go through, or may be counting in other units.
func (s *Session) quote(symbol string) record.Quote {
	ticker := s.feed.Ticker(symbol)
	last, _ := s.books.LastBar(symbol)
	now := max(s.feed.Now(), last+s.interval.Span(1))
	if s.barrier.holdsMissed(symbol) || !ticker.Quote.Valid() || s.inOtherUnits(s.books.LastClose(symbol), ticker) {
		return record.Quote{Symbol: symbol, Quote: exchange.Quote{Time: now}}
	}
	quote := record.Quote{Symbol: symbol, Quote: ticker.Quote}
	quote.Time = now
	switch opened, forming := s.interval.Floor(now), ticker.Forming; {
	case forming.OpenTime == opened:
		quote.Seen = risk.Range{Low: min(forming.Low, quote.Bid), High: max(forming.High, quote.Ask)}
	case now.Sub(opened) < min(firstUpdateWithin, s.interval.Duration()/10):
		quote.Seen = risk.Range{Low: quote.Bid, High: quote.Ask}
	}
	return quote
}

// offerQuotes passes the books a quote for each symbol that has an order. One whose closed bar is
// still held gets none, because that bar's prices came first.
func (s *Session) offerQuotes() {
	for _, symbol := range s.books.Watched() {
		if s.books.WantsQuote(symbol) && !s.barrier.holds(symbol) {
			s.books.Apply(s.quote(symbol))
		}
	}
}
