// Package exchange defines market data: bars, quotes, intervals, trading rules and
// the Feed that delivers them. Its subpackages are the sources.
package exchange

import (
	"context"
	"errors"
)

// MaxSymbols limits how many symbols one session watches.
const MaxSymbols = 100

// Errors that a Feed wraps, for callers that react to the cause.
var (
	// ErrUnreachable marks a failure that waiting may cure.
	ErrUnreachable = errors.New("cannot reach the exchange")
	// ErrUnknownSymbol marks a symbol that the venue does not list.
	ErrUnknownSymbol = errors.New("unknown symbol")
	// ErrNoInterval marks bars that are shorter than any that the venue has.
	ErrNoInterval = errors.New("no such bars")
)

// Feed is a live source of one interval's bars for many symbols.
// Its methods are safe for concurrent use.
type Feed interface {
	// Connect identifies the venue and sets the clock. It comes first, and may be retried.
	Connect(ctx context.Context) (Venue, error)
	// Symbol turns a symbol typed in any venue's spelling into its one name on this venue.
	Symbol(typed string) string
	// Symbols lists what trades on the venue, sorted by name.
	Symbols(ctx context.Context) ([]string, error)
	// Market looks up a symbol's rules.
	Market(ctx context.Context, symbol string) (Market, error)
	// Watch asks for every closed bar that opens at or after from. It does not block.
	Watch(symbol string, from Time)
	// Unwatch stops a symbol. Events already queued may still arrive.
	Unwatch(symbol string)
	// Run sends events until ctx ends, then returns nil. It outlasts every fault that
	// waiting can cure and returns the others.
	Run(ctx context.Context, events chan<- Event) error
	// Between fetches a symbol's bars of any interval that open at or after from and have closed
	// by to, oldest first. There may be any number, and fewer than asked for where history is short.
	// An interval that the venue lacks is built from a shorter one; with none, the error is ErrNoInterval.
	Between(ctx context.Context, symbol string, interval Interval, from, to Time) ([]Bar, error)
	// Ticker returns the newest quote and forming bar, which are never queued.
	Ticker(symbol string) Ticker
	// Now is the time on the exchange's clock.
	Now() Time
}

// Venue says whose prices a feed carries.
type Venue struct {
	// Name is equal for hosts that serve the same prices, and only for those.
	Name      string
	Simulated bool
	// Speed is exchange seconds per wall-clock second: 1 on a real exchange.
	Speed float64
	// MaxSymbols is how many symbols may be watched.
	MaxSymbols int
	// Notice is what a simulator wants shown, such as that its edge is planted.
	Notice string
}

// Ticker is what changes between closed bars.
type Ticker struct {
	// Quote is zero unless the symbol is streaming now, so a valid quote may be filled at.
	Quote Quote
	// Forming is the bar in progress; it is zero before its first update.
	Forming Bar
	// Mark is a perpetual's mark price, and zero unless it is streaming now.
	Mark float64
	// FundingRate is the venue's estimate of the rate that settles at FundingTime, and
	// FundingEvery the time between settlements. All are zero until known.
	FundingRate  float64
	FundingTime  Time
	FundingEvery Interval
}

// Event is a Closed, a Funded or a Status.
type Event interface{ event() }

// Closed is a finished bar. A symbol's bars come once each, in order; a hole
// between two of them is one that the exchange could not fill.
type Closed struct {
	Symbol string
	Bar    Bar
	// Backfilled marks history and bars fetched too late to act on.
	Backfilled bool
	// Mark is a perpetual's mark price at the close, or zero if it is not known, as in history.
	Mark float64
}

// Funded is a settlement of a watched perpetual. Each one after Watch's from comes once, in order:
// after every bar that opens before it, and before the first that opens at or after it.
type Funded struct {
	Symbol  string
	Funding Funding
}

// Status reports a change in a symbol's State, or with no Symbol a notice about the
// whole feed, such as a rate limit or a wrong clock, which changes no state.
type Status struct {
	Symbol string
	State  State
	Detail string
}

// State is the condition of one symbol's data.
type State string

// A symbol starts in StateLoading and may trade only in StateLive.
const (
	StateLoading State = "loading" // fetching history
	StateLive    State = "live"
	StateStale   State = "stale"  // disconnected, silent or missing a bar
	StateHalted  State = "halted" // the exchange has stopped or delisted it
)

func (Closed) event() {}
func (Funded) event() {}
func (Status) event() {}
