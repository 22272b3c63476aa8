package journal

import (
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"gptui/journal/record"
)

func note(text string) record.Record { return record.Say(testEpoch, record.KindNote, "", text) }

func TestAJournalThatLosesItsNameIsSavedAgain(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("an open file keeps its name")
	}
	for name, lose := range map[string]func(path string) error{
		"deleted":         os.Remove,
		"its log deleted": func(path string) error { return os.Remove(path + walSuffix) },
		"its folder gone": func(path string) error { return os.RemoveAll(filepath.Dir(path)) },
		"renamed": func(path string) error {
			err := os.Rename(path, path+".moved")
			if second, refusal := OpenWriter(path + ".moved"); !errors.Is(refusal, ErrLogMissing) {
				t.Errorf("a second writer got %v", refusal)
				second.Close()
			}
			return err
		},
	} {
		w, path := created(t)
		must(t, w.Append(note("before")))
		must(t, lose(path))
		if err := w.Append(note("after")); !errors.Is(err, ErrMoved) || !errors.Is(w.Append(note("never")), ErrMoved) {
			t.Errorf("%s: got %v", name, err)
		}
		must(t, w.Close())
		r := opened(t, path)
		same(t, name, collect(t, r, 0, End, Filter{}), numbered([]record.Record{note("before"), note("after")}))
		must(t, r.CheckChain(t.Context()))
	}
}

func TestACopyWithoutItsLogSaysSo(t *testing.T) {
	w, path := created(t)
	for _, bars := range []int{1, 1500} { // the second is enough for the log to have been folded in
		must(t, w.Append(session(bars)...))
		must(t, w.Append(note("only in the log")))
		r := opened(t, copied(t, contentOf(t, path)))
		if err := r.CheckChain(t.Context()); !errors.Is(err, ErrLogMissing) {
			t.Errorf("after %d bars: got %v", bars, err)
		}
	}
	must(t, w.Close())
	must(t, opened(t, copied(t, contentOf(t, path))).CheckChain(t.Context()))
}

func TestAnotherProgramsLockIsNamedAndLosesNothing(t *testing.T) {
	w, path := created(t)
	_, err := w.conn.ExecContext(t.Context(), "PRAGMA busy_timeout = 0")
	must(t, err)
	other, err := sql.Open("sqlite", path)
	must(t, err)
	other.SetMaxOpenConns(1)
	_, err = other.Exec("BEGIN IMMEDIATE")
	must(t, err)
	if err := w.Append(note("waits")); !errors.Is(err, ErrBusy) {
		t.Errorf("got %v", err)
	}
	must(t, other.Close())
	must(t, w.Append(note("waits")))
	same(t, "last", w.Last(), 1)
}

func TestARecordFarBackIsChecked(t *testing.T) {
	path := written(t, append([]record.Record{record.Equity{Book: "old"}}, session(600)...)...)
	must(t, opened(t, path).CheckRecord(1))
	execute(t, path, "UPDATE equity SET cash = '5' WHERE seq IN (1, 8)")
	for _, seq := range []Seq{1, 8} {
		if damage, _ := errors.AsType[*DamageError](opened(t, path).CheckRecord(seq)); damage == nil || damage.Seq != seq {
			t.Errorf("record %d: got %v", seq, damage)
		}
	}
}

func TestTheFilesBesideAJournalAreItsOwn(t *testing.T) {
	t.Setenv("XDG_DATA_HOME", t.TempDir())
	path, err := SessionPath("demo.1")
	must(t, err)
	w, err := Create(path, testHeader)
	must(t, err)
	must(t, w.MarkTemporary())
	same(t, "owned", []bool{Owns(path), Owns(path + walSuffix), Owns(path + lockSuffix), Owns(path + ".csv")}, []bool{true, true, true, false})
	if must(t, RemoveTemporary()); !errors.Is(Remove(path), ErrLocked) || !IsJournal(path) {
		t.Error("a running journal was removed")
	}
	must(t, w.Close())
	must(t, RemoveTemporary())
	left, err := os.ReadDir(Dir())
	must(t, err)
	same(t, "files left", len(left), 0)
}
