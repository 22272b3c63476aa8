package main

import (
	"encoding/json"
	"fmt"

	"github.com/spf13/cobra"

	"gptui/internal/text"
)

// jsonFlag adds --json to a command that prints results.
func jsonFlag(cmd *cobra.Command) *bool {
	return cmd.Flags().Bool("json", false, "print the result as JSON")
}

func printJSON[T any](cmd *cobra.Command, result T) error {
	encoder := json.NewEncoder(cmd.OutOrStdout())
	encoder.SetIndent("", "  ")
	return encoder.Encode(result)
}

// warn tells of something that does not stop the command.
func warn(cmd *cobra.Command, message string) {
	fmt.Fprintln(cmd.ErrOrStderr(), "warning:", text.Printable(message))
}
