package engine

import (
	"cmp"
	"errors"

	"gptui/exchange"
	"gptui/journal/record"
	"gptui/risk"
)

// command carries out the operator's command, or records why not.
func (p *Portfolio) command(in record.Command) {
	p.now = in.Time
	if refusal, refused := errors.AsType[risk.Refusal](p.obey(in)); refused {
		p.emitRefusal(in.Symbol, in.Book, 0, refusal)
	}
}

func (p *Portfolio) obey(in record.Command) error {
	switch in.Action {
	case record.ActionTicket, record.ActionProtect, record.ActionClose:
		return p.obeyInSymbol(in)
	case record.ActionAmend, record.ActionCancel:
		return p.obeyOnOrder(in)
	case record.ActionWriteOff:
		return p.writeOff(in.Symbol, in.Ticket.Price)
	case record.ActionSignal:
		return p.signal(in)
	case record.ActionSplit:
		return p.split(in.Symbol, in.NewPerOld)
	case record.ActionFlatten:
		for _, b := range p.books {
			p.flatten(b, risk.ReasonOperator, false)
		}
	case record.ActionQuit:
		for _, b := range p.books {
			if b.policy.Role == risk.RoleModel {
				p.flatten(b, risk.ReasonQuit, false)
			}
		}
	case record.ActionHalt:
		p.halt(true, record.CauseOperatorHalt)
	case record.ActionResume:
		p.halt(false, record.CauseOperatorResume)
	case record.ActionClearDrawdown:
		return p.clearDrawdown(in.Book)
	case record.ActionNote:
		p.out = append(p.out, record.Say(in.Bar, record.KindNote, in.Symbol, in.Text))
	default:
		return risk.Refusal{Cause: risk.UnknownAction}
	}
	return nil
}

func (p *Portfolio) obeyInSymbol(in record.Command) error {
	b := p.book(cmp.Or(in.Book, p.settings.FirstBook(risk.RoleManual)))
	switch {
	case b == nil || b.policy.Role != risk.RoleManual && (in.Action != record.ActionClose || !b.policy.Role.HasStrategy()):
		return risk.Refusal{Cause: risk.NotManual}
	case !p.Watches(in.Symbol):
		return risk.Refusal{Cause: risk.NotWatched}
	case !p.Market(in.Symbol).TradesIn(p.currency):
		return risk.Refusal{Cause: risk.OtherCurrency, Unit: p.currency}
	case in.Action == record.ActionTicket:
		p.ticket(b, in)
		return nil
	case b.Positions[in.Symbol] == nil:
		return risk.Refusal{Cause: risk.NoPosition}
	case in.Action == record.ActionProtect:
		return p.changeExits(b, in.Ticket.Without(in.Drop), in.Drop, p.quoteOf(in))
	}
	p.closePosition(b, in.Symbol, risk.ReasonOperator, false)
	return nil
}

// quoteOf is a command's quote, which is not Valid unless the feed is live.
func (p *Portfolio) quoteOf(in record.Command) record.Quote {
	if p.State(in.Symbol) != exchange.StateLive {
		in.Bid, in.Ask = 0, 0
	}
	return in.Quote()
}

// writeOff closes every position in a symbol that can no longer be traded, at the operator's price and at no cost.
func (p *Portfolio) writeOff(symbol string, price float64) error {
	switch {
	case !p.Involves(symbol):
		return risk.Refusal{Cause: risk.NoPosition}
	case p.State(symbol) != exchange.StateHalted:
		return risk.Refusal{Cause: risk.StillTrading}
	case !(price >= 0 && price <= risk.MaxPrice):
		return risk.Refusal{Cause: risk.BadPrice}
	}
	p.closeEverywhere(symbol, risk.ReasonWriteOff, func(held *risk.Position) risk.Execution {
		return costless(held.Quantity.Neg(), risk.Price(price))
	})
	return nil
}

func (p *Portfolio) halt(halted bool, cause record.Cause) {
	if p.haltedByOperator() == halted {
		return
	}
	for _, b := range p.books {
		b.Halts.Operator, b.changed = halted, true
	}
	p.emit(record.KindHalt, cause, "", "", record.Particulars{})
}

func (p *Portfolio) clearDrawdown(name string) error {
	b := p.book(name)
	switch {
	case b == nil || !b.Halts.Drawdown:
		return risk.Refusal{Cause: risk.NoDrawdown}
	case !b.Equity.IsPositive():
		return risk.Refusal{Cause: risk.NoEquity}
	case len(b.Positions) > 0: // its equity is not yet one that it could keep as a peak
		return risk.Refusal{Cause: risk.StillClosing}
	}
	b.ClearDrawdown()
	b.changed = true
	p.emit(record.KindHalt, record.CauseDrawdownCleared, "", name, record.Particulars{Amount: b.Peak})
	return nil
}
