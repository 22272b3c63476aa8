package table

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// DecimalMark is the character between a number's whole part and its fraction.
type DecimalMark byte

// With no mark given, the numbers in the table settle it.
const (
	DecimalPoint DecimalMark = '.'
	DecimalComma DecimalMark = ','
)

// Number reads a finite number from a cell.
func (mark DecimalMark) Number(c Cell) (float64, bool) {
	if c.kind == textCell {
		return parseNumber(c.text, mark)
	}
	return c.number, c.kind == numberCell && !math.IsNaN(c.number) && !math.IsInf(c.number, 0)
}

// AnyNumber reads a number before the table's decimal mark is known.
func AnyNumber(c Cell) (float64, bool) {
	if value, ok := DecimalPoint.Number(c); ok {
		return value, true
	}
	return DecimalComma.Number(c)
}

// DecimalMark finds how the numbers in some columns are written. It reads on until a
// cell such as 1.5 or 1,25 shows it, and fails if there are only the likes of 1,250.
func (t *Table) DecimalMark(columns []int) (DecimalMark, error) {
	if t.options.Decimal != 0 {
		return t.options.Decimal, nil
	}
	var points, commas, rows int
	var doubt error
	for row := range t.Preview {
		for _, column := range columns {
			cell := row.Cell(column)
			if cell.kind != numberCell && !strings.ContainsAny(cell.text, ".,") {
				continue
			}
			_, point := parseNumber(cell.text, DecimalPoint)
			_, comma := parseNumber(cell.text, DecimalComma)
			switch {
			case point && !comma || cell.kind == numberCell:
				points++
			case comma && !point:
				commas++
			// Only where semicolons delimit is a lone point likely to mark thousands.
			case point && doubt == nil && (t.delimiter == ';' || strings.Contains(cell.text, ",")):
				doubt = fmt.Errorf("%s: no number shows whether %s has decimals or thousands: pass --decimal point or --decimal comma",
					t.Place(row.Line), cell.Quote())
			}
		}
		if rows++; rows >= len(t.Sample) && points != commas {
			break
		}
	}
	if commas > points {
		return DecimalComma, nil
	} else if points > commas {
		return DecimalPoint, nil
	}
	return DecimalPoint, doubt
}

// numberPattern has groups for a minus, a whole part with or without thousands separators, a fraction and a scale.
func numberPattern(mark, otherMark string) *pattern {
	currency, thousands := `[\p{Sc}\p{Zs}]*`, `['’\p{Zs}`+otherMark+`]`
	grouped := `\d{1,3}(?:` + thousands + `\d{2,3})*` + thousands + `\d{3}` // inner groups have two digits in India
	return newPattern(`^'?` + currency + `(?:([-−])|\+)?` + currency + `(?:(\d*)|(` + grouped + `))(?:[` + mark + `](\d*))?([eE][-+]?\d+|[KMB])?` + currency + `$`)
}

var (
	pointNumber, commaNumber = numberPattern(".", ","), numberPattern(",", ".")
	scales                   = strings.NewReplacer("K", "e3", "M", "e6", "B", "e9")
)

// parseNumber reads 1234.5, and also 1,234.5, $1 234.5, 1.2345E+03 and 1.2345K.
func parseNumber(s string, mark DecimalMark) (float64, bool) {
	if value, ok := parsePlain(s, mark); ok {
		return value, true
	}
	spelling, groups := pointNumber, [5]string{}
	if mark == DecimalComma {
		spelling = commaNumber
	}
	if !spelling.match(s, groups[:]) || strings.HasPrefix(groups[2], "0") {
		return 0, false
	}
	minus, whole, grouped, fraction, scale := groups[0], groups[1], groups[2], groups[3], groups[4]
	for digits := range strings.FieldsFuncSeq(grouped, func(r rune) bool { return r < '0' || r > '9' }) {
		whole += digits
	}
	value, err := strconv.ParseFloat(whole+"."+fraction+scales.Replace(scale), 64)
	if minus != "" {
		value = -value
	}
	return value, err == nil
}

// parsePlain is the quick way for bare digits. Integers under 2^53 and these powers of
// ten are exact, so one division rounds just as strconv.ParseFloat does.
func parsePlain(s string, mark DecimalMark) (float64, bool) {
	if len(s) > 19 {
		return 0, false
	}
	var digits uint64
	markAt := -1
	for at := range len(s) {
		if c := s[at]; isDigit(c) {
			digits = digits*10 + uint64(c-'0')
		} else if c == byte(mark) && markAt < 0 && at > 0 {
			markAt = at
		} else {
			return 0, false
		}
	}
	if markAt < 0 {
		return float64(digits), s != ""
	}
	return float64(digits) / math.Pow10(len(s)-1-markAt), digits < 1<<53
}
