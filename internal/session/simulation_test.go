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
	"gptui/exchange/sim"
	"gptui/internal/engine"
	"gptui/journal"
	"gptui/risk"
)

// TestSimulation runs the whole system on a fake clock, through feed faults, late and failed
// refits, commands, quits and crashes. An auditor checks each step as it is written.
func TestSimulation(t *testing.T) {
	seeds := []uint64{2, 711, 925} // a restart follows a short bar in 711, a disconnect in 925
	if long {
		seeds = nil
		for seed := range uint64(1000) {
			seeds = append(seeds, seed)
		}
	}
	var fills, lateFits, failedFits, gaps, crashes atomic.Int64
	t.Cleanup(func() {
		t.Logf("%d seeds: %d fills, %d late and %d failed fits, %d gaps, %d crashes", len(seeds), fills.Load(), lateFits.Load(), failedFits.Load(), gaps.Load(), crashes.Load())
		if fills.Load() == 0 {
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
				if t.Failed() {
					t.Log(strings.Join(w.story, "\n"))
				}
				fills.Add(w.audit.fills)
				lateFits.Add(w.audit.lateFits)
				failedFits.Add(w.audit.failedFits)
				gaps.Add(w.audit.gaps)
				crashes.Add(w.crashes)
			})
		})
	}
}

var simulated = []string{"BTCUSDT", "ETHUSDT"}

type world struct {
	*testing.T
	random   *rand.Rand
	server   *sim.Server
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
	if seed%3 != 0 {
		config.Process.Interval, config.Speed, config.Start = exchange.Second, 1, someDay.Add(-time.Minute)
	}
	w := &world{T: t, random: rand.New(rand.NewPCG(seed, 0)), server: must(sim.New(config))}
	w.options = optionsFor(t, w.server)
	w.options.Symbols, w.options.Patient = simulated[:1+seed%2], true
	w.options.Settings.Books["rash"] = risk.Policy{
		Skip: risk.SkippableRules(), RiskFraction: 50, MaxLeverage: 0.5, DailyLoss: 0.01, MaxDrawdown: 0.03,
	}
	w.audit = newAuditor(t, w.server, w.options.Settings)
	return w
}

func (w *world) play() {
	w.start()
	for range 25 {
		w.pause(8 * time.Second)
		switch draw := w.random.IntN(10); {
		case draw < 3:
			faults := slices.DeleteFunc(sim.Faults(), func(f sim.Fault) bool { return f == sim.GeoBlock })
			fault, d, symbol := pick(w.random, faults), time.Duration(1+w.random.IntN(15))*time.Second, pick(w.random, simulated)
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
	wantVerified(w, w.options.Place.Path)
}

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }

func (w *world) pause(most time.Duration) { time.Sleep(time.Duration(w.random.Int64N(int64(most)))) }

func (w *world) start() {
	feed := &spiedFeed{Feed: feedOf(w.server)}
	w.options.Feed = feed
	s := must(Open(w.Context(), w.options))
	for entry, err := range s.reader.Range(s.began, journal.End, journal.Filter{Light: true}) {
		w.audit.step(nil, must(entry, err).Record)
	}
	s.write = func(records ...journal.Record) error {
		if w.diskFull.Load() {
			return journal.ErrDiskFull
		}
		w.audit.step(feed.take(), records...)
		return s.writer.Append(records...)
	}
	luck := rand.New(rand.NewPCG(w.random.Uint64(), 0)) // fits run one at a time
	s.driver.search = func(pending *engine.Pending, ctx context.Context) journal.Fit {
		fit := pending.Run(ctx)
		switch luck.IntN(5) {
		case 0:
			fit = journal.Fit{Time: fit.Time, Symbol: fit.Symbol, Failure: "planted"}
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
	symbol := pick(w.random, simulated)
	command := journal.Command{Symbol: symbol, Book: "rash", Text: "a note", Action: pick(w.random, []journal.Action{
		journal.ActionTicket, journal.ActionTicket, journal.ActionTicket, journal.ActionClose, journal.ActionFlatten,
		journal.ActionHalt, journal.ActionResume, journal.ActionResume, journal.ActionClearDrawdown,
		journal.ActionNote, journal.ActionWatch, journal.ActionUnwatch,
	})}
	if price := must(w.session.Pulse()).Tickers[symbol].Forming.Close; price > 0 {
		side := pick(w.random, []float64{-1, 1})
		command.Ticket = risk.Ticket{
			Quantity: risk.Decimal(side * 12_000 * w.random.Float64() / price), Stop: price * (1 - side*0.02), Target: price * (1 + side*0.02),
			Hold: time.Duration(1+w.random.IntN(30)) * w.server.Interval().Duration(),
		}
	}
	if err := w.session.Send(command); errors.Is(err, ErrEnded) { // refusals are expected
		w.Fatalf("the session ended by itself: %v", w.stop())
	}
}

// awaitRecovery requires every watched symbol to be live and up to date once the faults are over.
func (w *world) awaitRecovery() {
	time.Sleep(20 * time.Second)
	var pulse Pulse
	for range 600 {
		time.Sleep(time.Second)
		pulse = must(w.session.Pulse())
		behind := false
		for _, ticker := range pulse.Tickers {
			behind = behind || ticker.State != exchange.StateLive || w.server.Now()-ticker.LastBar > w.server.Interval().Span(3)
		}
		if !behind {
			return
		}
	}
	w.Errorf("never recovered: %+v", pulse)
}
