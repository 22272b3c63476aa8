package main

import (
	"errors"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"gptui/exchange/decimal"
	"gptui/internal/ticket"
	"gptui/risk"
)

func quantityFlag(cmd *cobra.Command, quantity *decimal.Decimal) {
	cmd.Flags().Func("quantity", "the `amount` of the base asset, such as 0.01 for 0.01 BTC", func(given string) (err error) {
		if *quantity, err = decimal.Parse(given); err != nil || !quantity.IsPositive() {
			return errors.New("use a positive number, such as 0.01")
		}
		return nil
	})
}

func priceFlag(cmd *cobra.Command, price *float64, name, usage string) {
	cmd.Flags().Func(name, usage, func(given string) (err error) {
		*price, err = parsePrice(given)
		return err
	})
}

func parsePrice(given string) (float64, error) {
	price, err := strconv.ParseFloat(given, 64)
	if err != nil || !(price > 0 && price <= risk.MaxPrice) {
		return 0, errors.New("use a price above zero, such as 61250.5")
	}
	return price, nil
}

// fieldFlag adds a flag that fills a field of a ticket. It refuses to be empty or zero, as a script's
// unset variable is, since the order would go ahead without its limit or its stop.
func fieldFlag(cmd *cobra.Command, field *string, name, usage string) {
	cmd.Flags().Func(name, usage, func(given string) error {
		if value, err := strconv.ParseFloat(strings.TrimSpace(given), 64); ticket.IsNone(given) || err == nil && value == 0 {
			return errors.New("give it a value, or leave it out")
		}
		*field = given
		return nil
	})
}

// exitFlags adds the flags that say how a position ends.
func exitFlags(cmd *cobra.Command, form *ticket.Form) {
	fieldFlag(cmd, &form.Stop, "stop", "close at a loss at this `level`: a price, or a distance such as 2% or \"2 sigma\"")
	fieldFlag(cmd, &form.Target, "target", "close at a profit at this `level`; 2r is twice as far as the stop")
	fieldFlag(cmd, &form.Trail, "trail", "have the stop follow the best price at this `distance`, such as 2% or \"1 sigma\"")
	fieldFlag(cmd, &form.Hold, "hold", "close after this `time`, such as 90m or 3d")
}

// changeFlags adds the flags that amend an order.
func changeFlags(cmd *cobra.Command, change *risk.Ticket) {
	quantityFlag(cmd, &change.Quantity)
	priceFlag(cmd, &change.Price, "price", "the order's own `price`, whatever its type")
	priceFlag(cmd, &change.Price, "limit", "the `price` of a limit order")
	priceFlag(cmd, &change.Price, "trigger", "the `price` of a stop entry")
	priceFlag(cmd, &change.Stop, "stop", "the `price` of the stop")
	priceFlag(cmd, &change.Target, "target", "the `price` of the target")
	cmd.Flags().Func("trail", "the `distance` at which the stop follows, such as 2%", func(given string) (err error) {
		if change.Trail, err = ticket.Trail(given, 1, false, nil); err != nil || change.Trail == 0 {
			return errors.New("use a percentage, such as 2%")
		}
		return nil
	})
	cmd.Flags().Func("hold", "the `time` to the deadline, such as 90m or 3d", func(given string) (err error) {
		if change.Hold, err = ticket.Hold(given); err == nil && change.Hold == 0 {
			return errors.New("`gptui order cancel` removes a deadline")
		}
		return err
	})
}
