package main

import (
	"github.com/spf13/cobra"

	"gptui/internal/research/diagnose"
)

func diagnoseCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diagnose FILE...",
		Short: "Test candle files with the classical time-series methods",
		Long: `Test the log returns of candle files, in percent: stationarity, autocorrelation, AR, ARIMA,
GARCH and exponential smoothing. With several symbols it also finds their common factors.`,
		Example: `  gptui diagnose BTCUSDT-1m.csv
  gptui diagnose BTCUSDT-1h.csv ETHUSDT-1h.csv SOLUSDT-1h.csv --json`,
		Args: cobra.MinimumNArgs(1),
	}
	history, show := historyFlags(cmd), pageFlags(cmd)
	lags := cmd.Flags().Int("lags", 20, "autocorrelations to show and to test")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := flagWithin("lags", 1, diagnose.MaxLags, *lags); err != nil {
			return err
		}
		series, err := history.read(cmd, args)
		if err != nil {
			return err
		}
		result, err := diagnose.Run(cmd.Context(), series, *lags)
		if err != nil {
			return err
		}
		return show(result)
	}
	return cmd
}
