package main

import (
	"cmp"
	"errors"

	"gptui/exchange"
	"gptui/internal/session"
	"gptui/internal/ticket"
	"gptui/internal/view"
	"gptui/journal"
	"gptui/risk"
)

// deskFor reads what the desk's ticket would see of a manual book, and spells the form's symbol as the session does.
func deskFor(reader *journal.Reader, remote *session.Remote, book string, form *ticket.Form) (ticket.Desk, error) {
	liveState, err := spellWatched(remote, &form.Symbol)
	if err != nil {
		return ticket.Desk{}, err
	}
	seen := view.New(reader.Header())
	update, err := view.Read(reader, seen.Cursor(), liveState.Seq, view.Want{Symbol: form.Symbol, MostInFull: 1})
	if err != nil {
		return ticket.Desk{}, err
	}
	seen.Apply(update)
	settings := seen.Start.Settings
	if book = cmp.Or(book, settings.FirstBook(risk.RoleManual)); settings.Books[book].Role != risk.RoleManual {
		return ticket.Desk{}, risk.Refusal{Cause: risk.NotManual}
	}
	ticker := func(symbol string) exchange.Ticker { return liveState.Tickers[symbol].Ticker }
	return ticket.Desk{Session: seen, Book: seen.Book(book), Now: liveState.Now, Ticker: ticker}, nil
}

// spellWatched spells a symbol as the session does, and refuses one that it does not watch.
func spellWatched(remote *session.Remote, symbol *string) (session.LiveState, error) {
	liveState, err := remote.LiveState()
	if err != nil {
		return liveState, err
	}
	if *symbol, err = remote.Spell(*symbol); err != nil {
		return liveState, err
	}
	if _, watched := liveState.Tickers[*symbol]; !watched {
		return liveState, risk.Refusal{Cause: risk.NotWatched}
	}
	return liveState, nil
}

// unsendable says why a draft is not worth sending. One that is whole goes to the engine even if it
// looks like being refused, so that the journal has the attempt.
func unsendable(draft *ticket.Draft) error {
	if _, refused := errors.AsType[risk.Refusal](draft.Problem); refused && !draft.Quantity.IsZero() {
		return nil
	}
	return draft.Problem
}
