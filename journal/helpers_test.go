package journal

import (
	"database/sql"
	"math/rand/v2"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"gptui/exchange/decimal"
	"gptui/journal/record"

	"gptui/exchange"
	"gptui/risk"
	"gptui/risk/calibration"
)

var testHeader = record.Header{Name: "test", Venue: "sim", Mode: record.ModePaper, Simulated: true, Interval: exchange.Minute}

const testEpoch = exchange.Time(1_700_000_040_000)

// script makes up a session in the engine's order of records, with values of realistic size.
type script struct {
	random  *rand.Rand
	symbols []string
	rarity  int // one bar in this many has each occasional record
	bar     int
	side    map[string]risk.Side
}

func newScript(rarity int, symbols ...string) *script {
	return &script{random: rand.New(rand.NewPCG(1, 2)), symbols: symbols, rarity: rarity, side: map[string]risk.Side{}}
}

func (s *script) opening() []record.Record {
	records := []record.Record{record.Start{Time: testEpoch, Program: "test", RulesRevision: 2}, record.Event{Time: testEpoch, Kind: record.KindStart}}
	for _, symbol := range s.symbols {
		s.side[symbol] = risk.Flat
		records = append(records, record.Listing{Market: exchange.Market{Symbol: symbol}, Watched: true}, record.Boundary{Symbol: symbol})
	}
	return append(records, record.Equity{Book: risk.Main}, record.Equity{Book: risk.Eager})
}

func (s *script) bars(count int) (records []record.Record) {
	for range count {
		for _, symbol := range s.symbols {
			records = append(records, s.step(symbol)...)
		}
		s.bar++
	}
	return records
}

func (s *script) rare() bool      { return s.random.IntN(s.rarity) == 0 }
func (s *script) number() float64 { return s.random.NormFloat64() / 1000 }

func (s *script) bands() record.Bands {
	return record.Bands{s.number(), s.number(), s.number(), s.number(), s.number(), s.number()}
}

func (s *script) step(symbol string) []record.Record {
	now, price, phase := testEpoch+exchange.Minute.Span(s.bar), 100+s.random.Float64(), record.PhaseLive
	if s.bar < 10 {
		phase = record.PhaseWarmUp
	}
	records := []record.Record{record.Bar{Symbol: symbol, Phase: phase, Bar: exchange.Bar{
		OpenTime: now, Open: price, High: price + 1, Low: price - 1, Close: price, Volume: price, TakerBuyVolume: price / 2, Trades: 900,
	}}}
	if !s.rare() {
		records = append(records, s.modelled(symbol, now, phase)...)
	}
	book := []string{risk.Main, risk.Eager}[s.random.IntN(2)]
	for _, occasional := range []record.Record{
		record.Fill{Time: now, Book: book, Symbol: symbol}, record.Position{Time: now, Book: book, Symbol: symbol},
		record.Equity{Time: now, Book: book}, record.Tally{Time: now, Symbol: symbol},
		record.Event{Time: now, Kind: record.KindMiss, Symbol: symbol}, record.Event{Time: now, Kind: record.KindNote, Symbol: symbol},
		record.Fit{Time: now, Symbol: symbol, FitResult: record.FitResult{Parameters: []byte{1, 2}}}, record.Checkpoint{Time: now, Symbol: symbol, State: []byte{3}},
		record.Status{Time: now, Status: exchange.Status{Symbol: symbol, State: exchange.StateLive}}, record.Quote{Symbol: symbol}, record.Command{Action: record.ActionHalt},
	} {
		if s.rare() {
			records = append(records, occasional)
		}
	}
	return records
}

func (s *script) modelled(symbol string, now exchange.Time, phase record.Phase) []record.Record {
	if s.rare() {
		s.side[symbol] = sides[s.random.IntN(len(sides))]
	}
	inputs := make([]float32, 16)
	for i := range inputs {
		inputs[i] = float32(s.random.NormFloat64())
	}
	mark := calibration.Mark{Miss: s.number(), LogScore: s.number(), Pinball: s.number()}
	gate := risk.Gate{Limits: risk.DefaultLimits(), Costs: risk.DefaultCosts(), Policy: risk.DefaultPolicy(risk.Main)}
	return []record.Record{
		record.Outcome{Time: now - exchange.Minute.Span(1), Symbol: symbol, Phase: phase, Score: calibration.Score{
			Return: s.number(), Mean: s.number(), Model: mark, Uncorrected: mark, Baseline: mark,
			Ahead: []calibration.AheadMark{{Bars: 15}, {Bars: 60, Outside: 1}},
		}},
		record.Forecast{Time: now, Symbol: symbol, Phase: phase, ModelAgeBars: 12, Prediction: record.Prediction{
			Mean: s.number(), Sigma: s.number(), ProbUp: s.number(), Bands: s.bands(), Uncorrected: s.bands(), Baseline: s.bands(),
			Ahead:     []record.Horizon{{Bars: 15, Bands: s.bands()}, {Bars: 60, Bands: s.bands()}},
			MeanError: s.number(), ScaleError: s.number(), Novelty: s.number(), Miscalibration: s.number(), Inputs: inputs,
		}},
		record.Decision{
			Time: now, Symbol: symbol, Side: s.side[symbol], Reason: risk.RuleCost,
			Checks: gate.Checks(risk.Facts{Mean: s.number(), Sigma: 0.001, Novelty: s.number(), Miscalibration: s.number()}),
			Size: risk.Size{Share: s.number(), Quantity: decimal.New(2076, 5), Cap: risk.CapConfidence, Bounds: []risk.Bound{
				{Cap: risk.CapConfidence, Share: s.number()}, {Cap: risk.CapLeverage, Share: 1},
				{Cap: risk.CapTail, Share: s.number()}, {Cap: risk.CapVolume, Share: s.number()},
			}},
		},
	}
}

// session is a short session of two symbols with plenty of every record.
func session(bars int) []record.Record {
	s := newScript(4, "BBB", "AAA")
	return append(s.opening(), s.bars(bars)...)
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func created(tb testing.TB) (*Writer, string) {
	tb.Helper()
	path := filepath.Join(tb.TempDir(), "test.db")
	w, err := Create(path, testHeader)
	must(tb, err)
	tb.Cleanup(func() { w.Close() })
	return w, path
}

// written returns the path of a closed journal of these records.
func written(tb testing.TB, records ...record.Record) string {
	tb.Helper()
	w, path := created(tb)
	must(tb, w.Append(records...))
	must(tb, w.Close())
	return path
}

func opened(tb testing.TB, path string) *Reader {
	tb.Helper()
	r, err := Open(path)
	must(tb, err)
	tb.Cleanup(func() { r.Close() })
	return r
}

func collect(tb testing.TB, r *Reader, after, through Seq, filter Filter) (entries []Entry) {
	tb.Helper()
	for entry, err := range r.Range(after, through, filter) {
		must(tb, err)
		entries = append(entries, entry)
	}
	return entries
}

func numbered(records []record.Record) (entries []Entry) {
	for i, rec := range records {
		entries = append(entries, Entry{Seq(i + 1), rec})
	}
	return entries
}

func same[T any](tb testing.TB, what string, got, want T) {
	tb.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		tb.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

// execute runs SQL on a journal, as its owner might with sqlite3.
func execute(tb testing.TB, path, statements string) {
	tb.Helper()
	db, err := sql.Open("sqlite", path)
	must(tb, err)
	defer db.Close()
	_, err = db.Exec(statements)
	must(tb, err)
}
