// Package atomicfile writes a file whole or not at all.
package atomicfile

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Write has write fill a new file, which takes the place of path only if that succeeds.
// A path that cannot be written fails before write is called. What is not a plain file,
// such as a pipe or a link, cannot be replaced and is written in place.
func Write(path string, write func(*os.File) error) error {
	old, err := os.Lstat(path)
	exists := err == nil
	if exists {
		flag := os.O_WRONLY
		if !old.Mode().IsRegular() {
			flag |= os.O_CREATE | os.O_TRUNC
		}
		file, err := os.OpenFile(path, flag, 0o666)
		if err != nil {
			return err
		}
		if !old.Mode().IsRegular() {
			return cmp.Or(write(file), file.Close())
		}
		file.Close() // opened only to respect its permissions
	}
	file, err := os.OpenFile(filepath.Join(filepath.Dir(path), ".gptui-"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return &fs.PathError{Op: "create", Path: path, Err: errors.Unwrap(err)}
	}
	defer os.Remove(file.Name())
	if exists {
		err = file.Chmod(old.Mode())
	}
	if err = cmp.Or(err, write(file), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
