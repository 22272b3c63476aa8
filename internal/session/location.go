package session

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gptui/exchange"
	"gptui/journal"
	"gptui/journal/record"
)

// Location says where a session's journal is. The zero Location is the venue's own session for
// the interval, such as binance-1m.
type Location struct {
	Name string
	Path string // a file anywhere, instead of a named one in journal.Dir
	New  bool   // begin again, even if there is a journal to resume
	// Temporary marks a named journal for journal.RemoveTemporary.
	Temporary bool
}

func (p Location) locate(header record.Header) (name, path string, err error) {
	if p.Path != "" {
		return cmp.Or(p.Name, NameOf(p.Path)), p.Path, nil
	}
	name = cmp.Or(p.Name, header.Venue+"-"+header.Interval.String())
	path, err = journal.SessionPath(name)
	return name, path, err
}

// NameOf is the name given to a session whose journal was chosen by path.
func NameOf(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

// mayResume reports whether there is a journal to go on with. The venue is not known
// before connecting, so by default any venue's session for the interval counts.
func (p Location) mayResume(interval exchange.Interval) bool {
	if p.New {
		return false
	}
	if p != (Location{}) {
		_, path, err := p.locate(record.Header{})
		return err == nil && exists(path)
	}
	files, _ := os.ReadDir(journal.Dir())
	return slices.ContainsFunc(files, func(file fs.DirEntry) bool {
		return strings.HasSuffix(file.Name(), "-"+interval.String()+journal.Extension)
	})
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

// FreeName numbers a name, from 1, until no session has it.
func FreeName(name string) (numbered, path string, err error) {
	for n := 1; err == nil && (path == "" || exists(path)); n++ {
		numbered = fmt.Sprintf("%s.%d", name, n)
		path, err = journal.SessionPath(numbered)
	}
	return numbered, path, err
}

// setAside renames a closed journal, and returns its new name.
func setAside(path, name string, damaged bool) (string, error) {
	name, to, err := FreeName(name)
	if err != nil {
		return "", err
	}
	return name, journal.Move(path, to, damaged)
}
