package main

import "github.com/spf13/cobra"

func rootCommand() *cobra.Command {
	root := &cobra.Command{Use: "gptui"}
	root.AddCommand(
		// one line per command
		exportCommand(),
		sessionsCommand(),
		candlesCommand(),
		fitCommand(),
	// one line per command
	)
	return root
}
