package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"gptui/journal"
)

// addCompletionCommand adds cobra's own, which keeps the output that root has at this moment.
func addCompletionCommand(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	cmd, _, err := root.Find([]string{"completion"})
	cobra.CheckErr(err)
	cmd.Example = "  source <(gptui completion bash)\n  gptui completion fish > ~/.config/fish/completions/gptui.fish"
	cmd.Args = nil
	cmd.RunE = func(*cobra.Command, []string) error {
		return usageError{errors.New("name a shell: bash, fish, powershell or zsh")}
	}
}

// completeSession offers the names of sessions. Where none fits, the shell offers files.
func completeSession(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	sessions, _ := journal.List() // with no list there is nothing to offer
	var names []string
	for _, s := range sessions {
		if s.Err == nil && strings.HasPrefix(s.Name, typed) && plainWord.MatchString(strings.NewReplacer("-", "", "_", "").Replace(s.Name)) {
			names = append(names, s.Name)
		}
	}
	return names, cobra.ShellCompDirectiveDefault
}
