package alert

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// command is a program and its arguments. No shell sees it, and no part of an event enters its arguments.
type command []string

func newCommand(words []string) (command, error) {
	if _, err := exec.LookPath(words[0]); err != nil {
		// A whole command line in one word may hold a secret URL.
		program, _, _ := strings.Cut(words[0], " ")
		return nil, fmt.Errorf("alerts.command: cannot run %q as given: list the program, then each argument apart", program)
	}
	return words, nil
}

func (c command) String() string { return "the alert command " + c[0] }

func (command) pack(messages []message) ([]byte, int) { return append(encode(messages[0]), '\n'), 1 }

// send is never repeated, since a program that failed may have acted all the same.
func (c command) send(ctx context.Context, body []byte) error {
	process := exec.CommandContext(ctx, c[0], c[1:]...)
	process.Stdin, process.WaitDelay = bytes.NewReader(body), time.Second
	if err := process.Run(); err != nil {
		return backoff.Permanent(cmp.Or(context.Cause(ctx), err))
	}
	return nil
}
