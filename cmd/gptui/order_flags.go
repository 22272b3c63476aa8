package main

import (
	"errors"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"gptui/exchange/decimal"
	"gptui/internal/text"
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

// planFlags adds the flags that say how a position ends.
func planFlags(cmd *cobra.Command, plan *risk.Plan) {
	priceFlag(cmd, &plan.Stop, "stop", "close at a loss at this `price`")
	priceFlag(cmd, &plan.Target, "target", "close at a profit at this `price`")
	cmd.Flags().Func("trail", "have the stop follow the best price at this `distance`, such as 2%", func(given string) error {
		digits, isPercent := strings.CutSuffix(given, "%")
		percent, err := strconv.ParseFloat(digits, 64)
		if !isPercent || err != nil || !(percent > 0) {
			return errors.New("use a percentage, such as 2%")
		}
		plan.Trail = percent / 100
		return nil
	})
	cmd.Flags().Func("hold", "close after this `time`, such as 90m or 3d", func(given string) (err error) {
		if plan.Hold, err = text.ParseDuration(given); err == nil && plan.Hold == 0 {
			return errors.New("leave it out for no deadline")
		}
		return err
	})
}
