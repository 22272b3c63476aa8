package feed_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"gptui/exchange"
	"gptui/exchange/feed"
	"gptui/exchange/sim"
)

const (
	unmoved   = "loading live"
	recovered = "loading live stale live"
)

type faultCase struct {
	with    sim.Fault // makes the feed depend on what the fault breaks
	states  string
	said    string // by a status or a notice
	noQuote bool   // while it lasts
	late    int    // bars that come backfilled
}

// Each fault lasts two and a half 1m bars, in real time.
func TestEachFault(t *testing.T) {
	cases := map[sim.Fault]faultCase{
		sim.Silence:       {states: recovered, said: "quote", noQuote: true},
		sim.MuteQuotes:    {states: recovered, noQuote: true},
		sim.MuteKlines:    {states: recovered, said: "missed trades"},
		sim.Freeze:        {states: recovered, said: "quote", noQuote: true},
		sim.Disconnect:    {states: recovered, said: "cut", noQuote: true},
		sim.Shutdown:      {states: unmoved},
		sim.Duplicate:     {states: unmoved},
		sim.LateClose:     {states: unmoved},
		sim.LostClose:     {states: unmoved},
		sim.BadQuotes:     {states: recovered, noQuote: true},
		sim.Garbage:       {states: unmoved, said: "skipped a frame"},
		sim.Flood:         {states: unmoved},
		sim.Oversize:      {states: recovered, said: "over the limit of 8 MiB", noQuote: true, late: 2},
		sim.Offline:       {states: recovered, said: "cannot reach", noQuote: true, late: 2},
		sim.SlowReply:     {with: sim.LostClose, states: unmoved},
		sim.LaggingAPI:    {with: sim.LostClose, states: unmoved},
		sim.EmptyReply:    {with: sim.LostClose, states: recovered, said: "reply is", late: 2},
		sim.RateLimit:     {with: sim.LostClose, states: recovered, said: "(HTTP 429): requests are on hold until", late: 2},
		sim.Ban:           {with: sim.LostClose, states: recovered, said: "(HTTP 418): requests are on hold until 2000-01-01 00:02:33 UTC", late: 2},
		sim.Firewall:      {with: sim.LostClose, states: recovered, said: "firewall", late: 5},
		sim.ServerError:   {with: sim.LostClose, states: recovered, said: "HTTP 502", late: 2},
		sim.Maintenance:   {states: recovered, noQuote: true},
		sim.Idle:          {states: unmoved},
		sim.OffGrid:       {states: unmoved, said: "off the 1m grid"},
		sim.Halt:          {states: "loading live halted (stale )?live", said: "its status as", noQuote: true},
		sim.Delist:        {states: "loading live stale halted (stale )?live", said: "its status as", noQuote: true},
		sim.ClockJump:     {states: recovered, said: "off the clock", late: 2},
		sim.ClockAhead:    {states: recovered, said: "its clock has leapt 24h0m0s ahead", noQuote: true, late: 2},
		sim.Revise:        {states: unmoved, said: "has revised the BTCUSDT bar"},
		sim.NetworkChange: {with: sim.LostClose, states: recovered},
		sim.Sleep:         {states: recovered, late: 2},
	}
	for _, fault := range slices.DeleteFunc(sim.Faults(), func(f sim.Fault) bool { return f == sim.GeoBlock }) {
		onEveryVenue(t, string(fault), func(t *testing.T, venue string) {
			r := start(t, sim.Config{Venue: venue}, btc)
			c := cases[fault].on(r.venue(), fault)
			r.server.Inject(fault, 150*time.Second)
			if c.with != "" {
				r.server.Inject(c.with, 150*time.Second)
			}
			time.Sleep(140 * time.Second)
			if quote := r.feed.Ticker(btc).Quote; quote.Valid() == c.noQuote {
				t.Errorf("during the fault the quote is %+v", quote)
			}
			time.Sleep(250 * time.Second)
			r.wantEveryBar(btc)
			r.wantStates(btc, c.states)
			r.wantLive(btc)
			_, details := r.statuses(btc)
			_, notices := r.statuses("")
			if said := details + notices; !strings.Contains(said, c.said) || strings.Contains(said, "<") {
				t.Errorf("the feed said %q, want %q and no HTML", said, c.said)
			}
			if _, backfilled := r.closed(btc); backfilled-5 != c.late {
				t.Errorf("%d bars came late, want %d", backfilled-5, c.late)
			}
		})
	}
}

// on adjusts a case to a venue.
func (c faultCase) on(v feed.Venue, fault sim.Fault) faultCase {
	isBinance := strings.HasPrefix(v.Name, "binance")
	switch {
	case fault == sim.Ban && !isBinance:
		c.said = "HTTP 429"
	case fault == sim.OffGrid && !isBinance: // the others empty the book until the bar opens
		c.states = unmoved + "( stale live)*"
	case fault == sim.Revise && !v.FlagsClosedBars:
		c.said = ""
	}
	// Hyperliquid is held for a minute at a time, and has rows for the bars of a halt only after it.
	if v.Name == "hyperliquid" && (fault == sim.Ban || fault == sim.RateLimit || fault == sim.Halt) {
		c.late++
	}
	return c
}

func TestGeoBlockEndsTheFeed(t *testing.T) {
	onEveryVenue(t, "running", func(t *testing.T, venue string) {
		r := start(t, sim.Config{Venue: venue}, btc)
		r.server.Inject(sim.GeoBlock, time.Hour)
		err := <-r.ended
		wantError(t, err, "does not serve this location")
		wantError(t, err, "try --venue ")
	})
}

func TestHaltStopsOnlyItsSymbol(t *testing.T) {
	for _, fault := range []sim.Fault{sim.Halt, sim.Delist} {
		onEveryVenue(t, string(fault), func(t *testing.T, venue string) {
			r := start(t, sim.Config{Venue: venue}, btc, eth)
			r.server.Inject(fault, time.Hour, eth)
			time.Sleep(3 * time.Minute)
			r.wantStates(btc, unmoved)
			r.wantEveryBar(btc)
			r.wantSaid(eth, "status as")
		})
	}
}

// Faults overlap at random, from before the history is in, with a consumer that stalls.
func TestRandomFaults(t *testing.T) {
	seeds := 3
	if os.Getenv("GPTUI_LONG") != "" {
		seeds = 150
	}
	faults := slices.DeleteFunc(sim.Faults(), func(f sim.Fault) bool { return f == sim.GeoBlock })
	for seed := range uint64(seeds) {
		onEveryVenue(t, fmt.Sprint("seed ", seed), func(t *testing.T, venue string) {
			random := rand.New(rand.NewPCG(seed, 0))
			config := []sim.Config{
				{Speed: 1},
				{Speed: 60, Process: sim.Process{Interval: exchange.Hour}},
				{Speed: 60, Process: sim.Process{Interval: 15 * exchange.Minute}},
			}[seed%3]
			config.Venue = venue
			server := newServer(t, config)
			r := run(t, server, connect(t, server.FeedConfig()))
			settle := 4 * time.Minute
			for i := range 8 {
				d := time.Duration(random.Int64N(int64(40 * time.Second)))
				fault := faults[random.IntN(len(faults))]
				server.Inject(fault, d, []string{btc, eth}[random.IntN(2)])
				switch fault {
				case sim.Firewall:
					settle = feed.FirewallHold + 2*time.Minute
				case sim.Sleep, sim.ClockJump:
					r.unseen.Add(int64(d))
				}
				if i == 0 {
					r.watch(btc, 20)
					r.watch(eth, 20)
				}
				if random.IntN(4) == 0 {
					r.pauses <- d
				}
				time.Sleep(time.Duration(random.Int64N(int64(20 * time.Second))))
			}
			time.Sleep(settle)
			for _, symbol := range []string{btc, eth} {
				r.wantEveryBar(symbol)
				r.wantLive(symbol)
			}
		})
	}
}
