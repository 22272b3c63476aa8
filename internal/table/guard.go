package table

import (
	"errors"
	"fmt"
	"io"
)

// limitedReader fails with err once more than left bytes have been read.
type limitedReader struct {
	in   io.Reader
	left int64
	err  error
}

func (r *limitedReader) Read(p []byte) (int, error) {
	if r.left < 0 {
		return 0, r.err
	}
	n, err := r.in.Read(p)
	r.left -= int64(n)
	return n, err
}

// unpacking words a decompressor's errors as damage to the file.
type unpacking struct {
	in   io.Reader
	form string
}

func (u unpacking) Read(p []byte) (int, error) {
	n, err := u.in.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = damaged(u.form, err)
	}
	return n, err
}

func damaged(form string, cause error) error {
	return fmt.Errorf("the %s file is damaged or cut short, so fetch or save it again: %w", form, cause)
}

// decode runs a decoder that may panic on a damaged file, as those of Arrow and Parquet do.
func decode(form string, run func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
		if err != nil && !errors.Is(err, errExpands) && !errors.Is(err, ErrNoTable) {
			err = damaged(form, err)
		}
	}()
	return run()
}
