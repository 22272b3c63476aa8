//go:build unix

package tui

import (
	"io"
	"os"
	"os/signal"
	"syscall"

	tea "github.com/charmbracelet/bubbletea"
)

// followJobControl hands the terminal back when the process is told to stop, and takes it again
// when it goes on: meanwhile the shell has put it into line mode. It returns a function that ends that.
func followJobControl(program *tea.Program) (end func()) {
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, syscall.SIGTSTP, syscall.SIGCONT)
	go func() {
		stopped := false
		for received := range signals {
			wasStopped := stopped
			if stopped = received == syscall.SIGTSTP; wasStopped && !stopped {
				continue // the interlude that stopped it takes the terminal back, and a second would race with that
			}
			// Exec releases the terminal around its command, from within the program's own loop.
			program.Send(tea.Exec(interlude{stop: stopped}, func(error) tea.Msg { return tea.EnableMouseCellMotion() })())
		}
	}()
	return func() {
		signal.Stop(signals)
		close(signals)
	}
}

// interlude is a tea.ExecCommand that stops the process, or does nothing.
type interlude struct{ stop bool }

func (i interlude) Run() error {
	if !i.stop {
		return nil
	}
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, syscall.SIGCONT)
	defer signal.Stop(continued)
	if err := syscall.Kill(os.Getpid(), syscall.SIGSTOP); err != nil {
		return err
	}
	<-continued // the stop may reach this thread late
	return nil
}

func (interlude) SetStdin(io.Reader)  {}
func (interlude) SetStdout(io.Writer) {}
func (interlude) SetStderr(io.Writer) {}
