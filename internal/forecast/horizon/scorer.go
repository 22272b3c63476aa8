package horizon

import (
	"math"
	"math/rand/v2"

	"gptui/exchange"
	"gptui/features"
	"gptui/internal/forecast/archive"
	"gptui/journal/record"
	"gptui/risk/calibration"
)

// scorer follows forecasts as they were shown, and marks each when it ends.
type scorer struct {
	interval exchange.Interval
	ladder   []int
	state    struct {
		Clock clock
		Close float64
	}
	rungs []scoredRung
	// ahead has a ring for each of calibration.Horizons, with a place for each of its bars.
	ahead [len(calibration.Horizons)][]openBands
}

type scoredRung struct {
	Open   [maxOpen]openPath
	Health calibration.PathHealth
}

// openBands is a forecast of where the price will end.
type openBands struct {
	Start float64 // 0 if there is none
	Bands record.Bands
}

// openPath is a forecast of a path, and a trial race between a stop and a target on it.
type openPath struct {
	Excursion   excursion
	Bands       record.Bands
	Lows, Highs [3]float64
	// Floor and Ceiling are the race's two prices. The stop is the floor if it is Long.
	Floor, Ceiling           float64
	Long, Decided, StopFirst bool
	StopPercent              uint8
}

func newScorer(interval exchange.Interval, ladder []int) scorer {
	s := scorer{interval: interval, ladder: ladder, rungs: make([]scoredRung, len(ladder))}
	for i, bars := range calibration.Horizons {
		s.ahead[i] = make([]openBands, bars)
	}
	return s
}

func (s *scorer) unreliable(rung int) bool { return s.rungs[rung].Health.Failed() }

// score marks the forecasts that end with a move. A price stands for all those that round
// to it, and the draw picks one of them.
func (s *scorer) score(m *features.Move, draw float64, score *calibration.Score) {
	missing, jitter := s.state.Clock.next(m, s.interval), (draw-0.5)*m.Tick
	s.state.Close = m.Close
	if score == nil {
		score = &calibration.Score{}
	}
	for _, ring := range s.ahead {
		if missing > 0 {
			clear(ring)
		}
		if f := &ring[s.state.Clock.Bars%int64(len(ring))]; f.Start > 0 {
			mark := calibration.AheadMark{Bars: len(ring), Outside: outside(&f.Bands, logRatio(m.Close, f.Start)+jitter)}
			score.Ahead, f.Start = append(score.Ahead, mark), 0
		}
	}
	for rung := range s.rungs {
		r := &s.rungs[rung]
		for i := range r.Open {
			p := &r.Open[i]
			if p.Excursion.BarsLeft == 0 {
				continue
			}
			p.race(&m.Bar)
			if p.Excursion.add(&m.Bar, missing) {
				mark := p.mark(m.Close, jitter)
				mark.Bars, mark.Rung = uint32(s.ladder[rung]), uint8(rung)
				r.Health.Add(mark)
				score.Paths = append(score.Paths, mark)
			}
		}
	}
}

// outside is the widest band that a return left.
func outside(bands *record.Bands, logReturn float64) (k int) {
	for k < 3 && (logReturn < bands.Lo(k+1) || logReturn > bands.Hi(k+1)) {
		k++
	}
	return k
}

// race takes a bar that holds both prices to have gone first to the side away from its close.
func (p *openPath) race(bar *exchange.Bar) {
	fell, rose := bar.Low <= p.Floor, bar.High >= p.Ceiling
	if p.Decided || !fell && !rose {
		return
	}
	if fell && rose {
		fell = bar.Close >= bar.Open
	}
	p.Decided, p.StopFirst = true, fell == p.Long
}

func (p *openPath) mark(end, jitter float64) calibration.PathMark {
	went := p.Excursion.reached(end)
	rise, fall, climb := went[3], went[6], went[9]
	mark := calibration.PathMark{Outside: uint8(outside(&p.Bands, rise+jitter)), StopPercent: p.StopPercent, StopFirst: p.StopFirst}
	for k := range p.Lows {
		if -fall < p.Lows[k] {
			mark.Lows++
		}
		if climb > p.Highs[k] {
			mark.Highs++
		}
	}
	return mark
}

// follow fills in f.Ahead, and opens those of f's horizons that are due to be scored.
func (s *scorer) follow(f *record.Prediction) {
	clock := &s.state.Clock
	for _, ring := range s.ahead {
		bands := f.BandsAhead(len(ring))
		f.Ahead = append(f.Ahead, record.Horizon{Bars: len(ring), Bands: bands})
		ring[clock.Bars%int64(len(ring))] = openBands{s.state.Close, bands}
	}
	for rung, bars := range s.ladder {
		at, followed := clock.place(calibration.Stride(bars))
		if !followed {
			continue
		}
		path, p := f.Over(bars), &s.rungs[rung].Open[at]
		*p = openPath{Excursion: newExcursion(s.state.Close, bars), Bands: path.Bands, Lows: path.Lows, Highs: path.Highs, Decided: bars == 1}
		if !p.Decided {
			p.startRace(&path, rand.NewPCG(uint64(clock.End), uint64(bars)).Uint64())
		}
	}
}

// The levels of a trial race lie between these numbers of sigmas from the close.
const nearestLevel, furthestLevel = 0.1, 2.5

// startRace draws the side and the two distances from random bits. Near levels are the likelier.
func (p *openPath) startRace(path *record.Path, bits uint64) {
	distance := func(random uint16) float64 {
		share := float64(random) / math.MaxUint16
		return path.Sigma * (nearestLevel + (furthestLevel-nearestLevel)*share*share)
	}
	stop, target := -distance(uint16(bits)), distance(uint16(bits>>16))
	p.Floor, p.Ceiling = p.Excursion.Start*math.Exp(stop), p.Excursion.Start*math.Exp(target)
	p.Long = bits>>63 == 0
	if !p.Long {
		stop, target = target, stop
	}
	p.StopPercent = uint8(math.Round(100 * path.Race(stop, target).StopFirst))
}

func (s *scorer) persist(a *archive.Archive) {
	a.Values(&s.state, s.rungs)
	for _, ring := range s.ahead {
		a.Values(ring)
	}
}
