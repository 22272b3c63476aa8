package tui

import (
	"strings"

	"github.com/charmbracelet/lipgloss"
	"github.com/muesli/termenv"

	"gptui/tui/canvas"
)

// The colours, by role.
const (
	plain  canvas.Color = iota
	dim                 // labels, units, axes
	faint               // borders, and whatever lies behind a dialog
	accent              // titles, keys, the selection's mark
	good                // a rise, a gain, a pass
	bad                 // a fall, a loss, a fault
	warn
	special   // the simulator, misses and notes
	onBadge   // text on a background of one of the above
	selection // background
	innerBand // background
	outerBand // background
)

type shade = lipgloss.CompleteColor

func rgb(trueColor, of256, of16 string) shade {
	return shade{TrueColor: trueColor, ANSI256: of256, ANSI: of16}
}

var palette = [...]lipgloss.CompleteAdaptiveColor{
	dim:       {Dark: rgb("#8b93a7", "245", ""), Light: rgb("#656d7e", "242", "")},
	faint:     {Dark: rgb("#454c5e", "239", "8"), Light: rgb("#b8bfcc", "250", "8")},
	accent:    {Dark: rgb("#7fb0ff", "111", "12"), Light: rgb("#1f5fc9", "26", "4")},
	good:      {Dark: rgb("#5fd3a0", "79", "2"), Light: rgb("#0b7f55", "29", "2")},
	bad:       {Dark: rgb("#f7798b", "210", "1"), Light: rgb("#c92a45", "161", "1")},
	warn:      {Dark: rgb("#e8bd6d", "179", "3"), Light: rgb("#9a6400", "130", "3")},
	special:   {Dark: rgb("#c6a0f6", "183", "5"), Light: rgb("#8040c8", "92", "5")},
	onBadge:   {Dark: rgb("#14171f", "233", "0"), Light: rgb("#ffffff", "231", "15")},
	selection: {Dark: rgb("#2c3550", "237", ""), Light: rgb("#dde6f7", "254", "")},
	innerBand: {Dark: rgb("#30405f", "238", ""), Light: rgb("#c9d9f4", "252", "")},
	outerBand: {Dark: rgb("#222b40", "236", ""), Light: rgb("#e6edfa", "255", "")},
}

// theme turns roles and glyphs into what this terminal can show.
type theme struct {
	renderer *lipgloss.Renderer
	ascii    bool
	// shaded says that bands can be backgrounds. Otherwise they are drawn with glyphs.
	shaded    bool
	sequences map[canvas.Style]string
}

func newTheme(renderer *lipgloss.Renderer, options Options) *theme {
	if options.Theme == "dark" || options.Theme == "light" {
		renderer.SetHasDarkBackground(options.Theme == "dark")
	}
	return &theme{
		renderer:  renderer,
		ascii:     options.ASCII,
		shaded:    renderer.ColorProfile() <= termenv.ANSI256 && !options.ASCII,
		sequences: map[canvas.Style]string{},
	}
}

// begin returns the escape sequence that starts a style.
func (t *theme) begin(style canvas.Style) string {
	sequence, known := t.sequences[style]
	if !known {
		sample := t.renderer.NewStyle().Bold(style.Bold).
			Foreground(palette[style.Fg]).Background(palette[style.Bg]).Render("x")
		sequence, _, _ = strings.Cut(sample, "x")
		t.sequences[style] = sequence
	}
	return sequence
}

// asciiGlyphs has a stand-in for each glyph that the screen draws.
var asciiGlyphs = func() map[string]string {
	glyphs := map[string]string{}
	for standIn, drawn := range map[string]string{
		"+": "╭╮╰╯┤┬✓", "-": "─╌–", "=": "━", "|": "│╷╵┊▏", "#": "█▇▆┃╽╿╻╹", "H": "║",
		"o": "▅▄▀○", "_": "▁▂▃", ":": "░", ".": "·", "~": "…±≈", "*": "●◆", "x": "✗×", "S": "σ",
		"^": "▲↑", "v": "▼↓", ">": "▸→≥", "<": "←≤", "!": "◇", "N": "¶", "/": "÷", "2": "²",
	} {
		for glyph := range strings.SplitSeq(drawn, "") {
			glyphs[glyph] = standIn
		}
	}
	return glyphs
}()

// glyph returns what to send for a glyph outside ASCII.
func (t *theme) glyph(glyph string) string {
	switch standIn, known := asciiGlyphs[glyph]; {
	case !t.ascii:
		return glyph
	case known:
		return standIn
	case glyph >= "\u2800" && glyph <= "\u28ff": // braille
		return "*"
	}
	return strings.Repeat("?", canvas.Width(glyph))
}

// bySign colours a gain or a loss.
func bySign(v float64) canvas.Color {
	switch {
	case v > 0:
		return good
	case v < 0:
		return bad
	}
	return plain
}

// badge is a short label on a coloured ground.
func badge(label string, ground canvas.Color) span {
	return span{Text: " " + label + " ", Style: canvas.Style{Fg: onBadge, Bg: ground, Bold: true}}
}
