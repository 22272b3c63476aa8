package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"gptui/exchange"
	"gptui/internal/table"
)

// choiceFlag adds a flag that takes the name of one of choices, and completes the names.
func choiceFlag[T any](cmd *cobra.Command, value *T, flag, usage string, names []string, choices []T) {
	list := strings.Join(names, " ")
	cmd.Flags().Func(flag, usage+": "+list, func(given string) error {
		at := slices.Index(names, given)
		if at < 0 {
			return errors.New("use one of " + list)
		}
		*value = choices[at]
		return nil
	})
	complete(cmd, flag, names)
}

// nameFlag is a choiceFlag whose value is the name itself.
func nameFlag(cmd *cobra.Command, value *string, flag, usage string, names []string) {
	choiceFlag(cmd, value, flag, usage, names, names)
}

// complete has the shell offer names as a flag's value.
func complete(cmd *cobra.Command, flag string, names []string) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(names, cobra.ShellCompDirectiveNoFileComp)))
}

// timeFlag adds a flag that takes a date or a time, in UTC unless it gives an offset.
func timeFlag(cmd *cobra.Command, value *exchange.Time, name, usage string) {
	cmd.Flags().Func(name, usage, func(given string) error {
		millis, err := table.ParseTime(given)
		*value = exchange.Time(millis)
		return err
	})
}

// checkSpan is wrong usage unless --to, if it is given, comes after --from.
func checkSpan(from, to exchange.Time) error {
	if to != 0 && to <= from {
		return usageError{errors.New("--to must be later than --from")}
	}
	return nil
}

// flagWithin is wrong usage unless every value is from least to most.
func flagWithin(flag string, least, most int, values ...int) error {
	if len(values) == 0 || slices.Min(values) < least || slices.Max(values) > most {
		return usageError{fmt.Errorf("--%s must be from %d to %d", flag, least, most)}
	}
	return nil
}
