package tui

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"gptui/exchange"
	"gptui/internal/page"
	"gptui/journal"
	"gptui/risk"
	"gptui/tui/canvas"
)

// part is a piece of the header. When there is no room for all, the highest spare goes first.
type part struct {
	line
	spare int
}

func (m *model) drawHeader(r region, s *scene) {
	mode := line{badge("PAPER", accent)}
	switch {
	case m.live == nil:
		mode = line{badge("REPLAY", warn)}
	case s.Mode == journal.ModeDemo:
		mode = line{badge("DEMO", good)}
	}
	if s.Simulated {
		mode = append(mode, badge("SIM", special))
	}
	parts := []part{{mode, 0}, {line{plain.Bold(s.symbol.Symbol), dim.Text(" " + s.Interval.String())}, 2}}
	if price := s.lastPrice(); price > 0 {
		parts = append(parts, part{line{pick(s.stale(), dim, plain).Bold(s.price(price))}, 3}, part{line{change(s.lastChange())}, 7})
	}
	parts = append(parts, part{feedStatus(s), pick(s.stale(), 1, 4)})
	if s.pulse != nil && s.ticker().State == exchange.StateLive {
		left := (s.Interval.Floor(s.now()) + s.Interval.Span(1)).Sub(s.now())
		parts = append(parts, part{line{dim.Text("next bar "), plain.Text(countdown(left + time.Second - 1))}, 8})
	}
	if f := s.symbol.Last().Forecast; f != nil && len(s.symbol.Fits) > 0 {
		parts = append(parts, part{line{dim.Textf("%s fitted %s ago", s.symbol.Boundary.Model.Name, page.Counted(f.ModelAgeBars, "bar"))}, 10})
	}
	if s.pulse != nil && s.pulse.Speed > 1 {
		parts = append(parts, part{line{special.Textf("×%g speed", s.pulse.Speed)}, 11})
	}
	if s.now() > s.Interval.Span(1) {
		// In the past the day matters as much as the time.
		parts = append(parts, part{line{dim.Text(s.format(s.now(), time.DateOnly))}, pick(s.pulse == nil, 6, 9)},
			part{line{plain.Text(s.format(s.now(), time.TimeOnly)), dim.Text(s.format(s.now(), " MST "))}, 5})
	}
	drawParts(r, parts)
}

// drawParts draws the parts that fit from the left, but for the clock, which goes to the right.
func drawParts(r region, parts []part) {
	parts = slices.DeleteFunc(parts, func(p part) bool { return p.line == nil })
	width := func() (sum int) {
		for _, p := range parts {
			sum += p.Width() + 2
		}
		return sum - 2
	}
	for len(parts) > 1 && width() > r.W {
		least := slices.MaxFunc(parts, func(a, b part) int { return a.spare - b.spare }).spare
		parts = slices.DeleteFunc(parts, func(p part) bool { return p.spare == least })
	}
	x, slack := 0, r.W-width()
	for _, p := range parts {
		if isClock := p.spare == 5 || p.spare == 6 || p.spare == 9; isClock {
			x, slack = x+slack, 0
		}
		x = r.Write(x, 0, p.line...) + 2
	}
}

// feedStatus says in a word or two how the symbol's data is arriving.
func feedStatus(s *scene) line {
	ticker := s.ticker()
	switch phase := s.symbol.Last().Phase; {
	case s.stale():
		return line{badge(strings.ToUpper(string(ticker.State)), bad)}
	case s.pulse == nil && phase != journal.PhaseLive && phase != "":
		return line{warn.Text(string(phase))}
	case s.pulse == nil:
		return nil
	case ticker.State == exchange.StateLive:
		return line{good.Text("●"), dim.Text(" live")}
	}
	return line{warn.Text("○ loading " + page.Percent(ticker.Loaded, 0))}
}

// drawBanners puts what the operator must not miss above the view, and returns the rest of r.
func (m *model) drawBanners(r region, s *scene) region {
	banner := func(ground canvas.Color, spans ...span) {
		var row region
		row, r = r.CutTop(1)
		row.Fill(ground)
		row.Write(1, 0, spans...)
	}
	present := m.present()
	if alarm := staleAlarm(present); alarm != "" {
		banner(bad, onBadge.Bold(alarm))
	}
	if halts := haltWords(present); halts != "" {
		banner(warn, onBadge.Bold(halts))
	}
	if ticker := s.ticker(); s.pulse != nil && s.symbol.Watched && ticker.State == exchange.StateLoading {
		banner(plain, slices.Concat(line{warn.Text("Warming up on history ")}, gauge(ticker.Loaded, r.W/4, warn),
			line{plain.Text(" " + page.Percent(ticker.Loaded, 0)), dim.Text("  these bars never trade")})...)
	}
	if notice := s.Start.Notice; notice != "" {
		banner(plain, special.Text(notice))
	}
	if m.live != nil && !m.touched {
		for _, event := range slices.Backward(s.Events) {
			if event.Kind == journal.KindStart {
				for _, l := range canvas.Wrap(accent.Text(event.Text), r.W-2) {
					banner(plain, l...)
				}
				break
			}
		}
	}
	return r
}

// staleAlarm describes the symbols whose data has stopped, the one in focus first.
func staleAlarm(s *scene) string {
	var others []string
	for _, symbol := range s.Watched() {
		if symbol != s.symbol && s.about(symbol).stale() {
			others = append(others, symbol.Symbol)
		}
	}
	if !s.stale() {
		return pick(others == nil, "", "STALE FEED: "+strings.Join(others, ", "))
	}
	alarm := pick(s.ticker().State == exchange.StateHalted, "MARKET HALTED", "STALE FEED")
	if status := s.symbol.Status; status.State == s.ticker().State {
		alarm += " for " + lasting(s.now().Sub(status.Time)) + ": nothing fills. " + status.Detail
	}
	return alarm
}

// haltWords says who may not enter, and what lifts that.
func haltWords(s *scene) string {
	var words []string
	if s.Book(risk.Main).Halts.Operator {
		words = append(words, "by you"+pick(s.tradable, " (h resumes)", ""))
	}
	for _, book := range s.Books() {
		if book.Halts.Drawdown {
			words = append(words, book.Name+" drawdown"+pick(s.tradable, " (c clears)", ""))
		}
		if book.Halts.DailyLoss {
			words = append(words, book.Name+" daily loss (until 00:00 UTC)")
		}
	}
	return pick(words == nil, "", "ENTRIES HALTED: "+strings.Join(words, ", "))
}

func (m *model) drawFooter(r region, s *scene) {
	switch {
	case m.message.text.Text != "":
		r.Write(1, 0, m.message.text)
		return
	case m.dialog != nil:
		r.Write(1, 0, hintLine(append(m.dialog.hints(), saying(keyBack, "cancel")), r.W-1)...)
		return
	}
	always := hintLine([]binding{keyHelp, saying(keyQuit, pick(m.options.Attached, "detach", "quit"))}, r.W)
	x := r.Write(0, 0, m.tabLine(r.W)...)
	keys := m.top().hints(s)
	if m.over != nil {
		keys = slices.Insert(keys, 0, keyBack)
	}
	if len(s.Watched()) > 1 {
		keys = append(keys, keySymbol)
	}
	if m.past == nil {
		keys = append(keys, keyPause)
	}
	hints := hintLine(keys, r.W-x-always.Width()-2)
	if hints != nil {
		hints = append(hints, spaces(1))
	}
	r.Sub(x, 0, r.W-x, 1).WriteRight(0, append(hints, always...)...)
}

// tabLine names the views as fully as a screen of this width allows.
func (m *model) tabLine(width int) line {
	var l line
	for i, t := range m.tabs {
		number, name := " "+strconv.Itoa(i+1), " "+pick(width >= 120, t.name, t.short)
		switch {
		case i == m.tab && m.theme.shaded:
			l = append(l, span{Text: number + name + " ", Style: canvas.Style{Fg: accent, Bg: selection, Bold: true}})
		case i == m.tab:
			l = append(l, accent.Bold("["+number[1:]+name+"]"))
		case width >= 80:
			l = append(l, plain.Text(number), dim.Text(name+pick(width >= 120, " ", "")))
		default:
			l = append(l, dim.Text(number))
		}
	}
	return l
}

// hintLine names as many keys as fit in width.
func hintLine(keys []binding, width int) line {
	var l line
	for _, k := range keys {
		hint := line{spaces(min(len(l), 1)), accent.Text(k.Help().Key), dim.Text(" " + k.Help().Desc + " ")}
		if width -= hint.Width(); width < 0 {
			break
		}
		l = append(l, hint...)
	}
	return l
}
