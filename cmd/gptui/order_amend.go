package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"gptui/internal/headless"
	"gptui/internal/session"
	"gptui/internal/ticket"
	"gptui/journal"
	"gptui/journal/record"
	"gptui/risk"
)

// amendment is a change as it was typed. What is empty stays as it is.
type amendment struct {
	price string
	size  *orderSize
	form  ticket.Form // the exits
}

func amendCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "amend ID",
		Short: "Change a working order",
		Long: `Change a working order. What you do not mention stays as it is. A distance is from the
present price or, for the exits of an entry that still rests, from its own.`,
		Example: "  gptui order amend 7 --limit 59500 --quantity 0.02\n  gptui order amend 8 --stop 1.5%",
		Args:    cobra.ExactArgs(1),
	}
	s, change := scriptFlags(cmd), amendment{size: sizeFlags(cmd)}
	fieldFlag(cmd, &change.price, "price", "the order's own `level`, whatever its type")
	fieldFlag(cmd, &change.price, "limit", "the `level` of a limit order")
	fieldFlag(cmd, &change.price, "trigger", "the `level` of a stop entry")
	exitFlags(cmd, &change.form)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		id, err := parseOrderID(args[0])
		switch {
		case err != nil:
			return err
		case change.size.count() > 1:
			return errHowMuch
		case change.size.count() == 0 && change.price == "" && change.form == (ticket.Form{}):
			return usageError{errors.New("say what to change, such as --price")}
		}
		return s.sendDrafted(func(reader *journal.Reader, remote *session.Remote) (record.Command, error) {
			books, err := headless.ReadBooks(reader, nil)
			if err != nil {
				return record.Command{}, err
			}
			at := slices.IndexFunc(books.Orders, func(o headless.Order) bool { return o.ID == id })
			if at < 0 {
				return record.Command{}, risk.Refusal{Cause: risk.NoOrder}
			}
			order := books.Orders[at]
			change.form.Symbol = order.Symbol
			desk, err := deskFor(reader, remote, order.Book, &change.form)
			switch {
			case err != nil:
				return record.Command{}, err
			case order.Reason == risk.ReasonTicket && order.Type != risk.Market:
				return change.ofEntry(desk, order)
			}
			return change.ofExit(desk, order)
		})
	}
	return cmd
}

// ofEntry drafts the whole order again, since a size by risk or a level in sigmas depends on the rest of it.
func (a amendment) ofEntry(desk ticket.Desk, was headless.Order) (record.Command, error) {
	plain := func(value float64) string { return strconv.FormatFloat(value, 'f', -1, 64) }
	form := a.form
	form.Replaces, form.Short, form.Size = was.ID, was.Side == "sell", a.size.field()
	form.Entry, form.Stop = fmt.Sprint(was.Type, " ", cmp.Or(a.price, plain(was.Price))), cmp.Or(form.Stop, plain(was.Stop))
	if a.size.count() == 0 {
		form.Size = was.Quantity.String()
	}
	if was.HoldSeconds > 0 {
		form.Hold = cmp.Or(form.Hold, plain(was.HoldSeconds)+"s")
	}
	draft := desk.Draft(form)
	if draft.Quantity.IsZero() && draft.Problem == nil { // which an amendment would read as no change
		return record.Command{}, errors.New("that size is under the market's smallest")
	}
	return record.Command{Action: record.ActionAmend, Order: was.ID, Ticket: draft.Ticket}, unsendable(draft)
}

// ofExit changes the exits of the position that an order belongs to.
func (a amendment) ofExit(desk ticket.Desk, was headless.Order) (record.Command, error) {
	form := a.form
	switch {
	case a.size.count() > 0:
		return record.Command{}, errors.New("that order is a position's exit, and always has the position's size")
	case was.Reason == risk.ReasonStop:
		form.Stop = cmp.Or(form.Stop, a.price)
	case was.Reason == risk.ReasonTarget:
		form.Target = cmp.Or(form.Target, a.price)
	case was.Reason != risk.ReasonTime:
		return record.Command{}, risk.Refusal{Cause: risk.NotResting}
	case a.price != "":
		return record.Command{}, errors.New("that order is a deadline, which has no price: --hold moves it")
	}
	return protection(desk, form)
}
