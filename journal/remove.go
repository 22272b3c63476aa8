package journal

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// temporarySuffix names an empty file that marks the journal beside it as one that nobody asked to keep.
const temporarySuffix = ".gptui-temporary"

// Remove deletes a journal and the files beside it. It refuses one that a writer has.
func Remove(path string) error {
	l, err := lock(path)
	if err != nil {
		return explain(path, err)
	}
	defer unlock(l)
	return explain(path, removeFiles(path, path+walSuffix, path+shmSuffix, path+draftSuffix, path+temporarySuffix))
}

func removeFiles(paths ...string) error {
	for _, path := range paths {
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// MarkTemporary has RemoveTemporary delete the journal once it is closed, or its writer is dead.
func (w *Writer) MarkTemporary() error {
	return explain(w.path, os.WriteFile(w.real+temporarySuffix, nil, 0o600))
}

// RemoveTemporary deletes the journals in Dir that are marked as temporary and have no writer.
func RemoveTemporary() error {
	files, _ := os.ReadDir(Dir()) // with no folder there is nothing to remove
	var failures []error
	for _, file := range files {
		name, marked := strings.CutSuffix(file.Name(), temporarySuffix)
		if path := filepath.Join(Dir(), name); marked && !Held(path) {
			failures = append(failures, Remove(path))
		}
	}
	return errors.Join(failures...)
}
