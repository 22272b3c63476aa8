package session

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"gptui/exchange"
	"gptui/exchange/decimal"
	"gptui/exchange/sim"
	"gptui/exchange/venue"
	"gptui/internal/engine"
	"gptui/journal"
	"gptui/journal/record"
	"gptui/risk"
)

// TestSimulation runs the whole system on a fake clock, through feed faults, late and failed
// refits, commands, quits and crashes. An auditor checks each step as it is written.
func TestSimulation(t *testing.T) {
	seeds := []uint64{925, 9, 15} // Binance, a perpetual and Coinbase; the long run has every venue
	if long {
		seeds = nil
		for seed := range uint64(1000) {
			seeds = append(seeds, seed)
		}
	}
	var fills, restingFills, peaks, fates, lateFits, failedFits, gaps, crashes, payments atomic.Int64
	t.Cleanup(func() {
		t.Logf("%d seeds: %d fills, %d of resting orders, %d peaks and trips, %d fates compared, %d late and %d failed fits, %d gaps, %d crashes, %d funding payments",
			len(seeds), fills.Load(), restingFills.Load(), peaks.Load(), fates.Load(), lateFits.Load(), failedFits.Load(), gaps.Load(), crashes.Load(), payments.Load())
		if fills.Load() == 0 || restingFills.Load() == 0 || peaks.Load() == 0 || fates.Load() == 0 {
			t.Error("nothing traded, so little was checked")
		}
	})
	for _, seed := range seeds {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			t.Parallel()
			synctest.Test(t, func(t *testing.T) {
				w := newWorld(t, seed)
				defer w.server.Close()
				w.play()
				fates.Add(w.compareFates())
				if t.Failed() {
					t.Log(strings.Join(w.story, "\n"))
				}
				fills.Add(w.audit.fills)
				restingFills.Add(w.audit.restingFills)
				peaks.Add(w.audit.peaks)
				lateFits.Add(w.audit.lateFits)
				failedFits.Add(w.audit.failedFits)
				gaps.Add(w.audit.gaps)
				crashes.Add(w.crashes)
				payments.Add(w.audit.payments)
			})
		})
	}
}

type world struct {
	*testing.T
	symbols  []string
	random   *rand.Rand
	server   *sim.Server
	speed    float64
	options  Options
	audit    *auditor
	session  *Session
	stop     func() error
	diskFull atomic.Bool
	crashes  int64
	story    []string // the faults, for a failure
}

func newWorld(t *testing.T, seed uint64) *world {
	process := sim.Demo(seed)
	// Minutes at speed wait for their fits; seconds in real time do not.
	config := sim.Config{Process: process, Speed: 30, Start: someDay.Add(-20 * time.Minute)}
	if venues := venue.Names(); seed%3 == 0 {
		config.Venue = venues[seed/3%uint64(len(venues))]
	} else {
		config.Process.Interval, config.Speed, config.Start = exchange.Second, 1, someDay.Add(-time.Minute)
	}
	w := &world{T: t, random: rand.New(rand.NewPCG(seed, 0)), server: must(sim.New(config)), speed: config.Speed}
	w.options = optionsFor(t, w.server)
	w.symbols = []string{w.options.Feed.Symbol("BTCUSDT"), w.options.Feed.Symbol("ETHUSDT")}
	w.options.Symbols, w.options.WaitForNetwork = w.symbols[:min(1+seed%4, 2)], true
	w.options.Settings.Books["rash"] = risk.Policy{
		Role: risk.RoleModel, Skip: risk.SkippableRules(), RiskFraction: 50, MaxLeverage: 0.5, DailyLoss: 0.01, MaxDrawdown: 0.03,
	}
	twitchy := risk.Policy{Role: risk.RoleRule, Skip: risk.SkippableRules(), MaxLeverage: 0.5, DailyLoss: 0.02, Strategy: risk.Strategy{
		Sizing: risk.Sizing{Percent: 20}, Stop: risk.Distance{Sigmas: 0.3}, Target: risk.Distance{Percent: 2},
	}}
	told := twitchy
	told.Role, twitchy.Long, twitchy.Short, twitchy.Exit = risk.RoleSignal, "close > sma(close, 5)", "close < lo1[1]", "bars_held > 3"
	w.options.Settings.Books["twitchy"], w.options.Settings.Books["told"] = twitchy, told
	w.audit = newAuditor(t, w.server, w.options.Settings)
	w.audit.mayOmitIdleBars = config.Venue == "coinbase"
	return w
}

func (w *world) play() {
	w.start()
	for range 30 {
		w.pause(8 * time.Second)
		switch draw := w.random.IntN(10); {
		case draw < 3:
			faults := slices.DeleteFunc(sim.Faults(), func(f sim.Fault) bool { return f == sim.GeoBlock })
			fault, d, symbol := pick(w.random, faults), time.Duration(1+w.random.IntN(15))*time.Second, pick(w.random, w.symbols)
			w.story = append(w.story, fmt.Sprint(w.server.Now(), " ", fault, " ", d, " ", symbol))
			w.server.Inject(fault, d, symbol)
		case draw < 9:
			w.command()
		default:
			w.end(w.random.IntN(2) == 0)
			w.pause(30 * time.Second)
			w.start()
		}
	}
	w.awaitRecovery()
	w.end(false)
	w.audit.checkFunding(recordsIn(w.options.Location.Path))
	wantVerified(w, w.options.Location.Path)
	wantSameUnderOtherNames(w.T, w.random, w.server.Interval(), w.symbols, recordsIn(w.options.Location.Path))
}

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }

func (w *world) pause(most time.Duration) { time.Sleep(time.Duration(w.random.Int64N(int64(most)))) }

func (w *world) start() {
	feed := &spiedFeed{Feed: feedOf(w.server)}
	w.options.Feed = feed
	s := must(Open(w.Context(), w.options))
	var opening []record.Record
	for entry, err := range s.reader.Range(s.began, journal.End, journal.Filter{Light: true}) {
		opening = append(opening, must(entry, err).Record)
	}
	w.audit.step(nil, opening...)
	s.write = func(records ...record.Record) error {
		if w.diskFull.Load() {
			return journal.ErrDiskFull
		}
		w.audit.step(feed.take(), records...)
		return s.writer.Append(records...)
	}
	luck := rand.New(rand.NewPCG(w.random.Uint64(), 0)) // fits run one at a time
	s.pool.Search = func(pending *engine.Refit, ctx context.Context) record.Fit {
		fit := pending.Run(ctx)
		switch luck.IntN(5) {
		case 0:
			fit = record.Fit{Time: fit.Time, Symbol: fit.Symbol, Failure: "planted"}
		case 1:
			time.Sleep(8 * time.Second)
		}
		return fit
	}
	w.session, w.stop = s, launch(s)
}

// end quits, or crashes: whatever was not yet on disk is lost.
func (w *world) end(crash bool) {
	w.diskFull.Store(crash)
	defer w.diskFull.Store(false)
	if crash {
		w.crashes++
	}
	if err := w.stop(); errors.Is(err, journal.ErrDiskFull) != crash || !crash && err != nil {
		w.Errorf("crash %v ended with %v", crash, err)
	}
}

func (w *world) command() {
	symbol := pick(w.random, w.symbols)
	command := record.Command{Symbol: symbol, Text: "a note", Side: pick(w.random, []risk.Side{risk.Long, risk.Short, risk.Flat}), Action: pick(w.random, []record.Action{
		record.ActionTicket, record.ActionTicket, record.ActionTicket, record.ActionTicket, record.ActionTicket, record.ActionTicket,
		record.ActionAmend, record.ActionCancel, record.ActionProtect, record.ActionClose, record.ActionWriteOff, record.ActionFlatten,
		record.ActionHalt, record.ActionResume, record.ActionResume, record.ActionClearDrawdown,
		record.ActionSignal, record.ActionSignal, record.ActionNote, record.ActionWatch, record.ActionUnwatch,
	})}
	if command.Action == record.ActionClearDrawdown {
		command.Book = "rash"
	}
	latest := must(w.session.Reader().Context(journal.End, 0))
	for _, entry := range latest {
		if o, ok := entry.Record.(record.Order); ok && o.Book == risk.Manual && o.Status.Works() && w.random.IntN(2) == 0 {
			command.Order = o.ID
		}
	}
	if price := must(w.session.LiveState()).Tickers[symbol].Forming.Close; price > 0 {
		side, away := pick(w.random, []float64{-1, 1}), func() float64 { return 0.03 * w.random.Float64() }
		ticket := &command.Ticket
		ticket.Type, ticket.Quantity = pick(w.random, []risk.OrderType{risk.Market, risk.Market, risk.Limit, risk.Stop}), decimal.FromFloat(side*7000*w.random.Float64()/price)
		if ticket.Type != risk.Market {
			price *= 1 + (away()-away())/3
			ticket.Price = price
		}
		ticket.Plan = risk.Plan{
			Stop: price * (1 - side*away()), Target: price * (1 + side*away()), Trail: pick(w.random, []float64{0, 0, away()}),
			Hold: time.Duration(w.random.IntN(60)) * w.server.Interval().Duration() / 2,
		}
	}
	if err := w.session.Send(command); errors.Is(err, ErrEnded) { // refusals are expected
		w.Fatalf("the session ended by itself: %v", w.stop())
	}
}

// awaitRecovery requires every watched symbol to be live and up to date once the faults are over.
func (w *world) awaitRecovery() {
	time.Sleep(20 * time.Second)
	var liveState LiveState
	for range 600 {
		time.Sleep(time.Second)
		liveState = must(w.session.LiveState())
		behind := false
		for _, ticker := range liveState.Tickers {
			behind = behind || ticker.State != exchange.StateLive || w.server.Now()-ticker.LastBar > w.server.Interval().Span(3)
		}
		if !behind {
			return
		}
	}
	w.Errorf("never recovered: %+v", liveState)
}
