package view

import (
	"gptui/journal"
	"gptui/journal/record"
)

// ReadOrders returns the steps of a book's orders in a symbol, from one of its fills to a later one
// or the same. If that leaves a position, the exits that it set are among them.
func ReadOrders(r *journal.Reader, first, last Fill) (steps []record.Order, err error) {
	// An order's last step directly precedes its fill, or both fills of a reversal.
	const before, after = 4, 12
	entries, err := collect(r, max(first.Seq-before, 0), last.Seq+after, journal.Filter{Types: journal.Orders, Symbol: last.Symbol})
	for _, entry := range entries {
		o := entry.Record.(record.Order)
		setByLast := !last.Held.IsZero() && o.Time == last.Time && o.Exit
		if o.Book == last.Book && (entry.Seq > first.Seq || o.ID == first.Order) && (entry.Seq < last.Seq || setByLast) {
			steps = append(steps, o)
		}
	}
	return steps, err
}
