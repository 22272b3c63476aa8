package tui

import "gptui/tui/canvas"

// helpPane shows the key map and a glossary.
type helpPane struct {
	board
	views int
}

var glossary = [][2]string{
	{"bp", "A basis point: one hundredth of a percent."},
	{"mean", "The move expected from this close to the next."},
	{"sigma", "The likely size of that move: its standard deviation."},
	{"band", "The range that should hold the next close: 68% of the time for 1σ, 95% for 2σ, 99.7% for 3σ."},
	{"miss", "How far out a close lay, on the bands' own scale: 2σ is the edge of the 2σ band."},
	{"z", "Confidence: the size of the mean over sigma."},
	{"edge", "The size of the mean. A trade pays only if it beats the round trip: fees, spread and slippage, in and out."},
	{"gate", "The checks that must all pass before a book trades. It is shut on most bars, and says why."},
	{"size", "The share of equity that the main book would hold. In brackets, it was not traded."},
	{"book", "A paper account and its rules: main obeys every check, eager ignores costs to show what they take, manual is yours."},
	{"gross, net", "The result before costs, and after them."},
	{"short", "A bet on a fall. Spot markets have none, so these are simulated."},
	{"warm-up", "History walked through at the start. Catch-up is bars missed while away. Both are judged, and never traded."},
	{"stale", "Prices have stopped arriving. Nothing fills until they return."},
	{"due", "The share of closes that belongs outside a band. More means that the band is too narrow."},
	{"PIT", "Where each outcome fell within its forecast. Right bands make the histogram level."},
	{"EWMA", "The baseline: bands from a moving average of past moves. Raw is the model before its bands are corrected."},
	{"relevance", "An input's share in what a fit has learned."},
}

func (p *helpPane) draw(r region, _ *scene) {
	p.layOut(r, 2, func(width int) [][]card {
		var keys []card
		for _, group := range keyGroups(p.views) {
			c := card{title: titled(group.title)}
			for _, k := range group.keys {
				c.lines = append(c.lines, defined(k.Help().Key, k.Help().Desc, width)...)
			}
			keys = append(keys, c)
		}
		words := card{title: titled("Words")}
		for _, entry := range glossary {
			words.lines = append(words.lines, defined(entry[0], entry[1], width)...)
		}
		return [][]card{keys, {words}}
	})
}

// defined sets a term beside its meaning.
func defined(term, meaning string, width int) []line {
	const termWidth = 11
	lines := paragraph(plain.Text(meaning), width-termWidth)
	for i := range lines {
		lines[i] = append(line{accent.Text(term), spaces(termWidth - canvas.Width(term))}, lines[i]...)
		term = ""
	}
	return lines
}
