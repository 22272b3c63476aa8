package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"gptui/internal/text"
)

const (
	progressEvery = 200 * time.Millisecond
	progressCells = 24
)

// progress is a one-line bar on stderr. It appears only on a terminal, and only once work has
// lasted a moment. Its methods are safe for concurrent use.
type progress struct {
	mutex sync.Mutex
	out   io.Writer // nil: show nothing
	drawn bool
	next  time.Time
}

func newProgress(cmd *cobra.Command) *progress {
	p := &progress{next: time.Now().Add(progressEvery)}
	if isTerminal(cmd.ErrOrStderr()) {
		p.out = cmd.ErrOrStderr()
	}
	return p
}

// show reports the share done, from 0 to 1.
func (p *progress) show(label string, share float64) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.out == nil || time.Now().Before(p.next) {
		return
	}
	p.drawn, p.next = true, time.Now().Add(progressEvery)
	full := min(max(int(share*progressCells), 0), progressCells)
	fmt.Fprintf(p.out, "\r[%-*s] %3.0f%% %.45s\x1b[K", progressCells, strings.Repeat("=", full), 100*share, text.Printable(label))
}

// clear erases the bar, so that output starts on a clean line.
func (p *progress) clear() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.drawn {
		fmt.Fprint(p.out, "\r\x1b[K")
	}
	p.drawn = false
}

func isTerminal(out io.Writer) bool {
	file, ok := out.(*os.File)
	return ok && term.IsTerminal(file.Fd())
}
