package engine

import (
	"slices"

	"gptui/journal/record"
	"gptui/risk"
)

// tellTurns emits an event where a live close turns trading wild or freezes it.
func (p *Portfolio) tellTurns(bars []ClosedBar) {
	stirred := false
	for i, s := range p.closing {
		stirred = stirred || bars[i].Phase == record.PhaseLive && risk.Stirs(s.recent, p.interval)
	}
	if !stirred {
		return
	}
	var market []risk.Activity
	for _, name := range p.Watched() {
		s := p.symbols[name]
		at := slices.Index(p.closing, s)
		closed := at >= 0 && bars[at].Phase == record.PhaseLive
		market = append(market, risk.Activity{Symbol: name, Recent: s.recent, NormalSigmas: s.normalSigmas, Closed: closed})
	}
	for _, turn := range risk.Turns(market, p.interval) {
		p.out = append(p.out, record.TurnEvent(turn, *p.symbols[turn.Symbol].last(), p.interval))
	}
}
