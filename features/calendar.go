package features

import "gptui/exchange"

const (
	// maxCycleBars is the longest cycle that has a slot for each of its bars.
	maxCycleBars = 1440
	// maxSlots is enough for the cycles of any interval.
	maxSlots = 2048
	// maxExcess bounds one bar's say in its slot, in log size.
	maxExcess = 2
	// The half-life of a slot and the weight of its prior of no excess, in cycles.
	sharpMemory, sharpPrior = 100, 15
	broadMemory, broadPrior = 30, 5
)

var sharpRate, pastRate = Rate(10), Rate(5)

// cycle is a period of time cut into slots, each of which learns how large its moves run.
type cycle struct {
	period, width exchange.Time
	first         int     // of its slots in seasons.Slots
	rate, prior   float64 // per bar in the slot; the prior is so many bars of no excess
}

// calendar learns the patterns of the clock. The sharp ones, such as the burst at the top of
// the hour, set a bar against the few before it; the broad ones set it against the last days.
// In each group a cycle learns what the shorter ones left unexplained.
type calendar struct {
	step         exchange.Time
	sharp, broad []cycle
	broadRate    float64
}

// seasons is what a calendar has learned.
type seasons struct {
	Slots        [maxSlots]struct{ Sum, Weight float32 }
	Sharp, Broad Average // of log size
	Past         Average // of the broad pattern
}

func newCalendar(interval exchange.Interval) calendar {
	c := calendar{step: interval.Span(1), broadRate: Rate(max(24, float64(exchange.Day)/float64(interval)))}
	slots := 0
	add := func(to *[]cycle, period, width exchange.Interval, memoryCycles, priorCycles float64) {
		count, bars := int((period+width-1)/width), float64(width)/float64(interval)
		if period > width && slots+count <= maxSlots {
			*to = append(*to, cycle{period.Span(1), width.Span(1), slots, Rate(memoryCycles * bars), priorCycles * bars})
			slots += count
		}
	}
	add(&c.broad, exchange.Day, max(interval, 15*exchange.Minute), broadMemory, broadPrior)
	add(&c.broad, exchange.Week, max(interval, exchange.Hour), broadMemory, broadPrior)
	for _, period := range []exchange.Interval{exchange.Minute, 5 * exchange.Minute, 15 * exchange.Minute, exchange.Hour, exchange.Day, exchange.Week} {
		if period <= maxCycleBars*interval {
			add(&c.sharp, period, interval, sharpMemory, sharpPrior)
		}
	}
	return c
}

// next learns from the log size of the bar that opened at t. It returns the sharp and broad
// patterns for the bar after it, and the broad pattern's average over the last few bars.
func (c calendar) next(s *seasons, t exchange.Time, logSize float64) (sharp, broad, past float64) {
	s.Past.Add(s.pattern(c.broad, t), pastRate)
	if s.Sharp.Weight > 0 {
		s.learn(c.sharp, t, logSize-s.Sharp.Mean)
		s.learn(c.broad, t, logSize-s.Broad.Mean)
	}
	s.Sharp.Add(logSize, sharpRate)
	s.Broad.Add(logSize, c.broadRate)
	return s.pattern(c.sharp, t+c.step), s.pattern(c.broad, t+c.step), s.Past.Mean
}

func (c cycle) slot(t exchange.Time) int {
	return c.first + int((t%c.period+c.period)%c.period/c.width)
}

func (s *seasons) effect(c cycle, t exchange.Time) float64 {
	slot := s.Slots[c.slot(t)]
	return float64(slot.Sum) / (float64(slot.Weight) + c.prior)
}

func (s *seasons) pattern(cycles []cycle, t exchange.Time) (sum float64) {
	for _, c := range cycles {
		sum += s.effect(c, t)
	}
	return sum
}

func (s *seasons) learn(cycles []cycle, t exchange.Time, excess float64) {
	excess = Clamp(excess, maxExcess)
	for _, c := range cycles {
		slot, keep := &s.Slots[c.slot(t)], float32(1-c.rate)
		// The conversions forbid a fused multiply-add, whose rounding in float32 would show in forecasts.
		slot.Sum, slot.Weight = float32(slot.Sum*keep)+float32(excess), float32(slot.Weight*keep)+1
		excess -= s.effect(c, t)
	}
}
