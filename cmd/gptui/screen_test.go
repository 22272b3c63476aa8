//go:build unix

package main

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"gptui/journal"

	"github.com/charmbracelet/x/term"
	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
)

// terminal is an emulated one, in which gptui runs as it does for a user.
type terminal struct {
	*testing.T
	keyboard, tty *os.File
	settings      *term.State // before any program ran
	program       *exec.Cmd
	drawn         chan struct{}

	mu       sync.Mutex
	emulator *vt.Emulator
	received []byte
}

func newTerminal(t *testing.T) *terminal {
	const width, height = 100, 30
	keyboard, tty, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	x := &terminal{T: t, keyboard: keyboard, tty: tty, drawn: make(chan struct{}, 1), emulator: vt.NewEmulator(width, height)}
	x.check(pty.Setsize(keyboard, &pty.Winsize{Cols: width, Rows: height}))
	x.settings, err = term.GetState(keyboard.Fd())
	x.check(err)
	go func() { _, _ = io.Copy(x, keyboard) }()
	go func() { _, _ = io.Copy(keyboard, x.emulator) }() // answers to the program's questions
	t.Cleanup(func() {
		tty.Close()
		keyboard.Close()
	})
	return x
}

func (x *terminal) check(err error) {
	x.Helper()
	if err != nil {
		x.Fatal(err)
	}
}

func (x *terminal) Write(p []byte) (int, error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	select {
	case x.drawn <- struct{}{}:
	default:
	}
	x.received = append(x.received, p...)
	return x.emulator.Write(p)
}

func (x *terminal) start(args ...string) {
	x.program = process(x, args...)
	x.program.Env = append(x.program.Env, "TERM=xterm-256color")
	x.program.Stdin, x.program.Stdout, x.program.Stderr = x.tty, x.tty, x.tty
	x.program.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	x.check(x.program.Start())
}

func (x *terminal) await(what string, holds func() bool) {
	x.Helper()
	for giveUp := time.After(2 * time.Minute); ; {
		x.mu.Lock()
		done, screen := holds(), x.emulator.String()
		x.mu.Unlock()
		if done {
			return
		}
		select {
		case <-x.drawn:
		case <-giveUp:
			x.Fatalf("never saw %s:\n%s", what, screen)
		}
	}
}

// press types keys, and waits until the screen shows a text.
func (x *terminal) press(keys, shown string) {
	x.Helper()
	_, err := x.keyboard.WriteString(keys)
	x.check(err)
	x.await(shown, func() bool { return strings.Contains(x.emulator.String(), shown) })
}

// awaitExit wants exit code 0, and the terminal as it was found.
func (x *terminal) awaitExit() {
	x.Helper()
	x.check(x.program.Wait())
	x.await("the main screen, the cursor, and the mouse and paste modes restored", func() bool {
		later := func(a, b string) bool {
			return bytes.LastIndex(x.received, []byte("\x1b[?"+a)) > bytes.LastIndex(x.received, []byte("\x1b[?"+b))
		}
		return !x.emulator.IsAltScreen() && later("25h", "25l") && later("1002l", "1002h") && later("2004l", "2004h")
	})
	settings, err := term.GetState(x.keyboard.Fd())
	if x.check(err); !reflect.DeepEqual(settings, x.settings) {
		x.Errorf("the terminal was left as %+v, and found as %+v", settings, x.settings)
	}
}

func TestScreenFromStartToTicketToReplay(t *testing.T) {
	t.Setenv("XDG_DATA_HOME", t.TempDir())
	x := newTerminal(t)
	x.start("demo", "--keep", "--model", "ewma", "--speed", "1", "--config", smallConfig(t))
	x.press("", "DEMO")
	x.press("", "● live")
	x.press("b", "target first")
	x.press("9d\t0.002\t\x15\t\x15\r", "manual bought 0.002")
	x.press("mfirst try\r", "Noted.")
	x.press("q", "Saved in")
	x.awaitExit()

	x.start("replay")
	x.press("", "Choose a session")
	x.press("\r", "paused")
	x.press("\x1b[F6/note\r", "first try")
	x.press("/manual\r", "manual bought 0.002")
	x.check(x.program.Process.Signal(syscall.SIGTERM))
	x.awaitExit()
}

func TestKeysWorkAfterAStopFromOutside(t *testing.T) {
	t.Setenv("XDG_DATA_HOME", t.TempDir())
	x := newTerminal(t)
	x.start("demo", "--model", "ewma", "--config", smallConfig(t))
	x.press("", "DEMO")
	x.check(x.program.Process.Signal(syscall.SIGTSTP))
	var status syscall.WaitStatus
	_, err := syscall.Wait4(x.program.Process.Pid, &status, syscall.WUNTRACED, nil)
	x.check(err)
	x.await("the main screen", func() bool { return !x.emulator.IsAltScreen() })
	x.check(term.Restore(x.tty.Fd(), x.settings)) // as a shell does
	x.check(x.program.Process.Signal(syscall.SIGCONT))
	x.await("the desk again", x.emulator.IsAltScreen)
	x.press("?", "Act, on paper")
	x.press("q", "")
	x.awaitExit()
}

func TestDemoLeavesNothing(t *testing.T) {
	t.Setenv("XDG_DATA_HOME", t.TempDir())
	x := newTerminal(t)
	x.start("demo", "--model", "ewma", "--config", smallConfig(t))
	x.press("", "● live")
	x.press("q", "")
	x.awaitExit()
	if left, _ := filepath.Glob(filepath.Join(journal.Dir(), "*.db*")); left != nil {
		t.Errorf("left %v", left)
	}
	if got := gptui(t, "sessions", "--json"); got.stdout != "[]\n" {
		t.Errorf("got %+v", got)
	}
}

func TestReplayNeedsATerminal(t *testing.T) {
	path := filepath.Join(t.TempDir(), "run.db")
	gptui(t, "backtest", marketFile(t, "BTCUSDT", 400), "--model", "ewma", "--journal", path)
	replay := process(t, "replay", path)
	if out, _ := replay.CombinedOutput(); replay.ProcessState.ExitCode() != 2 || !strings.Contains(string(out), "needs a terminal") {
		t.Errorf("exit %d: %s", replay.ProcessState.ExitCode(), out)
	}
}
