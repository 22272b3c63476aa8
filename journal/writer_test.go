package journal

import (
	"bufio"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gptui/journal/record"

	"golang.org/x/sync/errgroup"
)

// childEnv makes the test binary a second process that does one job on the journal that it is given.
const childEnv = "JOURNAL_TEST_CHILD"

func TestMain(m *testing.M) {
	job := map[string]func(string) error{"write": writeForEver, "count": printCount}[os.Getenv(childEnv)]
	if job == nil {
		os.Exit(m.Run())
	}
	if err := job(os.Args[1]); err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
}

const childBatch = 3

// writeForEver prints the last Seq as it starts and after each batch.
func writeForEver(path string) error {
	fmt.Println(0)
	w, err := OpenWriter(path)
	if errors.Is(err, os.ErrNotExist) {
		w, err = Create(path, testHeader)
	}
	for err == nil {
		if _, err = fmt.Println(w.Last()); err == nil {
			err = w.Append(record.Quote{Symbol: "A"}, record.Checkpoint{State: make([]byte, 9000)}, record.Event{Kind: record.KindFeed})
		}
	}
	return err
}

func printCount(path string) error {
	r, err := Open(path)
	if err != nil {
		return err
	}
	count := 0
	for _, err := range r.Range(0, End, Filter{}) {
		if err != nil {
			return err
		}
		count++
	}
	fmt.Println(count)
	return r.Close()
}

func child(t *testing.T, job, path string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), os.Args[0], path)
	cmd.Env = append(os.Environ(), childEnv+"="+job)
	return cmd
}

// startWriter returns once the child has printed so many lines. kill returns the last Seq that it printed.
func startWriter(t *testing.T, path string, lines int) (pid int, kill func() Seq) {
	cmd := child(t, "write", path)
	pipe, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	var last Seq
	out := bufio.NewScanner(pipe)
	next := func() bool {
		if !out.Scan() {
			return false
		}
		if _, err := fmt.Sscan(out.Text(), &last); err != nil {
			t.Fatal(out.Text())
		}
		return true
	}
	for range lines {
		next()
	}
	return cmd.Process.Pid, func() Seq {
		must(t, cmd.Process.Kill())
		for next() {
		}
		_ = cmd.Wait() // it was killed
		return last
	}
}

func TestKillLosesNothingThatWasAcknowledged(t *testing.T) {
	rounds := 8
	if os.Getenv("GPTUI_LONG") != "" {
		rounds = 400
	}
	random := rand.New(rand.NewPCG(7, 8))
	var path string
	for round := range rounds {
		lines := 1 + random.IntN(20)
		if round%4 == 0 { // aim at the creation
			path, lines = filepath.Join(t.TempDir(), "test.db"), 1
		}
		_, kill := startWriter(t, path, lines)
		time.Sleep(time.Duration(random.IntN(8000)) * time.Microsecond)
		acknowledged := kill()
		r, err := Open(path)
		if errors.Is(err, os.ErrNotExist) && acknowledged == 0 {
			continue
		}
		must(t, err)
		last, err := r.Last()
		must(t, errors.Join(err, r.CheckChain(t.Context())))
		if last < acknowledged || last%childBatch != 0 || r.Held() {
			t.Fatalf("round %d: %d records after %d were acknowledged; held %v", round, last, acknowledged, r.Held())
		}
		must(t, r.Close())
	}
}

func TestSecondWriterIsRefusedByName(t *testing.T) {
	path := filepath.Join(t.TempDir(), "test.db")
	pid, kill := startWriter(t, path, 2)
	link := filepath.Join(t.TempDir(), "link.db")
	if os.Symlink(path, link) != nil { // a privilege on Windows
		link = path
	}
	if _, err := OpenWriter(link); !errors.Is(err, ErrLocked) || !strings.Contains(err.Error(), fmt.Sprintf("pid %d ", pid)) {
		t.Errorf("got %v, want a refusal that names pid %d", err, pid)
	}
	same(t, "held", opened(t, link).Held(), true)
	kill()
	w, err := OpenWriter(link)
	must(t, err)
	must(t, w.Close())
}

// Closing any descriptor of a file drops a process's POSIX locks on it. Another process
// would then think itself the last user, and delete the log under the writer.
func TestLookingAtAJournalDoesNotDisturbItsWriter(t *testing.T) {
	w, path := created(t)
	same(t, "IsJournal", IsJournal(path), true)
	must(t, opened(t, path).Close())
	for count := range 2 {
		out, err := child(t, "count", path).Output()
		must(t, err)
		same(t, "records seen by another process", string(out), fmt.Sprintln(count))
		must(t, w.Append(record.Event{}))
	}
}

func TestFullDiskLeavesTheJournalWhole(t *testing.T) {
	w, path := created(t)
	limit := func(pages int) {
		_, err := w.conn.ExecContext(t.Context(), fmt.Sprint("PRAGMA max_page_count = ", pages))
		must(t, err)
	}
	limit(60)
	s := newScript(4, "AAA")
	kept, batch := []record.Record{}, s.opening()
	err := w.Append(batch...)
	for ; err == nil; err = w.Append(batch...) {
		kept, batch = append(kept, batch...), s.bars(5)
	}
	if !errors.Is(err, ErrDiskFull) {
		t.Fatalf("got %v", err)
	}
	r := opened(t, path)
	same(t, "records", collect(t, r, 0, End, Filter{}), numbered(kept))
	limit(1000)
	must(t, w.Append(batch...))
	same(t, "last", w.Last(), Seq(len(kept)+len(batch)))
	must(t, r.CheckChain(t.Context()))
}

func TestReaderTailsWholeBatches(t *testing.T) {
	const batches = 100
	w, path := created(t)
	r := opened(t, path)
	var group errgroup.Group
	group.Go(func() error {
		for seen := Seq(0); seen < 2*batches && t.Context().Err() == nil; {
			for entry, err := range r.Range(seen, End, Filter{Types: Events | Quotes}) {
				if seen++; err != nil || entry.Seq != seen {
					return fmt.Errorf("got record %d and %w, want record %d", entry.Seq, err, seen)
				}
			}
			if seen%2 != 0 {
				return fmt.Errorf("saw half a batch at %d", seen)
			}
		}
		return nil
	})
	for range batches {
		must(t, w.Append(record.Event{}, record.Quote{}))
	}
	must(t, group.Wait())
}

func TestLogStaysShort(t *testing.T) {
	w, path := created(t)
	must(t, w.Append(session(2)...))
	writeMore := func(megabytes int) (logIsShort bool) {
		for range megabytes {
			must(t, w.Append(record.Checkpoint{State: make([]byte, 1<<20)}))
		}
		return sizeOf(path+walSuffix) < retryLogBytes
	}
	r := opened(t, path)
	for _, err := range r.Range(0, End, Filter{}) {
		must(t, err)
		same(t, "short, with a reader stopped midway", writeMore(17), true)
		break
	}

	query, err := r.db.Query("SELECT seq FROM bars") // as another program might leave open
	must(t, err)
	same(t, "short, under an open query", writeMore(17), false)
	must(t, errors.Join(query.Err(), query.Close()))
	same(t, "short, after that query", writeMore(2), true)
}
