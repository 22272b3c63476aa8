package sim

import (
	"math"
	"math/rand/v2"
	"sort"
	"time"

	"gptui/exchange"
)

const (
	// markPremium keeps the mark price apart from the last one, so that taking one for the other shows.
	markPremium = 1e-4
	// stampLag is how far a settlement's stamp, and its publication, trail the hour.
	stampLag = 2 * time.Millisecond
)

func (m *market) markOf(price float64) float64 { return m.grid.price(price * (1 + markPremium)) }

// Funded returns the settlements of symbol at or after from, up to now: exactly what a feed should
// have delivered. A spot market has none.
func (s *Server) Funded(symbol string, from exchange.Time) []exchange.Funding {
	m := s.market(symbol)
	if m == nil {
		return nil
	}
	return s.settlements(m, from, s.Now(), math.MaxInt)
}

// published is settlements as REST has them, between two stamps.
func (s *Server) published(m *market, from, to exchange.Time, limit int) []exchange.Funding {
	return s.settlements(m, from.Add(-stampLag), min(to, s.historyTime()).Add(-stampLag), limit)
}

// settlements returns the first limit from from to to, inclusive.
func (s *Server) settlements(m *market, from, to exchange.Time, limit int) (settled []exchange.Funding) {
	if s.dialect.fundingEvery == 0 {
		return nil
	}
	for f := s.nextFunding(m, max(from, m.earliest())-1); f.Time <= min(to, m.ends) && len(settled) < limit; f = s.nextFunding(m, f.Time) {
		hour := f.Time - exchange.Hour.Span(1)
		if rows := m.rows(exchange.Hour, hour, hour, 1, f.Time); f.Mark == 0 && len(rows) > 0 {
			if f.Mark = rows[0].Close; !s.dialect.fundsAtLastPrice {
				f.Mark = m.markOf(f.Mark)
			}
		}
		settled = append(settled, f)
	}
	return settled
}

// nextFunding is the first settlement after t. One that was not recorded has no price yet, and a
// rate of about 1 bp in eight hours that is negative one time in five.
func (s *Server) nextFunding(m *market, t exchange.Time) exchange.Funding {
	if m.funding != nil {
		if at := sort.Search(len(m.funding), func(i int) bool { return m.funding[i].Time > t }); at < len(m.funding) {
			return m.funding[at]
		}
		return exchange.Funding{Time: endOfTime + 1}
	}
	every := s.dialect.fundingEvery
	due := every.Floor(t) + every.Span(1)
	random := rand.New(rand.NewPCG(uint64(due), hashOf(m.symbol)))
	rate := (1e-4 + 1.2e-4*random.NormFloat64()) * every.Duration().Hours() / 8
	return exchange.Funding{Time: due, Rate: math.Round(rate*1e8) / 1e8}
}
