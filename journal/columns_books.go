package journal

import (
	"gptui/exchange"
	"gptui/journal/record"
)

func orderColumns(c *row, r *record.Order) {
	timeAndSymbol(c, &r.Time, &r.Symbol)
	text(c, "book", &r.Book)
	integer(c, "id", &r.ID)
	text(c, "status", &r.Status)
	orNull(c, "cause", &r.Cause, text)
	text(c, "type", &r.Type)
	text(c, "reason", &r.Reason)
	exact(c, "quantity", &r.Quantity)
	orNull(c, "price", &r.Price, float)
	orNull(c, "trail", &r.Trail, float)
	boolean(c, "exit", &r.Exit)
	integer(c, "from_ms", &r.From)
	seenColumns(c, &r.Seen)
	boolean(c, "late", &r.Late)
	orNull(c, "plan_stop", &r.Plan.Stop, float)
	orNull(c, "plan_target", &r.Plan.Target, float)
	orNull(c, "plan_trail", &r.Plan.Trail, float)
	orNull(c, "plan_hold_ns", &r.Plan.Hold, integer)
	orNull(c, "tail_move", &r.TailMove, float)
	orNull(c, "reference", &r.Reference, float)
	listOrNull(c, "working", &r.Working)
}

func fillColumns(c *row, r *record.Fill) {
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
	c.addedIn(2, func() {
		orNull(c, "order_id", &r.Order, integer)
		orNull(c, "maker", &r.Maker, boolean)
	})
}

func paymentColumns(c *row, r *record.Payment) {
	timeAndSymbol(c, &r.Time, &r.Symbol)
	text(c, "book", &r.Book)
	exact(c, "quantity", &r.Quantity)
	float(c, "rate", &r.Rate)
	exact(c, "mark", &r.Mark)
	exact(c, "amount", &r.Amount)
}

func positionColumns(c *row, r *record.Position) {
	timeAndSymbol(c, &r.Time, &r.Symbol)
	text(c, "book", &r.Book)
	exact(c, "quantity", &r.Quantity)
	exact(c, "entry", &r.Entry)
	exact(c, "mark", &r.Mark)
	exact(c, "result", &r.Result)
	float(c, "tail_move", &r.TailMove)
	float(c, "stop", &r.Exits.Stop)
	float(c, "target", &r.Exits.Target)
	integer(c, "from_ms", &r.Exits.From)
	integer(c, "until_ms", &r.Exits.Until)
	text(c, "closing", &r.Exits.Closing)
	boolean(c, "late", &r.Exits.Late)
	c.addedIn(2, func() {
		orNull(c, "trail", &r.Exits.Trail, float)
		orNull(c, "opened_ms", &r.OpenedAt, integer)
		orNull(c, "marked_ms", &r.MarkedAt, integer)
	})
}

func lockoutColumns(c *row, r *record.Lockout) {
	timeAndSymbol(c, &r.Time, &r.Symbol)
	text(c, "book", &r.Book)
	text(c, "side", &r.Side)
}

func equityColumns(c *row, r *record.Equity) {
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
	c.addedIn(2, func() {
		orNull(c, "halted_until_ms", &r.HaltedUntil, integer)
		orNull(c, "traded_ms", &r.TradedAt, integer)
		orNull(c, "interim", &r.Interim, boolean)
		c.nullable("", !r.Funding.IsZero(), func() { exact(c, "funding", &r.Funding) })
	})
	if c.purpose == loading && r.Halts.DailyLoss && r.HaltedUntil == 0 { // format 1
		r.HaltedUntil = r.Day + exchange.Day.Span(1)
	}
}

// eventColumns stores the words too, for those who read the table.
func eventColumns(c *row, r *record.Event) {
	timeAndSymbol(c, &r.Time, &r.Symbol)
	text(c, "kind", &r.Kind)
	var words string
	if c.purpose == storing {
		words = r.Text()
	}
	text(c, "text", &words)
	c.addedIn(2, func() {
		orNull(c, "book", &r.Book, text)
		orNull(c, "cause", &r.Cause, text)
		if !c.nullable("", r.Cause != "", func() { nested(c, "particulars", &r.Particulars) }) {
			r.Detail = words
		}
	})
}
