package view

import (
	"path/filepath"
	"testing"
	"time"

	"gptui/exchange"
	"gptui/journal"
	"gptui/journal/record"
)

func TestAStepStopsShortOfAQuoteFromWithinTheNextBar(t *testing.T) {
	path := filepath.Join(t.TempDir(), "test.db")
	writer, err := journal.Create(path, record.Header{Interval: exchange.Minute})
	if err != nil {
		t.Fatal(err)
	}
	defer writer.Close()
	bar := func(minute int) record.Bar {
		return record.Bar{Symbol: "A", Bar: exchange.Bar{OpenTime: exchange.Minute.Span(minute), Open: 1, High: 1, Low: 1, Close: 1}}
	}
	quote := func(at time.Duration) record.Quote {
		return record.Quote{Symbol: "A", Quote: exchange.Quote{Time: exchange.Time(0).Add(at)}}
	}
	if err := writer.Append(bar(0), quote(61*time.Second), quote(90*time.Second), bar(1)); err != nil {
		t.Fatal(err)
	}
	reader, err := journal.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	if got, err := Forward(1)(reader, "A", 0); got != 2 || err != nil {
		t.Errorf("the first step ends at record %d, %v; want 2, after the quote at its own close", got, err)
	}
}
