package main

import (
	"errors"

	"github.com/spf13/cobra"

	"gptui/journal/record"
)

func haltCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "halt",
		Short:   "Halt entries in the running session, or lift a halt",
		Long:    "Halt entries in every book until --lift. Positions stay open, and their exits go on working.",
		Example: "  gptui halt\n  gptui halt --lift\n  gptui halt --lift --drawdown manual",
		Args:    cobra.NoArgs,
	}
	s := scriptFlags(cmd)
	lift := cmd.Flags().Bool("lift", false, "allow entries again")
	book := cmd.Flags().String("drawdown", "", "with --lift, lift this `book`'s drawdown halt instead")
	cmd.RunE = func(*cobra.Command, []string) error {
		switch {
		case *book != "" && !*lift:
			return usageError{errors.New("--drawdown needs --lift")}
		case *book != "":
			return s.send(record.Command{Action: record.ActionClearDrawdown, Book: *book})
		case *lift:
			return s.send(record.Command{Action: record.ActionResume})
		}
		return s.send(record.Command{Action: record.ActionHalt})
	}
	return cmd
}
