package journal

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"gptui/journal/record"

	"github.com/google/go-cmp/cmp"
)

// copied puts the bytes of a journal in a folder of their own.
func copied(t *testing.T, content []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "copy.db")
	must(t, os.WriteFile(path, content, 0o600))
	return path
}

func contentOf(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	must(t, err)
	return content
}

// oneOfEach has a record of each type, in the order of tables.
func oneOfEach() (records []record.Record) {
	random := rand.New(rand.NewPCG(5, 6))
	for _, table := range tables {
		records = append(records, scrambled(random, table.holds))
	}
	return records
}

func wantDamage(t *testing.T, r *Reader, after string, at Seq) {
	t.Helper()
	err := r.CheckChain(t.Context())
	if damage, ok := errors.AsType[*DamageError](err); !ok || damage.Seq != at || !errors.Is(err, ErrDamaged) {
		t.Errorf("after %s: got %v, want damage at record %d", after, err, at)
	}
}

func TestChainCatchesAnEditOfAnyCell(t *testing.T) {
	w, path := created(t)
	must(t, w.Append(oneOfEach()...))
	r := opened(t, path)
	run := func(statement string, args ...any) {
		_, err := w.conn.ExecContext(t.Context(), statement, args...)
		must(t, err)
	}
	for seq, table := range append([]*table{headerTable}, tables[:]...) {
		for _, c := range append([]column{{name: "hash", sqlType: "INTEGER"}}, table.columns...) {
			was, err := r.query(nil, "SELECT "+c.name+" FROM "+table.name)
			must(t, err)
			edit := fmt.Sprintf("UPDATE %s SET %s = "+map[string]string{
				"INTEGER": "coalesce(~%[2]s, 0)", "REAL": "coalesce(%[2]s * (1 + 2.3e-16) + 5e-324, 0)", "TEXT": "coalesce(%[2]s || '0', '')", "BLOB": "%[2]s || x'00'",
			}[c.sqlType], table.name, c.name)
			run(edit)
			wantDamage(t, r, edit, Seq(seq))
			run(fmt.Sprintf("UPDATE %s SET %s = ?", table.name, c.name), was...)
		}
	}
	must(t, r.CheckChain(t.Context()))
}

func TestChainCatchesInsertionAndDeletion(t *testing.T) {
	content := contentOf(t, written(t, append(oneOfEach(), record.Event{Particulars: record.Particulars{Detail: "a"}}, record.Event{Particulars: record.Particulars{Detail: "b"}})...))
	seqOf := func(of Types) Seq { return Seq(slices.Index(tables[:], of.table()) + 1) }
	last, event := Seq(len(tables)+2), seqOf(Events)
	status := func(seq Seq) string { return fmt.Sprintf("INSERT INTO statuses VALUES (%d, 0, '', '', '', 0)", seq) }
	swapLastTwo := fmt.Sprintf("UPDATE events SET seq = -seq; UPDATE events SET seq = iif(seq = -%d, %[1]d, %d + seq)", event, 2*last-1)
	for edit, at := range map[string]Seq{
		"DELETE FROM starts": 1,
		"DELETE FROM fills":  seqOf(Fills),
		fmt.Sprint("DELETE FROM events WHERE seq = ", last): last,
		"UPDATE head SET seq = seq - 1":                     last - 1,
		"UPDATE head SET seq = seq + 6":                     last + 1,
		"UPDATE head SET hash = 0":                          last,
		"UPDATE bars SET volume = NULL":                     seqOf(Bars),
		"UPDATE bars SET close = 'high'":                    seqOf(Bars),
		status(last + 1):                                    last + 1,
		status(-1):                                          -1,
		status(3):                                           3,
		status(seqOf(Forecasts)):                            seqOf(Forecasts),
		fmt.Sprint("UPDATE events SET seq = seq + 2 WHERE seq = ", last-1): last - 1,
		swapLastTwo: last - 1,
	} {
		path := copied(t, content)
		execute(t, path, edit)
		wantDamage(t, opened(t, path), edit, at)
		if _, err := OpenWriter(path); !errors.Is(err, ErrDamaged) {
			t.Errorf("after %s: a writer got %v", edit, err)
		}
	}
}

func TestUnreadableRowEndsARange(t *testing.T) {
	content := contentOf(t, written(t, oneOfEach()...))
	for _, edit := range []string{
		"UPDATE bars SET close = 'high'", "UPDATE bars SET low = -1", "UPDATE forecasts SET sigma = 9e999", "UPDATE outcomes SET regime = 7",
		"UPDATE fills SET fee = '1e999999999'", "UPDATE tallies SET live = '{'", "UPDATE decisions SET halt_pass = NULL", "DROP TABLE fits",
	} {
		path := copied(t, content)
		execute(t, path, edit)
		var last error
		for _, last = range opened(t, path).Range(0, End, Filter{}) {
		}
		if !errors.Is(last, ErrDamaged) {
			t.Errorf("after %s: got %v", edit, last)
		}
	}
}

// Whatever bytes rot, nothing panics, and a journal that passes its check is unchanged.
func TestRotIsCaughtOrHarmless(t *testing.T) {
	rounds := 25
	if os.Getenv("GPTUI_LONG") != "" {
		rounds = 10_000
	}
	path := written(t, session(12)...)
	content := contentOf(t, path)
	read := func() (entries []Entry, err error) {
		r, err := Open(path)
		if err != nil {
			return nil, err
		}
		defer r.Close()
		entries, err = r.Context(End, 100)
		for entry, failure := range r.Range(0, End, Filter{}) {
			entries, err = append(entries, entry), errors.Join(err, failure)
		}
		return entries, errors.Join(err, r.CheckChain(t.Context()))
	}
	want, err := read()
	must(t, err)
	random := rand.New(rand.NewPCG(9, 10))
	for range rounds {
		rotten, at := slices.Clone(content), random.IntN(len(content))
		for content[at] == 0 { // most of a small journal is free space
			at = random.IntN(len(content))
		}
		rotten[at] ^= 1 << random.IntN(8)
		must(t, os.WriteFile(path, rotten, 0o600))
		if got, err := read(); err == nil && !cmp.Equal(got, want) {
			t.Errorf("byte %d changed unnoticed:\n%s", at, cmp.Diff(want, got))
		}
	}
}
