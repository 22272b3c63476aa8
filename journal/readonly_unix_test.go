//go:build unix

package journal

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"gptui/journal/record"
)

// Permissions do not bind root, so a child that is asked to gives that up first.
func init() {
	if os.Getenv(unprivilegedEnv) != "" && os.Getuid() == 0 {
		const nobody = 65534
		if err := syscall.Setuid(nobody); err != nil {
			panic(err)
		}
	}
}

const unprivilegedEnv = "JOURNAL_TEST_UNPRIVILEGED"

func TestReadOnlyFolder(t *testing.T) {
	w, live := created(t)
	must(t, w.Append(record.Event{}, record.Event{}))
	for name, files := range map[string]map[string][]byte{
		"closed": {"": contentOf(t, written(t, record.Event{}, record.Event{}))},
		"killed": {"": contentOf(t, live), walSuffix: contentOf(t, live+walSuffix), shmSuffix: contentOf(t, live+shmSuffix)},
	} {
		folder := t.TempDir()
		path := filepath.Join(folder, "test.db")
		for suffix, content := range files {
			must(t, os.WriteFile(path+suffix, content, 0o644))
		}
		must(t, os.Chmod(filepath.Dir(folder), 0o755))
		must(t, os.Chmod(folder, 0o555))
		cmd := child(t, "count", path)
		cmd.Env = append(cmd.Env, unprivilegedEnv+"=1")
		out, _ := cmd.CombinedOutput()
		must(t, os.Chmod(folder, 0o755))
		same(t, "records of a "+name+" journal", string(out), "2\n")
	}
}

func TestReadOnlyFileGetsNoLog(t *testing.T) {
	path := written(t, record.Event{})
	must(t, os.Chmod(path, 0o400))
	same(t, "records", collect(t, opened(t, path), 0, End, Filter{}), []Entry{{1, record.Event{}}})
	same(t, "files", filesBeside(t, path), []string{"test.db"})
}
