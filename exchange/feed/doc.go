// Package feed turns a venue's wire into an exchange.Feed. Ordering, gap repair, deadlines,
// staleness, the clock, rate limits and retry are here, once. A venue supplies a Venue and a Wire,
// which spell requests and read replies and decide nothing.
//
// A Client reads REST. A Feed adds the stream, and runs these goroutines:
//
//	keepStream    owns the sockets, which live and die together, and opens new ones without end
//	read          one a socket; files each message under its symbol's watch, and never waits
//	keepListings  looks up the symbols' rules and status, all in one call
//	keepQuotes    asks REST whether quotes that have not changed still stand
//	keepClock     reads the exchange's time
//	follower      one a symbol; joins its watch with REST, and alone waits on the consumer
//
// A symbol's states, and what moves it between them:
//
//	loading  until history has been delivered up to the present; it never comes back here
//	live     the stream is up, the quote is fresh and no bar is overdue
//	stale    any of those three has failed, or the exchange's clock has gone back
//	halted   the exchange says that the symbol does not trade; this overrides live and stale
//
// At all times, for each symbol:
//
//  1. Every bar that opens before the follower's cursor has been delivered or given up, and the
//     cursor only rises. A bar that the exchange changes afterwards is reported, not sent again.
//  2. A bar is delivered only when none can be missing before it: it is the one that is due, or
//     REST has shown that there is none.
//  3. A bar is closed only on the exchange's word: a closed flag, a later row in the same reply, or
//     a time stated before the request that is finalAfter past its close. A last update is never
//     promoted, and this machine's clock closes nothing.
//  4. No bar is invented, except a flat one on a venue that omits bars without trades, and only if
//     a quote stood throughout it and REST has no row for it.
//  5. A bar is marked Backfilled unless it is the newest, came promptly, and the state is not loading.
//  6. A change of state is sent before any bar that depends on it, and live only after every missed bar.
//  7. Bars, by their close, and settlements of funding are delivered in order of time, the bar first
//     in a tie. A bar waits for the settlements before it, for at most fundingPatience if the
//     exchange answers but does not publish one that it announced.
//  8. Ticker gives a quote only while the stream is up and it, or REST, has confirmed that quote
//     within quoteLife.
//
// The clock runs on from the last time that the exchange stated. It steps back on the exchange's
// word, and leaps ahead only if the exchange's bars have leapt too.
package feed
