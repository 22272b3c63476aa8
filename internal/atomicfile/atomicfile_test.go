package atomicfile

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestOnlyAWholeFileReplacesTheOld(t *testing.T) {
	dir := t.TempDir()
	path, link := filepath.Join(dir, "out"), filepath.Join(dir, "link")
	if err := cmp.Or(os.WriteFile(path, []byte("old"), 0o600), os.Symlink(path, link)); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		path, content string
		failure       error
		want          string
	}{
		{path, "half", errors.New("failed"), "old"},
		{path + ".new", "half", errors.New("failed"), "old"},
		{path, "whole", nil, "whole"},
		{link, "via", nil, "via"},
	} {
		err := Write(c.path, func(file *os.File) error {
			_, err := file.WriteString(c.content)
			return cmp.Or(err, c.failure)
		})
		got, _ := os.ReadFile(path)
		files, _ := os.ReadDir(dir)
		info, _ := os.Stat(path)
		if !errors.Is(err, c.failure) || string(got) != c.want || len(files) != 2 || info.Mode() != 0o600 {
			t.Errorf("%+v: got %v, %q with mode %v, among %v", c, err, got, info.Mode(), files)
		}
	}
}
