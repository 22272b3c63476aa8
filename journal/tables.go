package journal

import (
	"errors"
	"fmt"
	"time"

	"gptui/exchange"
	"gptui/journal/record"
	"gptui/risk/calibration"
)

// Types is a set of record types.
type Types uint32

// The record types, in the order of tables.
const (
	Starts Types = 1 << iota
	Listings
	Boundaries
	Checkpoints
	Histories
	DirectionStates
	Closes
	Bars
	FineBars
	Quotes
	Fundings
	Statuses
	Fits
	Commands
	Forecasts
	Decisions
	Outcomes
	Orders
	Fills
	Payments
	Positions
	Lockouts
	Equities
	Events
	Tallies

	Inputs   = Forecasts - 1 // every type that is an Input
	AllTypes = Tallies<<1 - 1
)

// An index ends in seq without saying so: (symbol) finds a symbol's rows in sequence.
var tables = [...]*table{
	newTable("starts", 1, startColumns),
	newTable("listings", 1, listingColumns, "(symbol)"),
	newTable("boundaries", 1, boundaryColumns, "(symbol)"),
	newTable("checkpoints", 1, checkpointColumns, "(symbol)"),
	newTable("histories", 2, historyColumns, "(symbol)"),
	newTable("direction_states", 2, directionStateColumns, "(book, symbol)"),
	newTable("closes", 2, closeColumns),
	newTable("bars", 1, barColumns, "(symbol)", "(symbol) WHERE phase = 'live'"),
	newTable("fine_bars", 2, fineBarColumns),
	newTable("quotes", 1, quoteColumns),
	newTable("funding_rates", 2, fundingColumns, "(symbol)"),
	newTable("statuses", 1, statusColumns, "(symbol)"),
	newTable("fits", 1, fitColumns, "(symbol)"),
	newTable("commands", 1, commandColumns),
	newTable("forecasts", 1, forecastColumns),
	newTable("decisions", 1, decisionColumns, "(symbol, side)"),
	newTable("outcomes", 1, outcomeColumns),
	newTable("orders", 2, orderColumns, "(book, symbol)"),
	newTable("fills", 1, fillColumns, "(symbol)"),
	newTable("funding", 2, paymentColumns),
	newTable("positions", 1, positionColumns, "(book, symbol)"),
	newTable("lockouts", 2, lockoutColumns, "(book, symbol)"),
	newTable("equity", 1, equityColumns, "(book)"),
	newTable("events", 1, eventColumns, "(kind)"),
	newTable("tallies", 1, tallyColumns, "(symbol)"),
}

// The header is stored like a record, with Seq 0, so that the chain starts from it.
var headerTable = newTable("header", 1, func(c *row, r *record.Header) {
	text(c, "name", &r.Name)
	text(c, "venue", &r.Venue)
	text(c, "mode", &r.Mode)
	boolean(c, "simulated", &r.Simulated)
	intervalColumn(c, &r.Interval)
})

func intervalColumn(c *row, interval *exchange.Interval) {
	span := interval.Span(1)
	integer(c, "interval_ms", &span)
	*interval = exchange.Interval(time.Duration(span) * time.Millisecond)
}

// validate refuses, going in and coming out, what those who read a record could not survive.
func validate(rec record.Record) error {
	switch r := rec.(type) {
	case record.Header:
		if r.Interval <= 0 {
			return errors.New("the interval is not positive")
		}
	case record.Bar:
		return r.Validate()
	case record.FineBar:
		return r.Validate()
	case record.Outcome:
		if r.Regime < calibration.Calm || r.Regime > calibration.Wild {
			return fmt.Errorf("there is no regime %d", r.Regime)
		}
	}
	return nil
}

func timeAndSymbol(c *row, at *exchange.Time, symbol *string) {
	integer(c, "time_ms", at)
	text(c, "symbol", symbol)
}
