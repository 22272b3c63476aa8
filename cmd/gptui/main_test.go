package main

import (
	"strings"
	"testing"
)

// result is what one command line printed and returned.
type result struct {
	stdout, stderr string
	code           int
}

// gptui runs a command line in this process.
func gptui(tb testing.TB, args ...string) result {
	tb.Helper()
	var stdout, stderr strings.Builder
	code := run(tb.Context(), args, strings.NewReader(""), &stdout, &stderr)
	return result{stdout.String(), stderr.String(), code}
}

func TestUnknownFlagIsWrongUsage(t *testing.T) {
	got := gptui(t, "--no-such-flag")
	if got.code != 2 || got.stdout != "" || !strings.Contains(got.stderr, "--no-such-flag") {
		t.Errorf("got %+v, want exit 2 and a line that names the flag", got)
	}
}
