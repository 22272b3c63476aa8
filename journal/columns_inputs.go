package journal

import (
	"gptui/exchange"
	"gptui/journal/record"
	"gptui/risk"
)

func startColumns(c *row, r *record.Start) {
	integer(c, "time_ms", &r.Time)
	text(c, "program", &r.Program)
	integer(c, "revision", &r.Revision)
	nested(c, "settings", &r.Settings)
	text(c, "notice", &r.Notice)
	c.addedIn(2, func() { orNull(c, "rules_revision", &r.RulesRevision, integer) })
	if c.purpose == loading && r.RulesRevision == 0 {
		completeFormat1(r)
	}
}

// completeFormat1 fills in what format 1 left unsaid: its one revision of the rules, and the roles that names gave.
func completeFormat1(start *record.Start) {
	start.RulesRevision = 1
	for name, policy := range start.Settings.Books {
		policy.Role = risk.RoleModel
		if name == risk.Manual {
			policy.Role = risk.RoleManual
		}
		start.Settings.Books[name] = policy
	}
}

func listingColumns(c *row, r *record.Listing) {
	timeAndSymbol(c, &r.Time, &r.Market.Symbol)
	text(c, "base_asset", &r.Market.BaseAsset)
	text(c, "quote_asset", &r.Market.QuoteAsset)
	exact(c, "tick_size", &r.Market.TickSize)
	exact(c, "step_size", &r.Market.StepSize)
	exact(c, "min_quantity", &r.Market.MinQuantity)
	exact(c, "max_quantity", &r.Market.MaxQuantity)
	exact(c, "min_notional", &r.Market.MinNotional)
	boolean(c, "watched", &r.Watched)
	c.addedIn(2, func() {
		orNull(c, "max_market_quantity", &r.Market.MaxMarketQuantity, exact)
		orNull(c, "venue", &r.Market.Venue, text)
		orNull(c, "native_id", &r.Market.NativeID, text)
		orNull(c, "kind", &r.Market.Kind, text)
		orNull(c, "maintenance_margin", &r.Market.MaintenanceMargin, float)
	})
}

func boundaryColumns(c *row, r *record.Boundary) {
	timeAndSymbol(c, &r.Time, &r.Symbol)
	text(c, "why", &r.Why)
	integer(c, "revision", &r.Revision)
	nested(c, "model", &r.Model)
	nested(c, "input_names", &r.InputNames)
}

func checkpointColumns(c *row, r *record.Checkpoint) {
	timeAndSymbol(c, &r.Time, &r.Symbol)
	largeBlob(c, "state", &r.State)
}

func closeColumns(c *row, r *record.Close) {
	integer(c, "time_ms", &r.Time)
	integer(c, "bars", &r.Bars)
	listOrNull(c, "awaited", &r.Awaited)
}

func barColumns(c *row, r *record.Bar) {
	timeAndSymbol(c, &r.OpenTime, &r.Symbol)
	text(c, "phase", &r.Phase)
	candleColumns(c, &r.Bar)
	c.addedIn(2, func() { orNull(c, "mark", &r.Mark, float) })
}

func fundingColumns(c *row, r *record.Funding) {
	timeAndSymbol(c, &r.Time, &r.Symbol)
	float(c, "rate", &r.Rate)
	orNull(c, "mark", &r.Mark, float)
}

func fineBarColumns(c *row, r *record.FineBar) {
	timeAndSymbol(c, &r.OpenTime, &r.Symbol)
	intervalColumn(c, &r.Interval)
	text(c, "phase", &r.Phase)
	candleColumns(c, &r.Bar)
}

func candleColumns(c *row, r *exchange.Bar) {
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

func quoteColumns(c *row, r *record.Quote) {
	timeAndSymbol(c, &r.Time, &r.Symbol)
	float(c, "bid", &r.Bid)
	float(c, "ask", &r.Ask)
	c.addedIn(2, func() { seenColumns(c, &r.Seen) })
}

func seenColumns(c *row, seen *risk.Range) {
	orNull(c, "seen_low", &seen.Low, float)
	orNull(c, "seen_high", &seen.High, float)
}

func statusColumns(c *row, r *record.Status) {
	timeAndSymbol(c, &r.Time, &r.Symbol)
	text(c, "state", &r.State)
	text(c, "detail", &r.Detail)
}

func fitColumns(c *row, r *record.Fit) {
	timeAndSymbol(c, &r.Time, &r.Symbol)
	float(c, "seconds", &r.Seconds)
	integer(c, "late_bars", &r.LateBars)
	text(c, "failure", &r.Failure)
	integer(c, "evaluations", &r.Evaluations)
	nested(c, "parts", &r.Parts)
	largeBlob(c, "parameters", &r.Parameters)
}

func commandColumns(c *row, r *record.Command) {
	timeAndSymbol(c, &r.Time, &r.Symbol)
	text(c, "action", &r.Action)
	text(c, "book", &r.Book)
	exact(c, "quantity", &r.Ticket.Quantity)
	float(c, "stop", &r.Ticket.Stop)
	float(c, "target", &r.Ticket.Target)
	integer(c, "hold_ns", &r.Ticket.Hold)
	integer(c, "bar_ms", &r.Bar)
	text(c, "text", &r.Text)
	c.addedIn(2, func() {
		orNull(c, "order_id", &r.Order, integer)
		orNull(c, "type", &r.Ticket.Type, text)
		orNull(c, "price", &r.Ticket.Price, float)
		orNull(c, "trail", &r.Ticket.Trail, float)
		orNull(c, "drop_exits", &r.Drop, integer)
		orNull(c, "side", &r.Side, text)
		orNull(c, "more_follow", &r.MoreFollow, boolean)
		orNull(c, "new_per_old", &r.NewPerOld, float)
		orNull(c, "bid", &r.Bid, float)
		orNull(c, "ask", &r.Ask, float)
		seenColumns(c, &r.Seen)
	})
}
