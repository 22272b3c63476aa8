package session

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"gptui/exchange"
	"gptui/journal/record"
	"gptui/risk"
)

const lookupTimeout = 15 * time.Second

// request is a command on its way to the session's goroutine.
type request struct {
	command record.Command
	market  exchange.Market // for ActionWatch
	event   *record.Event   // in place of a command
	reply   chan error
}

// Send implements Control.
func (s *Session) Send(command record.Command) error {
	command.Symbol = s.normalSymbol(command.Symbol)
	command.Text = strings.ToValidUTF8(command.Text, "\uFFFD")
	if err := checkCommand(command); err != nil {
		return err
	}
	r := request{command: command}
	if command.Action == record.ActionWatch {
		// The lookup waits on the network, so the sender does it.
		ctx, cancel := context.WithTimeout(context.Background(), lookupTimeout)
		defer cancel()
		var err error
		if r.market, err = s.feed.Market(ctx, command.Symbol); err != nil {
			return err
		}
	}
	return s.ask(r)
}

func (s *Session) normalSymbol(typed string) string {
	if typed == "" {
		return ""
	}
	return s.feed.Symbol(typed)
}

// Symbols implements Control.
func (s *Session) Symbols() ([]string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), lookupTimeout)
	defer cancel()
	return s.feed.Symbols(ctx)
}

func (s *Session) ask(r request) error {
	r.reply = make(chan error, 1)
	select {
	case s.requests <- r:
		return <-r.reply
	case <-s.ended:
		return ErrEnded
	}
}

// checkCommand refuses what the journal could not hold or decimal arithmetic could not finish.
func checkCommand(c record.Command) error {
	const mostDigits = 40
	t := c.Ticket
	numbers := t.Price + t.Stop + t.Target + t.Trail + c.NewPerOld
	switch {
	case c.Action == record.ActionQuit:
		return errors.New("a session stops with its own process")
	case len(c.Text) > record.MaxNoteBytes:
		return fmt.Errorf("a note holds at most %d bytes", record.MaxNoteBytes)
	case math.IsNaN(numbers) || math.IsInf(numbers, 0):
		return risk.Refusal{Cause: risk.BadPrice}
	case len(t.Quantity.String()) > mostDigits:
		return errors.New("the quantity has too many digits")
	}
	return nil
}

// serve carries out a request. A refusal goes to its sender; only the journal's failure ends the session.
func (s *Session) serve(ctx context.Context, r request) error {
	var refusal error
	err := s.finishWarmUp(ctx)
	switch action := r.command.Action; {
	case err != nil:
	case r.event != nil:
		s.books.Records = append(s.books.Records, *r.event)
	case action == record.ActionSplit:
		refusal, err = s.answer(ctx, r.command)
	case action == record.ActionWatch:
		refusal = s.add(ctx, r.market)
	case action == record.ActionUnwatch:
		refusal = s.remove(r.command.Symbol)
	default:
		refusal = refusalAmong(s.command(r.command))
	}
	if err == nil {
		err = s.commit(ctx)
	}
	r.reply <- errors.Join(refusal, err)
	return err
}

// command applies a command at the present quote, and returns the records that it caused by itself.
func (s *Session) command(c record.Command) []record.Record {
	if c.Action == record.ActionAmend || c.Action == record.ActionCancel {
		c.Symbol = s.books.SymbolOf(c.Order)
	}
	c.Time, c.Bid, c.Ask, c.Seen = s.feed.Now(), 0, 0, risk.Range{}
	if s.books.Watches(c.Symbol) {
		quote := s.quote(c.Symbol)
		c.Time, c.Bid, c.Ask, c.Seen = quote.Time, quote.Bid, quote.Ask, quote.Seen
	}
	caused := s.books.Apply(c)
	for _, symbol := range s.books.Watched() {
		if s.books.WantsQuote(symbol) {
			matched := s.books.Apply(s.quote(symbol))
			if c.Action == record.ActionSignal && symbol == c.Symbol { // its entry may have expired
				caused = slices.Concat(caused, matched)
			}
		}
	}
	return caused
}

func refusalAmong(records []record.Record) error {
	for _, r := range records {
		if event, ok := r.(record.Event); ok && event.Kind == record.KindRefused {
			return event.Refusal()
		}
	}
	return nil
}

func (s *Session) add(ctx context.Context, market exchange.Market) error {
	switch {
	case s.books.Watches(market.Symbol):
		return fmt.Errorf("%s is on the watchlist already", market.Symbol)
	case len(s.books.Watched()) >= s.venue.MaxSymbols:
		return s.tooManySymbols()
	}
	if err := s.watch(ctx, market, nil); err != nil {
		return err
	}
	s.models[market.Symbol].StartRefit(ctx)
	return nil
}

func (s *Session) tooManySymbols() error {
	return fmt.Errorf("a session on %s watches at most %d symbols", s.venue.Name, s.venue.MaxSymbols)
}

func (s *Session) remove(symbol string) error {
	if !s.books.Watches(symbol) {
		return fmt.Errorf("%s is not on the watchlist", symbol)
	}
	if len(s.books.Watched()) == 1 {
		return errors.New("the last symbol stays: add another first")
	}
	for _, book := range s.books.Books() {
		switch {
		case book.Involves(symbol) && s.books.State(symbol) == exchange.StateHalted:
			return fmt.Errorf("%s has a position or an order in %s, which is halted: write that off first", book.Name, symbol)
		case book.Involves(symbol):
			return fmt.Errorf("%s has a position or an order in %s: close that first", book.Name, symbol)
		}
	}
	for _, f := range s.books.Followers() {
		if slices.Contains(f.Others, symbol) {
			return fmt.Errorf("the rule of %s reads %s", f.Book, symbol)
		}
	}
	s.feed.Unwatch(symbol)
	s.barrier.forget(symbol)
	s.books.Apply(record.Listing{Time: s.feed.Now(), Market: s.books.Market(symbol)})
	delete(s.models, symbol)
	delete(s.past, symbol)
	delete(s.fundings, symbol)
	delete(s.questions, symbol)
	return nil
}
