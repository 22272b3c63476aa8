package journal

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/adrg/xdg"

	"gptui/exchange/decimal"
	"gptui/journal/record"

	"gptui/exchange"
)

// Extension ends the name of every journal in Dir.
const Extension = ".db"

// maxFileNameBytes leaves room, within a file system's 255, for the files kept beside a journal.
const maxFileNameBytes = 200

// Dir is the folder of named sessions. It need not exist yet.
func Dir() string {
	home := os.Getenv("XDG_DATA_HOME") // xdg reads it only as the process starts
	if !filepath.IsAbs(home) {
		home = xdg.DataHome
	}
	return filepath.Join(home, "gptui")
}

// unsafeInName matches what some file system refuses or acts on, and a start that hides a
// file or makes it a Windows device.
var unsafeInName = regexp.MustCompile(`[^\pL\pM\pN._-]|^[.-]|(?i)^(con|prn|aux|nul|com\d|lpt\d)(\.|$)`)

// SessionPath is the file in Dir of the session with this name, which may be any text.
func SessionPath(name string) (string, error) {
	file := unsafeInName.ReplaceAllStringFunc(name, func(unsafe string) (escaped string) {
		for _, b := range []byte(unsafe) {
			escaped += fmt.Sprintf("%%%02X", b)
		}
		return escaped
	})
	switch {
	case name == "":
		return "", errors.New("a session's name cannot be empty")
	case len(file) > maxFileNameBytes:
		return "", fmt.Errorf("the session name %.20q... is too long: choose a shorter one", name)
	}
	return filepath.Join(Dir(), file+Extension), nil
}

// SessionInfo describes one journal in Dir.
type SessionInfo struct {
	Name      string // what SessionPath takes; Header.Name is what it was created as
	Path      string
	Bytes     int64
	Modified  time.Time
	Held      bool  // by a writer
	Temporary bool  // see Writer.MarkTemporary
	Err       error // why it cannot be read; what follows is then empty

	Header      record.Header
	Symbols     []string
	First, Last exchange.Time // open times of bars
	Bars        int
	Books       []BookNet
}

// BookNet is a book's result after costs.
type BookNet struct {
	Book         string
	Net, Capital decimal.Decimal
}

// List describes the journals in Dir, the one written last first.
func List() ([]SessionInfo, error) {
	files, err := os.ReadDir(Dir())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("list sessions: %w", err)
	}
	var sessions []SessionInfo
	for _, file := range files {
		stem, ok := strings.CutSuffix(file.Name(), Extension)
		if !ok {
			continue
		}
		name, _ := url.PathUnescape(stem)
		info := SessionInfo{Name: cmp.Or(name, stem), Path: filepath.Join(Dir(), file.Name())}
		for _, part := range []string{info.Path, info.Path + walSuffix} {
			if file, err := os.Stat(part); err == nil && file.Size() > 0 {
				info.Bytes += file.Size()
				if file.ModTime().After(info.Modified) {
					info.Modified = file.ModTime()
				}
			}
		}
		info.Temporary = exists(info.Path + temporarySuffix)
		info.Err = info.read()
		sessions = append(sessions, info)
	}
	slices.SortStableFunc(sessions, func(a, b SessionInfo) int { return b.Modified.Compare(a.Modified) })
	return sessions, nil
}

func (info *SessionInfo) read() error {
	r, err := Open(info.Path)
	if err != nil {
		return err
	}
	defer r.Close()
	s, found := r.search(End), *info
	found.Held, found.Header, found.Symbols = r.Held(), r.Header(), s.symbols()
	found.Bars = int(s.number("SELECT count(*) FROM bars"))
	var times []exchange.Time
	for _, symbol := range found.Symbols {
		for _, entry := range append(s.first(Bars, ofSymbol, symbol), s.latest(Bars, 1, ofSymbol, symbol)...) {
			times = append(times, entry.Record.(record.Bar).OpenTime)
		}
	}
	if len(times) > 0 {
		found.First, found.Last = slices.Min(times), slices.Max(times)
	}
	for _, book := range slices.SortedFunc(slices.Values(s.books()), record.CompareBooks) {
		for _, entry := range s.latest(Equities, 1, "book = ?2", book) {
			account := entry.Record.(record.Equity).Account
			found.Books = append(found.Books, BookNet{book, account.Net(), account.Capital})
		}
	}
	if s.err == nil {
		*info = found
	}
	return s.failure()
}
