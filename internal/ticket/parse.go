package ticket

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"gptui/exchange"
	"gptui/internal/text"
	"gptui/journal/record"
	"gptui/risk"
)

// figure is a number as it was typed, and the word after it.
type figure struct {
	value float64 // without its sign
	sign  float64 // 0 if none was typed
	unit  string  // in lower case
}

// A comma may only part thousands, as it does on screen: 1,5 must never be read as 15.
var figurePattern = regexp.MustCompile(`^([+-]?)\s*((?:[1-9]\d{0,2}(?:,\d{3})+|\d+)\.?\d*|\.\d+)(e-?\d{1,2})?\s*([^\s,.]*)$`)

func parseFigure(typed string) (f figure, ok bool) {
	parts := figurePattern.FindStringSubmatch(strings.ToLower(strings.TrimSpace(typed)))
	if parts == nil {
		return f, false
	}
	value, err := strconv.ParseFloat(strings.ReplaceAll(parts[2], ",", "")+parts[3], 64)
	f = figure{value: value, sign: map[string]float64{"+": 1, "-": -1}[parts[1]], unit: parts[4]}
	return f, err == nil && value <= risk.MaxPrice
}

// IsNone reports whether a field asks for nothing.
func IsNone(typed string) bool {
	typed = strings.ToLower(strings.TrimSpace(typed))
	return typed == "" || typed == "none" || typed == "0"
}

// inSigmas accepts every start of the word, so that no error flashes up while it is typed.
func (f figure) inSigmas() bool {
	return f.unit == "σ" || f.unit != "" && strings.HasPrefix("sigmas", f.unit)
}

// ErrNoForecast refuses what only a forecast could work out.
var ErrNoForecast = errors.New("there is no forecast yet")

// Level reads a price, or a distance from a price in percent or in sigmas of bands, which may be nil.
// A distance with no sign goes up if up is set, and otherwise down. None is zero. Name is for the error.
func Level(name, typed string, from float64, up bool, bands *record.Bands) (float64, error) {
	if IsNone(typed) {
		return 0, nil
	}
	f, ok := parseFigure(typed)
	if f.sign != 0 {
		up = f.sign > 0
	}
	var price float64
	switch {
	case ok && f.unit == "" && f.sign == 0:
		price = f.value
	case ok && f.unit == "%" && up:
		price = from * (1 + f.value/100)
	case ok && f.unit == "%":
		price = from * (1 - f.value/100)
	case ok && f.inSigmas() && bands == nil:
		return 0, fmt.Errorf("%w: write the %s as a price or a percentage", ErrNoForecast, name)
	case ok && f.inSigmas():
		price = min(from*math.Exp(edge(*bands, f.value, up)), risk.MaxPrice)
	default:
		return 0, fmt.Errorf("write the %s as a price, or like 2%% or 2 sigma", name)
	}
	if !(price > 0 && price <= risk.MaxPrice) {
		return 0, fmt.Errorf("the %s is not at a possible price", name)
	}
	return price, nil
}

// edge is the log return at any number of sigmas: on a line between the bands, and in proportion past the last.
func edge(bands record.Bands, sigmas float64, up bool) float64 {
	edges := [4]float64{0, bands.Lo(1), bands.Lo(2), bands.Lo(3)}
	if up {
		edges = [4]float64{0, bands.Hi(1), bands.Hi(2), bands.Hi(3)}
	}
	if sigmas >= 3 {
		return edges[3] * sigmas / 3
	}
	k := int(sigmas)
	return edges[k] + (sigmas-float64(k))*(edges[k+1]-edges[k])
}

// Sigmas is how far a price lies from another, on the scale of bands. It is zero for a price of zero.
func Sigmas(bands record.Bands, from, price float64) float64 {
	if price <= 0 {
		return 0
	}
	distance, up := math.Abs(math.Log(price/from)), price > from
	for k := range 3 {
		if near, far := math.Abs(edge(bands, float64(k), up)), math.Abs(edge(bands, float64(k+1), up)); distance < far {
			return float64(k) + (distance-near)/(far-near)
		}
	}
	return 3 * distance / math.Abs(edge(bands, 3, up))
}

// Trail reads how far a stop follows behind the best price, and returns that as a share of the price.
func Trail(typed string, price float64, short bool, bands *record.Bands) (float64, error) {
	if IsNone(typed) {
		return 0, nil
	}
	f, ok := parseFigure(typed)
	switch {
	case !ok || f.unit != "%" && !f.inSigmas():
		return 0, errors.New("write the trail like 1.5% or 1 sigma")
	case f.unit == "%":
		return f.value / 100, nil
	}
	level, err := Level("trail", typed, price, short, bands)
	return math.Abs(level/price - 1), err
}

// Hold reads a holding time. None is zero.
func Hold(typed string) (time.Duration, error) {
	if IsNone(typed) {
		return 0, nil
	}
	hold, err := text.ParseDuration(strings.ReplaceAll(typed, " ", ""))
	if err != nil || hold <= 0 {
		return 0, errors.New("write the holding time like 45m, 4h or 2d")
	}
	return hold, nil
}

// parseEntry reads at what price to enter. Unless a word says which, a price that is better than
// the market's makes a limit order, and a worse one a stop order.
func parseEntry(typed string, short bool, quote exchange.Quote, bands *record.Bands) (risk.OrderType, float64, error) {
	var of risk.OrderType
	typed = strings.ToLower(strings.TrimSpace(typed))
	if IsNone(typed) || strings.HasPrefix(string(risk.Market), typed) {
		return risk.Market, 0, nil
	}
	for _, named := range []risk.OrderType{risk.Limit, risk.Stop} {
		if before, after, found := strings.Cut(typed, string(named)); found {
			of, typed = named, before+after
		}
	}
	price, err := Level("entry", typed, quote.Mid(), short != (of == risk.Stop), bands)
	switch {
	case err != nil:
		return risk.Market, 0, err
	case price == 0:
		return risk.Market, 0, fmt.Errorf("a %s entry needs a price", of)
	case of != "":
		return of, price, nil
	case short && price < quote.Bid || !short && price > quote.Ask:
		return risk.Stop, price, nil
	}
	return risk.Limit, price, nil
}

// sizeUnit is what a size is counted in.
type sizeUnit int

const (
	inBase  sizeUnit = iota // a quantity
	inValue                 // what it is worth
	atRisk                  // what is lost at the stop, costs included
)

// parseSize reads a size. A share of equity comes back as money.
func parseSize(typed string, market exchange.Market, equity float64) (float64, sizeUnit, error) {
	typed, risked := strings.CutPrefix(strings.ToLower(strings.TrimSpace(typed)), "risk")
	f, ok := parseFigure(typed)
	ok = ok && f.sign == 0
	money := inValue
	if risked {
		money = atRisk
	}
	switch {
	case ok && f.unit == "%":
		return f.value / 100 * equity, money, nil
	case ok && !risked && (f.unit == "" || strings.EqualFold(f.unit, market.BaseAsset)):
		return f.value, inBase, nil
	case ok && (f.unit == "" || strings.EqualFold(f.unit, market.QuoteAsset)):
		return f.value, money, nil
	}
	return 0, 0, errors.New("write the size like " + SizeExamples(market))
}

// SizeExamples shows each way to write a size.
func SizeExamples(market exchange.Market) string {
	if market.QuoteAsset == "" {
		return "0.5, 10% or risk 1%"
	}
	return "0.5, 500 " + strings.ToLower(market.QuoteAsset) + ", 10% or risk 1%"
}
