package strategy

import (
	"maps"
	"slices"
	"sync"

	"gptui/exchange"
	"gptui/internal/strategy/indicator"
)

// field is a value that a rule reads from the frame or the position.
type field uint8

const (
	fieldOpen field = iota
	fieldHigh
	fieldLow
	fieldClose
	fieldVolume
	fieldBuyVolume
	fieldTrades

	fieldMinute
	fieldHour
	fieldWeekday
	fieldDay
	fieldMonth

	fieldSide
	fieldBarsHeld
	fieldEntryPrice

	fieldMean
	fieldSigma
	fieldVolatility
	fieldTouch
	fieldLo3 // the bands are in the order of record.Bands
	fieldLo2
	fieldLo1
	fieldHi1
	fieldHi2
	fieldHi3
)

// source says where a named value comes from, and what it is in a flat market.
type source struct {
	op    operation
	field field
	flat  float64
}

var sources = map[string]source{
	"open":       {opBar, fieldOpen, flatPrice},
	"high":       {opBar, fieldHigh, flatPrice},
	"low":        {opBar, fieldLow, flatPrice},
	"close":      {opBar, fieldClose, flatPrice},
	"volume":     {opBar, fieldVolume, unknown},
	"buy_volume": {opBar, fieldBuyVolume, unknown},
	"trades":     {opBar, fieldTrades, unknown},

	"minute":  {opClock, fieldMinute, unknown},
	"hour":    {opClock, fieldHour, unknown},
	"weekday": {opClock, fieldWeekday, unknown},
	"day":     {opClock, fieldDay, unknown},
	"month":   {opClock, fieldMonth, unknown},

	"side":        {opPosition, fieldSide, unknown},
	"bars_held":   {opPosition, fieldBarsHeld, unknown},
	"entry_price": {opPosition, fieldEntryPrice, unknown},

	"mean":       {opForecast, fieldMean, 0},
	"sigma":      {opForecast, fieldSigma, 0},
	"volatility": {opForecast, fieldVolatility, unknown},
	"lo3":        {opForecast, fieldLo3, flatPrice},
	"lo2":        {opForecast, fieldLo2, flatPrice},
	"lo1":        {opForecast, fieldLo1, flatPrice},
	"hi1":        {opForecast, fieldHi1, flatPrice},
	"hi2":        {opForecast, fieldHi2, flatPrice},
	"hi3":        {opForecast, fieldHi3, flatPrice},
}

// valueNames lists every name that stands without brackets, in order.
var valueNames = sync.OnceValue(func() []string {
	return append(slices.Sorted(maps.Keys(sources)), "profit", "typical", "vwap")
})

// value adds one of valueNames.
func (g *graph) value(name string, market int32) ref {
	switch name {
	case "profit":
		change := g.pure(opDivide, g.value("close", 0), g.value("entry_price", 0))
		return g.pure(opMultiply, g.value("side", 0), g.pure(opSubtract, change, g.constant(1)))
	case "typical":
		ends := g.pure(opAdd, g.value("high", market), g.value("low", market))
		return g.pure(opDivide, g.pure(opAdd, ends, g.value("close", market)), g.constant(3))
	case "vwap":
		spec := indicatorSpec{name: name, flat: flatPrice, wholeDay: true}
		return g.ofBars(market, spec, func() indicator.OfBars { return &indicator.DailyVWAP{} })
	}
	from := sources[name]
	return g.read(instruction{op: from.op, field: from.field, market: market}, from.flat)
}

func readBar(bar *exchange.Bar, f field) float64 {
	switch {
	case f == fieldClose:
		return bar.Close
	case f == fieldOpen:
		return bar.Open
	case f == fieldHigh:
		return bar.High
	case f == fieldLow:
		return bar.Low
	case f == fieldVolume && bar.Has(exchange.FieldVolume):
		return bar.Volume
	case f == fieldBuyVolume && bar.Has(exchange.FieldTakerBuyVolume):
		return bar.TakerBuyVolume
	case f == fieldTrades && bar.Has(exchange.FieldTrades):
		return float64(bar.Trades)
	}
	return unknown
}

func readClock(openTime exchange.Time, f field) float64 {
	t := openTime.UTC()
	switch f {
	case fieldMinute:
		return float64(t.Minute())
	case fieldHour:
		return float64(t.Hour())
	case fieldWeekday:
		return float64((t.Weekday()+6)%7 + 1) // Monday is 1 and Sunday 7
	case fieldDay:
		return float64(t.Day())
	}
	return float64(t.Month())
}

func readPosition(p Position, f field) float64 {
	switch {
	case f == fieldSide:
		return float64(p.Side)
	case p.Side == 0:
		return unknown
	case f == fieldBarsHeld:
		return float64(p.BarsHeld)
	}
	return p.EntryPrice
}
