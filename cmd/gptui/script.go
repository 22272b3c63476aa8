package main

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"gptui/internal/headless"
	"gptui/internal/session"
	"gptui/journal"
	"gptui/journal/record"
)

// script is what the commands that talk to a session share.
type script struct {
	cmd    *cobra.Command
	place  *session.Location
	asJSON *bool
}

func scriptFlags(cmd *cobra.Command) script { return script{cmd, locationFlags(cmd), jsonFlag(cmd)} }

// send gives a command to the session and prints what came of it.
func (s script) send(command record.Command) error {
	return s.sendDrafted(func(*journal.Reader, *session.Remote) (record.Command, error) { return command, nil })
}

// sendDrafted is send for a command that depends on the session's state.
func (s script) sendDrafted(draft func(*journal.Reader, *session.Remote) (record.Command, error)) error {
	reader, remote, err := dialSession(*s.place, nil)
	if err != nil {
		return s.answer(nil, err)
	}
	defer reader.Close()
	defer remote.Close()
	command, err := draft(reader, remote)
	if err != nil {
		return s.answer(nil, err)
	}
	return s.answer(remote.Do(reader, command))
}

func (s script) answer(caused []record.Record, failure error) error {
	receipt := headless.NewReceipt(caused, failure)
	if receipt.Cause != "" {
		failure = fmt.Errorf("refused: %s", receipt.Reason)
	}
	if *s.asJSON {
		return errors.Join(failure, printJSON(s.cmd, receipt))
	}
	if failure != nil {
		return failure
	}
	return s.print(receipt.Text())
}

func (s script) print(words string) error {
	_, err := io.WriteString(s.cmd.OutOrStdout(), words)
	return err
}

// listing makes a command print one part of a session's books, as a table or as JSON under a key.
func listing[Row any](cmd *cobra.Command, key string, part func(headless.Books) (rows []Row, table string)) *cobra.Command {
	s := scriptFlags(cmd)
	cmd.RunE = func(*cobra.Command, []string) error {
		books, err := s.books()
		if err != nil {
			return err
		}
		rows, table := part(books)
		if *s.asJSON {
			return printJSON(cmd, map[string][]Row{key: rows})
		}
		return s.print(table)
	}
	return cmd
}

// books reads a session's books. One that is not running has those that it stopped with.
func (s script) books() (headless.Books, error) {
	reader, path, err := openSession(*s.place, nil)
	if err != nil {
		return headless.Books{}, err
	}
	defer reader.Close()
	liveState, err := askLiveState(path)
	if err != nil {
		warn(s.cmd, "showing the books as last recorded, because "+err.Error())
	}
	return headless.ReadBooks(reader, liveState.Tickers)
}

func askLiveState(path string) (session.LiveState, error) {
	remote, err := session.Dial(path)
	if err != nil {
		return session.LiveState{}, err
	}
	defer remote.Close()
	return remote.LiveState()
}

// withSubcommands makes a missing or mistyped subcommand wrong usage. Cobra would print help and
// exit with 0, which a script would take for an order placed.
func withSubcommands(parent *cobra.Command, subcommands ...*cobra.Command) *cobra.Command {
	var names []string
	for _, sub := range subcommands {
		names = append(names, sub.Name())
	}
	parent.AddCommand(subcommands...)
	parent.Args, parent.FParseErrWhitelist.UnknownFlags = cobra.ArbitraryArgs, true
	parent.RunE = func(*cobra.Command, []string) error {
		return usageError{fmt.Errorf("follow %s with one of %s", parent.Name(), strings.Join(names, ", "))}
	}
	return parent
}
