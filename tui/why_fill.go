package tui

import (
	"slices"

	"gptui/exchange"
	"gptui/internal/view"
	"gptui/journal"
	"gptui/journal/record"
	"gptui/risk"
)

// story is a fill, and the steps of its book's orders since its position opened.
type story struct {
	fill   view.Fill
	orders []record.Order
	bar    exchange.Time // the why pane tells it while this bar is selected
}

// explainFill opens the why pane on a fill's book, at the last close before the fill.
func explainFill(s *scene, pane whyPane, fill view.Fill) reaction {
	opening := openingOf(s, fill)
	return reaction{read: func(r *journal.Reader) func(*scene) reaction {
		orders, err := view.ReadOrders(r, opening, fill)
		return func(s *scene) reaction {
			if err != nil {
				return reaction{say: err.Error()}
			}
			pane.book, pane.story = fill.Book, &story{fill: fill, orders: orders}
			return explain(s, pane, fill.Symbol, fill.Time-s.Interval.Span(1))
		}
	}}
}

// barBefore is the open time of the last bar to have closed by a fill, or zero if that is not kept.
func barBefore(s *view.Session, fill view.Fill) exchange.Time {
	symbol := s.Symbol(fill.Symbol)
	if after, _ := symbol.Find(fill.Time - s.Interval.Span(1) + 1); after > 0 {
		return symbol.Bars[after-1].OpenTime
	}
	return 0
}

// openingOf finds the fill that opened a fill's position, or else the earliest of that position that is kept.
func openingOf(s *scene, fill view.Fill) view.Fill {
	opening := fill
	for _, earlier := range slices.Backward(s.Fills) {
		if opening.Held.Equal(opening.Quantity) {
			break
		}
		if earlier.Seq < opening.Seq && earlier.Book == fill.Book && earlier.Symbol == fill.Symbol {
			opening = earlier
		}
	}
	return opening
}

// explainHolding explains a position by its latest fill, and a resting entry by the newest bar.
func explainHolding(s *scene, bars *cursor[exchange.Time], look *chartLook, h holding) reaction {
	pane := whyPane{bars: bars, look: look, book: h.book}
	for _, fill := range slices.Backward(s.Fills) {
		if h.order == 0 && fill.Book == h.book && fill.Symbol == h.symbol {
			return explainFill(s, pane, fill)
		}
	}
	return reaction{open: &pane}
}

var reasonWords = map[risk.Reason]string{
	risk.ReasonGate:        "its gate opened, shut or changed sides",
	risk.ReasonResize:      "its proposed size changed by over a quarter",
	risk.ReasonRule:        "its rule said so",
	risk.ReasonSignal:      "a signal said so",
	risk.ReasonLiquidation: "its margin ran out",
	risk.ReasonSplit:       "the symbol was split: out in the old units and in again in the new",
	risk.ReasonTicket:      "you placed a ticket",
	risk.ReasonStop:        "the price reached its stop",
	risk.ReasonTarget:      "the price traded through its target",
	risk.ReasonTime:        "its holding time ran out",
	risk.ReasonOperator:    "you closed it",
	risk.ReasonLossLimit:   "the book reached a loss limit",
	risk.ReasonAbsence:     "it outlived its forecast while gptui was away",
	risk.ReasonQuit:        "gptui was stopped",
	risk.ReasonWriteOff:    "you wrote it off",
}

// storyCard says why a fill happened, and what its position's plan was.
func storyCard(s *scene, st *story, width int) card {
	fill := st.fill
	c := card{
		title: line{accent.Bold("Why "), plain.Text(fill.Book + " "), pick(fill.Quantity.IsPositive(), good.Bold("bought"), bad.Bold("sold"))},
		aside: line{dim.Text(s.moment(fill.Time))},
	}
	because, known := reasonWords[fill.Reason]
	c.lines = paragraph(plain.Textf("%s at %s, because %s%s.", s.quantity(fill.Quantity.Abs()), s.price(fill.Price.Float()),
		pick(known, because, "of its "+string(fill.Reason)), pick(fill.Late, ", while gptui was away", "")), width)
	c.lines = append(c.lines, line{
		dim.Text(pick(ends(fill.Fill), "The position ended at ", "The position then stood at ")), s.result(fill.Result), dim.Text(" " + s.Currency() + " net."),
	})
	const mostSteps = 8
	steps := planSteps(s, st.orders)
	if len(steps) > mostSteps {
		steps = slices.Concat(steps[:mostSteps/2], [][2]string{{"", "…"}}, steps[len(steps)-mostSteps/2+1:])
	}
	for _, step := range steps {
		const timeWidth = 8
		for i, l := range paragraph(plain.Text(step[1]), width-timeWidth) {
			c.lines = append(c.lines, labelled(pick(i == 0, step[0], ""), timeWidth, l...))
		}
	}
	return c
}

// planSteps tells, with their times, the steps that set or changed a plan. Of a trail's many moves it keeps the last.
func planSteps(s *scene, orders []record.Order) (steps [][2]string) {
	trailed := false
	for _, o := range orders {
		words, trails := stepWords(s, o), o.Status == record.OrderAmended && o.Cause == string(risk.ReasonStop)
		if words == "" {
			continue
		}
		if trails && trailed {
			steps = steps[:len(steps)-1]
		}
		steps, trailed = append(steps, [2]string{s.briefly(o.Time), words}), trails
	}
	return steps
}

func stepWords(s *scene, o record.Order) string {
	byOperator := o.Cause == string(risk.ReasonOperator)
	exit := string(o.Reason) + " at " + s.price(o.Price)
	if o.Reason == risk.ReasonTime {
		exit = "deadline at " + s.briefMoment(o.From)
	}
	switch {
	case o.Reason == risk.ReasonSplit && !o.Exit && o.Status == record.OrderFilled:
		return "split into " + o.Quantity.Abs().String()
	case !o.Exit && o.Status == record.OrderFilled:
		return pick(o.Buys(), "bought ", "sold ") + o.Quantity.Abs().String() + pick(o.Type == risk.Market, " at the market", " by a "+string(o.Type)+" at "+s.price(o.Price))
	case !o.Exit || o.Closing():
		return ""
	case o.Status == record.OrderPlaced:
		return exit + pick(o.Trail > 0, ", trailing by "+percent(o.Trail), "")
	case o.Status == record.OrderAmended && byOperator:
		return "you moved it: " + exit
	case o.Status == record.OrderAmended && o.Cause == string(risk.ReasonStop):
		return "trailed: " + exit
	case o.Status == record.OrderCancelled && byOperator:
		return "you removed the " + exit
	}
	return ""
}
