package engine

import (
	"errors"
	"fmt"

	"gptui/journal"
	"gptui/risk"
)

// command carries out the operator's command, or records why not.
func (d *Desk) command(in journal.Command) {
	d.now = in.Time
	d.startDay()
	var err error
	switch in.Action {
	case journal.ActionTicket:
		err = d.ticket(in)
	case journal.ActionClose:
		err = d.closeManual(in.Symbol)
	case journal.ActionFlatten:
		for _, b := range d.books {
			b.flatten(risk.ReasonOperator, false)
		}
	case journal.ActionQuit:
		for _, b := range d.books {
			if b.automatic() {
				b.flatten(risk.ReasonQuit, false)
			}
		}
	case journal.ActionHalt:
		d.halt(true, "entries halted by the operator")
	case journal.ActionResume:
		d.halt(false, "entries resumed by the operator")
	case journal.ActionClearDrawdown:
		err = d.clearDrawdown(in.Book)
	case journal.ActionNote:
		d.out = append(d.out, journal.Event{Time: in.Bar, Kind: journal.KindNote, Symbol: in.Symbol, Text: in.Text})
	default:
		err = fmt.Errorf("unknown command %q", in.Action)
	}
	if err != nil {
		d.tell(journal.KindRefused, in.Symbol, "%v", err)
	}
}

func (d *Desk) ticket(in journal.Command) error {
	s := d.symbols[in.Symbol]
	switch {
	case !d.Watches(in.Symbol):
		return fmt.Errorf("%s is not on the watchlist", in.Symbol)
	case !s.market.TradesIn(d.currency):
		return fmt.Errorf("%s is not quoted in %s, the session's currency", in.Symbol, d.currency)
	}
	o := order{ticket: &in.Ticket}
	if s.forecast != nil {
		bands := s.forecast.BandsAhead(in.Ticket.HoldBars(d.interval))
		o.tailMove = risk.TailMove(in.Ticket.Quantity.IsNegative(), bands.Lo(3), bands.Hi(3))
	}
	d.book(risk.Manual).orders[in.Symbol] = o
	return nil
}

func (d *Desk) closeManual(name string) error {
	manual := d.book(risk.Manual)
	if manual.positions[name] == nil {
		return fmt.Errorf("the manual book holds no %s", name)
	}
	manual.close(name, risk.ReasonOperator, false)
	return nil
}

func (d *Desk) halt(halted bool, text string) {
	if d.book(risk.Main).account.Halts.Operator == halted {
		return
	}
	for _, b := range d.books {
		b.account.Halts.Operator, b.changed = halted, true
	}
	d.tell(journal.KindHalt, "", "%s", text)
}

func (d *Desk) clearDrawdown(name string) error {
	b := d.book(name)
	if b == nil || !b.account.Halts.Drawdown {
		return errors.New("that book has no drawdown halt")
	}
	b.account.ClearDrawdown()
	b.changed = true
	d.tell(journal.KindHalt, "", "%s's drawdown halt cleared: its peak is now %s", name, b.account.Peak.StringFixed(2))
	return nil
}
