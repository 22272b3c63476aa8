package table

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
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

// DecimalMark finds how the numbers in some columns are written. It reads on until a
// cell such as 1.5 or 1,25 shows it, and fails if there are only the likes of 1,250.
func (t *Table) DecimalMark(columns []int) (DecimalMark, error) {
	if t.options.Decimal != 0 {
		return t.options.Decimal, nil
	}
	var points, commas, rows int
	var doubt error
	err := t.Rows(func(row Row) bool {
		for _, column := range columns {
			cell := row.Cell(column)
			if cell.kind == numberCell {
				points++
			}
			if !strings.ContainsAny(cell.text, ".,") {
				continue
			}
			_, point := parseNumber(cell.text, DecimalPoint)
			_, comma := parseNumber(cell.text, DecimalComma)
			switch {
			case point && !comma:
				points++
			case comma && !point:
				commas++
			// Only where semicolons delimit is a lone point likely to mark thousands.
			case point && doubt == nil && (t.delimiter == ';' || strings.Contains(cell.text, ",")):
				doubt = fmt.Errorf("%s: no number shows whether %s has decimals or thousands: pass --decimal point or --decimal comma",
					t.Place(row.Line), cell.Quote())
			}
		}
		rows++
		return rows < sampleRows || points == commas
	})
	switch {
	case err != nil || points > commas:
		return DecimalPoint, err
	case commas > points:
		return DecimalComma, nil
	}
	return DecimalPoint, doubt
}

// parseNumber reads 1234.5, and also 1,234.5, $1 234.5, 1.2345E+03 and 1.2345K.
func parseNumber(s string, mark DecimalMark) (float64, bool) {
	if value, ok := parsePlain(s, mark); ok {
		return value, true
	}
	plain := make([]byte, 0, 40)
	s = trimCurrency(strings.TrimPrefix(s, "'"))
	if sign, size := utf8.DecodeRuneInString(s); sign == '-' || sign == '−' {
		plain, s = append(plain, '-'), trimCurrency(s[size:])
	} else if sign == '+' {
		s = s[size:]
	}
	plain, s, ok := appendWhole(plain, s, mark)
	if !ok {
		return 0, false
	}
	if s != "" && s[0] == byte(mark) {
		fraction, rest := cutDigits(s[1:])
		plain, s = append(append(plain, '.'), fraction...), rest
	}
	switch {
	case len(s) == 1 && strings.Contains("KMB", s):
		plain = append(plain, 'e', "369"[strings.Index("KMB", s)])
	case s != "" && s[0] != 'e' && s[0] != 'E':
		return 0, false
	default:
		plain = append(plain, s...)
	}
	value, err := strconv.ParseFloat(string(plain), 64)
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

// appendWhole copies the digits before the mark, less any thousands separators, and returns the rest of s.
func appendWhole(plain []byte, s string, mark DecimalMark) ([]byte, string, bool) {
	first, s := cutDigits(s)
	plain = append(plain, first...)
	last := 3
	for {
		separator, size := utf8.DecodeRuneInString(s)
		if separator == rune(mark) || !strings.ContainsRune(".,'’ \u00a0\u202f", separator) {
			return plain, s, last == 3
		}
		var group string
		group, s = cutDigits(s[size:])
		last = len(group) // inner groups have two digits in India
		if first == "" || first[0] == '0' || len(first) > 3 || last < 2 || last > 3 {
			return nil, "", false
		}
		plain = append(plain, group...)
	}
}

func trimCurrency(s string) string {
	return strings.TrimFunc(s, func(r rune) bool {
		return r == '$' || r == ' ' || r >= utf8.RuneSelf && (unicode.Is(unicode.Sc, r) || unicode.IsSpace(r))
	})
}

func cutDigits(s string) (digits, rest string) {
	n := 0
	for n < len(s) && isDigit(s[n]) {
		n++
	}
	return s[:n], s[n:]
}
