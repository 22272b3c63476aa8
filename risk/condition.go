package risk

import (
	"cmp"
	"math"
	"slices"
	"time"

	"gptui/exchange"
)

const (
	// A move is wild if, within wildWithin or one bar, it covers wildSigmas of that time's
	// normal sigma, and at least wildLeast of the price.
	wildWithin = 15 * time.Minute
	wildSigmas = 7
	wildLeast  = 0.005
	// maxMoveBars bounds a move's length where bars are short.
	maxMoveBars = 15
	// For calmMoves such lengths after a wild move, only one of twice its size is news.
	calmMoves = 4
	// A market freezes when lullBars pass with no trade, if at most usualIdleShare of the bars before had none.
	usualIdleShare = 0.05
)

// Activity is what Turns needs to know of one symbol.
type Activity struct {
	Symbol string
	Recent []exchange.Bar // the last RecentBars, oldest first
	// NormalSigmas has, for each of Recent, the long-run sigma of one bar's return as it was then known, or zero.
	// Judged by today's, an earlier bar could seem to have been told when it was not, and silence a crash.
	NormalSigmas []float64
	// Closed says that the last bar is news. Other symbols only show what has been told already.
	Closed bool
}

// Turn is a change to wild or to frozen trading. Symbols that turn together make one Turn.
type Turn struct {
	Symbol string   // the one that moved most
	With   []string // the others
	Frozen bool
	Bars   int // how long the move took, or how long nothing has traded
	// Change is the move as a share of the price that it began from, and Sigmas its size in normal sigmas.
	Change, Sigmas float64
}

// Stirs reports whether a symbol's last bar could make a Turn. It is a quick test that nearly always spares the call.
func Stirs(recent []exchange.Bar, interval exchange.Interval) bool {
	change, _ := largestMove(recent, moveBars(interval))
	return math.Abs(change) >= wildLeast || idleBars(recent) == lullBars
}

// Turns finds the turns that the bars just closed have made. It keeps no state, so a restart changes nothing.
func Turns(market []Activity, interval exchange.Interval) (turns []Turn) {
	for _, direction := range []float64{-1, 1} {
		if turn, found := wildTurn(market, direction, interval); found {
			turns = append(turns, turn)
		}
	}
	if turn, found := frozenTurn(market); found {
		turns = append(turns, turn)
	}
	return turns
}

func moveBars(interval exchange.Interval) int {
	return min(max(int(wildWithin/interval.Duration()), 1), maxMoveBars)
}

// largestMove is the last close's largest change from any of the span closes before it.
func largestMove(recent []exchange.Bar, span int) (change float64, bars int) {
	last := len(recent) - 1
	for back := 1; back <= min(span, last); back++ {
		if c := recent[last].Close/recent[last-back].Close - 1; math.Abs(c) > math.Abs(change) {
			change, bars = c, back
		}
	}
	return change, bars
}

// sigmas is the signed size of the move that ended some bars ago, or zero if it is too small to matter.
func (a *Activity) sigmas(ago, span int) float64 {
	at := len(a.Recent) - 1 - ago
	if at < 0 {
		return 0
	}
	normal := a.NormalSigmas[at]
	change, _ := largestMove(a.Recent[:at+1], span)
	if math.Abs(change) < wildLeast || normal <= 0 {
		return 0
	}
	return change / (normal * math.Sqrt(float64(span)))
}

// breaksOut reports whether the move that ended some bars ago was wild, and far larger than any wild one shortly before it.
func (a *Activity) breaksOut(ago, span int) bool {
	size := math.Abs(a.sigmas(ago, span))
	if size < wildSigmas {
		return false
	}
	for before := ago + span; before <= ago+calmMoves*span; before++ {
		if earlier := math.Abs(a.sigmas(before, span)); earlier >= wildSigmas && size < 2*earlier {
			return false
		}
	}
	return true
}

func (a *Activity) turnsWild(direction float64, span int) bool {
	if !a.Closed || direction*a.sigmas(0, span) < wildSigmas || !a.breaksOut(0, span) {
		return false
	}
	for ago := 1; ago < 2*span; ago++ {
		if a.breaksOut(ago, span) {
			return false
		}
	}
	return true
}

// wasWild reports whether the symbol moved wildly in a direction just before the close at the given time was known.
func (a *Activity) wasWild(direction float64, open exchange.Time, interval exchange.Interval) bool {
	span := moveBars(interval)
	for ago := 0; ago <= min(span, len(a.Recent)-1); ago++ {
		told := ago > 0 || !a.Closed
		if told && a.Recent[len(a.Recent)-1-ago].OpenTime >= open-interval.Span(span) && direction*a.sigmas(ago, span) >= wildSigmas {
			return true
		}
	}
	return false
}

func wildTurn(market []Activity, direction float64, interval exchange.Interval) (turn Turn, found bool) {
	span := moveBars(interval)
	var leader *Activity
	for i := range market {
		if a := &market[i]; a.turnsWild(direction, span) {
			size := direction * a.sigmas(0, span)
			if leader == nil || cmp.Or(cmp.Compare(size, turn.Sigmas), cmp.Compare(leader.Symbol, a.Symbol)) > 0 {
				leader, turn.Symbol, turn.Sigmas = a, a.Symbol, size
			}
		}
	}
	if leader == nil {
		return Turn{}, false
	}
	open := leader.Recent[len(leader.Recent)-1].OpenTime
	for i := range market {
		switch a := &market[i]; {
		case a == leader:
		case a.wasWild(direction, open, interval):
			return Turn{}, false // the leader only follows a move that has been told
		case a.Closed && direction*a.sigmas(0, span) >= wildSigmas/2.0:
			turn.With = append(turn.With, a.Symbol)
		}
	}
	slices.Sort(turn.With)
	turn.Change, turn.Bars = largestMove(leader.Recent, span)
	return turn, true
}

func isIdle(bar *exchange.Bar) bool { return bar.Volume == 0 && bar.Has(exchange.FieldVolume) }

// idleBars counts the last bars in a row that had no trade.
func idleBars(recent []exchange.Bar) (count int) {
	for count < len(recent) && isIdle(&recent[len(recent)-1-count]) {
		count++
	}
	return count
}

// frozenBars is idleBars for a market that used to trade in nearly every bar, and otherwise zero.
func frozenBars(recent []exchange.Bar) int {
	idle := idleBars(recent)
	before, idleBefore := recent[:len(recent)-idle], 0
	for i := range before {
		if isIdle(&before[i]) {
			idleBefore++
		}
	}
	if len(before) < RecentBars/2 || float64(idleBefore) > usualIdleShare*float64(len(before)) {
		return 0
	}
	return idle
}

func frozenTurn(market []Activity) (turn Turn, found bool) {
	var symbols []string
	for _, a := range market {
		switch idle := frozenBars(a.Recent); {
		case a.Closed && idle == lullBars:
			symbols = append(symbols, a.Symbol)
		case idle >= lullBars && idle < 2*lullBars:
			return Turn{}, false // the same outage has been told
		}
	}
	if len(symbols) == 0 {
		return Turn{}, false
	}
	slices.Sort(symbols)
	return Turn{Symbol: symbols[0], With: symbols[1:], Frozen: true, Bars: lullBars}, true
}
