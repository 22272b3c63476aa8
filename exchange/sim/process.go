// Package sim is a local exchange: a seeded synthetic market, and a server that plays it or recorded
// bars in any venue's protocol, at any speed and with faults on demand.
package sim

import (
	"cmp"
	"hash/fnv"
	"math"
	"math/rand/v2"

	"gptui/exchange"
)

// Process describes a synthetic market. A bar's log return is Mean + Sigma·e, where e
// is fat-tailed with unit variance, log Sigma wanders, and
//
//	Mean = c·Sigma·tanh(2r/Sigma)·sign(s) − Pull·log(price/first price).
//
// r is the last bar's return, and s its log volume less the exponential average (span 20)
// of the log volumes before it. The zero Process has 1m bars and no edge.
type Process struct {
	Seed     uint64
	Interval exchange.Interval // zero means a minute
	// Sigma is a typical bar's standard deviation. Zero means 6 bp times the root of its minutes.
	Sigma float64
	// Edge is the share of the returns' variance that the planted mean explains, up to
	// MaxEdge: the R² of a perfect forecaster. It sets c.
	Edge float64
	// Pull draws the price back to where it began. It adds about Pull/2 to the R².
	Pull float64
}

// MaxEdge is the largest Process.Edge.
const MaxEdge = 0.5

// Demo is a market whose planted mean exceeds a 22 bp round trip on about half of
// its bars, and whose price stays near where it began.
func Demo(seed uint64) Process {
	return Process{Seed: seed, Interval: exchange.Minute, Sigma: 0.0045, Edge: 0.25, Pull: 0.002}
}

// Truth is the mean and standard deviation that a bar's log return was drawn with.
type Truth struct{ Mean, Sigma float64 }

// Series generates n bars of symbol, starting with the one that holds from.
func (p Process) Series(symbol string, from exchange.Time, n int) (exchange.Series, []Truth) {
	generator := p.Generator(symbol, from)
	bars, truths := make([]exchange.Bar, n), make([]Truth, n)
	for i := range bars {
		bars[i], truths[i] = generator.Next()
	}
	return exchange.Series{Symbol: symbol, Interval: generator.process.Interval, Bars: bars}, truths
}

func (p Process) withDefaults() Process {
	p.Interval = cmp.Or(p.Interval, exchange.Minute)
	p.Sigma = cmp.Or(p.Sigma, 0.0006*math.Sqrt(p.Interval.Duration().Minutes()))
	return p
}

// gain is the c that gives p.Edge, from R² = c²g/(1+c²g). The mean square g of the tanh
// has no closed form; the line below fits it, and a test holds the R² to the one asked for.
func (p Process) gain() float64 {
	g := 0.6 + 0.33*p.Edge
	return math.Sqrt(p.Edge / (1 - p.Edge) / g)
}

// The dynamics, per bar. Log volatility is the sum of a fast and a slow autoregression.
const (
	fastMemory, fastShock = 0.94, 0.07
	slowMemory, slowShock = 0.998, 0.015
	activitySpread        = 0.7 // of a bar's log variance around Sigma², which fattens the tails
	volumeSpread          = 0.35
	volumeSpan            = 20
	turnoverPerMinute     = 2e6 // in the quote asset
	typicalTrade          = 800 // in the quote asset
)

// Generator yields one symbol's bars without end. A copy continues independently.
type Generator struct {
	process    Process
	symbol     string
	source     rand.PCG
	gain       float64
	firstPrice float64
	grid       grid

	openTime      exchange.Time
	price         float64
	fast, slow    float64
	lastReturn    float64
	surprise      float64
	meanLogVolume float64
}

// Generator starts symbol at the bar that holds from. Prices do not depend on from.
func (p Process) Generator(symbol string, from exchange.Time) *Generator {
	p = p.withDefaults()
	price := firstPrice(symbol)
	g := &Generator{
		process: p, symbol: symbol, source: *rand.NewPCG(p.Seed, hashOf(symbol)), gain: p.gain(),
		firstPrice: price, grid: gridFor(price), openTime: p.Interval.Floor(from), price: price,
	}
	g.meanLogVolume = math.Log(g.typicalVolume())
	return g
}

// Next returns the next bar and the distribution that it came from.
func (g *Generator) Next() (exchange.Bar, Truth) {
	random := rand.New(&g.source)
	level := math.Exp(g.fast + g.slow)
	sigma := g.process.Sigma * level
	mean := g.gain*sigma*math.Tanh(2*g.lastReturn/sigma)*math.Copysign(1, g.surprise) -
		g.process.Pull*math.Log(g.price/g.firstPrice)

	// Within the bar the price is a Brownian motion whose variance has mean sigma².
	burst, shock := random.NormFloat64(), random.NormFloat64()
	activity := math.Exp((activitySpread*burst - activitySpread*activitySpread/2) / 2)
	move := mean + sigma*activity*shock
	// reach draws the distance from the middle of the bar's body to one of its extremes.
	reach := func() float64 {
		return math.Sqrt(move*move+2*sigma*sigma*activity*activity*random.ExpFloat64()) / 2
	}
	bar := exchange.Bar{OpenTime: g.openTime, Open: g.price, Close: g.grid.price(g.price * math.Exp(move))}
	bar.High = max(bar.Open, bar.Close, g.grid.price(g.price*math.Exp(move/2+reach())))
	bar.Low = min(bar.Open, bar.Close, g.grid.price(g.price*math.Exp(move/2-reach())))

	volume := g.typicalVolume() * level * activity * math.Exp(volumeSpread*random.NormFloat64())
	takerShare := 0.5 + 0.4*math.Tanh(0.4*shock+0.3*random.NormFloat64())
	bar.Volume, bar.TakerBuyVolume = g.grid.quantity(volume), g.grid.quantity(volume*takerShare)
	bar.Trades = 1 + int64(volume*g.firstPrice/typicalTrade*math.Exp(0.2*random.NormFloat64()))

	g.openTime += g.process.Interval.Span(1)
	g.price, g.lastReturn = bar.Close, math.Log(bar.Close/bar.Open)
	g.surprise = math.Log(bar.Volume) - g.meanLogVolume
	g.meanLogVolume += g.surprise * 2 / (volumeSpan + 1)
	// A busy bar raises the volatility that follows it.
	g.fast = fastMemory*g.fast + fastShock*(0.8*burst+0.6*random.NormFloat64())
	g.slow = slowMemory*g.slow + slowShock*random.NormFloat64()
	return bar, Truth{Mean: mean, Sigma: sigma}
}

func (g *Generator) typicalVolume() float64 {
	return turnoverPerMinute * g.process.Interval.Duration().Minutes() / g.firstPrice
}

// firstPrice is a familiar price for a familiar symbol, and otherwise one from 1 to 1,000.
func firstPrice(symbol string) float64 {
	familiar := map[string]float64{"BTCUSDT": 65000, "ETHUSDT": 3200, "BNBUSDT": 600, "SOLUSDT": 150, "XRPUSDT": 0.6}
	return cmp.Or(familiar[symbol], float64(1+hashOf(symbol)%1000))
}

func hashOf(s string) uint64 {
	hash := fnv.New64a()
	hash.Write([]byte(s))
	return hash.Sum64()
}
