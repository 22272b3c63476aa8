package features

import (
	"math"
	"time"

	"gptui/exchange"
)

const (
	// The least widths of the slots of the day's pattern, and of the week's.
	daySlotWidth, weekSlotWidth = 30 * exchange.Minute, 4 * exchange.Hour
	maxDaySlots                 = int(exchange.Day / daySlotWidth)
	maxWeekSlots                = int(exchange.Week / weekSlotWidth)

	// The half-life of a slot, and the weights of the priors of no pattern, in cycles.
	seasonMemory, dayPrior, weekPrior = 30, 5, 3
)

// season learns how the size of moves goes with the time of day and week, and when the market is shut,
// so that it can tell how much of both lies in the coming bars. Unlike calendar it looks far ahead.
type season struct {
	width       exchange.Time // of a slot
	barsPerSlot float64
	slots       []slotPlace // of one week
	day, week   pattern
	baseRate    float64
}

// slotPlace locates a slot in the two patterns.
type slotPlace struct{ day, week uint8 }

// pattern holds a cycle's rate of forgetting, for each bar, and the weight of its prior, in bars.
type pattern struct{ rate, prior float64 }

// seasonState is what a season has learned.
type seasonState struct {
	Day  [maxDaySlots]effect
	Week [maxWeekSlots]effect
	// Open has a bit for each of the last two weeks in which the slot had a bar.
	Open   [7 * maxDaySlots]uint8
	Closes bool    // a closure has been seen
	Base   Average // of log size
	Slot   int32   // of the last bar
	End    exchange.Time
}

// effect is a slot's excess of log size.
type effect struct {
	Sum, Weight, Log float64
	Excess           float64 // of variance: exp(2·Log) − 1
}

func (e *effect) learn(excess float64, p pattern) {
	e.Sum, e.Weight = e.Sum*(1-p.rate)+excess, e.Weight*(1-p.rate)+1
	e.Log = e.Sum / (e.Weight + p.prior)
	e.Excess = math.Exp(2*e.Log) - 1
}

func newSeason(interval exchange.Interval) season {
	width := max(interval, daySlotWidth)
	if exchange.Day%width != 0 {
		width = exchange.Week // one slot, and so no pattern
	}
	weekWidth := max(width, weekSlotWidth)
	bars := func(length exchange.Interval) float64 { return float64(length) / float64(interval) }
	s := season{
		width: width.Span(1), barsPerSlot: bars(width), baseRate: Rate(max(24, bars(2*exchange.Day))),
		day:  pattern{Rate(seasonMemory * bars(width)), dayPrior * bars(width)},
		week: pattern{Rate(seasonMemory * bars(weekWidth)), weekPrior * bars(weekWidth)},
	}
	if width >= exchange.Day {
		s.day.prior = math.Inf(1)
	}
	if width == exchange.Week {
		s.week.prior = math.Inf(1)
	}
	for at := exchange.Interval(0); at < exchange.Week; at += width {
		s.slots = append(s.slots, slotPlace{uint8(at % exchange.Day / width), uint8(at / weekWidth)})
	}
	return s
}

// locate returns the slot that holds t, and how far into it t lies.
func (s *season) locate(t exchange.Time) (slot int, into exchange.Time) {
	week := exchange.Week.Span(1)
	t = (t%week + week) % week
	return int(t / s.width), t % s.width
}

func (s *season) after(slot int) int {
	if slot+1 == len(s.slots) {
		return 0
	}
	return slot + 1
}

// next learns from a bar's log size, and returns the log of the size that its time had led one to expect.
func (s *season) next(state *seasonState, m *Move, end exchange.Time, logSize float64) float64 {
	slot, _ := s.locate(m.OpenTime)
	if m.Closed > 0 {
		state.Closes = true
		for shut := s.after(int(state.Slot)); shut != slot && slot != int(state.Slot); shut = s.after(shut) {
			state.Open[shut] >>= 1
		}
	}
	state.Open[slot], state.Slot, state.End = 0b11, int32(slot), end

	day, week := &state.Day[s.slots[slot].day], &state.Week[s.slots[slot].week]
	expected := day.Log + week.Log
	if state.Base.Weight > 0 {
		excess := Clamp(logSize-state.Base.Mean, maxExcess)
		day.learn(excess, s.day)
		week.learn(excess-day.Log, s.week)
	}
	state.Base.Add(logSize, s.baseRate)
	return expected
}

func (state *seasonState) shut(slot int) bool { return state.Closes && state.Open[slot] == 0 }

// coming describes some trading bars to come.
type coming struct {
	// day is their mean variance by the day's pattern, and both is that by the week's too. 1 is usual.
	day, both float64
	closures  float64
}

// ahead walks through the next bars, and takes any beyond a week to be like that week.
func (s *season) ahead(state *seasonState, bars int) coming {
	var sum coming
	slot, into := s.locate(state.End)
	left, share, closed := float64(bars), 1-float64(into)/float64(s.width), false
	for range s.slots {
		wasClosed := closed
		closed = state.shut(slot)
		if closed && !wasClosed {
			sum.closures++
		}
		if !closed {
			place, taken := s.slots[slot], min(left, share*s.barsPerSlot)
			variance := taken * (1 + state.Day[place.day].Excess)
			sum.day += variance
			sum.both += variance * (1 + state.Week[place.week].Excess)
			left -= taken
			if left < 1e-9 {
				break
			}
		}
		slot, share = s.after(slot), 1
	}
	walked := float64(bars) - left
	if walked <= 0 {
		return coming{day: 1, both: 1}
	}
	return coming{sum.day / walked, sum.both / walked, sum.closures * float64(bars) / walked}
}

// Busy is a stretch of time whose moves are usually Ratio times the size of the day's.
type Busy struct {
	In, For time.Duration
	Ratio   float64
}

// minBusyRatio is the least by which a stretch must stand out.
const minBusyRatio = 1.15

// busy finds the stretch around the peak of the next 24 hours in which the variance is nearer to that peak than to their mean.
func (s *season) busy(state *seasonState) Busy {
	var variances [maxDaySlots]float64
	var total, open float64
	count, peak := len(s.slots)/7, 0
	slot, into := s.locate(state.End)
	for i := range count {
		if place := s.slots[slot]; !state.shut(slot) {
			variances[i] = (1 + state.Day[place.day].Excess) * (1 + state.Week[place.week].Excess)
			total, open = total+variances[i], open+1
		}
		if variances[i] > variances[peak] {
			peak = i
		}
		slot = s.after(slot)
	}
	if open == 0 {
		return Busy{}
	}
	mean := total / open
	first, last, sum, least := peak, peak, variances[peak], (variances[peak]+mean)/2
	for ; first > 0 && variances[first-1] > least; first-- {
		sum += variances[first-1]
	}
	for ; last < count-1 && variances[last+1] > least; last++ {
		sum += variances[last+1]
	}
	ratio := math.Sqrt(sum / float64(last-first+1) / mean)
	if ratio < minBusyRatio {
		return Busy{}
	}
	start, end := max(0, exchange.Time(first)*s.width-into), exchange.Time(last+1)*s.width-into
	return Busy{In: start.Sub(0), For: end.Sub(start), Ratio: ratio}
}
