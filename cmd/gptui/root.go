package main

import "github.com/spf13/cobra"

func rootCommand() *cobra.Command {
	root := &cobra.Command{Use: "gptui"}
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
		backtestCommand(),
		verifyCommand(),
		configCommand(),
	)
	return root
}
