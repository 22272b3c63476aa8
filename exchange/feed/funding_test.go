package feed_test

import (
	"math"
	"testing"
	"time"

	"gptui/exchange"
	"gptui/exchange/sim"
)

var perpetuals = []string{"binance-futures", "okx-swap", "hyperliquid"}

// settlement is a time at which every perpetual settles.
var settlement = exchange.TimeOf(time.Date(2026, 1, 5, 8, 0, 0, 0, time.UTC))

func (r *rig) funded() (count int) {
	for _, event := range r.seen() {
		if _, ok := event.(exchange.Funded); ok {
			count++
		}
	}
	return count
}

func TestFundingComesPromptlyAndDelaysNoBar(t *testing.T) {
	for _, name := range perpetuals {
		for _, interval := range []exchange.Interval{exchange.Minute, exchange.Day} {
			bubble(t, name+"/"+interval.String(), func(t *testing.T) {
				r := start(t, sim.Config{Venue: name, Process: sim.Process{Interval: interval}, Start: settlement.Add(-90 * time.Second)}, btc)
				time.Sleep(time.Minute)
				before, ticker := r.funded(), r.feed.Ticker(btc)
				time.Sleep(32 * time.Second)
				settled := r.server.Funded(btc, settlement)
				if r.funded() != before+1 || ticker.FundingTime != settlement || ticker.FundingRate != settled[0].Rate || ticker.FundingEvery == 0 || ticker.Mark <= ticker.Quote.Bid {
					t.Errorf("%d settlements came of %+v, announced as %+v", r.funded()-before, settled, ticker)
				}
				time.Sleep(2 * time.Minute)
				r.wantEveryBar(btc)
				r.wantStates(btc, unmoved)
				for _, event := range r.seen() {
					closed, ok := event.(exchange.Closed)
					if live := closed.Bar.OpenTime >= settlement.Add(-2*time.Minute); ok && (closed.Backfilled == live || live != (math.Abs(closed.Mark/closed.Bar.Close-1) < 2e-4)) {
						t.Errorf("got %+v, want a mark price near the close of a live bar alone", closed)
					}
				}
			})
		}
	}
}

func TestFundingOutlastsEachFault(t *testing.T) {
	for _, name := range perpetuals {
		for _, fault := range []sim.Fault{sim.Offline, sim.Silence, sim.ServerError, sim.LaggingAPI, sim.EmptyReply, sim.Maintenance, sim.Sleep} {
			bubble(t, name+"/"+string(fault), func(t *testing.T) {
				r := start(t, sim.Config{Venue: name, Start: settlement.Add(-70 * time.Second)}, btc)
				r.server.Inject(fault, 150*time.Second)
				time.Sleep(270 * time.Second)
				r.wantEveryBar(btc)
				r.wantLive(btc)
				if r.funded() != 1 {
					t.Errorf("%d settlements came, want 1", r.funded())
				}
			})
		}
	}
}

func TestFundingForTimeAway(t *testing.T) {
	for _, name := range perpetuals {
		bubble(t, name, func(t *testing.T) {
			server := newServer(t, sim.Config{Venue: name, Process: sim.Process{Interval: exchange.Hour}})
			r := run(t, server, connect(t, server.FeedConfig()))
			r.watch(btc, 24*50)
			time.Sleep(time.Minute)
			r.wantEveryBar(btc)
			r.wantStates(btc, unmoved)
			if r.funded() < 150 {
				t.Errorf("only %d settlements came in 50 days", r.funded())
			}
		})
	}
}
