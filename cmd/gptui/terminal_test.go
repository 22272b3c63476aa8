// Other systems revoke a terminal when the program that leads its session ends.

//go:build linux

package main

import (
	"bufio"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
)

func TestACommandWithNoScreenLeavesTheTerminalAlone(t *testing.T) {
	keyboard, tty, err := pty.Open() // nothing answers on it
	if err != nil {
		t.Fatal(err)
	}
	defer keyboard.Close()
	defer tty.Close()
	if _, err := keyboard.WriteString("typed ahead\n"); err != nil {
		t.Fatal(err)
	}
	for _, args := range [][]string{{"--version"}, {"sessions"}} {
		program := process(t, args...)
		program.Env = append(program.Env, "TERM=xterm-256color", "CI=")
		program.Stdin, program.Stdout, program.Stderr = tty, tty, tty
		program.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
		if err := program.Run(); err != nil {
			t.Fatal(err)
		}
	}
	defer time.AfterFunc(10*time.Second, func() { _, _ = keyboard.WriteString("too late\n") }).Stop()
	if typed, err := bufio.NewReader(tty).ReadString('\n'); typed != "typed ahead\n" {
		t.Errorf("the shell would read %q, %v", typed, err)
	}
	if _, err := tty.WriteString("\x00"); err != nil {
		t.Fatal(err)
	}
	if shown, _ := bufio.NewReader(keyboard).ReadString(0); strings.Contains(shown, "\x1b") || !strings.Contains(shown, "gptui version") {
		t.Errorf("the terminal received %q", shown)
	}
}
