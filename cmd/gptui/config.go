package main

import (
	"fmt"

	"github.com/pelletier/go-toml/v2"
	"github.com/spf13/cobra"

	"gptui/internal/config"
)

func configCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "config",
		Short: "Print the settings in force",
		Long: "Print the settings in force, as TOML: the defaults, then the config file, then the flags.\n" +
			"With --strategy, print only that book, to be edited.\n" +
			"Without --config, this file is read if it exists:\n  " + config.DefaultPath(),
		Example: "  gptui config\n  gptui config --config mine.toml --model garch\n  gptui config --strategy trend > mine.toml",
		Args:    cobra.NoArgs,
	}
	settings, asJSON := configFlag(cmd).withInterval(cmd).withModel(cmd).withFeed(cmd).withStrategies(cmd), jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		c, err := settings.load()
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(cmd, c)
		}
		for _, name := range settings.strategies {
			source, _ := config.StrategySource(name) // load has checked the name
			if _, err := fmt.Fprintf(cmd.OutOrStdout(), "%s\n", source); err != nil {
				return err
			}
		}
		if settings.strategies != nil {
			return nil
		}
		return toml.NewEncoder(cmd.OutOrStdout()).Encode(c)
	}
	return cmd
}
