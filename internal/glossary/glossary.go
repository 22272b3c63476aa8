// Package glossary explains gptui's words, once, for the screen's help and for docs/glossary.md.
package glossary

import "strings"

// Term is a word and what it means.
type Term struct{ Word, Meaning string }

// Group is the terms of one subject.
type Group struct {
	Title string
	Terms []Term
}

// Groups lists every term, in the order in which a newcomer needs them.
func Groups() []Group {
	return []Group{
		{"Forecasts", []Term{
			{"bar", "One candle: the open, high, low and close of a fixed time."},
			{"bp", "A basis point: a hundredth of a percent."},
			{"mean", "The move expected from one close to the next."},
			{"sigma", "The usual size of a move over a given time: its standard deviation, also written σ."},
			{"band", "The range that should hold a later close: 68% of the time at 1 sigma, 95% at 2, 99.7% at 3."},
			{"volatility", "How wide the coming hour's bands are, against their long-run level."},
			{"surprise", "A move's size in sigmas. A close beyond the 95% band is marked; one beyond the 99.7% band is a shock."},
			{"touch", "To reach a price at any moment: about twice as likely as to end beyond it."},
			{"odds", "The chances that the stop comes first, the target does, or neither does before the deadline. With no deadline, they are for a day."},
			{"calibration", "Whether bands and odds come true as often as they claim. The share that is due is the one claimed."},
			{"baseline", "Bands from a moving average of past moves (EWMA), which the model must beat."},
			{"relevance", "An input's share in what the model has learned."},
		}},
		{"Trading", []Term{
			{"book", "A paper account with its own rules. Main follows the model, eager does so ignoring costs, and manual is yours."},
			{"strategy", "A book that takes its direction from a rule or a signal. gptui sizes it."},
			{"gate", "The checks that must all pass before a book enters. On real markets main's is nearly always shut."},
			{"confidence", "The size of the mean over sigma, also called z."},
			{"round trip", "The cost of getting in and out: fees, spread and slippage."},
			{"ticket", "Your own order. A market order fills now, a limit order at a better price, and a stop order at a worse one."},
			{"stop, target", "The prices at which a position closes, against you and for you."},
			{"trail", "A stop that follows the best price."},
			{"R", "The distance from entry to stop. A target of 2r is twice as far."},
			{"short", "A bet on a fall. Spot markets have none, so there they are simulated."},
			{"funding", "What longs pay shorts on a perpetual, or the reverse, every few hours."},
			{"at risk", "What a book's positions and resting orders lose together, with costs, at the edge of their joint 99.7% band, if no stop holds."},
			{"risk budget", "The most that a proposed size may put at risk, as a share of equity."},
			{"loss limit", "The loss in a day, or from the peak (drawdown), at which a book is closed and halted."},
			{"gross, net", "A result before costs, and after them."},
		}},
		{"Sessions", []Term{
			{"journal", "The file that records a session, and from which it resumes or replays."},
			{"warm-up", "History that the model learns from at the start. It is never traded."},
			{"catch-up", "Bars that were missed while away. They fill resting orders, and start nothing new."},
			{"stale", "Prices have stopped arriving. Nothing fills until they return."},
			{"frozen", "Bars arrive, but nobody trades."},
		}},
	}
}

// Markdown is the whole of docs/glossary.md.
func Markdown() string {
	var page strings.Builder
	page.WriteString("# Glossary\n\n<!-- Made from internal/glossary by: go test ./internal/glossary -update -->\n\nOn the screen, `?` shows these too.\n")
	for _, group := range Groups() {
		page.WriteString("\n## " + group.Title + "\n\n")
		for _, term := range group.Terms {
			page.WriteString("- **" + term.Word + ":** " + term.Meaning + "\n")
		}
	}
	return page.String()
}
