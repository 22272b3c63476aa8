package exchange

import (
	"errors"
	"fmt"
	"math"
)

// Bar is one candle. Its identity within a series is OpenTime.
type Bar struct {
	OpenTime               Time
	Open, High, Low, Close float64
	Volume                 float64 // in the base asset
	TakerBuyVolume         float64 // the part of Volume that lifted the ask
	Trades                 int64
	Missing                Field // optional fields that the source lacks; they hold zero
}

// Field is a set of a bar's optional fields.
type Field uint8

// The optional fields.
const (
	FieldVolume Field = 1 << iota
	FieldTakerBuyVolume
	FieldTrades
)

// Has reports whether the source supplied f. Missing is not the same as zero.
func (b Bar) Has(f Field) bool { return b.Missing&f == 0 }

// Validate says why no market could have produced b.
func (b Bar) Validate() error {
	for _, price := range [...]float64{b.Open, b.High, b.Low, b.Close} {
		if !(price > 0) || math.IsInf(price, 0) {
			return fmt.Errorf("price %v is not a positive number", price)
		}
	}
	for _, volume := range [...]float64{b.Volume, b.TakerBuyVolume} {
		if !(volume >= 0) || math.IsInf(volume, 0) {
			return fmt.Errorf("volume %v is not zero or a positive number", volume)
		}
	}
	switch {
	case b.High < b.Low:
		return fmt.Errorf("high %v is under low %v", b.High, b.Low)
	case max(b.Open, b.Close) > b.High || min(b.Open, b.Close) < b.Low:
		return fmt.Errorf("open %v or close %v lies outside low %v to high %v", b.Open, b.Close, b.Low, b.High)
	case b.Trades < 0:
		return errors.New("trade count is negative")
	}
	return nil
}

// Series is one symbol's bars, oldest first, with no repeats. It may have gaps.
type Series struct {
	Symbol   string
	Interval Interval
	Bars     []Bar
}
