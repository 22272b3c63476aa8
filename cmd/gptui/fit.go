package main

import (
	"github.com/spf13/cobra"

	"gptui/internal/regress"
	"gptui/internal/table"
)

func fitCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "fit TABLE", Short: "Fit a Gaussian process to a numeric table", Args: cobra.ExactArgs(1)}
	var o regress.Options
	flags := cmd.Flags()
	flags.StringVar(&o.Model, "model", "svgp", "exact or svgp")
	flags.IntVar(&o.Rows, "rows", regress.Auto, "train on the first `N` rows")
	flags.IntVar(&o.Test, "test", regress.Auto, "hold out the next `N` rows")
	flags.IntVar(&o.Inducing, "inducing", regress.DefaultInducing, "inducing points")
	flags.IntVar(&o.Steps, "steps", 0, "most evaluations")
	jsonFlag(cmd)
	reading := tableFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := o.Check(); err != nil {
			return usageError{err}
		}
		reading.Stdin = cmd.InOrStdin()
		t, err := table.ReadNumeric(cmd.Context(), args[0], o.RowsToRead(), *reading)
		if err != nil {
			return err
		}
		result, err := regress.Run(cmd.Context(), t, o)
		if err != nil {
			return err
		}
		return printJSON(cmd, result)
	}
	return cmd
}
