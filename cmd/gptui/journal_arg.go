package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"gptui/journal"
)

// journalPath resolves a command's optional JOURNAL argument: a file, or else the name of a
// session. With no argument it is the session that was written last.
func journalPath(args []string) (string, error) {
	if len(args) == 0 {
		return latestSession()
	}
	name := args[0]
	info, err := os.Stat(name)
	if err == nil && !info.IsDir() {
		return name, nil
	}
	if path, err := sessionPath(name); err == nil {
		return path, nil
	}
	if errors.Is(err, fs.ErrPermission) {
		return "", err
	}
	return "", fmt.Errorf("%q is neither a journal file nor a session: gptui sessions lists them", name)
}

// sessionPath finds the journal of a session that exists.
func sessionPath(name string) (string, error) {
	path, err := journal.SessionPath(name)
	if err != nil {
		return "", err
	}
	if _, err = os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("there is no session %q: gptui sessions lists them", name)
	}
	return path, err
}

func latestSession() (string, error) {
	sessions, err := journal.List()
	if err != nil {
		return "", err
	}
	for _, s := range sessions {
		if !errors.Is(s.Err, journal.ErrNotJournal) && !s.Temporary {
			return s.Path, nil
		}
	}
	return "", fmt.Errorf("there is no session in %s yet: run gptui, or name a journal file", journal.Dir())
}

// openJournal opens what journalPath resolves. The caller closes it.
func openJournal(cmd *cobra.Command, args []string) (*journal.Reader, error) {
	path, err := journalPath(args)
	if err != nil {
		return nil, err
	}
	reader, err := journal.Open(path)
	if err == nil && reader.Incomplete() != nil {
		warn(cmd, reader.Incomplete().Error())
	}
	return reader, err
}
