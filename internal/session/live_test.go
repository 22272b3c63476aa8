package session

import (
	"database/sql"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"gptui/exchange"
	"gptui/exchange/decimal"
	"gptui/exchange/sim"
	"gptui/internal/forecast"
	"gptui/journal"
	"gptui/journal/record"
	"gptui/risk"
)

// withMarket runs a test on a fake clock, against a demo market of 1s bars.
func withMarket(t *testing.T, speed float64, test func(*testing.T, *sim.Server, Options)) {
	synctest.Test(t, func(t *testing.T) {
		process := sim.Demo(1)
		process.Interval = exchange.Second
		server := must(sim.New(sim.Config{Process: process, Speed: speed}))
		defer server.Close()
		test(t, server, optionsFor(t, server))
	})
}

// runFor runs a session on a new connection, and quits it cleanly.
func runFor(t *testing.T, server *sim.Server, o Options, d time.Duration) {
	t.Helper()
	o.Feed = feedOf(server)
	stop := launch(must(Open(t.Context(), o)))
	time.Sleep(d)
	if err := stop(); err != nil {
		t.Fatal(err)
	}
}

// wantAsBacktest compares a journal's forecasts and gates with a backtest of the exchange's own bars.
func wantAsBacktest(t *testing.T, server *sim.Server, o Options, leastLive int) {
	t.Helper()
	live := recordsIn(o.Location.Path)
	bars := only[record.Bar](live)
	series := exchange.Series{Symbol: "BTCUSDT", Interval: o.Interval, Bars: server.Closed("BTCUSDT", bars[0].OpenTime)[:len(bars)]}
	offline := backtestOf(t, o.Settings, series, only[record.History](live))

	got, want := only[record.Forecast](live), only[record.Forecast](offline)
	gotGates, wantGates := only[record.Decision](live), only[record.Decision](offline)
	if len(got) != len(want) {
		t.Fatalf("%d forecasts live, %d offline", len(got), len(want))
	}
	for i := range got {
		if got[i].Phase == record.PhaseLive {
			leastLive--
		}
		if diff := cmp.Diff(want[i].Prediction, got[i].Prediction); got[i].Time != want[i].Time || diff != "" {
			t.Fatalf("forecast %d (-offline +live):\n%s", i, diff)
		}
		if !slices.EqualFunc(gotGates[i].Checks, wantGates[i].Checks, sameCheck) || gotGates[i].Side != wantGates[i].Side {
			t.Fatalf("decision %d:\nlive    %+v\noffline %+v", i, gotGates[i], wantGates[i])
		}
	}
	if leastLive > 0 {
		t.Errorf("%d too few forecasts were live", leastLive)
	}
	gotTallies, wantTallies := only[record.Tally](live), only[record.Tally](offline)
	if len(gotTallies) == 0 || gotTallies[len(gotTallies)-1].All != wantTallies[len(wantTallies)-1].All {
		t.Errorf("calibration differs:\nlive    %+v\noffline %+v", gotTallies, wantTallies)
	}
}

// sameCheck allows for the tick, which the exchange states and a backtest infers.
func sameCheck(a, b risk.Check) bool {
	return a.Rule == b.Rule && a.Value == b.Value && a.Pass == b.Pass
}

func barsIn(path string, phase record.Phase) int {
	return len(slices.DeleteFunc(only[record.Bar](recordsIn(path)), func(b record.Bar) bool { return b.Phase != phase }))
}

func eventsOf(path string, kind record.Kind) (texts []string) {
	for _, event := range only[record.Event](recordsIn(path)) {
		if event.Kind == kind {
			texts = append(texts, event.Text())
		}
	}
	return texts
}

func TestWebsocketAtTwoSpeedsEqualsBacktest(t *testing.T) {
	for _, speed := range []float64{1, 10} {
		t.Run(fmt.Sprint(speed), func(t *testing.T) {
			withMarket(t, speed, func(t *testing.T, server *sim.Server, o Options) {
				runFor(t, server, o, 120*time.Second/time.Duration(speed))
				wantAsBacktest(t, server, o, 110)
			})
		})
	}
}

func TestResumeGoesOnAsIfUninterrupted(t *testing.T) {
	withMarket(t, 1, func(t *testing.T, server *sim.Server, o Options) {
		runFor(t, server, o, 52*time.Second) // into a refit's lag
		time.Sleep(2 * time.Minute)
		runFor(t, server, o, 70*time.Second)
		wantAsBacktest(t, server, o, 110)
		wantVerified(t, o.Location.Path)

		if missed := barsIn(o.Location.Path, record.PhaseCatchUp); missed < 119 {
			t.Errorf("%d bars are marked as missed, want two minutes of them", missed)
		}
		if got := eventsOf(o.Location.Path, record.KindStart)[1]; got != "resumed test after 2m0s away; nothing is open" {
			t.Errorf("the second start says %q", got)
		}
	})
}

func TestResumeUnderOtherConditionsKeepsTheBooks(t *testing.T) {
	withMarket(t, 1, func(t *testing.T, server *sim.Server, o Options) {
		s := must(Open(t.Context(), o))
		stop := launch(s)
		time.Sleep(5 * time.Second)
		ticket := risk.Ticket{Quantity: decimal.FromFloat(0.001), Plan: risk.Plan{Hold: time.Hour}}
		if err := errors.Join(s.Send(record.Command{Action: record.ActionTicket, Symbol: "btc/usdt", Ticket: ticket}), stop()); err != nil {
			t.Fatal(err)
		}
		o.Settings.Model.Inducing, o.Settings.Costs.FeeBps = 8, 7.5
		time.Sleep(20 * time.Second)
		runFor(t, server, o, 10*time.Second)
		if missed := barsIn(o.Location.Path, record.PhaseCatchUp); missed < 19 {
			t.Errorf("under the new model %d bars are marked as missed, want 20 seconds of them", missed)
		}
		time.Sleep(10 * time.Minute)
		runFor(t, server, o, 10*time.Second)

		var why []string
		for _, boundary := range only[record.Boundary](recordsIn(o.Location.Path)) {
			why = append(why, boundary.Why)
		}
		if want := []string{"new symbol", "the model's settings changed", "away for longer than its window"}; !slices.Equal(why, want) {
			t.Errorf("boundaries: got %q, want %q", why, want)
		}
		starts := eventsOf(o.Location.Path, record.KindStart)
		if !strings.HasSuffix(starts[1], "settings changed: costs, model") || !strings.HasSuffix(starts[2], "open: manual 0.001 BTCUSDT") {
			t.Errorf("the starts say %q", starts)
		}
		wantVerified(t, o.Location.Path)
	})
}

func TestWhatCannotResumeIsRefusedUntouched(t *testing.T) {
	withMarket(t, 1, func(t *testing.T, server *sim.Server, o Options) {
		runFor(t, server, o, 2*time.Second)
		before := must(os.ReadFile(o.Location.Path))
		elsewhere := must(sim.New(sim.Config{Process: sim.Process{Seed: 9, Interval: exchange.Second}}))
		defer elsewhere.Close()
		for want, change := range map[string]func(*Options){
			"capital is 5":       func(o *Options) { o.Settings.Capital = 5 },
			"may not replace":    func(o *Options) { o.Location.New = true },
			"cannot take 1s bar": func(o *Options) { o.Feed = feedOf(elsewhere) },
			"NOSUCH":             func(o *Options) { o.Symbols = []string{"NOSUCH"} },
		} {
			changed := o
			changed.Feed = feedOf(server)
			change(&changed)
			if _, err := Open(t.Context(), changed); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		}
		if !slices.Equal(before, must(os.ReadFile(o.Location.Path))) {
			t.Error("the journal changed")
		}
	})
}

func TestNewKeepsTheLastSession(t *testing.T) {
	t.Setenv("XDG_DATA_HOME", t.TempDir())
	withMarket(t, 1, func(t *testing.T, server *sim.Server, o Options) {
		o.Location = Location{Name: "day"}
		runFor(t, server, o, 2*time.Second)
		first := len(recordsIn(must(journal.SessionPath("day"))))
		o.Location.New = true
		runFor(t, server, o, 2*time.Second)
		if kept := len(recordsIn(must(journal.SessionPath("day.1")))); kept != first {
			t.Errorf("day.1 has %d records, want %d", kept, first)
		}
		if got := eventsOf(must(journal.SessionPath("day")), record.KindStart); len(got) != 1 || !strings.HasSuffix(got[0], "kept as day.1") {
			t.Errorf("the new session's starts: %q", got)
		}
	})
}

func TestNewKeepsADamagedJournalWithItsLog(t *testing.T) {
	t.Setenv("XDG_DATA_HOME", t.TempDir())
	withMarket(t, 1, func(t *testing.T, server *sim.Server, o Options) {
		o.Location = Location{Name: "day"}
		if err := must(Open(t.Context(), o)).Close(); err != nil {
			t.Fatal(err)
		}
		for _, suffix := range []string{"", "-wal"} {
			if err := os.WriteFile(must(journal.SessionPath("day"))+suffix, []byte("ruined"+suffix), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		o.Location.New = true
		runFor(t, server, o, time.Second)
		if log := must(os.ReadFile(must(journal.SessionPath("day.1")) + "-wal")); string(log) != "ruined-wal" {
			t.Errorf("the log that was kept holds %q", log)
		}
	})
}

func TestOnlyAHeadlessOrResumedSessionWaitsForTheNetwork(t *testing.T) {
	withMarket(t, 1, func(t *testing.T, server *sim.Server, o Options) {
		server.Inject(sim.Offline, time.Minute)
		if _, err := Open(t.Context(), o); !errors.Is(err, exchange.ErrUnreachable) || exists(o.Location.Path) {
			t.Errorf("a first start got %v, want to fail and leave no journal", err)
		}
		waits := 0
		o.Waiting = func(error) { waits++ }
		for _, o.WaitForNetwork = range []bool{true, false} {
			server.Inject(sim.Offline, time.Minute)
			if runFor(t, server, o, time.Second); waits == 0 {
				t.Errorf("patient %v: it did not say that it was waiting", o.WaitForNetwork)
			}
			waits = 0
		}
	})
}

func TestHealthFollowsTheFeed(t *testing.T) {
	withMarket(t, 1, func(t *testing.T, server *sim.Server, o Options) {
		o.Symbols = []string{"BTCUSDT", "ETHUSDT"}
		s := must(Open(t.Context(), o))
		defer wantCleanStop(t, launch(s))
		want := func(healthy bool, states ...exchange.State) {
			t.Helper()
			got := must(s.LiveState()).Health(s.Reader().Header())
			if got.Healthy != healthy || got.Symbols[0].State != states[0] || got.Symbols[1].State != states[1] {
				t.Errorf("got %+v, want %v %v", got, healthy, states)
			}
		}
		time.Sleep(5 * time.Second)
		want(true, exchange.StateLive, exchange.StateLive)
		server.Inject(sim.Offline, 30*time.Second)
		time.Sleep(20 * time.Second)
		want(false, exchange.StateStale, exchange.StateStale)
		server.Inject(sim.Delist, time.Hour, "ETHUSDT")
		time.Sleep(3 * time.Minute)
		want(true, exchange.StateLive, exchange.StateHalted)
	})
}

func TestHistoryThatNeverComesIsUnhealthy(t *testing.T) {
	withMarket(t, 1, func(t *testing.T, server *sim.Server, o Options) {
		s := must(Open(t.Context(), o))
		server.Inject(sim.Offline, 3*time.Minute)
		defer wantCleanStop(t, launch(s))
		for _, want := range []exchange.State{exchange.StateLoading, exchange.StateStale, exchange.StateLive} {
			time.Sleep(90 * time.Second)
			if got := must(s.LiveState()).Health(s.Reader().Header()); got.Symbols[0].State != want || got.Healthy == (want == exchange.StateStale) {
				t.Errorf("got %+v, want %s", got, want)
			}
		}
	})
}

func TestResumeRefusesADamagedBalanceHoweverOld(t *testing.T) {
	withMarket(t, 1, func(t *testing.T, server *sim.Server, o Options) {
		o.Settings.Model.Name, o.historyBars = "ewma", 4000
		o.Settings.Model = must(forecast.Resolve(o.Settings.Model))
		runFor(t, server, o, 5*time.Second)
		db := must(sql.Open("sqlite", o.Location.Path))
		must(db.Exec("UPDATE equity SET cash = '20000', equity = '20000' WHERE book = 'manual'"))
		must(0, db.Close())
		o.Feed = feedOf(server)
		if _, err := Open(t.Context(), o); !errors.Is(err, journal.ErrDamaged) {
			t.Errorf("got %v", err)
		}
	})
}
