package session

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"gptui/exchange"
	"gptui/exchange/decimal"
	"gptui/exchange/sim"
	"gptui/internal/backtest"
	"gptui/internal/direction"
	"gptui/journal"
	"gptui/journal/record"
	"gptui/risk"
)

// crossing has a long memory, longer bars and another symbol, none of which a restart may disturb.
func crossing() risk.Policy {
	return risk.Policy{Role: risk.RoleRule, Skip: risk.SkippableRules(), MaxLeverage: 1, Strategy: risk.Strategy{
		Symbols: []string{"BTCUSDT"}, Interval: risk.Period{Duration: 3 * time.Second}, Sizing: risk.Sizing{Percent: 10},
		Long: "close / ETHUSDT.close > ema(close / ETHUSDT.close, 3) and ema(close, 200) > 0",
	}}
}

// ruleOrders lists when the rule ordered what, apart from between two times.
func ruleOrders(records []record.Record, skipFrom, skipTo exchange.Time) (orders []string) {
	for _, o := range only[record.Order](records) {
		if o.Book == "mine" && o.Status == record.OrderPlaced && (o.From < skipFrom || o.From > skipTo) {
			orders = append(orders, fmt.Sprint(o.From, " ", o.Quantity.Sign()))
		}
	}
	return orders
}

func TestARuleDecidesAlikeLiveAfterARestartAndInABacktest(t *testing.T) {
	withMarket(t, 1, func(t *testing.T, server *sim.Server, o Options) {
		o.Settings.Books["mine"] = crossing()
		began := server.Now()
		runFor(t, server, o, 60*time.Second)
		time.Sleep(20 * time.Second)
		resumed := server.Now()
		runFor(t, server, o, 60*time.Second)
		wantVerified(t, o.Location.Path)

		reader := must(journal.Open(o.Location.Path))
		defer reader.Close()
		var rerun []record.Record
		must(0, backtest.Backtest{History: must(backtest.HistoryOfJournal(reader)), Settings: o.Settings}.Run(t.Context(), func(batch []record.Record) error {
			rerun = append(rerun, batch...)
			return nil
		}))
		live := recordsIn(o.Location.Path)
		// The live book starts only once its history has come.
		got, want := ruleOrders(live, 0, began.Add(10*time.Second)), ruleOrders(rerun, 0, began.Add(10*time.Second))
		if !slices.Equal(got, want) || len(ruleOrders(live, 0, resumed)) < 3 {
			t.Errorf("live orders:\n%q\nin a backtest:\n%q", got, want)
		}

		plan := must(direction.Compile(crossing(), o.Interval))
		replay := direction.Replay{Reader: reader, Plan: plan, Book: "mine", Symbol: "BTCUSDT", At: journal.End}
		carried, afresh := must(replay.Run()).Explain(nil), must(replay.FromScratch()).Explain(nil)
		if fmt.Sprint(carried) != fmt.Sprint(afresh) || strings.Contains(fmt.Sprint(carried), "NaN") {
			t.Errorf("through the restart: %v\nfrom scratch: %v", carried, afresh)
		}
	})
}

func TestAWhatIfKeepsTickets(t *testing.T) {
	withMarket(t, 1, func(t *testing.T, server *sim.Server, o Options) {
		s := must(Open(t.Context(), o))
		stop := launch(s)
		time.Sleep(5 * time.Second)
		price := must(s.LiveState()).Tickers["BTCUSDT"].Quote.Mid()
		small := decimal.FromFloat(500 / price)
		must(0, s.Send(record.Command{Action: record.ActionTicket, Symbol: "BTCUSDT", Ticket: risk.Ticket{Quantity: small}}))
		must(0, s.Send(record.Command{Action: record.ActionTicket, Symbol: "BTCUSDT", Ticket: risk.Ticket{Type: risk.Limit, Quantity: small, Price: price / 1.3}}))
		time.Sleep(10 * time.Second)
		resting := slices.DeleteFunc(only[record.Order](recordsIn(o.Location.Path)), func(o record.Order) bool { return o.Type != risk.Limit })[0]
		must(0, s.Send(record.Command{Action: record.ActionAmend, Order: resting.ID, Ticket: risk.Ticket{Price: price * 1.3}}))
		time.Sleep(3 * time.Second)
		wantCleanStop(t, stop)

		reader := must(journal.Open(o.Location.Path))
		defer reader.Close()
		changed := smallSettings()
		changed.Costs.FeeBps = 0
		delete(changed.Books, risk.Eager) // so that the orders have other IDs
		var got []record.Fill
		must(0, backtest.Backtest{History: must(backtest.HistoryOfJournal(reader)), Settings: changed}.Run(t.Context(), func(batch []record.Record) error {
			got = append(got, only[record.Fill](batch)...)
			return nil
		}))
		notManual := func(f record.Fill) bool { return f.Book != risk.Manual }
		got, want := slices.DeleteFunc(got, notManual), slices.DeleteFunc(only[record.Fill](recordsIn(o.Location.Path)), notManual)
		if len(got) != 2 || !slices.EqualFunc(got, want, func(a, b record.Fill) bool { return a.Time == b.Time && a.Price.Equal(b.Price) && a.Fee.IsZero() }) {
			t.Errorf("got %+v\nwant, with no fee, %+v", got, want)
		}
	})
}

// splitFeed has every price of the bars from some time on in quarters.
type splitFeed struct {
	exchange.Feed
	from atomic.Int64
}

func (f *splitFeed) convert(bar *exchange.Bar) (converted bool) {
	if from := exchange.Time(f.from.Load()); from == 0 || bar.OpenTime < from {
		return false
	}
	bar.Open, bar.High, bar.Low, bar.Close = bar.Open/4, bar.High/4, bar.Low/4, bar.Close/4
	return true
}

func (f *splitFeed) Ticker(symbol string) exchange.Ticker {
	ticker := f.Feed.Ticker(symbol)
	if f.convert(&ticker.Forming) {
		ticker.Quote.Bid, ticker.Quote.Ask = ticker.Quote.Bid/4, ticker.Quote.Ask/4
	}
	return ticker
}

func (f *splitFeed) Run(ctx context.Context, events chan<- exchange.Event) error {
	inner, ended := make(chan exchange.Event), make(chan error, 1)
	go func() { ended <- f.Feed.Run(ctx, inner) }()
	for {
		select {
		case err := <-ended:
			return err
		case event := <-inner:
			if closed, ok := event.(exchange.Closed); ok {
				f.convert(&closed.Bar)
				event = closed
			}
			select {
			case events <- event:
			case <-ctx.Done():
			}
		}
	}
}

func TestAJumpLikeASplitIsHeldUntilItIsExplained(t *testing.T) {
	for newPerOld, wantLast := range map[float64]risk.Reason{4: risk.ReasonSplit, 1: risk.ReasonStop} {
		withMarket(t, 1, func(t *testing.T, server *sim.Server, o Options) {
			feed := &splitFeed{Feed: o.Feed}
			o.Feed, o.Settings.Books = feed, map[string]risk.Policy{risk.Manual: risk.DefaultPolicy(risk.Manual)}
			s := must(Open(t.Context(), o))
			stop := launch(s)
			time.Sleep(5 * time.Second)
			price := must(s.LiveState()).Tickers["BTCUSDT"].Quote.Mid()
			answer := record.Command{Action: record.ActionSplit, Symbol: "BTCUSDT", NewPerOld: newPerOld}
			if s.Send(answer) == nil {
				t.Error("a split was taken with no jump")
			}
			must(0, s.Send(record.Command{Action: record.ActionTicket, Symbol: "BTCUSDT", Ticket: risk.Ticket{Quantity: decimal.FromFloat(100 / price), Plan: risk.Plan{Stop: price / 2}}}))
			feed.from.Store(int64(o.Interval.Floor(server.Now()).Add(2 * time.Second)))
			time.Sleep(10 * time.Second)
			if said := eventsOf(o.Location.Path, record.KindHalt); len(only[record.Fill](recordsIn(o.Location.Path))) != 1 || len(said) != 1 || !strings.Contains(said[0], "gptui split BTCUSDT 4:1") {
				t.Errorf("before the answer there are other fills, or the events are %q", said)
			}
			must(0, s.Send(answer))
			time.Sleep(5 * time.Second)
			if ticker := must(s.LiveState()).Tickers["BTCUSDT"]; ticker.State != exchange.StateLive || server.Now().Sub(ticker.LastBar) > 3*time.Second {
				t.Errorf("after the answer: %+v", ticker)
			}
			wantCleanStop(t, stop)
			records := recordsIn(o.Location.Path)
			fills, accounts := only[record.Fill](records), only[record.Equity](records)
			lost := accounts[len(accounts)-1].Equity.Float() < 9950
			if last := fills[len(fills)-1]; last.Reason != wantLast || lost != (newPerOld == 1) {
				t.Errorf("with %v for 1, the last fill is %+v, and the account %+v", newPerOld, last, accounts[len(accounts)-1])
			}
			wantVerified(t, o.Location.Path)
		})
	}
}

func TestARestartActsOnNoBarTwiceAndMissesNoExit(t *testing.T) {
	withMarket(t, 1, func(t *testing.T, server *sim.Server, o Options) {
		slow, away := crossing(), crossing()
		slow.Interval.Duration, slow.Long, slow.Exit = time.Minute, "true", "bars_held >= 1"
		away.Interval.Duration, away.Long, away.Exit = 0, "minute == 0", "minute == 3"
		o.Settings.Books["slow"], o.Settings.Books["away"] = slow, away
		runFor(t, server, o, 70*time.Second)
		runFor(t, server, o, 10*time.Second)
		time.Sleep(8 * time.Minute) // longer than the model's window
		runFor(t, server, o, 10*time.Second)
		got := map[string][]string{}
		for _, fill := range only[record.Fill](recordsIn(o.Location.Path)) {
			got[fill.Book] = append(got[fill.Book], fmt.Sprint(fill.Time.UTC().Minute(), " ", fill.Held.Sign()))
		}
		if !slices.Equal(got["slow"], []string{"0 1", "1 0", "9 1"}) || !slices.Equal(got["away"], []string{"0 1", "9 0"}) {
			t.Errorf("minutes and sides: %q and %q", got["slow"], got["away"])
		}
		wantVerified(t, o.Location.Path)
	})
}
