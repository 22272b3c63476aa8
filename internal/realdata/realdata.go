// Package realdata finds the recorded exchange data that some tests and benchmarks use.
// The data is not part of the repository.
package realdata

import (
	"os"
	"path/filepath"
	"testing"
)

// checkout is found as the test binary starts, in its package's folder, because a test may change folder.
var checkout = func() string {
	dir, _ := os.Getwd()
	for dir != filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
		dir = filepath.Dir(dir)
	}
	return dir
}()

// Path returns a file or folder under the folder "shared" beside the checkout, such as
// "market/BTCUSDT-1m-2026-04.csv.gz". It skips the test if that is absent.
func Path(tb testing.TB, name string) string {
	tb.Helper()
	path := filepath.Join(checkout, "..", "shared", name)
	if _, err := os.Stat(path); err != nil {
		tb.Skipf("no recorded data: %v", err)
	}
	return path
}
