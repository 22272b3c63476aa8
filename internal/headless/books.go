package headless

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"gptui/internal/page"
	"gptui/internal/session"
	"gptui/journal"
	"gptui/journal/record"
	"gptui/risk"
)

// Books is what a session's books have, hold and have ordered.
type Books struct {
	Accounts  []Account  `json:"books"`
	Positions []Position `json:"positions"`
	Orders    []Order    `json:"orders"`

	capital float64 // sets how many decimals money needs
}

// Account is one book's money.
type Account struct {
	Book   string      `json:"book"`
	Equity json.Number `json:"equity"`
	Net    json.Number `json:"net"`
	Halts  []string    `json:"halts"` // "operator", "daily loss", "drawdown"
}

// Position is one book's holding of one symbol.
type Position struct {
	Book     string      `json:"book"`
	Symbol   string      `json:"symbol"`
	Side     risk.Side   `json:"side"`
	Quantity json.Number `json:"quantity"` // negative is short
	Entry    json.Number `json:"entry_price"`
	Price    json.Number `json:"price"`
	Net      json.Number `json:"net"`
	Exits
}

// ReadBooks reads the books from a journal. Positions are valued at the middle of the
// quotes given, and where there is none at their last close.
func ReadBooks(reader *journal.Reader, tickers map[string]session.Ticker) (Books, error) {
	entries, err := reader.Context(journal.End, 1)
	if err != nil {
		return Books{}, err
	}
	folded := record.Books{}
	for _, entry := range entries {
		folded.Fold(entry.Record, reader.Header().Interval)
	}
	books := Books{Accounts: []Account{}, Positions: []Position{}, Orders: []Order{}}
	for _, book := range folded.Sorted() {
		for _, symbol := range book.Symbols() {
			held := book.Positions[symbol]
			if quote := tickers[symbol].Quote; quote.Valid() {
				book.Gain(held.Revalue(risk.Price(quote.Mid()), quote.Time), false)
			}
			books.Positions = append(books.Positions, positionOf(book.Name, symbol, held))
		}
		for _, o := range book.Orders {
			books.Orders = append(books.Orders, orderOf(book.Name, o, working))
		}
		books.Accounts = append(books.Accounts, Account{book.Name, number(book.Equity), number(book.Net()), haltNames(book.Halts)})
		books.capital = book.Capital.Float()
	}
	return books, nil
}

func positionOf(book, symbol string, held *risk.Position) Position {
	side, exits := risk.Long, held.Exits
	if held.Quantity.IsNegative() {
		side = risk.Short
	}
	return Position{
		Book: book, Symbol: symbol, Side: side, Quantity: number(held.Quantity), Entry: number(held.Entry), Price: number(held.Mark), Net: number(held.Result),
		Exits: Exits{Stop: exits.Stop, Target: exits.Target, Trail: exits.Trail, Deadline: timeOrNone(exits.Until)},
	}
}

func haltNames(halts risk.Halts) []string {
	names := []string{}
	if halts.Operator {
		names = append(names, "operator")
	}
	if halts.DailyLoss {
		names = append(names, "daily loss")
	}
	if halts.Drawdown {
		names = append(names, "drawdown")
	}
	return names
}

func (b Books) money(amount json.Number) string {
	value, _ := amount.Float64() // it was made from a decimal
	return page.Fixed(value, risk.MoneyDecimals(b.capital))
}

// AccountsText is a table of the accounts.
func (b Books) AccountsText() string {
	table := page.NewTable(1, "book", "equity", "net", "halted by")
	for _, a := range b.Accounts {
		table.Add(a.Book, b.money(a.Equity), b.money(a.Net), strings.Join(a.Halts, ", "))
	}
	return table.Text()
}

// PositionsText is a table of the positions.
func (b Books) PositionsText() string {
	if len(b.Positions) == 0 {
		return "No open positions.\n"
	}
	table := page.NewTable(3, "book", "symbol", "side", "quantity", "entry", "price", "net", "stop", "trail", "target", "deadline")
	for _, p := range b.Positions {
		table.Add(p.Book, p.Symbol, string(p.Side), p.Quantity.String(), roundedPrice(p.Entry), roundedPrice(p.Price), b.money(p.Net),
			priceOrNone(p.Stop), percentOrNone(p.Trail), priceOrNone(p.Target), p.Deadline)
	}
	return table.Text()
}

// OrdersText is a table of the working orders.
func (b Books) OrdersText() string {
	if len(b.Orders) == 0 {
		return "No working orders.\n"
	}
	table := page.NewTable(5, "id", "book", "symbol", "side", "type", "quantity", "price", "stop", "trail", "target", "deadline")
	for _, o := range b.Orders {
		deadline := o.Deadline
		if o.HoldSeconds > 0 {
			deadline = page.Duration(time.Duration(o.HoldSeconds)*time.Second) + " after the fill"
		}
		table.Add(fmt.Sprint(o.ID), o.Book, o.Symbol, o.Side, o.purpose(), o.Quantity.String(), priceOrNone(o.Price),
			priceOrNone(o.Stop), percentOrNone(o.Trail), priceOrNone(o.Target), deadline)
	}
	return table.Text()
}
