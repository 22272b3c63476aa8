package view

import (
	"testing"

	"gptui/exchange"
	"gptui/journal/record"
)

func TestADayOfAMarketThatClosesIsItsBarsOfTrading(t *testing.T) {
	s, stock := New(record.Header{Interval: exchange.Hour}), &Symbol{}
	opening := exchange.Minute.Span(14*60 + 30)
	for day := range 28 {
		for hour := 0; hour < 7 && day%7 < 5; hour++ {
			stock.Bars = append(stock.Bars, Bar{
				Bar: exchange.Bar{OpenTime: exchange.Day.Span(day) + opening + exchange.Hour.Span(hour)}, Outcome: &record.Outcome{},
			})
		}
	}
	for clockBars, want := range map[int]int{1: 1, 4: 4, 24: 7, 168: 35, 720: 167} {
		if got := s.Traded(stock, clockBars); got != want {
			t.Errorf("%d hours hold %d bars, want %d", clockBars, got, want)
		}
	}
	if got := s.OpenOf(stock, opening+exchange.Minute.Span(45)); got != opening {
		t.Errorf("15:15 lies in the bar of %v, want 14:30", got)
	}
	for i := range stock.Bars {
		stock.Bars[i].Outcome = nil
	}
	if got := s.Traded(stock, 24); got != 24 {
		t.Errorf("with outages in place of closures a day holds %d bars", got)
	}
}
