package tui

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/muesli/termenv"

	"gptui/exchange"
	"gptui/journal/record"
)

var update = flag.Bool("update", false, "rewrite the golden frames in testdata")

// golden compares frames with a file in testdata.
func golden(t *testing.T, name, got string) {
	t.Helper()
	path := filepath.Join("testdata", name+".txt")
	if *update {
		must(t, os.WriteFile(path, []byte(got), 0o644))
	}
	want, err := os.ReadFile(path)
	must(t, err)
	if difference := differ(got, string(want)); difference != "" {
		t.Errorf("%s: %s\nIf that is meant, run: go test ./tui -update", path, difference)
	}
}

// differ describes the first line in which two texts differ.
func differ(got, want string) string {
	a, b := strings.Split(got+"\n(end)", "\n"), strings.Split(want+"\n(end)", "\n")
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] {
			return fmt.Sprintf("line %d\n got: %s\nwant: %s", i+1, a[i], b[i])
		}
	}
	return ""
}

// Scripts that lead from any screen to each view, and to everything else.
var (
	toViews  = []string{"1", "2", "3", "4", "5", "6", "1 j j enter"}
	toOthers = []string{"5 v", "5 v", "3 G", "?", "1 b", "s tab 1", "1 o", "1 o enter", "1 o w", "1 p k k", "1 +", "- A", "a pe", "f", "m hello", "tab", "shift+tab space left"}
)

func TestGoldenFrames(t *testing.T) {
	day := tradingDay(t, 520)
	for _, look := range []struct {
		name          string
		width, height int
		profile       termenv.Profile
		options       Options
		scripts       []string
	}{
		{"200x60", 200, 60, termenv.TrueColor, Options{Theme: "dark"}, toViews},
		{"80x24", 80, 24, termenv.Ascii, Options{}, slices.Concat(toViews, toOthers)},
		{"40x30-ascii", 40, 30, termenv.Ascii, Options{ASCII: true}, slices.Concat(toViews, toOthers)},
	} {
		o := day.live().resize(look.width, look.height)
		o.theme = testTheme(look.profile, look.options)
		var frames strings.Builder
		for _, script := range look.scripts {
			fmt.Fprintf(&frames, "keys: %s\n%s\n\n", script, o.keys("esc esc "+script).screen())
		}
		golden(t, look.name, frames.String())
	}
	golden(t, "replay", day.replay().resize(80, 24).keys("e n n").screen()+"\n")
	for _, name := range []string{"dark", "light"} {
		o := day.live().resize(80, 24)
		o.theme = testTheme(termenv.TrueColor, Options{Theme: name})
		golden(t, name, o.View()+"\n")
	}
}

func TestGoldenTrouble(t *testing.T) {
	m := newMarket(t)
	c := m.list("BTC", 1_000_000, 0.01)
	m.commit()
	o := m.live().resize(80, 24)
	frames := []string{o.screen()}
	m.run(30, record.PhaseWarmUp)
	frames = append(frames, o.wait().screen())
	m.run(3, record.PhaseLive)
	m.report(c, exchange.StateStale, "no data for 10s")
	m.commit()
	m.now = m.now.Add(2 * time.Minute)
	frames = append(frames, o.keys("h").screen(), o.keys("b").screen())
	golden(t, "trouble", strings.Join(frames, "\n\n")+"\n")
}
