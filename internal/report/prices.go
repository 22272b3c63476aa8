package report

import "gptui/exchange"

// maxPricePoints bounds what is kept of one symbol's prices.
const maxPricePoints = 1024

// PricePoint sums up a run of bars.
type PricePoint struct {
	Time  exchange.Time `json:"time_ms"` // of the last close
	Low   float64       `json:"low"`
	High  float64       `json:"high"`
	Close float64       `json:"close"`
}

func (p PricePoint) then(next PricePoint) PricePoint {
	next.Low, next.High = min(p.Low, next.Low), max(p.High, next.High)
	return next
}

// prices outlines a symbol's bars for a chart. Whenever there would be too many points, neighbours merge.
type prices struct {
	points          []PricePoint
	bars, doublings int
	splits          splits
}

// splits are a symbol's changes of units.
type splits []split

type split struct {
	at        exchange.Time
	newPerOld float64
}

// inLatestUnits converts a price that was told in the units of some moment.
func (all splits) inLatestUnits(price float64, told exchange.Time) float64 {
	for _, s := range all {
		if told < s.at {
			price /= s.newPerOld
		}
	}
	return price
}

// split puts the prices so far into new units.
func (p *prices) split(at exchange.Time, newPerOld float64) {
	for i, was := range p.points {
		p.points[i] = PricePoint{was.Time, was.Low / newPerOld, was.High / newPerOld, was.Close / newPerOld}
	}
	p.splits = append(p.splits, split{at, newPerOld})
}

func (p *prices) add(next PricePoint) {
	if p.bars>>p.doublings == maxPricePoints {
		for i := range maxPricePoints / 2 {
			p.points[i] = p.points[2*i].then(p.points[2*i+1])
		}
		p.points = p.points[:maxPricePoints/2]
		p.doublings++
	}
	if at := p.bars >> p.doublings; at < len(p.points) {
		p.points[at] = p.points[at].then(next)
	} else {
		p.points = append(p.points, next)
	}
	p.bars++
}
