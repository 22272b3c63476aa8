package main

import (
	"strings"
	"testing"
)

func TestStudyPrintsItsVerdict(t *testing.T) {
	got := decoded[struct{ Verdict []string }](t, "study", "edge", marketFile(t, "BTCUSDT", 300), "--model", "ewma")
	if !strings.Contains(got.Verdict[0], "no evidence of an edge") {
		t.Errorf("got %+v", got)
	}
}

func TestStudyWrongUsage(t *testing.T) {
	bars := marketFile(t, "BTCUSDT", 10)
	for says, args := range map[string][]string{
		"name a study": {"luck", bars}, "--sizes": {"cost", bars, "--sizes", "250,1000000"}, "--windows": {"selection", bars, "--windows", "1"},
	} {
		if got := gptui(t, append([]string{"study"}, args...)...); got.code != 2 || !strings.Contains(got.stderr, says) {
			t.Errorf("%v: got %+v", args, got)
		}
	}
}
