package feed_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"gptui/exchange"
	"gptui/exchange/sim"
)

func TestBetweenGivesTheSameBarsOnEveryVenue(t *testing.T) {
	series, _ := sim.Process{}.Series(btc, exchange.Week.Floor(1.6e12), 4000)
	series.Bars = slices.Delete(series.Bars, 700, 1400) // wider than any venue's window
	onEveryVenue(t, "in any interval", func(t *testing.T, name string) {
		server := newServer(t, sim.Config{Venue: name, Recorded: []exchange.Series{series}, Start: series.Bars[3250].OpenTime})
		f := connect(t, server.FeedConfig())
		time.Sleep(time.Second)
		minutes := server.Closed(btc, 0)
		for _, interval := range []exchange.Interval{exchange.Minute, 3 * exchange.Minute, 45 * exchange.Minute, 4 * exchange.Hour, exchange.Day} {
			want := slices.DeleteFunc(exchange.Aggregate(minutes, exchange.Minute, interval), func(bar exchange.Bar) bool { return bar.OpenTime+interval.Span(1) > server.Now() })
			if interval == 45*exchange.Minute && want[0].OpenTime < minutes[0].OpenTime {
				want = want[1:]
			}
			began := time.Now()
			got, err := f.Between(t.Context(), btc, interval, exchange.Day.Span(17_000), server.Now().Add(time.Hour))
			if err != nil || !slices.Equal(got, want) || time.Since(began) > 20*time.Second {
				t.Errorf("%v: got %d bars and %v in %v, want %d", interval, len(got), err, time.Since(began), len(want))
			}
		}
		seconds, err := f.Between(t.Context(), btc, exchange.Second, minutes[9].OpenTime, minutes[10].OpenTime)
		if name != "binance" {
			if !errors.Is(err, exchange.ErrNoInterval) {
				t.Errorf("got %v for seconds", err)
			}
		} else if built := exchange.Aggregate(seconds, exchange.Second, exchange.Minute); !slices.Equal(built, minutes[9:10]) {
			t.Errorf("the seconds of %+v add up to %+v, %v", minutes[9], built, err)
		}
	})
}

func TestShortHistoryIsLoadedAsFarAsItGoes(t *testing.T) {
	bubble(t, "hyperliquid", func(t *testing.T) {
		server := newServer(t, sim.Config{Venue: "hyperliquid"})
		r := run(t, server, connect(t, server.FeedConfig()))
		r.watch(btc, 8000)
		time.Sleep(30 * time.Second)
		if bars, _ := r.closed(btc); len(bars) != 4999 {
			t.Errorf("got %d bars, want the 4,999 closed ones that it keeps", len(bars))
		}
		r.wantStates(btc, unmoved)
	})
}
