package session

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"gptui/exchange"
	"gptui/journal"
)

const lookupTimeout = 15 * time.Second

// request is a command on its way to the session's goroutine.
type request struct {
	command journal.Command
	market  exchange.Market // for ActionWatch
	reply   chan error
}

// Send implements Desk.
func (s *Session) Send(command journal.Command) error {
	command.Symbol = exchange.NormalSymbol(command.Symbol)
	command.Text = strings.ToValidUTF8(command.Text, "\uFFFD")
	if err := checkCommand(command); err != nil {
		return err
	}
	r := request{command: command, reply: make(chan error, 1)}
	if command.Action == journal.ActionWatch {
		// The lookup waits on the network, so the sender does it.
		ctx, cancel := context.WithTimeout(context.Background(), lookupTimeout)
		defer cancel()
		var err error
		if r.market, err = s.feed.Market(ctx, command.Symbol); err != nil {
			return err
		}
	}
	select {
	case s.requests <- r:
		return <-r.reply
	case <-s.ended:
		return ErrEnded
	}
}

// checkCommand refuses what the journal could not hold or decimal arithmetic could not finish.
func checkCommand(c journal.Command) error {
	const mostDigits = 40
	quantity, prices := c.Ticket.Quantity, c.Ticket.Stop+c.Ticket.Target
	switch {
	case c.Action == journal.ActionQuit:
		return errors.New("a session stops with its own process")
	case len(c.Text) > journal.MaxNoteBytes:
		return fmt.Errorf("a note holds at most %d bytes", journal.MaxNoteBytes)
	case math.IsNaN(prices) || math.IsInf(prices, 0):
		return errors.New("stop and target must be prices")
	case math.Abs(float64(quantity.Exponent())) > mostDigits || quantity.NumDigits() > mostDigits:
		return errors.New("the quantity has too many digits")
	}
	return nil
}

// serve carries out a request. A refusal goes to its sender; only the journal's failure ends the session.
func (s *Session) serve(ctx context.Context, r request) error {
	var refusal error
	switch r.command.Action {
	case journal.ActionWatch:
		refusal = s.add(ctx, r.market)
	case journal.ActionUnwatch:
		refusal = s.remove(r.command.Symbol)
	default:
		refusal = s.command(r.command)
	}
	err := s.commit()
	r.reply <- errors.Join(refusal, err)
	return err
}

func (s *Session) command(command journal.Command) error {
	before := len(s.driver.records)
	command.Time = s.feed.Now()
	s.driver.apply(command)
	s.offerQuotes()
	for _, record := range s.driver.records[before:] {
		if event, ok := record.(journal.Event); ok && event.Kind == journal.KindRefused {
			return errors.New(event.Text)
		}
	}
	return nil
}

func (s *Session) add(ctx context.Context, market exchange.Market) error {
	e := s.driver.engine
	switch {
	case e.Watches(market.Symbol):
		return fmt.Errorf("%s is on the watchlist already", market.Symbol)
	case len(e.Watched()) >= exchange.MaxSymbols:
		return errTooManySymbols
	}
	if err := s.watch(ctx, market); err != nil {
		return err
	}
	s.driver.startRefit(ctx, market.Symbol)
	return nil
}

var errTooManySymbols = fmt.Errorf("a session watches at most %d symbols", exchange.MaxSymbols)

func (s *Session) remove(symbol string) error {
	e := s.driver.engine
	if !e.Watches(symbol) {
		return fmt.Errorf("%s is not on the watchlist", symbol)
	}
	if len(e.Watched()) == 1 {
		return errors.New("the last symbol stays: add another first")
	}
	for _, p := range e.Positions() {
		if p.Symbol == symbol {
			return fmt.Errorf("%s holds %s: close that first", p.Book, symbol)
		}
	}
	s.feed.Unwatch(symbol)
	s.driver.apply(journal.Listing{Time: s.feed.Now(), Market: e.Market(symbol)})
	delete(s.driver.refits, symbol)
	return nil
}
