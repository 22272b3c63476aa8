// Package decimal is exact arithmetic on money and quantities.
//
// Sums, differences and products are never rounded. Those with up to 19 decimals, which
// covers every rounded price, lot and fee, allocate nothing. Longer ones are slower and
// still exact, so any amount that a journal holds reads back whole.
package decimal

import (
	"errors"
	"math"
	"math/bits"
	"strconv"
	"strings"

	"github.com/quagmt/udecimal"
	long "github.com/shopspring/decimal"
)

const (
	shortDecimals = 19
	// maxLength keeps arithmetic on a number from a file quick. It holds any product of three float64 values.
	maxLength = 1100
)

// Decimal is an exact number. The zero value is 0. Compare two with Equal, not ==.
type Decimal struct {
	short udecimal.Decimal
	long  *long.Decimal // set instead of short for a number with more than shortDecimals
}

// Zero is 0.
var Zero Decimal

// New returns digits divided by 10 to the power of decimals.
func New(digits int64, decimals int) Decimal {
	if decimals < 0 || decimals > shortDecimals {
		return fromLong(long.New(digits, int32(-decimals)))
	}
	return Decimal{short: udecimal.MustFromInt64(digits, uint8(decimals))}
}

var errNotPlain = errors.New("not a plain decimal number")

// Parse reads digits with an optional sign and point. It takes no exponent, which could make a number of any size.
func Parse(text string) (Decimal, error) {
	if len(text) > maxLength || strings.ContainsAny(text, "eE") {
		return Zero, errNotPlain
	}
	if strings.Count(text, ".") == 1 { // trailing zeros would count toward shortDecimals in a product
		text = strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	}
	if short, err := udecimal.Parse(text); err == nil {
		return Decimal{short: short}, nil
	}
	value, err := long.NewFromString(text)
	if err != nil {
		return Zero, errNotPlain
	}
	return fromLong(value), nil
}

// MustParse is Parse for a text that is known to be good.
func MustParse(text string) Decimal {
	d, err := Parse(text)
	if err != nil {
		panic("decimal: " + text + " is " + err.Error())
	}
	return d
}

// FromFloat returns the shortest decimal that reads back as f, which must be finite.
func FromFloat(f float64) Decimal {
	var buffer [32]byte
	text := strconv.AppendFloat(buffer[:0], math.Abs(f), 'e', -1, 64)
	digits, decimals, exponent := int64(0), -1, 0
	for i, c := range text {
		if c == 'e' {
			exponent, _ = strconv.Atoi(string(text[i+1:]))
			break
		}
		if c != '.' {
			digits, decimals = digits*10+int64(c-'0'), decimals+1
		}
	}
	decimals -= exponent
	for decimals < 0 && digits < math.MaxInt64/10 {
		digits, decimals = digits*10, decimals+1
	}
	if f < 0 {
		digits = -digits
	}
	return New(digits, decimals)
}

func fromLong(value long.Decimal) Decimal {
	if short, err := udecimal.Parse(value.String()); err == nil {
		return Decimal{short: short}
	}
	return Decimal{long: &value}
}

func (d Decimal) toLong() long.Decimal {
	if d.long != nil {
		return *d.long
	}
	return long.RequireFromString(d.short.String())
}

func bothShort(d, e Decimal) bool { return d.long == nil && e.long == nil }

// Add returns d + e.
func (d Decimal) Add(e Decimal) Decimal {
	if bothShort(d, e) {
		return Decimal{short: d.short.Add(e.short)}
	}
	return fromLong(d.toLong().Add(e.toLong()))
}

// Sub returns d - e.
func (d Decimal) Sub(e Decimal) Decimal { return d.Add(e.Neg()) }

// Mul returns d × e.
func (d Decimal) Mul(e Decimal) Decimal {
	if bothShort(d, e) && d.short.Prec()+e.short.Prec() <= shortDecimals {
		return Decimal{short: d.short.Mul(e.short)}
	}
	return fromLong(d.toLong().Mul(e.toLong()))
}

// Neg returns -d.
func (d Decimal) Neg() Decimal {
	if d.long != nil {
		return Decimal{long: new(d.long.Neg())}
	}
	return Decimal{short: d.short.Neg()}
}

// Abs returns |d|.
func (d Decimal) Abs() Decimal {
	if d.IsNegative() {
		return d.Neg()
	}
	return d
}

// Truncate rounds toward zero to a whole number of steps. The step must be positive.
func (d Decimal) Truncate(step Decimal) Decimal {
	if bothShort(d, step) {
		steps, _ := d.short.MustQuoRem(step.short)
		return Decimal{short: steps.Trunc(0)}.Mul(step)
	}
	steps, _ := d.toLong().QuoRem(step.toLong(), 0)
	return fromLong(steps).Mul(step)
}

// RoundUp rounds away from zero to a number of decimals.
func (d Decimal) RoundUp(decimals int) Decimal {
	if d.long == nil && decimals <= shortDecimals {
		return Decimal{short: d.short.RoundAwayFromZero(uint8(decimals))}
	}
	return fromLong(d.toLong().RoundUp(int32(decimals)))
}

// RoundDown rounds toward zero to a number of decimals.
func (d Decimal) RoundDown(decimals int) Decimal {
	if d.long == nil && decimals <= shortDecimals {
		return Decimal{short: d.short.Trunc(uint8(decimals))}
	}
	return fromLong(d.toLong().RoundDown(int32(decimals)))
}

// Sign is -1, 0 or 1.
func (d Decimal) Sign() int {
	if d.long != nil {
		return d.long.Sign()
	}
	return d.short.Sign()
}

// IsZero reports whether d = 0.
func (d Decimal) IsZero() bool { return d.Sign() == 0 }

// IsNegative reports whether d < 0.
func (d Decimal) IsNegative() bool { return d.Sign() < 0 }

// IsPositive reports whether d > 0.
func (d Decimal) IsPositive() bool { return d.Sign() > 0 }

// Compare is the sign of d - e.
func (d Decimal) Compare(e Decimal) int {
	if bothShort(d, e) {
		return d.short.Cmp(e.short)
	}
	return d.toLong().Cmp(e.toLong())
}

// Equal reports whether d = e.
func (d Decimal) Equal(e Decimal) bool { return d.Compare(e) == 0 }

// LessThan reports whether d < e.
func (d Decimal) LessThan(e Decimal) bool { return d.Compare(e) < 0 }

// GreaterThan reports whether d > e.
func (d Decimal) GreaterThan(e Decimal) bool { return d.Compare(e) > 0 }

// Max returns the greater of d and e.
func Max(d, e Decimal) Decimal {
	if d.LessThan(e) {
		return e
	}
	return d
}

// Min returns the lesser of d and e.
func Min(d, e Decimal) Decimal {
	if e.LessThan(d) {
		return e
	}
	return d
}

// Float returns the nearest float64.
func (d Decimal) Float() float64 {
	if negative, high, low, decimals, fits := d.short.ToHiLo(); d.long == nil && fits {
		if value, fits := quotient(high, low, uint64(math.Pow10(int(decimals)))); fits {
			if negative && value != 0 {
				return -value
			}
			return value
		}
	}
	var buffer [48]byte
	value, _ := strconv.ParseFloat(string(d.appendDigits(buffer[:0])), 64)
	return value
}

// Rough is Float to within a few units in the last place, and many times quicker for a long number.
func (d Decimal) Rough() float64 {
	negative, high, low, decimals, fits := d.short.ToHiLo()
	if d.long != nil || !fits {
		return d.Float()
	}
	value := (float64(float64(high)*0x1p64) + float64(low)) / math.Pow10(int(decimals))
	if negative {
		return -value
	}
	return value
}

// quotient is the float64 nearest to a 128-bit number over a power of ten. It reports false for
// one that is too large to divide in 64 bits.
func quotient(high, low, divisor uint64) (value float64, fits bool) {
	if high == 0 && low < 1<<53 { // both operands are exact, so the quotient is rounded once
		return float64(low) / float64(divisor), true
	}
	length := bits.Len64(low)
	if high > 0 {
		length = 64 + bits.Len64(high)
	}
	// The shift leaves a quotient of 63 or 64 bits, whose last can stand for the remainder.
	shift := bits.Len64(divisor) + 63 - length
	switch {
	case shift < 0:
		return 0, false
	case shift >= 64:
		high, low = low<<(shift-64), 0
	default:
		high, low = high<<shift|low>>(64-shift), low<<shift
	}
	whole, remainder := bits.Div64(high, low, divisor)
	return math.Ldexp(float64(whole|min(remainder, 1)), -shift), true
}

func (d Decimal) appendDigits(to []byte) []byte {
	if d.long != nil {
		return append(to, d.long.String()...)
	}
	to, _ = d.short.AppendText(to) // it never fails
	return to
}

// String spells d out in full, with no trailing zeros after the point.
func (d Decimal) String() string { return string(d.appendDigits(nil)) }

// MarshalText is String, which JSON quotes.
func (d Decimal) MarshalText() ([]byte, error) { return d.appendDigits(nil), nil }

// UnmarshalText is Parse.
func (d *Decimal) UnmarshalText(text []byte) (err error) {
	*d, err = Parse(string(text))
	return err
}

// GobEncode is MarshalText, for a session's socket.
func (d Decimal) GobEncode() ([]byte, error) { return d.MarshalText() }

// GobDecode is UnmarshalText.
func (d *Decimal) GobDecode(text []byte) error { return d.UnmarshalText(text) }
