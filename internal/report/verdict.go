package report

import (
	"fmt"

	"gptui/internal/page"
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
	Edge         Finding = "evidence of an edge"
)

// MinTrades is the fewest trades that a book is judged on.
const MinTrades = 30

// find asks of a Sharpe ratio that its 95% interval be over zero, and more where
// several books traded, since each is another chance to be lucky.
func (b Book) find(booksTraded int) Finding {
	level := 0.025 / float64(booksTraded)
	switch {
	case b.Trades == 0:
		return NoTrades
	case b.Trades < MinTrades:
		return TooFewTrades
	case float64(b.Sharpe.P) < level:
		return Edge
	case float64(b.GrossSharpe.P) < level:
		return GrossEdge
	}
	return NoEdge
}

func (r Result) verdict() []string {
	lines := []string{r.edgeVerdict()}
	for _, name := range r.bookNames() {
		if b := r.Books[name]; b.Trades > 0 || name == r.firstBook() && r.Bars > 0 {
			lines = append(lines, name+" "+r.story(b)+".")
		}
	}
	if r.NotTraded != nil {
		lines = append(lines, fmt.Sprintf("The books count in %s, so these are forecast but not traded: %s.", r.Currency, page.Listed(r.NotTraded)))
	}
	return append(lines, r.forecastVerdict())
}

func (r Result) edgeVerdict() string {
	var winners []string
	for _, name := range r.bookNames() {
		if r.Books[name].Finding == Edge {
			winners = append(winners, name)
		}
	}
	switch names := page.Listed(winners); {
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
		return "opened no position" + b.whyFlat()
	case TooFewTrades:
		return made + ", too few to judge"
	case Edge:
		return made + ", more than chance explains"
	case GrossEdge:
		return fmt.Sprintf("%s: its %s before costs is more than chance explains, but costs took %s",
			made, r.signed(b.Gross), r.fixed(b.Costs))
	}
	if b.Net < 0 {
		return fmt.Sprintf("%s, and %s before costs", made, r.signed(b.Gross))
	}
	return made + ", which chance could explain"
}

// whyFlat names the rule that shut the gate most often.
func (b Book) whyFlat() string {
	most := risk.RuleFeed
	for _, rule := range b.shutBy() {
		if b.Skipped[rule].Bars > b.Skipped[most].Bars {
			most = rule
		}
	}
	if b.Skipped[most].Bars == 0 {
		return ""
	}
	return fmt.Sprintf(": the %s check shut its gate on %s of bars", most, page.Percent(b.shareOf(b.Skipped[most]), 1))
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
	fit := map[calibration.Verdict]string{
		calibration.Good: "are well calibrated", calibration.TooNarrow: "are too narrow", calibration.TooWide: "are too wide",
	}[c.Verdict]
	sharpness := "not measurably different from"
	if r.AgainstBaseline.Better() {
		sharpness = page.Percent(c.Skill, 1) + " under"
	} else if r.AgainstBaseline.Worse() {
		sharpness = page.Percent(-c.Skill, 1) + " over"
	}
	return fmt.Sprintf("The bands %s, and their loss is %s the EWMA baseline's. %s", fit, sharpness, r.directionVerdict())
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
