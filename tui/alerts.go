package tui

import (
	"slices"
	"strings"

	"gptui/exchange"
	"gptui/internal/page"
	"gptui/internal/ticket"
	"gptui/journal/record"
	"gptui/risk"
)

// priceAlerts lists the prices at which an alert waits in the symbol.
func (s *scene) priceAlerts() (prices []float64) {
	for _, alert := range s.PriceAlerts {
		if alert.Symbol == s.symbol.Symbol && !alert.Reached {
			prices = append(prices, alert.Price)
		}
	}
	return prices
}

// toggleAlert sets an alert at a price, or removes the one that is there.
func toggleAlert(s *scene, price float64) reaction {
	action := record.ActionDropAlert
	if !slices.Contains(s.priceAlerts(), price) {
		action, price = record.ActionAlert, risk.RoundToTick(price, s.symbol.Market)
	}
	return sending(record.Command{Action: action, Symbol: s.symbol.Symbol, Ticket: risk.Ticket{Price: price}})
}

func alertPrompt(s *scene) *prompt {
	hint := "A price, or a move such as -2% or +5%."
	var waiting []string
	for _, price := range s.priceAlerts() {
		waiting = append(waiting, s.price(price))
	}
	if waiting != nil {
		hint += " Alerts wait at " + page.Listed(waiting) + ": type one's price to remove it, or none for all."
	}
	from := s.lastPrice()
	return newPrompt("Alert when "+s.symbol.Symbol+" reaches", hint, func(text string) (r reaction, err error) {
		if strings.EqualFold(text, "none") {
			for _, price := range s.priceAlerts() {
				r.commands = append(r.commands, toggleAlert(s, price).commands...)
			}
			return r, nil
		}
		var bands *record.Bands
		if day := s.outlook(s.barsIn(exchange.Day)); day != nil {
			bands = &day.Bands
		}
		price, err := ticket.Level("alert", text, from, true, bands)
		return toggleAlert(s, price), err
	})
}
