package tui

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"gptui/exchange/decimal"
	"gptui/internal/page"
	"gptui/risk"
	"gptui/tui/canvas"
)

// bps writes a fraction in basis points.
func bps(fraction float64) string { return page.Fixed(1e4*fraction, 1) }

func signedBps(fraction float64) string { return page.Signed(1e4*fraction, 1) }

func signedPercent(fraction float64, decimals int) string {
	return page.Signed(100*fraction, decimals) + "%"
}

// signedMoney writes a gain or a loss, with its sign and colour, to as many decimals as the capital calls for.
func signedMoney(amount decimal.Decimal, capital float64) span {
	decimals := risk.MoneyDecimals(capital)
	return bySign(math.Round(amount.Float() * math.Pow10(decimals))).Text(page.Signed(amount.Float(), decimals))
}

// change writes a price change with an arrow.
func change(fraction float64) span {
	arrow := "▲"
	if fraction < 0 {
		arrow = "▼"
	}
	return bySign(fraction).Text(arrow + page.Percent(math.Abs(fraction), 2))
}

// formatDuration writes a duration in its two largest units, such as 1h30m.
func formatDuration(d time.Duration) string {
	units := []time.Duration{24 * time.Hour, time.Hour, time.Minute, time.Second}
	for i, unit := range units[:3] {
		if d < unit {
			continue
		}
		text := fmt.Sprintf("%d%c", d/unit, "dhms"[i])
		if rest := d % unit / units[i+1]; rest > 0 {
			text += fmt.Sprintf("%d%c", rest, "dhms"[i+1])
		}
		return text
	}
	return fmt.Sprintf("%ds", max(d, 0)/time.Second)
}

// parseDuration reads what time.ParseDuration does, with whole days before it: 2d12h.
func parseDuration(text string) (time.Duration, error) {
	days, rest, found := strings.Cut(text, "d")
	if !found {
		return time.ParseDuration(text)
	}
	n, err := strconv.ParseUint(days, 10, 15)
	if err != nil {
		return 0, err
	}
	d, err := time.ParseDuration("0s" + rest)
	return d + time.Duration(n)*24*time.Hour, err
}

// countdown writes a duration as a clock does.
func countdown(d time.Duration) string {
	if d >= time.Hour {
		return formatDuration(d)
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

// gauge is a line filled to a share of its width.
func gauge(share float64, width int, fg canvas.Color) line {
	filled := 0
	if share > 0 {
		filled = int(min(share, 1) * float64(width))
	}
	return line{fg.Text(strings.Repeat("━", max(filled, 0))), faint.Text(strings.Repeat("─", max(width-filled, 0)))}
}
