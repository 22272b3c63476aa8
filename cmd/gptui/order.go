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
	"gptui/journal"
	"gptui/journal/record"
	"gptui/risk"
)

func orderCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "order",
		Short: "Place, list, amend and cancel paper orders in the running session",
		Example: `  gptui order buy BTCUSDT --quantity 0.01 --stop 58000 --target 66000
  gptui order list
  gptui order cancel 7`,
		Args: cobra.ArbitraryArgs,
		RunE: func(*cobra.Command, []string) error {
			return usageError{errors.New("follow order with buy, sell, list, amend, protect or cancel")}
		},
		FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: true},
	}
	cmd.AddCommand(placeCommand("buy"), placeCommand("sell"), listOrdersCommand(), amendCommand(), protectCommand(), cancelCommand())
	return cmd
}

func placeCommand(side string) *cobra.Command {
	cmd := &cobra.Command{
		Use:   side + " SYMBOL",
		Short: "Place an order to " + side,
		Long: "Place a paper order to " + side + ": at the market, or resting with --limit or --trigger.\n" +
			"It has only the exits that you give it. A refusal says why, and exits with 1.",
		Example: fmt.Sprintf("  gptui order %[1]s BTCUSDT --quantity 0.01 --trail 2%% --hold 3d\n  gptui order %[1]s ETHUSDT --quantity 0.5 --limit 2400 --json", side),
		Args:    cobra.ExactArgs(1),
	}
	s, command := scriptFlags(cmd), record.Command{Action: record.ActionTicket}
	ticket := &command.Ticket
	var limit, trigger float64
	bookFlag(cmd, &command.Book)
	quantityFlag(cmd, &ticket.Quantity)
	priceFlag(cmd, &limit, "limit", side+" at this `price` or better")
	priceFlag(cmd, &trigger, "trigger", "a stop entry: "+side+" at the market once it reaches this `price`")
	planFlags(cmd, &ticket.Plan)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		switch {
		case ticket.Quantity.IsZero():
			return usageError{errors.New("say how much with --quantity")}
		case limit > 0 && trigger > 0:
			return usageError{errors.New("give --limit or --trigger, not both")}
		case limit > 0:
			ticket.Type, ticket.Price = risk.Limit, limit
		case trigger > 0:
			ticket.Type, ticket.Price = risk.Stop, trigger
		}
		if side == "sell" {
			ticket.Quantity = ticket.Quantity.Neg()
		}
		command.Symbol = args[0]
		return s.send(command)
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
	quantityFlag(cmd, &change.Quantity)
	priceFlag(cmd, &change.Price, "price", "the order's own `price`, whatever its type")
	priceFlag(cmd, &change.Price, "limit", "the `price` of a limit order")
	priceFlag(cmd, &change.Price, "trigger", "the `price` of a stop entry")
	planFlags(cmd, &change.Plan)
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
	s, command := scriptFlags(cmd), record.Command{Action: record.ActionProtect}
	bookFlag(cmd, &command.Book)
	planFlags(cmd, &command.Ticket.Plan)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if command.Ticket.Plan == (risk.Plan{}) {
			return usageError{errors.New("give --stop, --target, --trail or --hold")}
		}
		command.Symbol = args[0]
		return s.send(command)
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
