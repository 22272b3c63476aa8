package fetch

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/gofrs/flock"

	"gptui/exchange"
	"gptui/exchange/candles"
	"gptui/internal/atomicfile"
)

func writeBars(out io.Writer, symbol string, bars []exchange.Bar) error {
	writer := candles.NewWriter(out)
	for _, bar := range bars {
		if err := writer.Write(symbol, bar); err != nil {
			return err
		}
	}
	return writer.Flush()
}

func encode(symbol string, bars []exchange.Bar) []byte {
	var buffer bytes.Buffer
	_ = writeBars(&buffer, symbol, bars) // memory takes any write
	return buffer.Bytes()
}

// header is the first line of every file that this package writes.
var header = encode("", nil)

func foreign(path, why string) error {
	return fmt.Errorf("%s %s, and was left as it is: move it, or name another file with --out", path, why)
}

// ownSize returns the size of a file that starts with header; zero if there is no file.
func ownSize(path string, header []byte) (int64, error) {
	info, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	} else if err != nil {
		return 0, err
	} else if !info.Mode().IsRegular() {
		return 0, foreign(path, "is not a plain file")
	}
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	start, err := io.ReadAll(io.LimitReader(file, int64(len(header))))
	if err == nil && !bytes.HasPrefix(header, start) {
		err = foreign(path, "was not written by gptui")
	}
	return info.Size(), err
}

// readOwn returns the bars of an earlier download of symbol, and refuses any other file.
func readOwn(ctx context.Context, path, symbol string) ([]exchange.Bar, error) {
	if size, err := ownSize(path, header); err != nil || size <= int64(len(header)) {
		return nil, err
	}
	series, _, err := candles.Read(ctx, []string{path}, candles.Options{Jumps: candles.JumpsAreReal})
	if err != nil {
		return nil, err
	}
	if len(series) > 1 || series[0].Symbol != symbol {
		return nil, foreign(path, "holds another symbol")
	}
	return series[0].Bars, nil
}

// replace puts a finished file at path in one step.
func replace(path, symbol string, bars []exchange.Bar) error {
	return atomicfile.Write(path, func(file *os.File) error { return cmp.Or(writeBars(file, symbol, bars), file.Sync()) })
}

// partFile is the log of an unfinished download: a candle file in the order of arrival.
// Windows shapes it: the lock is a file of its own, since a lock there bars other handles from
// writing, and the file is not opened to append, since such a handle cannot truncate.
type partFile struct {
	path string
	file *os.File
	lock *flock.Flock
	size int64
}

func openPart(path string) (*partFile, error) {
	if _, err := ownSize(path, header); err != nil {
		return nil, err
	}
	p := &partFile{path: path, lock: flock.New(path + ".lock")}
	locked, err := p.lock.TryLock()
	if err != nil {
		return nil, err
	} else if !locked {
		return nil, fmt.Errorf("another download is writing %s: wait for it to finish", path)
	}
	if p.file, err = os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600); err == nil {
		err = p.dropTornLine()
	}
	if err != nil {
		p.close()
		return nil, err
	}
	return p, nil
}

// dropTornLine removes what a kill or a full disk left of a last line.
func (p *partFile) dropTornLine() error {
	info, err := p.file.Stat()
	if err != nil {
		return err
	}
	tail := make([]byte, min(info.Size(), 64<<10))
	start := info.Size() - int64(len(tail))
	if _, err := p.file.ReadAt(tail, start); err != nil {
		return err
	}
	p.size = start + int64(bytes.LastIndexByte(tail, '\n')+1)
	return p.file.Truncate(p.size)
}

func (p *partFile) append(symbol string, bars []exchange.Bar) error {
	lines := encode(symbol, bars)
	if p.size > 0 || len(bars) == 0 {
		lines = lines[len(header):]
	}
	n, err := p.file.WriteAt(lines, p.size)
	p.size += int64(n)
	return err
}

// close removes the file if it is empty, and then the lock.
func (p *partFile) close() {
	info, err := p.file.Stat()
	p.file.Close()
	if err == nil && info.Size() == 0 {
		os.Remove(p.path)
	}
	// Removing the lock while it is held leaves no moment for a second download to take it. Windows
	// allows that only once it is closed, and then only if nobody else has opened it.
	err = os.Remove(p.lock.Path())
	p.lock.Close()
	if err != nil {
		os.Remove(p.lock.Path())
	}
}
