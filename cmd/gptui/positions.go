package main

import (
	"errors"

	"github.com/spf13/cobra"

	"gptui/internal/headless"
	"gptui/journal/record"
)

func positionsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "positions",
		Short:   "List a session's open positions",
		Long:    "List the open positions of every book, valued at the present quote, with their stops, targets and deadlines.",
		Example: "  gptui positions\n  gptui positions --session night --json",
		Args:    cobra.NoArgs,
	}
	return listing(cmd, "positions", func(b headless.Books) ([]headless.Position, string) { return b.Positions, b.PositionsText() })
}

func closeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "close SYMBOL",
		Short:   "Close a position in the running session",
		Long:    "Close a position at the market. If the feed has no fresh quote, the order waits for the next price.",
		Example: "  gptui close BTCUSDT\n  gptui close --all\n  gptui close LUNAUSDT --write-off 0",
		Args:    cobra.MaximumNArgs(1),
	}
	s, command := scriptFlags(cmd), record.Command{Action: record.ActionClose}
	cmd.Flags().StringVar(&command.Book, "book", "", "`name` of the book (default: the first manual one)")
	all := cmd.Flags().Bool("all", false, "close every position and cancel every order, in every book")
	cmd.Flags().Float64Var(&command.Ticket.Price, "write-off", 0, "end every book's position in a symbol that the exchange has halted, at this `price`")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		writeOff := cmd.Flags().Changed("write-off")
		switch {
		case *all == (len(args) == 1) || *all && writeOff:
			return usageError{errors.New("name one symbol, or give --all alone")}
		case command.Book != "" && (*all || writeOff):
			return usageError{errors.New("--all and --write-off act on every book: leave out --book")}
		case *all:
			return s.send(record.Command{Action: record.ActionFlatten})
		case writeOff:
			command.Action = record.ActionWriteOff
		}
		command.Symbol = args[0]
		return s.send(command)
	}
	return cmd
}

func bookFlag(cmd *cobra.Command, book *string) {
	cmd.Flags().StringVar(book, "book", "", "`name` of a manual book (default: the first)")
}
