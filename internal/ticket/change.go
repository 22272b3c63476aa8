package ticket

import (
	"gptui/journal/record"
	"gptui/risk"
)

// Command returns the command that carries out a draft of a form.
func (d Desk) Command(form Form, draft *Draft) record.Command {
	if form.Replaces == 0 {
		return record.Command{Action: record.ActionTicket, Book: d.Book.Name, Symbol: form.Symbol, Ticket: draft.Ticket}
	}
	amend := record.Command{Action: record.ActionAmend, Symbol: form.Symbol, Order: form.Replaces, Ticket: draft.Ticket}
	if at := d.Book.OrderIndex(form.Replaces); at >= 0 { // of an order that has gone, the engine says so
		amend.Drop = dropped(d.Book.Orders[at].Plan, draft.Plan)
	}
	if amend.Drop&risk.ExitStop != 0 && draft.Trail > 0 { // dropping the stop would take the trail too
		amend.Ticket.Stop, amend.Drop = draft.Exits.Stop, amend.Drop&^risk.ExitStop
	}
	return amend
}

// dropped lists the exits that one plan has and the next lacks.
func dropped(was, next risk.Plan) (exits risk.ExitSet) {
	if was.Stop > 0 && next.Stop == 0 {
		exits |= risk.ExitStop
	}
	if was.Target > 0 && next.Target == 0 {
		exits |= risk.ExitTarget
	}
	if was.Trail > 0 && next.Trail == 0 {
		exits |= risk.ExitTrail
	}
	if was.Hold > 0 && next.Hold == 0 {
		exits |= risk.ExitDeadline
	}
	return exits
}

// SetExits works out new exits for the position in a form's symbol, less those that are to be dropped, and
// the one command that sets them, so that a refusal changes nothing. Distances are from the present price.
// The form's side, entry and size do not count.
func (d Desk) SetExits(form Form, drop risk.ExitSet) (*Draft, record.Command) {
	held, quote := d.Book.Position(form.Symbol), d.lastQuote(form.Symbol)
	draft := &Draft{Entry: quote.Mid(), Held: held.Quantity, After: held.Quantity, RiskBefore: d.Risk()}
	if held.Quantity.IsZero() {
		draft.fail(risk.Refusal{Cause: risk.NoPosition})
		return draft, record.Command{}
	}
	form.Short = held.Quantity.IsNegative()
	exits := remaining(held.Exits, drop)
	outlook := d.readHold(draft, form, &exits)
	draft.readExits(form, d.Session.Symbol(form.Symbol).Market, outlook, &exits)
	if drop&risk.ExitStop != 0 && exits.Stop > 0 { // a new trail starts the stop afresh
		draft.Stop, drop = exits.Stop, drop&^risk.ExitStop
	}
	draft.fail(draft.Check(form.Short, quote.Mid()))
	if !d.Ticker(form.Symbol).Quote.Valid() {
		draft.fail(risk.Refusal{Cause: risk.NoQuote})
	}
	draft.Stakes = d.stakes(form.Symbol, trade{held: held, quote: quote, costs: d.costs()}, exits, outlook)
	draft.RiskAfter = d.riskWith(form.Symbol, held.Quantity.Float()*quote.Mid(), outlook)
	return draft, record.Command{Action: record.ActionProtect, Book: d.Book.Name, Symbol: form.Symbol, Ticket: risk.Ticket{Plan: draft.Plan}, Drop: drop}
}

func remaining(exits risk.Exits, drop risk.ExitSet) risk.Exits {
	plan := risk.Plan{Stop: exits.Stop, Target: exits.Target, Trail: exits.Trail}.Without(drop)
	exits.Stop, exits.Target, exits.Trail = plan.Stop, plan.Target, plan.Trail
	if drop&risk.ExitDeadline != 0 {
		exits.Until = 0
	}
	return exits
}
