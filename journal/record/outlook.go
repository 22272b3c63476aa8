package record

import (
	"encoding/binary"
	"errors"
	"math"
)

// Outlook is what a Prediction says beyond the next close, rounded so that it is cheap to record
// with every bar. Read it through Prediction.Over.
type Outlook struct {
	// Spreads has one entry for each horizon that is learned, shortest first.
	Spreads []Spread
	Busy    Busy
}

// Busy is the stretch of the coming day in which moves usually run largest. It is zero if none stands out.
type Busy struct {
	// InMinutes runs from the close to its start, and is 0 if it has begun.
	InMinutes, Minutes uint16
	// Ratio is the size of its moves over that of the day's.
	Ratio Ratio
}

// Spread says how far the price may go over one horizon.
type Spread struct {
	Bars  uint32
	Scale Distance
	// Edges are the distances of Quantiles, each over Scale times what a Brownian motion would give.
	Edges [len(Quantiles{})]Ratio
	// RootVolatility is the square root of Path.Volatility, which thus runs from 1/16 to 16.
	RootVolatility Ratio
	// Young and Unreliable are as in Path.
	Young, Unreliable bool
}

// Quantiles holds twelve distances, all positive, in log returns. The first six run from the mean to
// the edges of Bands. The rest run from the close to the lows and highs of a Path: low 2, 10 and 50%,
// then high 50, 10 and 2%.
type Quantiles [12]float64

// Brownian is the Quantiles of a Brownian motion whose end has a variance of 1.
var Brownian = Quantiles{3, 2, 1, 1, 2, 3, 2.3263, 1.6449, 0.6745, 0.6745, 1.6449, 2.3263}

// NewSpread rounds quantiles, and volatility over its normal, to a Spread.
func NewSpread(bars int, q *Quantiles, volatility float64) Spread {
	s := Spread{Bars: uint32(bars), Scale: DistanceOf((q[1] + q[4]) / 4), RootVolatility: RatioOf(math.Sqrt(volatility))}
	scale := s.Scale.Float()
	for i, distance := range q {
		s.Edges[i] = RatioOf(distance / (scale * Brownian[i]))
	}
	return s
}

// Quantiles undoes NewSpread, to within 1%.
func (s *Spread) Quantiles() (q Quantiles) {
	scale := s.Scale.Float()
	for i, edge := range s.Edges {
		q[i] = scale * Brownian[i] * edge.Float()
	}
	return q
}

// Distance is a log return from 2⁻²⁷ to 2⁵, with 11 bits of precision. Like Ratio it is a cut-down
// float32, so it reads the same on every CPU, and neighbouring codes stand for neighbouring numbers.
type Distance uint16

// Ratio is a number from ¼ to 4, with 6 bits of precision.
type Ratio uint8

// DistanceOf rounds x to the nearest Distance.
func DistanceOf(x float64) Distance { return Distance(shorten(x, -27, 11, math.MaxUint16)) }

// RatioOf rounds x to the nearest Ratio.
func RatioOf(x float64) Ratio { return Ratio(shorten(x, -2, 6, math.MaxUint8)) }

// Float is the number that d stands for.
func (d Distance) Float() float64 { return lengthen(int(d), -27, 11) }

// Float is the number that r stands for.
func (r Ratio) Float() float64 { return lengthen(int(r), -2, 6) }

// The layout of a float32.
const exponentBias, fractionBits = 127, 23

func shorten(x float64, leastExponent, precision, lastCode int) int {
	dropped := fractionBits - precision
	rounded := (int(math.Float32bits(float32(max(x, 0)))) + 1<<(dropped-1)) >> dropped
	return max(0, min(rounded-(exponentBias+leastExponent)<<precision, lastCode))
}

func lengthen(code, leastExponent, precision int) float64 {
	return float64(math.Float32frombits(uint32(code+(exponentBias+leastExponent)<<precision) << (fractionBits - precision)))
}

// Sizes and flags of the encoding.
const (
	busyBytes   = 5
	spreadBytes = 3 + len(Quantiles{}) // after the varint

	youngFlag, unreliableFlag, flagBits = 1, 2, 2
)

// Encode returns o as a journal stores it, and nothing for the zero value. Integers are little-endian.
// Busy comes first; then, for each Spread, a varint of Bars above the two flags, Scale, RootVolatility and Edges.
func (o Outlook) Encode() []byte {
	if len(o.Spreads) == 0 && o.Busy == (Busy{}) {
		return nil
	}
	data := make([]byte, 0, busyBytes+len(o.Spreads)*(spreadBytes+3))
	data = binary.LittleEndian.AppendUint16(data, o.Busy.InMinutes)
	data = append(binary.LittleEndian.AppendUint16(data, o.Busy.Minutes), byte(o.Busy.Ratio))
	for _, s := range o.Spreads {
		head := uint64(s.Bars) << flagBits
		if s.Young {
			head |= youngFlag
		}
		if s.Unreliable {
			head |= unreliableFlag
		}
		data = binary.AppendUvarint(data, head)
		data = append(binary.LittleEndian.AppendUint16(data, uint16(s.Scale)), byte(s.RootVolatility))
		for _, edge := range s.Edges {
			data = append(data, byte(edge))
		}
	}
	return data
}

var errCutShort = errors.New("the outlook is cut short")

// DecodeOutlook undoes Encode.
func DecodeOutlook(data []byte) (o Outlook, err error) {
	if len(data) == 0 {
		return o, nil
	}
	if len(data) < busyBytes {
		return o, errCutShort
	}
	o.Busy = Busy{binary.LittleEndian.Uint16(data), binary.LittleEndian.Uint16(data[2:]), Ratio(data[4])}
	data = data[busyBytes:]
	if len(data) > 0 {
		o.Spreads = make([]Spread, 0, len(data)/spreadBytes)
	}
	for len(data) > 0 {
		head, used := binary.Uvarint(data)
		if used <= 0 || len(data) < used+spreadBytes {
			return Outlook{}, errCutShort
		}
		data = data[used:]
		s := Spread{
			Bars: uint32(head >> flagBits), Young: head&youngFlag != 0, Unreliable: head&unreliableFlag != 0,
			Scale: Distance(binary.LittleEndian.Uint16(data)), RootVolatility: Ratio(data[2]),
		}
		for i := range s.Edges {
			s.Edges[i] = Ratio(data[3+i])
		}
		o.Spreads, data = append(o.Spreads, s), data[spreadBytes:]
	}
	return o, nil
}
