package main

import (
	"github.com/pelletier/go-toml/v2"
	"github.com/spf13/cobra"

	"gptui/internal/config"
)

func configCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "config",
		Short: "Print the settings in force",
		Long: "Print the settings in force, as TOML: the defaults, then the config file, then the flags.\n" +
			"Without --config, this file is read if it exists:\n  " + config.DefaultPath(),
		Example: "  gptui config\n  gptui config --config mine.toml --model garch",
		Args:    cobra.NoArgs,
	}
	settings, asJSON := configFlag(cmd).withInterval(cmd).withModel(cmd).withFeed(cmd), jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		c, err := settings.load()
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(cmd, c)
		}
		return toml.NewEncoder(cmd.OutOrStdout()).Encode(c)
	}
	return cmd
}
