package engine

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"testing"

	"gptui/journal/record"
	"gptui/risk"
)

// If this fails, the same inputs give other trades, and verify would reject honest journals.
// Raise RulesRevision, and add its digest here.
var digestOfRevision = map[int]string{2: "66c6437f1935fad7"}

func TestTheRulesChangeOnlyWithTheirRevision(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	r := ruleRig(t, risk.Strategy{Long: "close > sma(close, 4)", Short: "close < lo1[1]", Trail: risk.Distance{Sigmas: 1}}, "AUSD", "BUSD")
	r.settings.Costs = risk.DefaultCosts()
	r.restart()
	r.startTrackers()
	cents := map[string]int{"AUSD": 10_000, "BUSD": 5_000}
	price := func(symbol string, more int) float64 { return float64(cents[symbol]+more) / 100 }
	for i := range 600 {
		var candles []candle
		for _, symbol := range r.Watched() {
			r.feed(symbol, "live")
			move := random.IntN(161) - 80
			mean := []float64{strong, -strong, weak, none}[random.IntN(4)]
			candles = append(candles, candle{symbol, price(symbol, 0), price(symbol, max(move, 0)+9), price(symbol, min(move, 0)-9), price(symbol, move), mean})
			cents[symbol] += move
		}
		r.live(candles...)
		for _, symbol := range r.Watched() {
			r.quote(symbol, price(symbol, 1))
		}
		if i%20 == 0 {
			r.order("AUSD", price("AUSD", 0), risk.Ticket{Type: risk.Limit, Quantity: dec("2"), Price: price("AUSD", -30), Plan: risk.Plan{Stop: price("AUSD", -150), Target: price("AUSD", 90)}})
		}
	}
	digest := sha256.New()
	for _, next := range r.all {
		switch next.(type) {
		case record.Fill, record.Order, record.Equity:
			fmt.Fprintln(digest, next)
		}
	}
	if got := fmt.Sprintf("%.8x", digest.Sum(nil)); got != digestOfRevision[RulesRevision] || len(only[record.Fill](r.all)) < 1000 {
		t.Errorf("after %d fills the digest is %s", len(only[record.Fill](r.all)), got)
	}
}
