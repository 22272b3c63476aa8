package headless

import (
	"encoding/json"
	"fmt"
	"strconv"

	"gptui/exchange"
	"gptui/exchange/decimal"
	"gptui/internal/text"
	"gptui/journal/record"
	"gptui/risk"
)

// Order is an order as scripts read it. Its quantity has no sign.
type Order struct {
	ID       risk.OrderID       `json:"id"`
	Book     string             `json:"book"`
	Symbol   string             `json:"symbol"`
	Side     string             `json:"side"`
	Type     risk.OrderType     `json:"type"`
	Reason   risk.Reason        `json:"reason"`
	Status   record.OrderStatus `json:"status"`
	Quantity json.Number        `json:"quantity"`
	Price    float64            `json:"price,omitzero"`
	// Exits are those that an entry will give its position. An exit has only its own trail or deadline.
	Exits
	HoldSeconds float64 `json:"hold_seconds,omitzero"`
}

// Exits say how a position will end.
type Exits struct {
	Stop     float64 `json:"stop,omitzero"`
	Target   float64 `json:"target,omitzero"`
	Trail    float64 `json:"trail,omitzero"` // a share of the price
	Deadline string  `json:"deadline,omitzero"`
}

// working is the status of an order that was placed or amended, and has not ended.
const working record.OrderStatus = "working"

func orderOf(book string, o risk.Order, status record.OrderStatus) Order {
	if status.Works() {
		status = working
	}
	row := Order{
		ID: o.ID, Book: book, Symbol: o.Symbol, Side: sideOf(o.Quantity), Type: o.Type, Reason: o.Reason, Status: status,
		Quantity: number(o.Quantity.Abs()), Price: o.Price,
		Exits: Exits{Stop: o.Plan.Stop, Target: o.Plan.Target, Trail: max(o.Trail, o.Plan.Trail)}, HoldSeconds: o.Plan.Hold.Seconds(),
	}
	if o.Reason == risk.ReasonTime {
		row.Deadline = timeOrNone(o.From)
	}
	return row
}

// Fill is a paper trade as scripts read it. Its quantity has no sign.
type Fill struct {
	Time     string       `json:"time"`
	Order    risk.OrderID `json:"order"`
	Book     string       `json:"book"`
	Symbol   string       `json:"symbol"`
	Side     string       `json:"side"`
	Quantity json.Number  `json:"quantity"`
	Price    json.Number  `json:"price"`
	Fee      json.Number  `json:"fee"`
	Reason   risk.Reason  `json:"reason"`
	Late     bool         `json:"late"`
	Held     json.Number  `json:"held"` // the position after it; negative is short
	Net      json.Number  `json:"net"`  // of that position since it opened
}

func fillOf(f record.Fill) Fill {
	return Fill{
		Time: f.Time.String(), Order: f.Order, Book: f.Book, Symbol: f.Symbol, Side: sideOf(f.Quantity), Quantity: number(f.Quantity.Abs()),
		Price: number(f.Price), Fee: number(f.Fee), Reason: f.Reason, Late: f.Late, Held: number(f.Held), Net: number(f.Result),
	}
}

// Event is an event as scripts read it.
type Event struct {
	Time   string       `json:"time"`
	Kind   record.Kind  `json:"kind"`
	Cause  record.Cause `json:"cause"`
	Book   string       `json:"book"`
	Symbol string       `json:"symbol"`
	Text   string       `json:"text"`
}

func eventOf(e record.Event) Event {
	return Event{Time: e.Time.String(), Kind: e.Kind, Cause: e.Cause, Book: e.Book, Symbol: e.Symbol, Text: text.Printable(e.Text())}
}

// number keeps every digit of an amount.
func number(d decimal.Decimal) json.Number { return json.Number(d.String()) }

func sideOf(quantity decimal.Decimal) string {
	if quantity.IsNegative() {
		return "sell"
	}
	return "buy"
}

func timeOrNone(t exchange.Time) string {
	if t == 0 {
		return ""
	}
	return t.UTC().Format("2006-01-02T15:04:05Z")
}

func priceOrNone(price float64) string {
	if price == 0 {
		return ""
	}
	return strconv.FormatFloat(price, 'f', -1, 64)
}

func percentOrNone(share float64) string {
	if share == 0 {
		return ""
	}
	return fmt.Sprintf("%.4g%%", 100*share)
}
