package main

import (
	"github.com/spf13/cobra"

	"gptui/internal/page"
)

// paged is a result that can be laid out for people.
type paged interface{ Page() page.Page }

// pageFlags adds --json and --html, and returns what prints a result in the chosen form.
func pageFlags(cmd *cobra.Command) (show func(paged) error) {
	asJSON := jsonFlag(cmd)
	asHTML := cmd.Flags().Bool("html", false, "print the result as one self-contained HTML page")
	return func(result paged) error {
		switch {
		case *asJSON:
			return printJSON(cmd, result)
		case *asHTML:
			return result.Page().WriteHTML(cmd.OutOrStdout())
		}
		return result.Page().WriteText(cmd.OutOrStdout())
	}
}
