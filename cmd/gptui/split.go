package main

import (
	"cmp"
	"errors"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"gptui/journal/record"
)

func splitCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "split SYMBOL NEW:OLD|real",
		Short: "Say whether a jump in the running session was a change of units",
		Long: `A symbol whose price jumps as in a split or a redenomination waits for your word. Give the
new units for old, and positions are converted at no cost. Give real if the price truly moved.`,
		Example: "  gptui split PEPEUSDT 1:1000\n  gptui split LUNAUSDT real",
		Args:    cobra.ExactArgs(2),
	}
	s := scriptFlags(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		newPerOld, valid := parseNewPerOld(args[1])
		if args[1] == "real" {
			newPerOld, valid = 1, true
		}
		if !valid {
			return usageError{errors.New("write new units for old, as in 4:1, or real")}
		}
		return s.send(record.Command{Action: record.ActionSplit, Symbol: args[0], NewPerOld: newPerOld})
	}
	return cmd
}

// parseNewPerOld reads a split's ratio, as 4:1 or as 4.
func parseNewPerOld(ratio string) (newPerOld float64, valid bool) {
	newText, oldText, _ := strings.Cut(ratio, ":")
	newUnits, _ := strconv.ParseFloat(newText, 64)
	oldUnits, _ := strconv.ParseFloat(cmp.Or(oldText, "1"), 64)
	newPerOld = newUnits / oldUnits
	return newPerOld, newPerOld > 1e-15 && newPerOld < 1e15
}
