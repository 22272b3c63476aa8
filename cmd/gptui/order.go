package main

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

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
	var book, limit, trigger string
	bookFlag(cmd, &book)
	size := sizeFlags(cmd)
	fieldFlag(cmd, &limit, "limit", side+" at this `price` or better")
	fieldFlag(cmd, &trigger, "trigger", "a stop entry: "+side+" at the market once it reaches this `price`")
	exitFlags(cmd, &form)
	note := cmd.Flags().String("note", "", "`words` on why, kept with the trade")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		switch {
		case size.count() != 1:
			return errHowMuch
		case limit != "" && trigger != "":
			return usageError{errors.New("give --limit or --trigger, not both")}
		case limit != "":
			form.Entry = "limit " + limit
		case trigger != "":
			form.Entry = "stop " + trigger
		}
		form.Symbol, form.Size = args[0], size.field()
		return s.sendDrafted(func(reader *journal.Reader, remote *session.Remote) (record.Command, error) {
			desk, err := deskFor(reader, remote, book, &form)
			if err != nil {
				return record.Command{}, err
			}
			draft := desk.Draft(form)
			if draft.Reduces() && form.Stop+form.Target+form.Trail+form.Hold != "" {
				warn(cmd, "this order only reduces a position, which keeps its exits: `gptui order protect` changes them")
			}
			command := desk.Command(form, draft)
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
	return listing(cmd, "orders", func(b headless.Books) ([]headless.Order, string) { return b.Orders, b.OrdersText() })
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
			return protection(desk, form)
		})
	}
	return cmd
}

// protection gives a position the exits that a form names, and leaves its others.
func protection(desk ticket.Desk, form ticket.Form) (record.Command, error) {
	draft, command := desk.SetExits(form, 0)
	return command, draft.Problem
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
