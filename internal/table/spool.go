package table

import (
	"context"
	"io"
	"os"
	"sync"
	"sync/atomic"
)

// spool unpacks input that can be read only once by way of a temporary file. Text is read while it is
// still being copied, so that decompressing and parsing take a core each. Each byte counts against left.
func (w Walker) spool(s source, in io.Reader, left *allowance) error {
	file, err := os.CreateTemp("", "gptui-table-")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	defer file.Close()
	_ = os.Remove(file.Name()) // so that not even a kill leaves it; Windows refuses until it is closed

	copied := &growingFile{file: file, left: left}
	copied.changed.L = &copied.mutex
	defer context.AfterFunc(s.ctx, func() { copied.end(s.ctx.Err()) })() // a read from a terminal or pipe cannot be interrupted
	go func() {
		_, err := io.CopyBuffer(copied, struct{ io.Reader }{in}, make([]byte, 64<<10))
		copied.end(err)
	}()
	s.content = copied
	err = w.unpack(s)

	// A failed copy explains whatever else went wrong.
	switch _, failure := copied.await(endOfFile); {
	case failure == nil:
		return err
	case s.ctx.Err() != nil:
		return s.ctx.Err()
	default:
		return s.fail(damaged(failure))
	}
}

// allowance is a number of bytes, and the error for taking more.
type allowance struct {
	bytes    atomic.Int64
	exceeded error
}

func newAllowance(bytes int64, exceeded error) *allowance {
	a := &allowance{exceeded: exceeded}
	a.bytes.Store(bytes)
	return a
}

func (a *allowance) take(bytes int64) error {
	if a.bytes.Add(-bytes) < 0 {
		return a.exceeded
	}
	return nil
}

// endOfFile lies past any file's end.
const endOfFile = 1 << 62

// growingFile is written by one goroutine while another reads it, waiting for the bytes that it wants.
type growingFile struct {
	file *os.File
	left *allowance

	mutex   sync.Mutex
	changed sync.Cond
	size    int64
	ended   bool
	err     error
}

func (g *growingFile) Write(p []byte) (int, error) {
	if err := g.left.take(int64(len(p))); err != nil {
		return 0, err
	}
	n, err := g.file.Write(p)
	g.mutex.Lock()
	defer g.mutex.Unlock()
	g.size += int64(n)
	g.changed.Broadcast()
	return n, err
}

func (g *growingFile) end(err error) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	if !g.ended {
		g.ended, g.err = true, err
	}
	g.changed.Broadcast()
}

// await returns once the file has a size or has ended.
func (g *growingFile) await(size int64) (int64, error) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	for g.size < size && !g.ended {
		g.changed.Wait()
	}
	return g.size, g.err
}

func (g *growingFile) ReadAt(p []byte, offset int64) (int, error) {
	if _, err := g.await(offset + int64(len(p))); err != nil {
		return 0, err
	}
	return g.file.ReadAt(p, offset)
}

// Size waits for the end.
func (g *growingFile) Size() int64 {
	size, _ := g.await(endOfFile)
	return size
}
