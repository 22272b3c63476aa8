package session

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"gptui/exchange"
)

// merger runs a barrier as a session does, and notes each close as "minute symbols awaited".
type merger struct {
	*barrier
	now    time.Time
	last   map[string]exchange.Time
	closes []string
}

func newMerger() *merger {
	return &merger{barrier: newBarrier(exchange.Minute, 1), now: time.Unix(1, 0), last: map[string]exchange.Time{"A": 0, "B": 0, "C": 0}}
}

func (g *merger) deliver(symbol string, minute int, missed bool) {
	g.add(exchange.Closed{Symbol: symbol, Bar: exchange.Bar{OpenTime: exchange.Minute.Span(minute)}, Backfilled: missed}, g.now)
	g.pass(0)
}

func (g *merger) pass(d time.Duration) {
	for g.now = g.now.Add(d); ; {
		bars, awaited, _ := g.release([]peer{{"A", g.last["A"], true}, {"B", g.last["B"], true}, {"C", g.last["C"], true}}, g.now)
		if bars == nil {
			return
		}
		symbols := ""
		for _, bar := range bars {
			symbols, g.last[bar.Symbol] = symbols+bar.Symbol, bar.Bar.OpenTime
		}
		g.closes = append(g.closes, fmt.Sprint(int(bars[0].Bar.OpenTime/60_000), " ", symbols, awaited))
	}
}

func TestMissedBarsMergeByTimeInWhateverOrderTheyCome(t *testing.T) {
	for seed := range uint64(50) {
		random, g := rand.New(rand.NewPCG(seed, 0)), newMerger()
		rest := map[string][]int{"A": {1, 2, 3, 4}, "B": {1, 4}, "C": {2, 3, 4}}
		for len(rest["A"])+len(rest["B"])+len(rest["C"]) > 0 {
			if symbol := pick(random, []string{"A", "B", "C"}); len(rest[symbol]) > 0 {
				g.deliver(symbol, rest[symbol][0], true)
				rest[symbol] = rest[symbol][1:]
				g.pass(time.Second)
			}
		}
		if want := []string{"1 AB[]", "2 AC[]", "3 AC[]", "4 ABC[]"}; !slices.Equal(g.closes, want) {
			t.Fatalf("seed %d: got %q, want %q", seed, g.closes, want)
		}
	}
}

func TestAStragglerIsAwaitedOnceAndNotForever(t *testing.T) {
	g := newMerger()
	both := func(minute int) {
		g.deliver("A", minute, false)
		g.deliver("B", minute, false)
	}
	both(1)
	if g.pass(longestLiveWait - time.Millisecond); g.closes != nil {
		t.Fatalf("it did not wait: %q", g.closes)
	}
	g.pass(time.Millisecond)
	g.deliver("C", 1, false)
	both(2)
	g.pass(longestLiveWait)
	both(3) // C has had its chance
	g.pass(awaitFor)
	both(4)
	if want := []string{"1 AB[C]", "1 C[]", "2 AB[C]", "3 AB[C]", "4 AB[]"}; !slices.Equal(g.closes, want) {
		t.Errorf("got %q, want %q", g.closes, want)
	}
}

func TestAfterAnOutageOfAllEachIsAwaitedAnew(t *testing.T) {
	g := newMerger()
	g.deliver("A", 1, false)
	g.deliver("B", 1, false)
	g.pass(longestLiveWait)
	g.pass(2 * awaitFor)
	g.deliver("A", 2, true)
	g.deliver("B", 2, true)
	g.deliver("C", 1, true)
	g.deliver("C", 2, true)
	if want := []string{"1 AB[C]", "1 C[]", "2 ABC[]"}; !slices.Equal(g.closes, want) {
		t.Errorf("got %q, want %q", g.closes, want)
	}
}
