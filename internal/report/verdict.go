package report

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"gptui/internal/page"
	"gptui/internal/research/stats"
	"gptui/journal/record"
	"gptui/risk"
	"gptui/risk/calibration"
)

// Finding is what a book's results support.
type Finding string

// The findings.
const (
	NoTrades     Finding = "no trades"
	TooFewTrades Finding = "too few trades to judge"
	NoEdge       Finding = "no evidence of an edge"
	GrossEdge    Finding = "an edge before costs only"
	Drift        Finding = "a profit that random entries could match"
	Edge         Finding = "evidence of an edge"
)

// MinTrades is the fewest trades that a book is judged on.
const MinTrades = 30

// judge asks of a book that the 95% interval of its Sharpe ratio be over zero, and that it beat random
// entries as surely. It asks more where several books are judged, since each is another chance to be lucky.
func (b *Book) judge(booksJudged int) {
	level := 0.025 / float64(max(booksJudged, 1))
	timed := b.Review != nil && float64(b.Review.RandomEntries.P) < level
	switch {
	case b.Trades == 0:
		b.Finding = NoTrades
	case b.Trades < MinTrades:
		b.Finding = TooFewTrades
	case float64(b.Sharpe.P) < level && timed:
		b.Finding = Edge
	case float64(b.Sharpe.P) < level:
		b.Finding = Drift
	case float64(b.GrossSharpe.P) < level && timed:
		b.Finding = GrossEdge
	default:
		b.Finding = NoEdge
	}
	if b.Review != nil {
		b.Review.Level, b.Review.MoreTrades = level, b.moreTrades(level)
	}
}

// moreTrades is how many more trades like the book's would pass both tests. Evidence grows as the root of their number.
func (b *Book) moreTrades(level float64) stats.Number {
	evidence, made := min(b.netErrors, b.Review.RandomEntries.z), float64(b.Trades)
	needed := made * math.Pow(distuv.UnitNormal.Quantile(1-level)/evidence, 2)
	switch {
	case b.Finding == Edge:
		return 0
	case b.Trades < MinTrades: // so few say nothing of how many it will take
		return stats.Number(MinTrades - made)
	case !(evidence > 0):
		return stats.Undefined
	}
	return stats.Number(max(math.Ceil(needed-made), 1))
}

func (r Result) verdict() []string {
	lines := []string{r.edgeVerdict()}
	for _, name := range r.Reviewed {
		lines = append(lines, name+" "+r.story(r.Books[name])+"."+r.Books[name].outlook())
	}
	for _, name := range r.bookNames() {
		if b := r.Books[name]; !slices.Contains(r.Reviewed, name) && r.deservesAWord(name) {
			lines = append(lines, name+" "+r.story(b)+".")
		}
	}
	if r.NotTraded != nil {
		lines = append(lines, fmt.Sprintf("The books count in %s, so these are forecast but not traded: %s.", r.Currency, page.Listed(r.NotTraded)))
	}
	if r.Unfunded != nil {
		lines = append(lines, fmt.Sprintf("These results leave out the funding of %s, which can be a perpetual's largest cost: give its rates with --funding FILE.", page.Listed(r.Unfunded)))
	}
	return append(lines, r.forecastVerdict())
}

// deservesAWord reports whether a book traded, or might have been expected to.
func (r Result) deservesAWord(name string) bool {
	b := r.Books[name]
	expected := name == r.firstBook() || b.role.HasStrategy() && name != risk.Swing || len(b.Refused) > 0
	return b.Review != nil || expected && r.Bars > 0
}

func (r Result) edgeVerdict() string {
	var winners []string
	judged := false
	for _, name := range r.bookNames() {
		judged = judged || r.Books[name].Trades >= MinTrades
		if r.Books[name].Finding == Edge {
			winners = append(winners, name)
		}
	}
	switch names := page.Listed(winners); {
	case !judged:
		return fmt.Sprintf("There is no evidence of an edge yet: no book has made the %d trades that a verdict needs.", MinTrades)
	case names == "":
		return "There is no evidence of an edge after costs."
	case r.Simulated:
		return "There is evidence of an edge in " + names + ", but the market is simulated: it says nothing of a real one."
	default:
		return "There is evidence of an edge after costs in " + names +
			", on these bars. That holds only if the settings were not chosen by looking at them."
	}
}

func (r Result) story(b Book) string {
	made := fmt.Sprintf("netted %s on %s", r.signed(b.Net), page.Counted(b.Trades, "trade"))
	switch b.Finding {
	case NoTrades:
		if b.Review != nil {
			return fmt.Sprintf("opened no position, and netted %s on what it already held", r.signed(b.Net))
		}
		return "opened no position" + b.whyFlat()
	case TooFewTrades:
		return made + ", too few to judge"
	case Edge:
		return made + ", more than chance or the market's drift explains"
	case Drift:
		random := b.Review.RandomEntries.Net
		if random >= b.Net {
			return fmt.Sprintf("%s, but random entries would have netted %s", made, r.signed(random))
		}
		return fmt.Sprintf("%s, but random entries would have netted %s, and its lead over them could be luck", made, r.signed(random))
	case GrossEdge:
		if b.Net > 0 {
			made += ", which chance could explain"
		}
		return fmt.Sprintf("%s. Its %s before costs is more than chance explains, but costs took %s",
			made, r.signed(b.Gross), r.fixed(b.Costs))
	}
	if b.Net < 0 {
		return fmt.Sprintf("%s, and %s before costs", made, r.signed(b.Gross))
	}
	return made + ", which chance could explain"
}

// outlook says what a verdict on the book still needs, as a further sentence.
func (b Book) outlook() string {
	if b.Review == nil || b.Trades == 0 || b.Finding == Edge {
		return ""
	}
	switch more := b.Review.MoreTrades; {
	case b.Finding == TooFewTrades:
		return fmt.Sprintf(" A verdict needs at least %.0f more.", more)
	case !more.Defined() && b.Net <= 0:
		return " No number of trades like these would show an edge."
	case !more.Defined():
		return " Random entries did as well, so no number of trades like these would show an edge."
	case more > 1e6:
		return " To show an edge this slight would take millions of trades."
	default:
		step := math.Pow(10, max(math.Floor(math.Log10(float64(more)))-1, 0)) // two digits are all that it is good for
		return fmt.Sprintf(" To show an edge, it needs about %s more like these.", page.Fixed(step*math.Ceil(float64(more)/step), 0))
	}
}

// whyFlat names what kept the book from trading most often.
func (b Book) whyFlat() string {
	if cause, found := commonest(b.Refused, func(r Refusals) int { return r.Count }); found {
		return fmt.Sprintf(": %s came to nothing, because %s", page.Counted(b.Refused[cause].Count, "order"), b.Refused[cause].Latest)
	}
	if rule, found := commonest(b.Blocked, func(bars int) int { return bars }); found {
		return fmt.Sprintf(": the %s check stopped it on %s", rule, page.Counted(b.Blocked[rule], "bar"))
	}
	if rule, found := commonest(b.Skipped, func(s record.Skipped) int { return s.Bars }); found {
		return fmt.Sprintf(": the %s check shut its gate on %s of bars", rule, page.Percent(b.shareOf(b.Skipped[rule]), 1))
	}
	return map[risk.Role]string{
		risk.RoleRule: ": its rule never called for one", risk.RoleSignal: ": no signal called for one",
		risk.RoleHorizon: ": its forecast of the trend was never sure enough",
	}[b.role]
}

// commonest returns the key with the greatest count, and of several the first in order.
func commonest[K cmp.Ordered, V any](items map[K]V, count func(V) int) (key K, found bool) {
	if len(items) == 0 {
		return key, false
	}
	return slices.MaxFunc(slices.Sorted(maps.Keys(items)), func(a, b K) int { return count(items[a]) - count(items[b]) }), true
}

// shareOf is the share of the judged bars that some make up.
func (b Book) shareOf(some record.Skipped) float64 {
	all := b.Open.Bars
	for _, skipped := range b.Skipped {
		all += skipped.Bars
	}
	return float64(some.Bars) / float64(all)
}

func (r Result) forecastVerdict() string {
	c := r.live()
	if c.Tally.Model.Count < calibration.MinBars {
		return fmt.Sprintf("With %s scored, it is too early to judge the bands.", page.Counted(c.Tally.Model.Count, "live forecast"))
	}
	accuracy := "about as accurate as"
	if r.AgainstBaseline.Better() {
		accuracy = page.Percent(c.Skill, 1) + " more accurate than"
	} else if r.AgainstBaseline.Worse() {
		accuracy = page.Percent(-c.Skill, 1) + " less accurate than"
	}
	return fmt.Sprintf("%s For the next bar they are %s those from a moving average of volatility. %s", r.bandsVerdict(), accuracy, r.directionVerdict())
}

// bandsVerdict covers every horizon that has been scored.
func (r Result) bandsVerdict() string {
	c := r.live()
	verdict, bars := c.Tally.Judge()
	if verdict == calibration.TooNarrow || verdict == calibration.TooWide {
		outside := c.Outside
		if at := slices.IndexFunc(c.Horizons, func(h Horizon) bool { return h.Bars == bars }); at >= 0 && bars > 1 {
			outside = c.Horizons[at].Outside
		}
		k := worstBand(outside, verdict)
		return fmt.Sprintf("The bands for %s are %s: the price left the %dσ band %s of the time, where %s is right.", r.ahead(bars),
			strings.TrimPrefix(string(verdict), "bands "), k, page.Percent(outside[k-1], 1), page.Percent(calibration.Nominal(k), 1))
	}
	reach := "for " + r.ahead(1)
	if bars > 1 {
		reach = "up to " + r.ahead(bars)
	}
	if longest := last(c.Horizons, 1); len(longest) > 0 && longest[0].Bars > bars {
		reach += ", and there are too few bars to judge longer ones"
	}
	return "The bands are well calibrated " + reach + "."
}

// worstBand is the one, of 1, 2 and 3 sigma, that shows a fault most surely.
func worstBand(outside [3]float64, fault calibration.Verdict) int {
	excess := make([]float64, len(outside))
	for i, share := range outside {
		nominal := calibration.Nominal(i + 1)
		excess[i] = (share - nominal) / math.Sqrt(nominal*(1-nominal))
	}
	if fault == calibration.TooWide {
		return floats.MinIdx(excess) + 1
	}
	return floats.MaxIdx(excess) + 1
}

func (r Result) ahead(bars int) string {
	if bars == 1 {
		return "the next bar"
	}
	return r.holdingTime(bars) + " ahead"
}

func (r Result) directionVerdict() string {
	switch d := r.Direction; {
	case d.UpRose+d.UpFell+d.DownRose+d.DownFell == 0:
		return "The model makes no call on direction."
	case d.ROCArea-0.5 > d.ROCChance:
		return fmt.Sprintf("Direction is called better than by chance (ROC area %s).", page.Fixed(d.ROCArea, 3))
	}
	return "Direction is called no better than by chance."
}
