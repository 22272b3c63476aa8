package main

import (
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/adrg/xdg"

	"gptui/exchange/sim"
)

const asMain = "GPTUI_TEST_AS_MAIN"

// TestMain lets the test binary stand in for gptui, and keeps every test out of the user's own folders.
func TestMain(m *testing.M) {
	if os.Getenv(asMain) != "" {
		main()
	}
	home, err := os.MkdirTemp("", "gptui")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(home)
	os.Setenv("XDG_DATA_HOME", home)
	os.Setenv("XDG_CONFIG_HOME", home)
	os.Setenv("XDG_CACHE_HOME", home)
	xdg.Reload()
	m.Run()
}

// process is gptui as a process of its own, which is killed when the test ends.
func process(tb testing.TB, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(tb.Context(), os.Args[0], args...)
	cmd.Env = append(os.Environ(), asMain+"=1", "GORACE=atexit_sleep_ms=0")
	return cmd
}

// smallConfig writes a config whose model is quick, followed by any more lines.
func smallConfig(tb testing.TB, more ...string) string {
	tb.Helper()
	path := filepath.Join(tb.TempDir(), "config.toml")
	document := fmt.Sprintf("[model]\nwindow = 400\ninducing = 12\n%s\n", strings.Join(more, "\n"))
	if err := os.WriteFile(path, []byte(document), 0o600); err != nil {
		tb.Fatal(err)
	}
	return path
}

// serveMarket runs a simulator on loopback, and returns it with the flags that point at it.
func serveMarket(tb testing.TB, config sim.Config) (*sim.Server, []string) {
	tb.Helper()
	server, err := sim.New(config)
	if err != nil {
		tb.Fatal(err)
	}
	loopback := httptest.NewServer(server)
	tb.Cleanup(loopback.Close)
	tb.Cleanup(server.Close)
	return server, []string{"--rest-url", loopback.URL, "--stream-url", "ws" + strings.TrimPrefix(loopback.URL, "http")}
}
