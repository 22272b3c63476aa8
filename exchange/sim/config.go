package sim

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"time"

	"gptui/exchange"
	"gptui/exchange/internal/simwire"
)

// Config says what a Server plays. The zero Config is a synthetic market in real time.
type Config struct {
	// Venue names the exchange whose protocol is spoken. Empty means binance.
	Venue string
	// Process and Symbols describe the synthetic market. No Symbols means DefaultSymbols.
	Process Process
	Symbols []string
	// Recorded is played in place of the synthetic market. Its series share one interval.
	Recorded []exchange.Series
	// Start is the exchange's time when the Server is made. Zero leaves HistoryBars in
	// the past, or half of a recording that is no longer than that.
	Start exchange.Time
	// Speed is exchange seconds per wall-clock second. Zero means 1.
	Speed float64
	// Funding is played for a perpetual's symbol in place of invented rates.
	Funding map[string][]exchange.Funding
	// RateLimit, if set, replaces the weight that the venue allows.
	RateLimit int
	// TLS serves HTTPS, with HTTP/2, under a certificate of the Server's own.
	TLS bool
}

// HistoryBars is how many bars precede the default start.
const HistoryBars = 12000

// DefaultSymbols is what a synthetic market lists unless told otherwise.
func DefaultSymbols() []string {
	return []string{"BTCUSDT", "ETHUSDT", "SOLUSDT", "BNBUSDT", "XRPUSDT"}
}

const (
	// syntheticStart, Monday 2026-01-05, anchors synthetic bars in time, so that a market
	// is the same whenever its clock is started.
	syntheticStart = exchange.Time(1767571200000)
	// maxSkippedBars bounds the bars that must be generated to reach Config.Start.
	maxSkippedBars = 2_000_000
	shortestBar    = time.Millisecond // of wall-clock time
)

// programme is a checked Config.
type programme struct {
	dialect  *dialect
	venue    exchange.Venue
	interval exchange.Interval
	markets  []*market
	// The clock starts at start, which lies from first to last.
	first, start, last exchange.Time
}

func (c Config) programme() (programme, error) {
	build := c.synthetic
	if len(c.Recorded) > 0 {
		build = c.recorded
	}
	p, err := build()
	if err != nil {
		return p, err
	}
	p.start = cmp.Or(c.Start, p.start)
	p.venue.Simulated, p.venue.Speed = true, cmp.Or(c.Speed, 1)
	if _, err := exchange.ParseInterval(p.interval.String()); err != nil {
		return p, err
	}
	if err := p.checkSpeed(p.venue.Speed); err != nil {
		return p, err
	}
	if err := p.speak(c); err != nil {
		return p, err
	}
	if p.start < p.first || p.start >= p.last {
		return p, fmt.Errorf("start %v is outside the bars: use a time from %v to before %v", p.start, p.first, p.last)
	}
	return p, nil
}

const defaultDialect = "binance"

// speak lists the markets on the venue that c names.
func (p *programme) speak(c Config) (err error) {
	if p.dialect, err = dialectNamed(cmp.Or(c.Venue, defaultDialect)); err != nil {
		return err
	}
	d := p.dialect
	d.weight = cmp.Or(c.RateLimit, d.weight)
	if d.name != defaultDialect {
		p.venue.Name += "-" + d.name
		if p.interval < exchange.Minute {
			return fmt.Errorf("%s has no %v bars", d.name, p.interval)
		}
	}
	if len(c.Funding) > 0 && d.fundingEvery == 0 {
		return fmt.Errorf("%s is a spot market, which has no funding", d.name)
	}
	for _, m := range p.markets {
		guess := exchange.GuessMarket(m.symbol)
		m.base, m.quoteAsset, m.funding = cmp.Or(guess.BaseAsset, m.symbol), cmp.Or(guess.QuoteAsset, d.quote), c.Funding[m.symbol]
		if d.oneQuote {
			m.quoteAsset = d.quote
		}
		m.ids = d.ids(m)
	}
	return nil
}

// MaxSpeed is the fastest that the clock may run.
func (p programme) MaxSpeed() float64 {
	return min(float64(p.interval.Duration()/shortestBar), simwire.MaxSpeed)
}

func (p programme) checkSpeed(speed float64) error {
	if !(speed >= 1 && speed <= p.MaxSpeed()) {
		return fmt.Errorf("speed %v is out of range: use 1 to %.0f for %v bars", speed, p.MaxSpeed(), p.interval)
	}
	return nil
}

func (c Config) synthetic() (programme, error) {
	process := c.Process.withDefaults()
	if !(process.Edge >= 0 && process.Edge <= MaxEdge) {
		return programme{}, fmt.Errorf("edge %v is out of range: use 0 to %v", process.Edge, MaxEdge)
	}
	interval := process.Interval
	p := programme{
		interval: interval,
		first:    interval.Floor(max(syntheticStart-interval.Span(HistoryBars), exchange.Week.Span(1))),
		start:    syntheticStart,
		last:     syntheticStart + interval.Span(maxSkippedBars),
	}
	p.venue.Name = venueName(sha256.Sum256(fmt.Appendf(nil, "%+v", process)))
	p.venue.Notice = "synthetic prices, no edge"
	if process.Edge > 0 {
		p.venue.Notice = "synthetic prices, planted edge"
	}
	if len(c.Symbols) == 0 {
		c.Symbols = DefaultSymbols()
	}
	for _, symbol := range c.Symbols {
		if symbol == "" {
			return p, errors.New("a symbol is empty")
		}
		g := process.Generator(symbol, p.first)
		p.markets = append(p.markets, &market{symbol: symbol, interval: interval, grid: g.grid, ends: endOfTime, tape: newSyntheticTape(g), eras: erasBefore(g)})
	}
	return p, nil
}

func (c Config) recorded() (programme, error) {
	p := programme{interval: c.Recorded[0].Interval, first: endOfTime}
	var digest [sha256.Size]byte
	for _, series := range c.Recorded {
		bars := series.Bars
		if len(bars) == 0 || series.Symbol == "" {
			return p, errors.New("a recording needs a symbol and at least one bar")
		}
		if series.Interval != p.interval {
			return p, fmt.Errorf("%s has %v bars and %s has %v: play one interval at a time", c.Recorded[0].Symbol, p.interval, series.Symbol, series.Interval)
		}
		ends := bars[len(bars)-1].OpenTime + p.interval.Span(1)
		p.markets = append(p.markets, &market{symbol: series.Symbol, interval: p.interval, grid: gridOf(bars), ends: ends, tape: recordedTape(bars)})
		history := HistoryBars
		if len(bars) <= history {
			history = len(bars) / 2
		}
		p.first, p.start, p.last = min(p.first, bars[0].OpenTime), max(p.start, bars[history].OpenTime), max(p.last, ends)
		// Summing the digests makes the name independent of the order of the series.
		for i, b := range digestOf(series) {
			digest[i] += b
		}
	}
	p.venue.Name, p.venue.Notice = venueName(digest), "recorded prices"
	return p, nil
}

func digestOf(series exchange.Series) [sha256.Size]byte {
	data := []byte(series.Symbol)
	for _, bar := range series.Bars {
		data = binary.LittleEndian.AppendUint64(data, uint64(bar.OpenTime))
		data = binary.LittleEndian.AppendUint64(data, math.Float64bits(bar.Close))
	}
	return sha256.Sum256(data)
}

func venueName(digest [sha256.Size]byte) string { return fmt.Sprintf("sim-%x", digest[:5]) }
