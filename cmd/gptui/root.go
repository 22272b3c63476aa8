package main

import "github.com/spf13/cobra"

func rootCommand() *cobra.Command {
	root := liveCommand()
	root.Version = version()
	root.AddCommand(
		simCommand(),
		doctorCommand(),
		fetchCommand(),
		exportCommand(),
		sessionsCommand(),
		candlesCommand(),
		diagnoseCommand(),
		studyCommand(),
		reportCommand(),
		fitCommand(),
		forecastCommand(),
		backtestCommand(),
		verifyCommand(),
		demoCommand(),
		replayCommand(),
		attachCommand(),
		statusCommand(),
		orderCommand(),
		positionsCommand(),
		closeCommand(),
		haltCommand(),
		splitCommand(),
		signalCommand(),
		alertCommand(),
		configCommand(),
	)
	return root
}
