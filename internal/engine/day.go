package engine

import (
	"slices"
	"strings"
	"time"

	"gptui/exchange"
	"gptui/journal"
)

// midnightWait is how long a book's day may be kept open for a bar that has not come.
const midnightWait = time.Minute

// startDay begins a new trading day if one is due. The bars that close at midnight come one
// by one, so a book waits for those of all it holds: their moves belong to the day that is ending.
func (d *Desk) startDay() {
	books := d.books
	if midnight := exchange.Day.Floor(d.now); d.now.Sub(midnight) < midnightWait {
		books = slices.DeleteFunc(slices.Clone(books), func(b *book) bool {
			return slices.ContainsFunc(b.held(), func(name string) bool {
				last, _ := d.LastBar(name)
				return last+d.interval.Span(2) == midnight
			})
		})
	}
	d.startDayOf(books)
}

// startDayOf does it for the given books at once, and sums up their last day.
func (d *Desk) startDayOf(books []*book) {
	var results []string
	var ended exchange.Time
	for _, b := range books {
		if day, from := b.account.Day, b.account.DayStart; b.account.StartDay(d.now) {
			results = append(results, b.name+" "+signed(b.account.Equity.Sub(from)))
			ended, b.changed = day, true
		}
	}
	if results != nil {
		d.tell(journal.KindDaily, "", "net result of %s: %s", ended.UTC().Format("2006-01-02"), strings.Join(results, ", "))
	}
}
