package page

import (
	"math"
	"strconv"
	"strings"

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
