package record

import (
	"gptui/exchange"
	"gptui/exchange/decimal"
)

// Funding is a perpetual's settlement. It comes after the bar in which it fell.
type Funding struct {
	Symbol string
	exchange.Funding
}

// Payment is what one book paid at a settlement.
type Payment struct {
	Time     exchange.Time
	Book     string
	Symbol   string
	Quantity decimal.Decimal // held at that instant
	Rate     float64
	Mark     decimal.Decimal
	Amount   decimal.Decimal // negative if it was received
}

func (Funding) record() {}
func (Payment) record() {}

func (Funding) input() {}
