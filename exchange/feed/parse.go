package feed

import (
	"fmt"
	"math"
	"strconv"

	"gptui/exchange"
	"gptui/exchange/decimal"
	"gptui/exchange/internal/simwire"
)

// Parser reads the numbers that venues send as text. After a failure it returns zeros, and Err
// holds the first one.
type Parser struct{ Err error }

func (p *Parser) fail(spelt, kind string) {
	if p.Err == nil {
		p.Err = fmt.Errorf("%.40q is not %s", spelt, kind)
	}
}

// Number reads a finite number.
func (p *Parser) Number(spelt string) float64 {
	x, err := strconv.ParseFloat(spelt, 64)
	if err != nil || math.IsNaN(x) || math.IsInf(x, 0) {
		p.fail(spelt, "a number")
		return 0
	}
	return x
}

// Optional is Number, but takes an empty text for zero.
func (p *Parser) Optional(spelt string) float64 {
	if spelt == "" {
		return 0
	}
	return p.Number(spelt)
}

// Rule reads a tick, a step or a limit. An empty text is zero, which does not apply.
func (p *Parser) Rule(spelt string) decimal.Decimal {
	if spelt == "" {
		return decimal.Decimal{}
	}
	value, err := decimal.Parse(spelt)
	if err != nil || len(spelt) > 40 || value.IsNegative() {
		p.fail(spelt, "a trading rule")
		return decimal.Decimal{}
	}
	return value
}

// Time reads Unix milliseconds. It refuses zero, and microseconds.
func (p *Parser) Time(milliseconds int64) exchange.Time {
	if milliseconds <= 0 || milliseconds >= 1e14 {
		p.fail(strconv.FormatInt(milliseconds, 10), "a time")
		return 0
	}
	return exchange.Time(milliseconds)
}

// TimeText is Time for milliseconds that come as text.
func (p *Parser) TimeText(spelt string) exchange.Time { return p.Time(int64(p.Number(spelt))) }

// Quote reads a bid and an ask, either of which may be empty.
func (p *Parser) Quote(bid, ask string) exchange.Quote {
	return exchange.Quote{Bid: p.Optional(bid), Ask: p.Optional(ask)}
}

// Bar reads the fields that every venue has.
func (p *Parser) Bar(opens exchange.Time, open, high, low, closing, volume string) exchange.Bar {
	bar := exchange.Bar{
		OpenTime: opens, Open: p.Number(open), High: p.Number(high), Low: p.Number(low), Close: p.Number(closing),
		Volume: p.Number(volume), Missing: exchange.FieldTrades | exchange.FieldTakerBuyVolume,
	}
	if bar.Volume == simwire.Missing {
		return bar.Without(exchange.FieldVolume)
	}
	return bar
}

// WithTrades adds a count of trades to what Bar has read.
func (p *Parser) WithTrades(bar exchange.Bar, trades int64) exchange.Bar {
	if trades != simwire.Missing {
		bar.Trades, bar.Missing = trades, bar.Missing&^exchange.FieldTrades
	}
	return bar
}

// WithTakerVolume adds the takers' buying to what Bar has read.
func (p *Parser) WithTakerVolume(bar exchange.Bar, spelt string) exchange.Bar {
	if volume := p.Number(spelt); volume != simwire.Missing {
		bar.TakerBuyVolume, bar.Missing = volume, bar.Missing&^exchange.FieldTakerBuyVolume
	}
	return bar
}
