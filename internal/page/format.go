package page

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

var english = message.NewPrinter(language.English)

// none stands for a number that is not defined.
const none = "-"

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

// Count writes n with thousands separators.
func Count(n int) string { return english.Sprint(n) }

// Counted writes n and a noun with a regular plural.
func Counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Count(n) + " " + noun
}

// Fixed writes x to the given decimals, with thousands separators.
func Fixed[T ~float64](x T, decimals int) string {
	if !finite(float64(x)) {
		return none
	}
	s := english.Sprintf("%."+strconv.Itoa(decimals)+"f", float64(x))
	if strings.Trim(s, "-0.") == "" {
		return strings.TrimPrefix(s, "-")
	}
	return s
}

// Signed is Fixed with a plus before what is positive.
func Signed[T ~float64](x T, decimals int) string {
	s := Fixed(x, decimals)
	if x > 0 && strings.ContainsAny(s, "123456789") {
		return "+" + s
	}
	return s
}

// Percent writes a share in percent.
func Percent[T ~float64](share T, decimals int) string {
	if !finite(float64(share)) {
		return none
	}
	return Fixed(100*share, decimals) + "%"
}

// SignedPercent is Percent with a plus before what is positive.
func SignedPercent[T ~float64](share T, decimals int) string {
	if !finite(float64(share)) {
		return none
	}
	return Signed(100*share, decimals) + "%"
}

// Digits writes x to four significant digits.
func Digits[T ~float64](x T) string {
	if !finite(float64(x)) {
		return none
	}
	if size := math.Abs(float64(x)); size >= 1000 && size < 1e12 {
		return Fixed(x, 0)
	}
	return strconv.FormatFloat(float64(x), 'g', 4, 64)
}

// Price writes a price to six significant digits, or to two decimals if that is more, with no exponent.
func Price(price float64) string {
	if !(price > 0) {
		return Fixed(price, 2)
	}
	return Fixed(price, max(5-int(math.Floor(math.Log10(price))), 2))
}

// Duration writes a length of time in its two largest units, such as 1h30m.
func Duration(d time.Duration) string {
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

// PValue writes a p-value no more finely than it can be trusted.
func PValue[T ~float64](p T) string {
	if p < 0.001 {
		return "<0.001"
	}
	return Fixed(p, 3)
}

// Listed joins names as a sentence does.
func Listed(names []string) string {
	if len(names) < 2 {
		return strings.Join(names, "")
	}
	return strings.Join(names[:len(names)-1], ", ") + " and " + names[len(names)-1]
}
