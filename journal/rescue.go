package journal

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// CheckFiles fails with ErrMoved if the journal or its log has been deleted or renamed. The
// writer still has both open, so it first saves every record again, and the error says where.
// Append checks too; this is for the time between.
func (w *Writer) CheckFiles() error {
	if w.moved != nil {
		return w.moved
	}
	log, err := w.log.file.Stat()
	if err != nil || isAt(w.real, w.file) && isAt(w.real+walSuffix, log) {
		return explain(w.path, err)
	}
	if saved, err := w.rescue(); err != nil {
		w.moved = explain(w.path, fmt.Errorf("%w, and could not be saved again: %w", ErrMoved, err))
	} else {
		w.moved = explain(w.path, fmt.Errorf("%w; every record is saved in %s", ErrMoved, saved))
	}
	return w.moved
}

func isAt(path string, file os.FileInfo) bool {
	now, err := os.Stat(path)
	return err == nil && os.SameFile(now, file)
}

// rescue leaves a whole journal under its old name or, if another file has that, beside it.
func (w *Writer) rescue() (path string, err error) {
	w.log.fold() // which makes the file whole, wherever it is now
	path = w.real
	if isAt(path, w.file) && w.log.size() == 0 {
		return path, nil
	}
	if exists(path) {
		path = fmt.Sprintf("%s.rescued-%d%s", path, time.Now().Unix(), Extension)
	}
	draft := path + draftSuffix
	defer os.Remove(draft)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	if err := os.WriteFile(draft, nil, 0o600); err != nil {
		return "", err
	}
	if _, err := w.conn.ExecContext(context.Background(), "VACUUM INTO ?", draft); err != nil {
		return "", err
	}
	if err := removeFiles(path+walSuffix, path+shmSuffix); err != nil {
		return "", err
	}
	return path, os.Rename(draft, path)
}
