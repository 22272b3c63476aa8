package glossary

import (
	"flag"
	"os"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite docs/glossary.md")

func TestTheManualHasTheSameWords(t *testing.T) {
	const path = "../../docs/glossary.md"
	if *update {
		if err := os.WriteFile(path, []byte(Markdown()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if strings.ReplaceAll(string(page), "\r\n", "\n") != Markdown() {
		t.Error("docs/glossary.md is out of date: run go test ./internal/glossary -update")
	}
}
