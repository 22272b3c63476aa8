package tui

import (
	"errors"
	"math"
	"math/rand/v2"
	"path/filepath"
	"testing"
	"time"

	"gptui/exchange/decimal"
	"gptui/journal/record"

	"gptui/exchange"
	"gptui/internal/engine"
	"gptui/internal/session"
	"gptui/journal"
	"gptui/risk"
	"gptui/risk/calibration"
)

var epoch = exchange.TimeOf(time.Date(2026, time.March, 2, 0, 0, 0, 0, time.UTC))

// market is a Session with real books and a real journal, but made-up prices and
// forecasts, so that no frame depends on a model.
type market struct {
	tb      testing.TB
	books   *engine.Portfolio
	writer  *journal.Writer
	reader  *journal.Reader
	pending []record.Record
	random  *rand.Rand
	now     exchange.Time
	coins   []*coin
	sent    []record.Command
	ended   bool
}

type coin struct {
	name        string
	price, tick float64
	state       exchange.State
	forecast    *record.Forecast
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func newMarket(tb testing.TB, adjust ...func(*record.Settings)) *market {
	path := filepath.Join(tb.TempDir(), "test.db")
	m := &market{tb: tb, books: engine.NewPortfolio(exchange.Minute), random: rand.New(rand.NewPCG(1, 2)), now: epoch}
	var err error
	m.writer, err = journal.Create(path, record.Header{Name: "test", Venue: "test", Mode: record.ModePaper, Interval: exchange.Minute})
	must(tb, err)
	m.reader, err = journal.Open(path)
	must(tb, err)
	tb.Cleanup(func() { must(tb, errors.Join(m.reader.Close(), m.writer.Close())) })

	settings := record.Settings{Capital: 10_000, Gate: risk.DefaultLimits(), Costs: risk.DefaultCosts(), Books: map[string]risk.Policy{}}
	for _, name := range []string{risk.Main, risk.Eager, risk.Manual} {
		settings.Books[name] = risk.DefaultPolicy(name)
	}
	for _, change := range adjust {
		change(&settings)
	}
	m.apply(record.Start{Time: m.now, RulesRevision: engine.RulesRevision, Settings: settings})
	return m
}

func (m *market) apply(input record.Input) { m.pending = append(m.pending, m.books.Step(input)...) }

func (m *market) commit() {
	must(m.tb, m.writer.Append(m.pending...))
	m.pending = nil
}

func (m *market) list(base string, price, tick float64) *coin {
	c := &coin{name: base + "USDT", price: price, tick: tick}
	m.coins = append(m.coins, c)
	m.apply(record.Listing{Time: m.now, Watched: true, Market: exchange.Market{
		Symbol: c.name, BaseAsset: base, QuoteAsset: "USDT", MinNotional: decimal.New(5, 0),
		TickSize: decimal.FromFloat(tick), StepSize: decimal.New(1, int(math.Ceil(math.Log10(price)))),
	}})
	m.apply(record.Boundary{
		Time: m.now, Symbol: c.name, Why: "new symbol", Revision: 1, InputNames: []string{"range", "volume", "clock"},
		Model: record.Model{Name: "made-up", Kernel: "matern32", Window: 2000, Inducing: 64, RefitEvery: 100, RefitLag: 20},
	})
	m.report(c, exchange.StateLoading, "")
	return c
}

func (m *market) report(c *coin, state exchange.State, detail string) {
	c.state = state
	m.apply(record.Status{Time: m.now, Status: exchange.Status{Symbol: c.name, State: state, Detail: detail}})
}

// run closes some bars of every coin.
func (m *market) run(bars int, phase record.Phase) {
	for range bars {
		open := m.now
		m.now = m.now.Add(time.Minute)
		var closing engine.Close
		for _, c := range m.coins {
			if phase == record.PhaseLive && c.state == exchange.StateLoading {
				m.report(c, exchange.StateLive, "")
			}
			closing.Bars = append(closing.Bars, m.closeBar(c, open, phase))
		}
		m.pending = append(m.pending, m.books.StepClose(closing)...)
		m.offerQuotes()
	}
	m.commit()
}

func (m *market) closeBar(c *coin, open exchange.Time, phase record.Phase) engine.ClosedBar {
	age := int(open.Sub(epoch) / time.Minute % 100)
	if age == 20 {
		m.apply(madeUpFit(c.name, open))
	}
	var made engine.ModelOutput
	move, miss := 0.0, m.random.NormFloat64()
	if m.random.IntN(150) == 0 {
		miss = 3.4
	}
	if f := c.forecast; f != nil {
		move = f.Mean + miss*f.Sigma
		mark := func(loss float64) calibration.Mark {
			return calibration.Mark{Miss: miss, LogScore: -loss, Pinball: loss}
		}
		made.Outcome = &record.Outcome{Time: f.Time, Symbol: c.name, Phase: f.Phase, Score: calibration.Score{
			Return: move, Mean: f.Mean, Regime: calibration.Regime(age % 3), Model: mark(m.random.Float64()), Uncorrected: mark(0.51), Baseline: mark(0.52),
			Ahead: []calibration.AheadMark{{Bars: 15, Outside: mark(0).Outside()}},
		}}
	}
	onTick := func(price float64) float64 { return max(math.Round(price/c.tick), 1) / math.Round(1/c.tick) }
	bar := exchange.Bar{OpenTime: open, Open: c.price, Close: onTick(c.price * math.Exp(move)), Trades: 500}
	bar.High = onTick(max(bar.Open, bar.Close) * (1 + 0.001*m.random.Float64()))
	bar.Low = onTick(min(bar.Open, bar.Close) * (1 - 0.001*m.random.Float64()))
	bar.Volume = (1 + math.Abs(miss)) * 1e6 / c.price

	sigma := 0.002 + 0.001*math.Sin(float64(age)/16)
	mean := sigma * m.random.NormFloat64() * pick(m.random.IntN(6) == 0, 1.5, 0.05)
	c.price, c.forecast = bar.Close, &record.Forecast{Time: open, Symbol: c.name, Phase: phase, ModelAgeBars: age, Prediction: record.Prediction{
		Mean: mean, Sigma: sigma, ProbUp: calibration.Normal(mean / sigma), Bands: normalBands(mean, sigma),
		Ahead:     []record.Horizon{{Bars: 15, Bands: normalBands(mean, 4*sigma)}, {Bars: 60, Bands: normalBands(mean, 8*sigma)}},
		MeanError: sigma / 20, ScaleError: 0.04, Novelty: 0.05, Miscalibration: 0.2, Inputs: []float32{float32(miss), 0.25, -1.5},
	}}
	for _, bars := range []int{1, 60, 1440} {
		distances := record.Brownian
		for i := range distances {
			distances[i] *= sigma * math.Sqrt(float64(bars))
		}
		spread := record.NewSpread(bars, &distances, sigma/0.002*float64(len(c.name))/7)
		c.forecast.Outlook.Spreads = append(c.forecast.Outlook.Spreads, spread)
	}
	c.forecast.Outlook.Busy = record.Busy{InMinutes: 90, Minutes: 120, Ratio: record.RatioOf(1.3)}
	made.Forecast = c.forecast
	return engine.ClosedBar{Bar: record.Bar{Symbol: c.name, Phase: phase, Bar: bar}, ModelOutput: made}
}

func normalBands(mean, sigma float64) (bands record.Bands) {
	for i, k := range []float64{-3, -2, -1, 1, 2, 3} {
		bands[i] = mean + k*sigma
	}
	return bands
}

func madeUpFit(symbol string, at exchange.Time) record.Fit {
	part := record.FitPart{
		Name: "scale", Rows: 2000, Hyperparameters: []record.Named{{Name: "variance", Value: 0.12}, {Name: "noise", Value: 0.43}},
		Relevance: []record.Named{{Name: "range", Value: 0.6}, {Name: "volume", Value: 0.1}, {Name: "clock", Value: 0.3}},
	}
	return record.Fit{Time: at, Symbol: symbol, Seconds: 0.038, FitResult: record.FitResult{Evaluations: 16, Parts: []record.FitPart{part}}}
}

func (m *market) quote(c *coin) exchange.Quote {
	if c.state != exchange.StateLive {
		return exchange.Quote{}
	}
	return exchange.Quote{Time: m.now.Add(200 * time.Millisecond), Bid: c.price, Ask: c.price + c.tick}
}

func (m *market) offerQuotes() {
	for _, c := range m.coins {
		if quote := m.quote(c); quote.Valid() && m.books.WantsQuote(c.name) {
			m.apply(record.Quote{Symbol: c.name, Quote: quote})
		}
	}
}

func (m *market) LiveState() (session.LiveState, error) {
	p := session.LiveState{Seq: m.writer.Last(), Now: m.now.Add(19 * time.Second), Speed: 1, Tickers: map[string]session.Ticker{}}
	for _, c := range m.coins {
		p.Tickers[c.name] = session.Ticker{Ticker: exchange.Ticker{Quote: m.quote(c)}, State: c.state, Loaded: pick(c.state == exchange.StateLoading, 0.4, 1)}
	}
	return p, pick(m.ended, session.ErrEnded, nil)
}

func (m *market) Symbols() ([]string, error) {
	return []string{"BTCUSDT", "ETHBTC", "ETHFIUSDT", "ETHUSDT", "PEPEUSDT", "PERPUSDT", "WBETHUSDT"}, nil
}

func (m *market) Send(command record.Command) error {
	m.sent = append(m.sent, command)
	if command.Action == record.ActionWatch || command.Action == record.ActionUnwatch {
		return errors.New("the watchlist is fixed")
	}
	if command.Action == record.ActionAlert || command.Action == record.ActionDropAlert {
		alert := record.PriceAlert{Symbol: command.Symbol, Price: command.Ticket.Price, Reached: command.Action == record.ActionDropAlert}
		m.pending = append(m.pending, record.Event{Time: m.now, Kind: record.KindAlert, Cause: record.CauseAlertSet, Particulars: record.Particulars{Standing: []record.PriceAlert{alert}}})
		m.commit()
		return nil
	}
	command.Time = m.now
	for _, c := range m.coins {
		if quote := m.quote(c); c.name == command.Symbol && quote.Valid() {
			command.Time, command.Bid, command.Ask = quote.Time, quote.Bid, quote.Ask
		}
	}
	m.apply(command)
	m.offerQuotes()
	m.commit()
	return nil
}

// tradingDay has history, two symbols of very different prices, a gap, a note and an open ticket.
func tradingDay(tb testing.TB, warmUp int) *market {
	m := newMarket(tb)
	btc := m.list("BTC", 67_412.5, 0.01)
	m.run(warmUp, record.PhaseWarmUp)
	m.list("PEPE", 0.00001234, 0.00000001)
	m.run(20, record.PhaseWarmUp)
	m.run(15, record.PhaseLive)
	m.now = m.now.Add(5 * time.Minute)
	for _, c := range m.coins {
		c.forecast = nil
	}
	m.run(25, record.PhaseLive)
	must(tb, m.Send(record.Command{Action: record.ActionNote, Symbol: btc.name, Bar: m.now.Add(-time.Minute), Text: "突破 looks thin"}))
	must(tb, m.Send(record.Command{Action: record.ActionTicket, Symbol: btc.name, Ticket: risk.Ticket{
		Quantity: decimal.New(1, 2), Plan: risk.Plan{Hold: time.Hour, Stop: math.Round(0.97 * btc.price), Target: math.Round(1.03 * btc.price)},
	}}))
	m.run(6, record.PhaseLive)
	return m
}
