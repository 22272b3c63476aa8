package tui

import (
	"strings"

	"gptui/internal/glossary"
	"gptui/tui/canvas"
)

// helpPane shows the key map and a glossary.
type helpPane struct {
	board
	views int
}

func (p *helpPane) draw(r region, _ *scene) {
	p.layOut(r, pick(r.W >= 100, 2, 1), func(width int) [][]card {
		var keys []card
		for _, group := range keyGroups(p.views) {
			c := card{title: titled(group.title)}
			for _, k := range group.keys {
				c.lines = append(c.lines, defined(k.Help().Key, k.Help().Desc, width)...)
			}
			keys = append(keys, c)
		}
		var words []card
		for _, group := range glossary.Groups() {
			c := card{title: titled("Words: " + strings.ToLower(group.Title))}
			for _, term := range group.Terms {
				c.lines = append(c.lines, defined(term.Word, term.Meaning, width)...)
			}
			words = append(words, c)
		}
		return [][]card{keys, words}
	})
}

// defined sets a term beside its meaning.
func defined(term, meaning string, width int) []line {
	const termWidth = 13
	lines := paragraph(plain.Text(meaning), width-termWidth)
	for i := range lines {
		lines[i] = append(line{accent.Text(term), spaces(termWidth - canvas.Width(term))}, lines[i]...)
		term = ""
	}
	return lines
}
