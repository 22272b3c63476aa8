package main

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
)

// layers runs from the top down. A package, with those under it, imports only from later
// layers and from itself.
var layers = [][]string{
	{"cmd"},
	{"tui", "internal/research", "internal/alert", "internal/headless", "internal/doctor", "internal/fetch"},
	{"internal/report", "internal/ticket"},
	{"internal/sweep"},
	{"internal/view", "internal/verify", "internal/config", "internal/export"},
	{"internal/session", "internal/backtest"},
	{"internal/runner", "internal/trades"},
	{"internal/engine"},
	{"internal/direction"},
	{"internal/forecast", "internal/strategy", "internal/trend"},
	{"internal/research/timeseries", "internal/research/stats"},
	{"journal"},
	{"journal/record"},
	{"risk", "features"},
	{"exchange", "gp"},
	{"internal/table", "internal/page"},
	{"internal/text", "internal/atomicfile", "internal/glossary", "internal/memcodec", "internal/unqueried", "internal/portable"},
}

// placeOf finds the layer of the nearest listed folder at or above the given one.
func placeOf(folder string) (layer int, root string) {
	for root = folder; root != "."; root = path.Dir(root) {
		layer = slices.IndexFunc(layers, func(roots []string) bool { return slices.Contains(roots, root) })
		if layer >= 0 {
			return layer, root
		}
	}
	return -1, ""
}

func TestImportsPointOneWay(t *testing.T) {
	tree, checked := os.DirFS("../.."), 0
	err := fs.WalkDir(tree, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), "../../"+name, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		from, fromRoot := placeOf(path.Dir(name))
		for _, spec := range file.Imports {
			imported, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), "gptui/")
			if !ours {
				continue
			}
			checked++
			if to, toRoot := placeOf(imported); from < 0 || toRoot != fromRoot && (to <= from || fromRoot == "gp") {
				t.Errorf("%s may not import %s", name, imported)
			}
		}
		return nil
	})
	if err != nil || checked == 0 {
		t.Fatalf("checked %d imports: %v", checked, err)
	}
}
