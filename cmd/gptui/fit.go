package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"gptui/gp"
	"gptui/internal/research/regress"
	"gptui/internal/table"
	"gptui/internal/text"
)

func fitCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "fit TABLE",
		Short: "Fit a Gaussian process to a numeric table",
		Long: `Fit a Gaussian process to a table of numbers, and score it on held-out rows.
The target is the last column, unless --target names another. Rows with a blank cell
are left out. Inputs and target are standardised by the training rows.

The search runs until it has converged, and says so if it has not. The model auto is
exact for a small table, and svgp for any other.

Kernels are rbf, matern12, matern32, matern52, rq, linear, periodic, spectral and
constant, joined by + and *. Each acts on the columns that it names, or on all.`,
		Example: `  gptui fit table.csv --plot
  gptui fit table.csv --model exact --kernel rbf --kernel 'linear + matern52(a, b)'
  gptui fit load.csv --model ski --rows 0 --kernel 'matern32 + periodic(time, period=24h)'
  gptui fit big.csv.gz --rows 1000000 --batch 256 --predictions out.csv`,
		Args: cobra.ExactArgs(1),
	}
	o, show, reading := fitFlags(cmd), pageFlags(cmd), tableFlags(cmd)
	predictions := cmd.Flags().String("predictions", "", "write the held-out rows' predictions to this CSV `file`")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if cmd.Flags().Changed("rows") && o.Rows < 0 || cmd.Flags().Changed("test") && o.Test < 0 {
			return usageError{errors.New("--rows and --test cannot be negative")}
		}
		if err := o.Check(); err != nil {
			return usageError{err}
		}
		if *predictions != "" && o.Test == 0 {
			return usageError{errors.New("--predictions writes the held-out rows, and --test 0 leaves none")}
		}
		reading.Stdin = cmd.InOrStdin()
		var result regress.Result
		if *predictions == "" {
			result, err = fitTable(cmd, args[0], *reading, *o)
		} else {
			err = writeOutput("--predictions", *predictions, args, func(file *os.File) (err error) {
				if result, err = fitTable(cmd, args[0], *reading, *o); err != nil {
					return err
				}
				return result.WritePredictions(file)
			})
		}
		if err != nil {
			return err
		}
		return show(result)
	}
	return cmd
}

func fitTable(cmd *cobra.Command, path string, reading table.Options, o regress.Options) (regress.Result, error) {
	t, err := table.ReadNumeric(cmd.Context(), path, o.Selection(), reading)
	if err != nil {
		return regress.Result{}, err
	}
	for _, note := range t.Notes {
		fmt.Fprintln(cmd.ErrOrStderr(), "note:", text.Printable(note))
	}
	bar := newProgress(cmd)
	defer bar.clear()
	o.Progress = bar.show
	return untilInterrupted(cmd.Context(), func() (regress.Result, error) { return regress.Run(cmd.Context(), t, o) })
}

func fitFlags(cmd *cobra.Command) *regress.Options {
	o, flags := new(regress.Options), cmd.Flags()
	flags.StringVar(&o.Model, "model", regress.AutoModel, "the `name` of the method: "+strings.Join(regress.Models(), ", "))
	flags.StringArrayVar(&o.Kernels, "kernel", nil, "the kernel's `expression`; repeat to compare several (default "+regress.DefaultKernel+")")
	flags.StringVar(&o.Target, "target", "", "the `column` to predict, by name or number (default the last)")
	flags.StringSliceVar(&o.Inputs, "inputs", nil, "the `columns` to predict it from (default all the others)")
	flags.StringSliceVar(&o.Drop, "drop", nil, "leave out these `columns`")
	cmd.MarkFlagsMutuallyExclusive("inputs", "drop")
	flags.IntVar(&o.Rows, "rows", regress.Auto, "train on the first `N` rows; 0 takes all that are not held out")
	flags.IntVar(&o.Test, "test", regress.Auto, "hold out the next `N` rows, or by default a fifth of a short table")
	flags.Lookup("rows").DefValue, flags.Lookup("test").DefValue = fmt.Sprint(regress.DefaultRows), fmt.Sprint(regress.DefaultTest)
	flags.BoolVar(&o.Shuffle, "shuffle", false, "put the rows in a random order first")
	flags.Uint64Var(&o.Seed, "seed", 0, "the `number` that fixes everything random")
	flags.BoolVar(&o.Plot, "plot", false, "draw the fit and its 95% band")
	flags.IntVar(&o.Inducing, "inducing", 0, fmt.Sprintf("use `N` inducing points (default %d; fewer for enkf and lstm-gp)", gp.DefaultInducing))
	flags.IntVar(&o.Steps, "steps", 0, "stop after `N` evaluations, converged or not; with --batch, epochs; for lstm-gp, the network's steps")
	flags.IntVar(&o.Batch, "batch", 0, "train svgp on minibatches of `N` rows, such as 256")
	flags.IntVar(&o.Restarts, "restarts", 0, "search again from `N` random starts, and keep the best")
	flags.IntVar(&o.Grid, "grid", 0, "give ski `N` nodes along each input")
	flags.IntVar(&o.Rank, "rank", 0, fmt.Sprintf("keep at most `N` vectors in love's cache (default %d)", gp.DefaultRank))
	complete(cmd, "model", regress.Models())
	return o
}
