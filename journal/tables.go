package journal

import (
	"errors"
	"fmt"
	"time"

	"gptui/exchange"
	"gptui/internal/forecast"
	"gptui/internal/forecast/calibration"
	"gptui/risk"
)

// Types is a set of record types.
type Types uint32

// The record types, in the order of tables.
const (
	Starts Types = 1 << iota
	Listings
	Boundaries
	Checkpoints
	Bars
	Quotes
	Statuses
	Fits
	Commands
	Forecasts
	Decisions
	Outcomes
	Fills
	Positions
	Equities
	Events
	Tallies

	Inputs   = Forecasts - 1 // every type that is an Input
	AllTypes = Tallies<<1 - 1
)

// An index ends in seq without saying so: (symbol) finds a symbol's rows in sequence.
var tables = [...]*table{
	newTable("starts", startColumns),
	newTable("listings", listingColumns, "(symbol)"),
	newTable("boundaries", boundaryColumns, "(symbol)"),
	newTable("checkpoints", checkpointColumns, "(symbol)"),
	newTable("bars", barColumns, "(symbol)", "(symbol) WHERE phase = 'live'"),
	newTable("quotes", quoteColumns),
	newTable("statuses", statusColumns, "(symbol)"),
	newTable("fits", fitColumns, "(symbol)"),
	newTable("commands", commandColumns),
	newTable("forecasts", forecastColumns),
	newTable("decisions", decisionColumns, "(symbol, side)"),
	newTable("outcomes", outcomeColumns),
	newTable("fills", fillColumns, "(symbol)"),
	newTable("positions", positionColumns, "(book, symbol)"),
	newTable("equity", equityColumns, "(book)"),
	newTable("events", eventColumns, "(kind)"),
	newTable("tallies", tallyColumns, "(symbol)"),
}

// headerRecord is stored like a record, with Seq 0, so that the chain starts from it.
type headerRecord Header

func (headerRecord) record() {}

var headerTable = newTable("header", func(c *row, r *headerRecord) {
	text(c, "name", &r.Name)
	text(c, "venue", &r.Venue)
	text(c, "mode", &r.Mode)
	boolean(c, "simulated", &r.Simulated)
	span := r.Interval.Span(1)
	integer(c, "interval_ms", &span)
	r.Interval = exchange.Interval(time.Duration(span) * time.Millisecond)
})

// validate refuses, going in and coming out, what those who read a record could not survive.
func validate(record Record) error {
	switch r := record.(type) {
	case headerRecord:
		if r.Interval <= 0 {
			return errors.New("the interval is not positive")
		}
	case Bar:
		return r.Validate()
	case Outcome:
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

func startColumns(c *row, r *Start) {
	integer(c, "time_ms", &r.Time)
	text(c, "program", &r.Program)
	integer(c, "revision", &r.Revision)
	nested(c, "settings", &r.Settings)
	text(c, "notice", &r.Notice)
}

func listingColumns(c *row, r *Listing) {
	timeAndSymbol(c, &r.Time, &r.Market.Symbol)
	text(c, "base_asset", &r.Market.BaseAsset)
	text(c, "quote_asset", &r.Market.QuoteAsset)
	exact(c, "tick_size", &r.Market.TickSize)
	exact(c, "step_size", &r.Market.StepSize)
	exact(c, "min_quantity", &r.Market.MinQuantity)
	exact(c, "max_quantity", &r.Market.MaxQuantity)
	exact(c, "min_notional", &r.Market.MinNotional)
	boolean(c, "watched", &r.Watched)
}

func boundaryColumns(c *row, r *Boundary) {
	timeAndSymbol(c, &r.Time, &r.Symbol)
	text(c, "why", &r.Why)
	integer(c, "revision", &r.Revision)
	nested(c, "model", &r.Model)
	nested(c, "input_names", &r.InputNames)
}

func checkpointColumns(c *row, r *Checkpoint) {
	timeAndSymbol(c, &r.Time, &r.Symbol)
	blob(c, "state", &r.State)
}

func barColumns(c *row, r *Bar) {
	timeAndSymbol(c, &r.OpenTime, &r.Symbol)
	text(c, "phase", &r.Phase)
	float(c, "open", &r.Open)
	float(c, "high", &r.High)
	float(c, "low", &r.Low)
	float(c, "close", &r.Close)
	optional := func(field exchange.Field, walk func()) {
		if !c.nullable("", r.Has(field), walk) {
			r.Missing |= field
		}
	}
	optional(exchange.FieldVolume, func() { float(c, "volume", &r.Volume) })
	optional(exchange.FieldTakerBuyVolume, func() { float(c, "taker_buy_volume", &r.TakerBuyVolume) })
	optional(exchange.FieldTrades, func() { integer(c, "trades", &r.Trades) })
}

func quoteColumns(c *row, r *Quote) {
	timeAndSymbol(c, &r.Time, &r.Symbol)
	float(c, "bid", &r.Bid)
	float(c, "ask", &r.Ask)
}

func statusColumns(c *row, r *Status) {
	timeAndSymbol(c, &r.Time, &r.Symbol)
	text(c, "state", &r.State)
	text(c, "detail", &r.Detail)
}

func fitColumns(c *row, r *Fit) {
	timeAndSymbol(c, &r.Time, &r.Symbol)
	float(c, "seconds", &r.Seconds)
	integer(c, "late_bars", &r.LateBars)
	text(c, "failure", &r.Failure)
	integer(c, "evaluations", &r.Evaluations)
	nested(c, "parts", &r.Parts)
	blob(c, "parameters", &r.Parameters)
}

func commandColumns(c *row, r *Command) {
	timeAndSymbol(c, &r.Time, &r.Symbol)
	text(c, "action", &r.Action)
	text(c, "book", &r.Book)
	exact(c, "quantity", &r.Ticket.Quantity)
	float(c, "stop", &r.Ticket.Stop)
	float(c, "target", &r.Ticket.Target)
	integer(c, "hold_ns", &r.Ticket.Hold)
	integer(c, "bar_ms", &r.Bar)
	text(c, "text", &r.Text)
}

var (
	horizonSlots = []slot[int]{{15, "ahead15"}, {60, "ahead60"}}
	checkSlots   = []slot[risk.Rule]{
		{risk.RuleFeed, "feed"}, {risk.RuleSettled, "settled"}, {risk.RuleModel, "model"},
		{risk.RuleInput, "input"}, {risk.RuleCalibration, "calibration"},
		{risk.RuleConfidence, "confidence"}, {risk.RuleCost, "cost"}, {risk.RuleHalt, "halt"},
	}
	boundSlots = []slot[risk.Cap]{
		{risk.CapConfidence, "confidence"}, {risk.CapLeverage, "leverage"}, {risk.CapTail, "tail"}, {risk.CapVolume, "volume"},
	}
)

func forecastColumns(c *row, r *Forecast) {
	timeAndSymbol(c, &r.Time, &r.Symbol)
	text(c, "phase", &r.Phase)
	integer(c, "model_age_bars", &r.ModelAgeBars)
	float(c, "mean", &r.Mean)
	float(c, "sigma", &r.Sigma)
	float(c, "prob_up", &r.ProbUp)
	bandColumns(c, &r.Bands)
	c.grouped("uncorrected", func() { bandColumns(c, &r.Uncorrected) })
	c.grouped("baseline", func() { bandColumns(c, &r.Baseline) })
	slotted(c, "more_ahead", &r.Ahead, horizonSlots, func(h *forecast.Horizon) *int { return &h.Bars },
		func(c *row, h *forecast.Horizon) { bandColumns(c, &h.Bands) })
	float(c, "mean_error", &r.MeanError)
	float(c, "scale_error", &r.ScaleError)
	float(c, "novelty", &r.Novelty)
	float(c, "miscalibration", &r.Miscalibration)
	nested(c, "inputs", &r.Inputs)
}

func bandColumns(c *row, bands *forecast.Bands) {
	for i, name := range [len(bands)]string{"lo3", "lo2", "lo1", "hi1", "hi2", "hi3"} {
		float(c, name, &bands[i])
	}
}

func decisionColumns(c *row, r *Decision) {
	timeAndSymbol(c, &r.Time, &r.Symbol)
	text(c, "side", &r.Side)
	text(c, "reason", &r.Reason)
	slotted(c, "more_checks", &r.Checks, checkSlots, func(check *risk.Check) *risk.Rule { return &check.Rule },
		func(c *row, check *risk.Check) {
			float(c, "value", &check.Value)
			float(c, "limit", &check.Limit)
			boolean(c, "pass", &check.Pass)
		})
	float(c, "size", &r.Size.Share)
	exact(c, "quantity", &r.Size.Quantity)
	text(c, "cap", &r.Size.Cap)
	slotted(c, "more_bounds", &r.Size.Bounds, boundSlots, func(b *risk.Bound) *risk.Cap { return &b.Cap },
		func(c *row, b *risk.Bound) { float(c, "bound", &b.Share) })
	nested(c, "others", &r.Others)
}

func outcomeColumns(c *row, r *Outcome) {
	timeAndSymbol(c, &r.Time, &r.Symbol)
	text(c, "phase", &r.Phase)
	float(c, "log_return", &r.Return)
	float(c, "mean", &r.Mean)
	integer(c, "regime", &r.Regime)
	markColumns(c, &r.Model)
	c.grouped("uncorrected", func() { markColumns(c, &r.Uncorrected) })
	c.grouped("baseline", func() { markColumns(c, &r.Baseline) })
	slotted(c, "more_ahead", &r.Ahead, horizonSlots, func(m *calibration.AheadMark) *int { return &m.Bars },
		func(c *row, m *calibration.AheadMark) { integer(c, "outside", &m.Outside) })
}

func markColumns(c *row, m *calibration.Mark) {
	float(c, "miss", &m.Miss)
	float(c, "log_score", &m.LogScore)
	float(c, "pinball", &m.Pinball)
}

func fillColumns(c *row, r *Fill) {
	timeAndSymbol(c, &r.Time, &r.Symbol)
	text(c, "book", &r.Book)
	text(c, "reason", &r.Reason)
	boolean(c, "late", &r.Late)
	exact(c, "quantity", &r.Quantity)
	exact(c, "price", &r.Price)
	exact(c, "mid", &r.Mid)
	exact(c, "fee", &r.Fee)
	exact(c, "spread", &r.Spread)
	exact(c, "slippage", &r.Slippage)
	exact(c, "held", &r.Held)
	exact(c, "result", &r.Result)
}

func positionColumns(c *row, r *Position) {
	timeAndSymbol(c, &r.Time, &r.Symbol)
	text(c, "book", &r.Book)
	exact(c, "quantity", &r.Quantity)
	exact(c, "entry", &r.Entry)
	exact(c, "mark", &r.Mark)
	exact(c, "result", &r.Result)
	float(c, "tail_move", &r.TailMove)
	float(c, "stop", &r.Plan.Stop)
	float(c, "target", &r.Plan.Target)
	integer(c, "from_ms", &r.Plan.From)
	integer(c, "until_ms", &r.Plan.Until)
	text(c, "closing", &r.Closing)
	boolean(c, "late", &r.Late)
}

func equityColumns(c *row, r *Equity) {
	integer(c, "time_ms", &r.Time)
	text(c, "book", &r.Book)
	exact(c, "capital", &r.Capital)
	exact(c, "cash", &r.Cash)
	exact(c, "equity", &r.Equity)
	exact(c, "fees", &r.Fees)
	exact(c, "spread", &r.Spread)
	exact(c, "slippage", &r.Slippage)
	exact(c, "away", &r.Away)
	integer(c, "trades", &r.Trades)
	exact(c, "peak", &r.Peak)
	integer(c, "day_ms", &r.Day)
	exact(c, "day_start", &r.DayStart)
	boolean(c, "halt_operator", &r.Halts.Operator)
	boolean(c, "halt_daily_loss", &r.Halts.DailyLoss)
	boolean(c, "halt_drawdown", &r.Halts.Drawdown)
}

func eventColumns(c *row, r *Event) {
	timeAndSymbol(c, &r.Time, &r.Symbol)
	text(c, "kind", &r.Kind)
	text(c, "text", &r.Text)
}

func tallyColumns(c *row, r *Tally) {
	timeAndSymbol(c, &r.Time, &r.Symbol)
	integer(c, "outcomes", &r.Outcomes)
	nested(c, "live", &r.Live)
	nested(c, "all_phases", &r.All)
	nested(c, "skipped", &r.Skipped)
}
