package table

import (
	"bufio"
	"bytes"
	"errors"
	"io"
)

// uncommented leaves out the lines that people put around JSON: comments and Markdown fences.
// No line of JSON itself can start as they do.
type uncommented struct {
	in               *bufio.Reader
	piece            []byte // of a line, yet to be read
	midLine, comment bool
}

func withoutComments(in io.Reader) io.Reader {
	return &uncommented{in: bufio.NewReaderSize(in, 64<<10)}
}

func (u *uncommented) Read(p []byte) (int, error) {
	for len(u.piece) == 0 {
		piece, err := u.in.ReadSlice('\n')
		full := errors.Is(err, bufio.ErrBufferFull)
		if len(piece) == 0 || err != nil && !full && !errors.Is(err, io.EOF) {
			return 0, err
		}
		if !u.midLine {
			start := bytes.TrimLeft(piece, " \t")
			u.comment = bytes.HasPrefix(start, []byte("#")) || bytes.HasPrefix(start, []byte("//")) || bytes.HasPrefix(start, []byte("```"))
		}
		if u.midLine = full; !u.comment {
			u.piece = piece
		}
	}
	n := copy(p, u.piece)
	u.piece = u.piece[n:]
	return n, nil
}
