package headless

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gptui/internal/page"
	"gptui/internal/text"
	"gptui/journal/record"
	"gptui/risk"
)

// Receipt says what came of a command.
type Receipt struct {
	OK bool `json:"ok"`
	// ID, Status and FillPrice are those of the first order that the command touched.
	ID        risk.OrderID       `json:"id,omitzero"`
	Status    record.OrderStatus `json:"status,omitzero"`
	FillPrice json.Number        `json:"fill_price,omitzero"`
	// Cause is a refusal's fixed name, and Reason its words.
	Cause  risk.Cause `json:"cause,omitzero"`
	Reason string     `json:"reason,omitzero"`
	// Orders has each order that was touched, as it was left.
	Orders []Order `json:"orders"`
	Fills  []Fill  `json:"fills"`
	Events []Event `json:"events"`
}

// NewReceipt sums up the records that a command caused, and the error that it ended in, if any.
func NewReceipt(caused []record.Record, failure error) Receipt {
	r := Receipt{OK: failure == nil, Orders: []Order{}, Fills: []Fill{}, Events: []Event{}}
	for _, rec := range caused {
		switch rec := rec.(type) {
		case record.Order:
			r.addOrder(orderOf(rec.Book, rec.Order, rec.Status))
		case record.Fill:
			r.Fills = append(r.Fills, fillOf(rec))
			if rec.Order == r.ID {
				r.FillPrice = number(rec.Price)
			}
		case record.Event:
			r.Events = append(r.Events, eventOf(rec))
			// The quote that follows a command can still refuse its order.
			if rec.Kind == record.KindRefused && rec.Cause != "" && r.Cause == "" && (failure != nil || rec.Order == r.ID) {
				r.OK, r.Cause, r.Reason = false, rec.Refusal().Cause, rec.Refusal().Error()
			}
		}
	}
	if refusal, refused := errors.AsType[risk.Refusal](failure); refused {
		r.Cause = refusal.Cause
	}
	if failure != nil {
		r.Reason = text.Printable(failure.Error())
	}
	return r
}

func (r *Receipt) addOrder(o Order) {
	if at := slices.IndexFunc(r.Orders, func(known Order) bool { return known.ID == o.ID }); at >= 0 {
		r.Orders[at] = o
	} else {
		r.Orders = append(r.Orders, o)
	}
	r.ID, r.Status = r.Orders[0].ID, r.Orders[0].Status
}

// Text has a line for each order that was touched, and for each event that is not about one.
func (r Receipt) Text() string {
	var lines []string
	for _, o := range r.Orders {
		if o.Reason != risk.ReasonSplit {
			lines = append(lines, fmt.Sprintf("order %d %s: %s", o.ID, o.Status, r.describe(o)))
		}
	}
	for _, fill := range r.Fills {
		if fill.Reason == risk.ReasonSplit && fill.Held != "0" { // the journal has it as a close and an entry
			lines = append(lines, fmt.Sprintf("%s now holds %s %s, at %s", fill.Book, fill.Held, fill.Symbol, roundedPrice(fill.Price)))
		}
	}
	for _, e := range r.Events {
		if e.Kind != record.KindOrder && e.Kind != record.KindFill {
			lines = append(lines, strings.TrimSpace(e.Symbol+" "+e.Text))
		}
	}
	if len(lines) == 0 {
		lines = append(lines, "accepted; nothing has changed yet")
	}
	for i, line := range lines {
		lines[i] = text.Printable(line) + "\n"
	}
	return strings.Join(lines, "")
}

func (r Receipt) describe(o Order) string {
	words := fmt.Sprintf("%s %s %s %s", o.Book, o.Side, o.Quantity, o.Symbol)
	for _, fill := range slices.Backward(r.Fills) {
		if fill.Order == o.ID && fill.Held == "0" {
			return fmt.Sprintf("%s at %s; closed, net %s", words, roundedPrice(fill.Price), roundedMoney(fill.Net))
		}
		if fill.Order == o.ID {
			return fmt.Sprintf("%s at %s; position %s", words, roundedPrice(fill.Price), fill.Held)
		}
	}
	switch {
	case o.Deadline != "":
		return words + ", deadline " + o.Deadline
	case o.Type == risk.Market:
		return words + " at the next price"
	case o.Trail > 0 && o.Reason == risk.ReasonStop:
		return fmt.Sprintf("%s, stop %s, trailing by %s", words, priceOrNone(o.Price), percentOrNone(o.Trail))
	}
	return fmt.Sprintf("%s, %s %s", words, o.purpose(), priceOrNone(o.Price))
}

// purpose names an order as a trader would.
func (o Order) purpose() string {
	switch {
	case o.Reason == risk.ReasonTime:
		return "deadline"
	case o.Reason == risk.ReasonStop || o.Reason == risk.ReasonTarget:
		return string(o.Reason)
	case o.Type == risk.Stop:
		return "stop entry"
	}
	return string(o.Type)
}

// roundedPrice drops the digits that slippage and averaging add. JSON keeps them.
func roundedPrice(price json.Number) string {
	value, _ := price.Float64() // it was made from a decimal
	return strings.ReplaceAll(page.Price(value), ",", "")
}

// roundedMoney writes an amount whose book's capital is not at hand.
func roundedMoney(amount json.Number) string {
	value, _ := amount.Float64() // it was made from a decimal
	return risk.FormatMoney(value, value*100)
}
