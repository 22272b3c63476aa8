package journal

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gptui/journal/record"
)

func filesBeside(t *testing.T, path string) (names []string) {
	t.Helper()
	files, err := os.ReadDir(filepath.Dir(path))
	must(t, err)
	for _, file := range files {
		names = append(names, file.Name())
	}
	return names
}

func TestCreate(t *testing.T) {
	name := "a b%20c#d&mode=memory 雪'.db"
	if runtime.GOOS != "windows" {
		name += "?mode=ro\n\xff"
	}
	path := filepath.Join(t.TempDir(), "new", name)
	w, err := Create(path, testHeader)
	must(t, err)
	must(t, w.Append(record.Event{Particulars: record.Particulars{Detail: "one"}}))
	for _, file := range append(filesBeside(t, path), ".") {
		info, err := os.Stat(filepath.Join(filepath.Dir(path), file))
		must(t, err)
		if info.Mode().Perm()&0o077 != 0 && runtime.GOOS != "windows" {
			t.Errorf("%q has mode %v", file, info.Mode())
		}
	}
	must(t, w.Close())
	if _, err := Create(path, testHeader); !errors.Is(err, fs.ErrExist) {
		t.Errorf("a second Create got %v", err)
	}
	if w.Append(record.Event{}) == nil {
		t.Error("a closed writer took a record")
	}

	w, err = OpenWriter(path)
	must(t, err)
	must(t, w.Append(record.Event{Particulars: record.Particulars{Detail: "two"}}))
	same(t, "last", w.Last(), 2)
	must(t, w.Close())
	r := opened(t, path)
	same(t, "records", collect(t, r, 0, End, Filter{}), numbered([]record.Record{record.Event{Particulars: record.Particulars{Detail: "one"}}, record.Event{Particulars: record.Particulars{Detail: "two"}}}))
	must(t, r.CheckChain(t.Context()))
	must(t, r.Close())
	same(t, "files", filesBeside(t, path), []string{name})
}

func TestCreateIgnoresWhatAKillLeft(t *testing.T) {
	old, oldPath := created(t)
	must(t, old.Append(session(2)...))
	path := filepath.Join(t.TempDir(), "test.db")
	for _, suffix := range []string{draftSuffix, lockSuffix, walSuffix} {
		must(t, os.WriteFile(path+suffix, contentOf(t, oldPath+walSuffix), 0o600))
	}
	w, err := Create(path, testHeader)
	must(t, err)
	same(t, "last", w.Last(), 0)
	must(t, w.Close())
	same(t, "files", filesBeside(t, path), []string{"test.db"})
}

func TestBadFileIsRefusedUntouched(t *testing.T) {
	whole := contentOf(t, written(t, session(20)...))
	edited := func(content []byte, statements string) []byte {
		path := copied(t, content)
		execute(t, path, statements)
		return contentOf(t, path)
	}
	const page = 4096
	zeroed := slices.Clone(whole)
	clear(zeroed[len(zeroed)-2*page:][:page])
	for name, c := range map[string]struct {
		content  []byte
		want     error
		readable bool // as far as the damage
	}{
		"empty":          {nil, ErrNotJournal, false},
		"candles":        {[]byte(strings.Repeat("time,open,high,low,close\n", 500)), ErrNotJournal, false},
		"foreign":        {edited(nil, "PRAGMA journal_mode = WAL; PRAGMA user_version = 1; CREATE TABLE bars (x)"), ErrNotJournal, false},
		"newer":          {edited(whole, "PRAGMA user_version = 3"), ErrNewer, false},
		"half":           {whole[:len(whole)/2], ErrDamaged, false},
		"one page":       {whole[:page], ErrDamaged, false},
		"a little short": {whole[:len(whole)-100], ErrDamaged, false},
		"no header":      {edited(whole, "DELETE FROM header"), ErrDamaged, false},
		"no head":        {edited(whole, "DELETE FROM head"), ErrDamaged, false},
		"no table":       {edited(whole, "DROP TABLE quotes"), ErrDamaged, true},
		"zeroed page":    {zeroed, ErrDamaged, true},
	} {
		t.Run(name, func(t *testing.T) {
			path := copied(t, c.content)
			same(t, "IsJournal", IsJournal(path), !errors.Is(c.want, ErrNotJournal))
			_, writing := OpenWriter(path)
			r, reading := Open(path)
			if same(t, "opens", reading == nil, c.readable); c.readable {
				reading = r.CheckChain(t.Context())
				must(t, r.Close())
			}
			for _, err := range []error{writing, reading} {
				if !errors.Is(err, c.want) || !strings.Contains(err.Error(), path) || strings.Contains(err.Error(), "\n") {
					t.Errorf("got %q, want one line with the path and %q", err, c.want)
				}
			}
			same(t, "untouched", bytes.Equal(contentOf(t, path), c.content), true)
			same(t, "files", filesBeside(t, path), []string{"copy.db"})
		})
	}
}

func TestMissingFileIsNotMade(t *testing.T) {
	path := filepath.Join(t.TempDir(), "none.db")
	_, reading := Open(path)
	_, writing := OpenWriter(path)
	if !errors.Is(reading, fs.ErrNotExist) || !errors.Is(writing, fs.ErrNotExist) || IsJournal(path) || IsJournal(t.TempDir()) {
		t.Errorf("got %v and %v", reading, writing)
	}
	same(t, "files", filesBeside(t, path), nil)
}
