package main

import (
	"cmp"
	"errors"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"gptui/exchange/decimal"
	"gptui/internal/ticket"
)

var errHowMuch = usageError{errors.New("say how much, with either --quantity or --size")}

// orderSize is the two ways to say how much. An empty one was not given.
type orderSize struct{ quantity, size string }

func sizeFlags(cmd *cobra.Command) *orderSize {
	s := &orderSize{}
	cmd.Flags().Func("quantity", "the `amount` of the base asset, such as 0.01 for 0.01 BTC", func(given string) error {
		quantity, err := decimal.Parse(given)
		if err != nil || !quantity.IsPositive() {
			return errors.New("use a positive number, such as 0.01")
		}
		s.quantity = quantity.String()
		return nil
	})
	fieldFlag(cmd, &s.size, "size", "or a `size`"+` such as "500 usdt", 10%, "risk 1%" at the stop, or max`)
	return s
}

// count is how many of the two were given.
func (s orderSize) count() int { return min(len(s.quantity), 1) + min(len(s.size), 1) }

// field is the size as a ticket has it, where the most that the limits allow is left empty.
func (s orderSize) field() string {
	if s.size == "max" {
		return ""
	}
	return cmp.Or(s.size, s.quantity)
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
