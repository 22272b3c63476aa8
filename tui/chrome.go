package tui

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"gptui/exchange"
	"gptui/internal/page"
	"gptui/journal/record"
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
	case s.Mode == record.ModeDemo:
		mode = line{badge("DEMO", good)}
	}
	if s.Simulated {
		mode = append(mode, badge("SIM", special))
	}
	parts := []part{{mode, 0}, {line{plain.Bold(s.symbol.Symbol), dim.Text(" " + s.Interval.String())}, 2}}
	if price := s.lastPrice(); price > 0 {
		parts = append(parts, part{line{pick(s.stale(), dim, plain).Bold(s.price(price))}, 3})
	}
	if moved, known := s.dayChange(); known {
		parts = append(parts, part{line{change(moved), dim.Text(" 24h")}, 6})
	}
	parts = append(parts, part{feedStatus(s), pick(s.stale(), 1, 4)})
	if s.liveState != nil && s.ticker().State == exchange.StateLive {
		left := (s.OpenOf(s.symbol, s.now()) + s.Interval.Span(1)).Sub(s.now())
		parts = append(parts, part{line{dim.Text("next bar "), plain.Text(countdown(left + time.Second - 1))}, 8})
	}
	if f := s.symbol.Last().Forecast; f != nil && len(s.symbol.Fits) > 0 {
		parts = append(parts, part{line{dim.Textf("%s fitted %s ago", s.symbol.Boundary.Model.Name, page.Counted(f.ModelAgeBars, "bar"))}, 11})
	}
	switch {
	case m.pacer != nil && m.pacer.stopped():
		parts = append(parts, part{line{badge("PAUSED", warn)}, 1})
		if m.dialog == nil {
			parts = append(parts, part{line{dim.Text("space resumes")}, 6})
		}
	case m.pacer != nil:
		parts = append(parts, part{line{special.Textf("%g× speed", m.pacer.Speed())}, 4})
	case s.liveState != nil && s.liveState.Speed > 1:
		parts = append(parts, part{line{special.Textf("%g× speed", s.liveState.Speed)}, 12})
	}
	if notice := s.Start.Notice; notice != "" {
		parts = append(parts, part{line{special.Text(notice)}, 10})
	}
	var clock []part
	if now := s.now(); now != 0 {
		// In the past the day matters as much as the time.
		clock = []part{
			{line{dim.Text(s.format(now, time.DateOnly))}, pick(s.liveState == nil, 6, 9)},
			{line{plain.Text(s.format(now, time.TimeOnly)), dim.Text(s.format(now, " MST "))}, pick(s.liveState == nil, 2, 5)},
		}
	}
	drawParts(r, parts, clock)
}

// drawParts draws as many parts as fit, some at the left and some at the right.
func drawParts(r region, left, right []part) {
	joined := func(parts []part, most int) (l line) {
		for _, p := range parts {
			if p.line != nil && p.spare <= most {
				l = append(append(l, spaces(2*min(len(l), 1))), p.line...)
			}
		}
		return l
	}
	all := slices.Concat(left, right)
	most := slices.MaxFunc(all, func(a, b part) int { return a.spare - b.spare }).spare
	for most > 0 && joined(all, most).Width() > r.W {
		most--
	}
	r.Write(0, 0, joined(left, most)...)
	r.WriteRight(0, joined(right, most)...)
}

// feedStatus says in a word or two how the symbol's data is arriving.
func feedStatus(s *scene) line {
	ticker := s.ticker()
	switch phase := s.symbol.Last().Phase; {
	case s.stale():
		return line{badge(strings.ToUpper(string(ticker.State)), bad)}
	case s.liveState == nil && phase != record.PhaseLive && phase != "":
		return line{warn.Text(string(phase))}
	case s.liveState == nil:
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
	if present.frozen() && !present.stale() {
		banner(warn, onBadge.Bold("FROZEN: nobody is trading "+present.symbol.Symbol+", so its price and bands mean little"))
	}
	if m.live != nil {
		for _, failure := range m.live.liveState.AlertFailures {
			banner(bad, onBadge.Bold("ALERTS ARE NOT ARRIVING at "+failure.Destination+": "+failure.Reason))
		}
	}
	if ticker := s.ticker(); s.liveState != nil && s.symbol.Watched && ticker.State == exchange.StateLoading {
		banner(plain, slices.Concat(line{warn.Text("Warming up on history ")}, gauge(ticker.Loaded, r.W/4, warn),
			line{plain.Text(" " + page.Percent(ticker.Loaded, 0)), dim.Text("  these bars never trade")})...)
	}
	if m.live != nil && !m.touched {
		for _, event := range slices.Backward(s.Events) {
			if event.Kind == record.KindStart {
				for _, l := range canvas.Wrap(accent.Text(event.Text()), r.W-2) {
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
	if _, asked := s.splitQuestion(); asked {
		return "WAS " + s.symbol.Symbol + " SPLIT? Its price jumped, and nothing fills until you say" + pick(s.tradable, " (x answers)", "")
	}
	alarm := pick(s.ticker().State == exchange.StateHalted, "MARKET HALTED", "STALE FEED")
	if status := s.symbol.Status; status.State == s.ticker().State {
		alarm += " for " + page.Duration(s.now().Sub(status.Time)) + ": nothing fills. " + status.Detail
	}
	return alarm
}

// haltWords says who may not enter, and what lifts that.
func haltWords(s *scene) string {
	var words []string
	if s.leader().Halts.Operator {
		words = append(words, "by you"+pick(s.tradable, " (h resumes)", ""))
	}
	for _, book := range s.Books() {
		if book.Halts.Drawdown {
			words = append(words, book.Name+" drawdown"+pick(s.tradable, " (c clears)", ""))
		}
		if book.Halts.DailyLoss {
			words = append(words, book.Name+" daily loss (until "+s.format(book.HaltedUntil, "Jan 02 15:04")+")")
		}
	}
	return pick(words == nil, "", "ENTRIES HALTED: "+strings.Join(words, ", "))
}

// drawMessage covers the bottom line, and as many above it as the message needs.
func (m *model) drawMessage(screen region) {
	if m.message.text.Text == "" {
		return
	}
	lines := canvas.Wrap(m.message.text, screen.W-2)
	_, r := screen.CutBottom(min(len(lines), max(screen.H/4, 1)))
	r.Fill(plain)
	r.Sub(1, 0, r.W-1, r.H).WriteLines(lines)
}

func (m *model) drawFooter(r region, s *scene) {
	if m.dialog != nil {
		r.Write(1, 0, hintLine(append(m.dialog.hints(), saying(keyBack, "back")), r.W-1)...)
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
	if m.past == nil && m.pacer != nil {
		keys = slices.Insert(keys, min(len(keys), 2), saying(keyPause, pick(m.pacer.stopped(), "play", "pause")), keySlower)
	} else if m.past == nil {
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
		number, name := " "+strconv.Itoa(i+1), " "+pick(width >= 160, t.name, t.short)
		switch {
		case i == m.tab && m.theme.shaded:
			l = append(l, span{Text: number + name + " ", Style: canvas.Style{Fg: accent, Bg: selection, Bold: true}})
		case i == m.tab:
			l = append(l, accent.Bold("["+number[1:]+name+"]"))
		case width >= 80:
			l = append(l, plain.Text(number), dim.Text(name+pick(width >= 160, " ", "")))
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
