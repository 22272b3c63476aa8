package ticket

import (
	"slices"

	"gptui/journal/record"
	"gptui/risk"
)

// Place returns the commands that carry out a draft of a form, to be sent in order until one is refused.
func (d Desk) Place(form Form, draft *Draft) []record.Command {
	place := record.Command{Action: record.ActionTicket, Book: d.Book.Name, Symbol: form.Symbol, Ticket: draft.Ticket}
	if form.Replaces == 0 {
		return []record.Command{place}
	}
	amend := record.Command{Action: record.ActionAmend, Symbol: form.Symbol, Order: form.Replaces, Ticket: draft.Ticket}
	at := d.Book.OrderIndex(form.Replaces)
	if at < 0 || amendable(d.Book.Orders[at], draft.Ticket) {
		return []record.Command{amend} // of an order that has gone, the engine says so
	}
	return []record.Command{{Action: record.ActionCancel, Order: form.Replaces}, place}
}

// amendable reports whether an amendment can make an order into a ticket: it changes no type, and removes nothing.
func amendable(was risk.Order, t risk.Ticket) bool {
	removes := was.Plan.Stop > 0 && t.Stop == 0 || was.Plan.Target > 0 && t.Target == 0 ||
		was.Plan.Trail > 0 && t.Trail == 0 || was.Plan.Hold > 0 && t.Hold == 0
	return was.Type == t.Type && was.Buys() == t.Quantity.IsPositive() && !removes
}

// Removal says which of a position's exits are to go.
type Removal struct{ Stop, Target, Trail, Deadline bool }

// Protect works out new exits for the position in a form's symbol, and the commands that set them.
// Distances are from the present price. The form's side, entry and size do not count.
func (d Desk) Protect(form Form, remove Removal) (*Draft, []record.Command) {
	held, quote := d.Book.Position(form.Symbol), d.lastQuote(form.Symbol)
	draft := &Draft{Entry: quote.Mid(), Held: held.Quantity, After: held.Quantity, RiskBefore: d.Risk()}
	if held.Quantity.IsZero() {
		draft.fail(risk.Refusal{Cause: risk.NoPosition})
		return draft, nil
	}
	form.Short = held.Quantity.IsNegative()
	exits := remove.from(held.Exits)
	outlook := d.readHold(draft, form, &exits)
	draft.readExits(form, d.Session.Symbol(form.Symbol).Market, outlook, &exits)
	draft.fail(draft.Check(form.Short, quote.Mid()))
	draft.Stakes = d.stakes(form.Symbol, trade{held: held, quote: quote, costs: d.costs()}, exits, outlook)
	draft.RiskAfter = d.riskWith(form.Symbol, held.Quantity.Float()*quote.Mid(), outlook)

	// A stop loses its trail, or starts afresh from one, only by being placed anew.
	plan, replacesStop := draft.Plan, exits.Stop > 0 && (remove.Stop && draft.Stop == 0 || remove.Trail && held.Exits.Trail > 0)
	var commands []record.Command
	if replacesStop {
		plan.Stop, plan.Trail = exits.Stop, exits.Trail
		draft.fail(plan.Check(form.Short, quote.Mid()))
		commands = d.cancel(form.Symbol, risk.ReasonStop)
	}
	if plan != (risk.Plan{}) {
		if !d.Ticker(form.Symbol).Quote.Valid() {
			draft.fail(risk.Refusal{Cause: risk.NoQuote})
		}
		commands = append(commands, record.Command{Action: record.ActionProtect, Book: d.Book.Name, Symbol: form.Symbol, Ticket: risk.Ticket{Plan: plan}})
	}
	if exits.Stop == 0 {
		commands = append(commands, d.cancel(form.Symbol, risk.ReasonStop)...)
	}
	if exits.Target == 0 {
		commands = append(commands, d.cancel(form.Symbol, risk.ReasonTarget)...)
	}
	if exits.Until == 0 {
		commands = append(commands, d.cancel(form.Symbol, risk.ReasonTime)...)
	}
	return draft, commands
}

func (r Removal) from(exits risk.Exits) risk.Exits {
	if r.Stop {
		exits.Stop, exits.Trail = 0, 0
	}
	if r.Trail {
		exits.Trail = 0
	}
	if r.Target {
		exits.Target = 0
	}
	if r.Deadline {
		exits.Until = 0
	}
	return exits
}

// cancel returns the command that ends one of a position's exits, if it has that one.
func (d Desk) cancel(symbol string, exit risk.Reason) []record.Command {
	at := slices.IndexFunc(d.Book.Orders, func(o risk.Order) bool { return o.Symbol == symbol && o.Exit && o.Reason == exit })
	if at < 0 {
		return nil
	}
	return []record.Command{{Action: record.ActionCancel, Order: d.Book.Orders[at].ID}}
}
