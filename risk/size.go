package risk

import (
	"math"

	"github.com/shopspring/decimal"

	"gptui/exchange"
)

// Cap names what limits a size.
type Cap string

// The caps.
const (
	CapConfidence Cap = "confidence" // z x risk fraction
	CapLeverage   Cap = "leverage"   // what the book's other positions leave of its leverage
	CapTail       Cap = "tail"       // what they leave of its tail budget
	CapVolume     Cap = "volume"     // a share of recent volume
)

// Bound is the share of equity that one cap allows.
type Bound struct {
	Cap   Cap     `json:"cap"`
	Share float64 `json:"share"`
}

// Size is a proposed position and the arithmetic behind it.
type Size struct {
	Share    float64         // of equity, signed, before rounding to the lot
	Quantity decimal.Decimal // of the base asset, signed
	Cap      Cap             // the bound that was least
	Bounds   []Bound
}

// Exposure is what a book has at stake in other symbols, in its currency.
type Exposure struct {
	Value    float64 // of longs and shorts together
	TailLoss float64 // if each moved to its 3-sigma edge
}

// Add counts a holding of the given absolute value.
func (e *Exposure) Add(value, tailMove float64) {
	e.Value += value
	e.TailLoss += float64(value * tailMove)
}

// Opportunity is what sizing needs to know.
type Opportunity struct {
	Market   exchange.Market
	Price    float64
	Short    bool
	TailMove float64 // see TailMove
	Recent   []exchange.Bar
	Equity   float64
	Others   Exposure
}

// TailMove is the share of its value that a position loses at the 3-sigma edge against it,
// given the edges as log returns.
func TailMove(short bool, lo3, hi3 float64) float64 {
	move := -math.Expm1(lo3)
	if short {
		move = math.Expm1(hi3)
	}
	// Rounding hides the last digit, in which CPUs differ, so that sizes verify exactly.
	return max(float64(float32(move)), 1e-6)
}

// Size proposes a position for a forecast with confidence z.
func (p Policy) Size(z float64, o Opportunity) Size {
	return p.least(o, Bound{CapConfidence, z * p.RiskFraction})
}

// Largest is the most that the caps allow, which is what a ticket proposes.
func (p Policy) Largest(o Opportunity) Size { return p.least(o) }

func (p Policy) least(o Opportunity, wanted ...Bound) Size {
	if o.Equity <= 0 {
		return Size{Cap: CapLeverage, Bounds: []Bound{{CapLeverage, 0}}}
	}
	bounds := append(make([]Bound, 0, 4), wanted...)
	bounds = append(bounds, Bound{CapLeverage, max(p.MaxLeverage-o.Others.Value/o.Equity, 0)})
	if p.TailBudget > 0 {
		bounds = append(bounds, Bound{CapTail, max(p.TailBudget-o.Others.TailLoss/o.Equity, 0) / o.TailMove})
	}
	if turnover, known := RecentTurnover(o.Recent); known && p.VolumeShare > 0 {
		bounds = append(bounds, Bound{CapVolume, p.VolumeShare * turnover / o.Equity})
	}
	size := Size{Share: math.Inf(1), Bounds: bounds}
	for _, bound := range bounds {
		if bound.Share < size.Share {
			size.Share, size.Cap = bound.Share, bound.Cap
		}
	}
	if o.Short && size.Share > 0 {
		size.Share = -size.Share
	}
	size.Quantity = RoundToLot(Decimal(size.Share*o.Equity/o.Price), o.Market)
	return size
}

// finestLot serves markets whose rules are unknown, as in a candle file.
var finestLot = decimal.New(1, -8)

// RoundToLot rounds a signed quantity toward zero, to one that the market accepts.
func RoundToLot(quantity decimal.Decimal, market exchange.Market) decimal.Decimal {
	if most := market.MaxQuantity; most.IsPositive() {
		quantity = decimal.Max(decimal.Min(quantity, most), most.Neg())
	}
	step := market.StepSize
	if !step.IsPositive() {
		step = finestLot
	}
	lots, _ := quantity.QuoRem(step, 0)
	return lots.Mul(step)
}

// MeetsMinimum reports whether the market would accept an order of this quantity.
func MeetsMinimum(quantity decimal.Decimal, price float64, market exchange.Market) bool {
	quantity = quantity.Abs()
	return quantity.IsPositive() && quantity.GreaterThanOrEqual(market.MinQuantity) &&
		quantity.Mul(Decimal(price)).GreaterThanOrEqual(market.MinNotional)
}

// WorthResizing reports whether target differs from held by more than a quarter.
func WorthResizing(held, target decimal.Decimal) bool {
	return target.Sub(held).Abs().Mul(decimal.New(4, 0)).GreaterThan(held.Abs())
}
