package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"gptui/internal/session"
	"gptui/journal"
	"gptui/tui"
)

func attachCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "attach [JOURNAL]",
		Short: "Open the desk on a running session",
		Long: `Open the desk, commands included, on a session that is running in another process.
Quitting detaches and leaves it running. JOURNAL is a file or a session's name.`,
		Example:           "  gptui attach\n  gptui attach night",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeSession,
	}
	settings, place := configFlag(cmd), locationFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		c, err := settings.load()
		if err != nil {
			return err
		}
		reader, remote, err := dialSession(*place, args)
		if err != nil {
			return err
		}
		defer reader.Close()
		defer remote.Close()
		options := screenOptions(c, nil)
		options.Attached = true
		err = tui.Live(cmd.Context(), reader, remote, options)
		if errors.Is(err, session.ErrEnded) {
			_, err = fmt.Fprintln(cmd.ErrOrStderr(), "The session has ended.")
		}
		return err
	}
	return cmd
}

// locationFlags adds the flags that say which session is meant.
func locationFlags(cmd *cobra.Command) *session.Location {
	place := &session.Location{}
	cmd.Flags().StringVar(&place.Name, "session", "", "the session's `name`")
	cmd.Flags().StringVar(&place.Path, "journal", "", "the session's journal, as a `file` anywhere")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("session", completeSession))
	return place
}

// openSession opens the journal of the session that is meant: by default, the only one running.
func openSession(place session.Location, args []string) (reader *journal.Reader, path string, err error) {
	switch {
	case place.Path != "":
		path = place.Path
	case place.Name != "":
		path, err = sessionPath(place.Name)
	case len(args) > 0:
		path, err = journalPath(args)
	default:
		path, err = session.OnlyRunning()
	}
	if err == nil {
		reader, err = journal.Open(path)
	}
	return reader, path, err
}

// dialSession connects to the session that openSession finds.
func dialSession(place session.Location, args []string) (*journal.Reader, *session.Remote, error) {
	reader, path, err := openSession(place, args)
	if err != nil {
		return nil, nil, err
	}
	remote, err := session.Dial(path)
	if err != nil {
		return nil, nil, errors.Join(fmt.Errorf("%s: %w", path, err), reader.Close())
	}
	return reader, remote, nil
}
