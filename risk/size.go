package risk

import (
	"cmp"
	"math"
	"slices"

	"gptui/exchange"
	"gptui/exchange/decimal"
	"gptui/risk/joint"
)

// Cap names what limits a size.
type Cap string

// The caps. Leverage and tail are the whole book's, and its symbols share them.
const (
	CapConfidence Cap = "confidence" // z x risk fraction
	CapSize       Cap = "size"       // the share that a strategy asks for
	CapLeverage   Cap = "leverage"   // what the book's other symbols leave of its leverage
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
	Share    float64         `json:"share"`    // of equity, signed, before rounding to the lot
	Quantity decimal.Decimal `json:"quantity"` // of the base asset, signed
	Cap      Cap             `json:"cap"`      // the bound that was least
	Bounds   []Bound         `json:"bounds"`
}

// Opportunity is a position that a book wants in one symbol.
type Opportunity struct {
	Market   exchange.Market
	Price    float64
	Short    bool
	TailMove float64 // see TailMove
	Cost     float64 // of getting in and out, as a share of its value
	Recent   []exchange.Bar
	// Confidence is z. A ticket wants as much as the caps allow, and has Unlimited.
	Confidence float64
	// Most, if set, is a further bound.
	Most Bound
}

// Unlimited is the Confidence of an opportunity that only the other caps bound.
const Unlimited = -1

// TailMove is the share of its value that a position loses at the 3-sigma edge against it,
// given the edges as log returns.
func TailMove(short bool, lo3, hi3 float64) float64 {
	move := -simpleReturn(lo3)
	if short {
		move = simpleReturn(hi3)
	}
	return max(move, 1e-6)
}

// simpleReturn converts a log return. Rounding hides the last digit, in which CPUs differ, so that orders verify exactly.
func simpleReturn(logReturn float64) float64 {
	return float64(float32(min(math.Expm1(logReturn), math.MaxFloat32)))
}

// Size proposes one position, given the book's stake and its exposure in other symbols.
func (p Policy) Size(stake float64, others Exposure, o Opportunity) Size {
	return p.Allocate(stake, others, []Opportunity{o})[0]
}

// Allocate proposes a position for each opportunity. None may take more than the whole tail budget
// alone, and all shrink alike until the book's joint tail loss, with costs, is within it. What others
// leaves of the leverage is split equally, and what one symbol cannot use goes to the rest.
// No size depends on the order of the opportunities.
func (p Policy) Allocate(stake float64, others Exposure, wanted []Opportunity) []Size {
	sizes := make([]Size, len(wanted))
	if stake <= 0 {
		for i := range sizes {
			sizes[i] = Size{Cap: CapLeverage, Bounds: []Bound{{CapLeverage, 0}}}
		}
		return sizes
	}
	for i, o := range wanted {
		sizes[i].Bounds = p.ownBounds(stake, o)
	}
	if p.TailBudget > 0 {
		p.shareTail(stake, others, wanted, sizes)
	}
	shareLeverage(p.MaxLeverage-others.Value/stake, sizes)
	for i, o := range wanted {
		size := &sizes[i]
		least := leastOf(size.Bounds)
		size.Share, size.Cap = least.Share, least.Cap
		if o.Short && size.Share > 0 {
			size.Share = -size.Share
		}
		size.Quantity = quantityWorth(size.Share*stake, o)
	}
	return sizes
}

// ownBounds lists the caps that apply. Those that symbols share are as for one alone, or left open.
func (p Policy) ownBounds(stake float64, o Opportunity) []Bound {
	bounds := make([]Bound, 0, 4)
	if o.Confidence != Unlimited {
		bounds = append(bounds, Bound{CapConfidence, o.Confidence * p.RiskFraction})
	}
	if o.Most.Cap != "" {
		bounds = append(bounds, o.Most)
	}
	bounds = append(bounds, Bound{CapLeverage, math.Inf(1)})
	if p.TailBudget > 0 {
		bounds = append(bounds, Bound{CapTail, p.TailBudget / (o.TailMove + o.Cost)})
	}
	if turnover, known := RecentTurnover(o.Recent); known && p.VolumeShare > 0 {
		bounds = append(bounds, Bound{CapVolume, p.VolumeShare * turnover / stake})
	}
	return bounds
}

func leastOf(bounds []Bound) Bound {
	least := bounds[0]
	for _, bound := range bounds[1:] {
		if bound.Share < least.Share {
			least = bound
		}
	}
	return least
}

// shareTail lowers the tail bounds where the book as a whole would pass its budget.
func (p Policy) shareTail(stake float64, others Exposure, wanted []Opportunity, sizes []Size) {
	if len(others.Positions)+len(wanted) == 1 {
		return
	}
	positions := make([]joint.Position, len(wanted))
	for i, o := range wanted {
		value := min(leastOf(sizes[i].Bounds).Share, p.MaxLeverage) * stake
		if o.Short {
			value = -value
		}
		positions[i] = tailPosition(o.Market.Symbol, value, o.TailMove, o.Cost)
	}
	factor := cmp.Or(others.Returns, &joint.Window{}).Shrink(others.Positions, positions, p.TailBudget*stake)
	for i := 0; factor < 1 && i < len(sizes); i++ {
		sizes[i].bound(CapTail).Share = factor * math.Abs(positions[i].Value) / stake
	}
}

// shareLeverage sets each size's bound for leverage to the most of room that it could get.
func shareLeverage(room float64, sizes []Size) {
	demands := make([]float64, 0, 8)
	for _, size := range sizes {
		demands = append(demands, leastOf(size.Bounds).Share)
	}
	slices.Sort(demands)
	for _, size := range sizes {
		own := slices.Index(demands, leastOf(size.Bounds).Share)
		size.bound(CapLeverage).Share = fairShare(max(room, 0), demands, own)
	}
}

func (s Size) bound(name Cap) *Bound {
	return &s.Bounds[slices.IndexFunc(s.Bounds, func(b Bound) bool { return b.Cap == name })]
}

// fairShare is what one claimant, if it wanted everything, would get of room beside the other
// demands, which are in rising order. Each of those takes what it asks, or an equal share if that is less.
func fairShare(room float64, demands []float64, own int) float64 {
	claimants := float64(len(demands))
	for i, demand := range demands {
		if i != own && demand < room/claimants {
			room, claimants = room-demand, claimants-1
		}
	}
	return room / claimants
}

// quantityWorth is the largest order for a signed value that the market accepts.
func quantityWorth(value float64, o Opportunity) decimal.Decimal {
	const largest = 1e30 // keeps an absurd price from making it infinite
	quantity := roundDown(max(min(value/o.Price, largest), -largest))
	if most := MaxQuantity(o.Market, Market); most.IsPositive() {
		quantity = decimal.Max(decimal.Min(quantity, most), most.Neg())
	}
	return RoundToLot(quantity, o.Market)
}

// WorthResizing reports whether target differs from held by more than a quarter.
func WorthResizing(held, target decimal.Decimal) bool {
	return target.Sub(held).Abs().Mul(decimal.New(4, 0)).GreaterThan(held.Abs())
}
