package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"gptui/exchange/decimal"
	"gptui/internal/headless"
	"gptui/internal/session"
	"gptui/internal/ticket"
	"gptui/journal"
	"gptui/journal/record"
	"gptui/risk"
)

func orderCommand() *cobra.Command {
	return withSubcommands(&cobra.Command{
		Use:   "order",
		Short: "Place, list, amend and cancel paper orders in the running session",
		Example: `  gptui order buy BTCUSDT --quantity 0.01 --stop 58000 --target 66000
  gptui order list
  gptui order cancel 7`,
	}, placeCommand("buy"), placeCommand("sell"), listOrdersCommand(), amendCommand(), protectCommand(), cancelCommand())
}

func placeCommand(side string) *cobra.Command {
	cmd := &cobra.Command{
		Use:   side + " SYMBOL",
		Short: "Place an order to " + side,
		Long: "Place a paper order to " + side + ": at the market, or resting with --limit or --trigger.\n" +
			"It has only the exits that you give it. A refusal says why, and exits with 1.",
		Example: fmt.Sprintf("  gptui order %[1]s BTCUSDT --quantity 0.01 --trail 2%% --hold 3d\n  gptui order %[1]s ETHUSDT --size \"risk 1%%\" --limit 2400 --stop \"2 sigma\" --json", side),
		Args:    cobra.ExactArgs(1),
	}
	s, form := scriptFlags(cmd), ticket.Form{Short: side == "sell"}
	var book, size, limit, trigger string
	var quantity decimal.Decimal
	bookFlag(cmd, &book)
	quantityFlag(cmd, &quantity)
	fieldFlag(cmd, &size, "size", `or a `+"`size`"+` such as "500 usdt", 10%, "risk 1%" at the stop, or max`)
	fieldFlag(cmd, &limit, "limit", side+" at this `price` or better")
	fieldFlag(cmd, &trigger, "trigger", "a stop entry: "+side+" at the market once it reaches this `price`")
	exitFlags(cmd, &form)
	note := cmd.Flags().String("note", "", "`words` on why, kept with the trade")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		switch {
		case quantity.IsZero() == (size == ""):
			return usageError{errors.New("say how much, with either --quantity or --size")}
		case limit != "" && trigger != "":
			return usageError{errors.New("give --limit or --trigger, not both")}
		case limit != "":
			form.Entry = "limit " + limit
		case trigger != "":
			form.Entry = "stop " + trigger
		}
		if size != "max" {
			form.Size = cmp.Or(size, quantity.String())
		}
		form.Symbol = args[0]
		return s.sendDrafted(func(reader *journal.Reader, remote *session.Remote) (record.Command, error) {
			desk, err := deskFor(reader, remote, book, &form)
			if err != nil {
				return record.Command{}, err
			}
			draft := desk.Draft(form)
			if draft.Reduces() && form.Stop+form.Target+form.Trail+form.Hold != "" {
				warn(cmd, "this order only reduces a position, which keeps its exits: `gptui order protect` changes them")
			}
			command := desk.Place(form, draft)[0]
			command.Text = *note
			return command, unsendable(draft)
		})
	}
	return cmd
}

func listOrdersCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List the working orders, with stops, targets and deadlines",
		Example: "  gptui order list --json",
		Args:    cobra.NoArgs,
	}
	s := scriptFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		books, err := s.books()
		if err != nil {
			return err
		}
		if *s.asJSON {
			return printJSON(cmd, map[string][]headless.Order{"orders": books.Orders})
		}
		return s.print(books.OrdersText())
	}
	return cmd
}

func amendCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "amend ID",
		Short:   "Change a working order",
		Long:    "Change a working order. What you do not mention stays as it is.",
		Example: "  gptui order amend 7 --limit 59500 --quantity 0.02\n  gptui order amend 8 --stop 60000",
		Args:    cobra.ExactArgs(1),
	}
	s := scriptFlags(cmd)
	var change risk.Ticket
	changeFlags(cmd, &change)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		id, err := parseOrderID(args[0])
		if err != nil {
			return err
		}
		if change.Quantity.IsZero() && change.Price == 0 && change.Plan == (risk.Plan{}) {
			return usageError{errors.New("say what to change, such as --price")}
		}
		return s.sendDrafted(func(reader *journal.Reader, _ *session.Remote) (record.Command, error) {
			books, err := headless.ReadBooks(reader, nil)
			if at := slices.IndexFunc(books.Orders, func(o headless.Order) bool { return o.ID == id }); at >= 0 {
				change, err = changeFor(books.Orders[at].Reason, change)
			}
			return record.Command{Action: record.ActionAmend, Order: id, Ticket: change}, err
		})
	}
	return cmd
}

// changeFor spells a change as the engine reads it for an order with this reason. It refuses what
// the engine would pass over.
func changeFor(reason risk.Reason, change risk.Ticket) (risk.Ticket, error) {
	own, rest, takes := risk.Ticket{}, change, ""
	switch reason {
	case risk.ReasonStop:
		own.Price, own.Trail, takes = cmp.Or(change.Stop, change.Price), change.Trail, "--stop and --trail"
		rest.Price, rest.Stop, rest.Trail = 0, 0, 0
	case risk.ReasonTarget:
		own.Price, takes = cmp.Or(change.Target, change.Price), "--target"
		rest.Price, rest.Target = 0, 0
	case risk.ReasonTime:
		own.Hold, takes = change.Hold, "--hold"
		rest.Hold = 0
	default:
		return change, nil
	}
	if !rest.Quantity.IsZero() || rest.Price != 0 || rest.Plan != (risk.Plan{}) {
		return own, fmt.Errorf("that order is a position's exit, and takes only %s: `gptui order protect` sets the others", takes)
	}
	return own, nil
}

func protectCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "protect SYMBOL",
		Short:   "Set the stop, target, trail or deadline of an open position",
		Example: "  gptui order protect BTCUSDT --stop 60000 --hold 12h",
		Args:    cobra.ExactArgs(1),
	}
	s := scriptFlags(cmd)
	var book string
	var form ticket.Form
	bookFlag(cmd, &book)
	exitFlags(cmd, &form)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if form == (ticket.Form{}) {
			return usageError{errors.New("give --stop, --target, --trail or --hold")}
		}
		form.Symbol = args[0]
		return s.sendDrafted(func(reader *journal.Reader, remote *session.Remote) (record.Command, error) {
			desk, err := deskFor(reader, remote, book, &form)
			if err != nil {
				return record.Command{}, err
			}
			draft, _ := desk.Protect(form, ticket.Removal{})
			return record.Command{Action: record.ActionProtect, Book: book, Symbol: form.Symbol, Ticket: risk.Ticket{Plan: draft.Plan}}, draft.Problem
		})
	}
	return cmd
}

func cancelCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "cancel ID",
		Short:   "Cancel a working order",
		Example: "  gptui order cancel 7",
		Args:    cobra.ExactArgs(1),
	}
	s := scriptFlags(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		id, err := parseOrderID(args[0])
		if err != nil {
			return err
		}
		return s.send(record.Command{Action: record.ActionCancel, Order: id})
	}
	return cmd
}

func parseOrderID(given string) (risk.OrderID, error) {
	id, err := strconv.ParseInt(given, 10, 64)
	if err != nil || id < 1 {
		return 0, usageError{fmt.Errorf("%.40q is not an order's id: `gptui order list` shows them", given)}
	}
	return risk.OrderID(id), nil
}
