package journal

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gptui/exchange/decimal"
	"gptui/journal/record"

	"gptui/exchange"
	"gptui/risk"
)

func TestAnyNameIsAFileOfItsOwnInDir(t *testing.T) {
	t.Setenv("XDG_DATA_HOME", t.TempDir())
	names := map[string]bool{}
	for _, name := range []string{"plain-1m", "../up", "..", "a/b", "a%2Fb", `c:\d`, "NUL", "con.x", "-rf", "雪 の日", "\x1b[2J\n", "\xff", "a.db-wal"} {
		path, err := SessionPath(name)
		must(t, err)
		same(t, "folder", filepath.Dir(path), Dir())
		must(t, os.MkdirAll(Dir(), 0o700))
		must(t, os.WriteFile(path, nil, 0o600))
		names[name] = true
	}
	sessions, err := List()
	must(t, err)
	listed := map[string]bool{}
	for _, s := range sessions {
		listed[s.Name] = errors.Is(s.Err, ErrNotJournal)
	}
	same(t, "names", listed, names)
	for _, name := range []string{"", strings.Repeat("/", 70)} {
		if _, err := SessionPath(name); err == nil {
			t.Errorf("%q was accepted", name)
		}
	}
}

func TestListSummarises(t *testing.T) {
	t.Setenv("XDG_DATA_HOME", t.TempDir())
	sessions, err := List()
	must(t, err)
	same(t, "before the folder exists", len(sessions), 0)

	path, err := SessionPath("desk")
	must(t, err)
	w, err := Create(path, testHeader)
	must(t, err)
	loss := risk.Account{Capital: decimal.New(100, 0), Equity: decimal.New(985, 1)}
	must(t, w.Append(append(session(12), record.Equity{Book: risk.Eager, Account: loss})...))
	for _, held := range []bool{true, false} {
		sessions, err := List()
		must(t, err)
		same(t, "summary", sessions, []SessionInfo{{
			Name: "desk", Path: path, Bytes: sizeOf(path) + sizeOf(path+walSuffix), Modified: sessions[0].Modified, Held: held,
			Header: testHeader, Symbols: []string{"BBB", "AAA"}, First: testEpoch, Last: testEpoch + exchange.Minute.Span(11), Bars: 24,
			Books: []BookNet{{Book: risk.Main}, {Book: risk.Eager, Net: decimal.New(-15, 1), Capital: loss.Capital}},
		}})
		must(t, w.Close())
	}
}
