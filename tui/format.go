package tui

import (
	"fmt"
	"math"
	"strings"
	"time"

	"gptui/internal/page"
	"gptui/risk"
	"gptui/tui/canvas"
)

// bps writes a fraction in basis points.
func bps(fraction float64) string { return page.Fixed(1e4*fraction, 1) }

func signedBps(fraction float64) string { return page.Signed(1e4*fraction, 1) }

// percent writes a share to two or three digits.
func percent(share float64) string {
	size := math.Abs(share)
	return page.Percent(share, pick(size >= 0.0995, 0, pick(size >= 0.00995, 1, 2)))
}

// chance writes a probability. Nothing in a market is certain, or impossible.
func chance(p float64) string {
	switch {
	case p < 0.005:
		return "<1%"
	case p > 0.995:
		return ">99%"
	}
	return page.Percent(p, 0)
}

// halfWidth is how far a band of log returns reaches either way, as a share of the price.
func halfWidth(lo, hi float64) float64 { return (math.Exp(hi) - math.Exp(lo)) / 2 }

// plusOrMinus writes halfWidth, unless the band is too wide for that to mean anything.
func plusOrMinus(lo, hi float64) span {
	half := halfWidth(lo, hi)
	return dim.Text(pick(half < 1, "±"+percent(half), ""))
}

// signedMoney writes a gain or a loss, with its sign and colour, to as many decimals as the capital calls for.
func signedMoney(amount, capital float64) span {
	decimals := risk.MoneyDecimals(capital)
	return bySign(math.Round(amount * math.Pow10(decimals))).Text(page.Signed(amount, decimals))
}

// change writes a price change with an arrow.
func change(fraction float64) span {
	arrow := "▲"
	if fraction < 0 {
		arrow = "▼"
	}
	return bySign(fraction).Text(arrow + page.Percent(math.Abs(fraction), 2))
}

// timeLeft writes a duration no more finely than matters.
func timeLeft(d time.Duration) string {
	switch {
	case d >= 10*time.Hour:
		d = d.Round(time.Hour)
	case d >= time.Minute:
		d = d.Round(time.Minute)
	}
	return page.Duration(d)
}

// countdown writes a duration as a clock does.
func countdown(d time.Duration) string {
	if d >= time.Hour {
		return page.Duration(d)
	}
	d = max(d, 0)
	return fmt.Sprintf("%d:%02d", d/time.Minute, d%time.Minute/time.Second)
}

// pick is yes if the condition holds, and otherwise no. Both are evaluated.
func pick[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

func clamp(v, least, most int) int { return max(min(v, most), least) }

// gauge is a line filled to a share of its width.
func gauge(share float64, width int, fg canvas.Color) line {
	filled := 0
	if share > 0 {
		filled = int(min(share, 1) * float64(width))
	}
	return line{fg.Text(strings.Repeat("━", max(filled, 0))), faint.Text(strings.Repeat("─", max(width-filled, 0)))}
}
