package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"gptui/internal/atomicfile"
	"gptui/internal/text"
	"gptui/journal"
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

// writeOutput fills the file that a flag names. A failure leaves what was there.
func writeOutput(flag, path string, inputs []string, write func(*os.File) error) error {
	if path == "-" {
		return usageError{fmt.Errorf("%s cannot share standard output with the result: name a file", flag)}
	}
	if journal.Owns(path) || isAmong(path, inputs) {
		return fmt.Errorf("%s would overwrite %s, which belongs to a journal or is an input: name another file", flag, path)
	}
	return atomicfile.Write(path, write)
}

// isAmong reports whether a file exists and is one of the others, under any name, or lies in one.
func isAmong(path string, others []string) bool {
	path, _ = filepath.Abs(path) // on failure it is empty, and so does not exist
	info, err := os.Stat(path)
	if err != nil || path == filepath.Dir(path) {
		return false
	}
	return isAmong(filepath.Dir(path), others) || slices.ContainsFunc(others, func(other string) bool {
		otherInfo, err := os.Stat(other)
		return err == nil && os.SameFile(info, otherInfo)
	})
}
