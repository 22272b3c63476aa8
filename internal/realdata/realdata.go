// Package realdata finds the recorded exchange data that some tests and benchmarks use.
// The data is not part of the repository.
package realdata

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

// Path returns a file or folder under the folder "shared" beside the checkout, such as
// "market/BTCUSDT-1m-2026-04.csv.gz". It skips the test if that is absent.
func Path(tb testing.TB, name string) string {
	tb.Helper()
	_, here, _, _ := runtime.Caller(0)
	path := filepath.Join(filepath.Dir(here), "..", "..", "..", "shared", name)
	if _, err := os.Stat(path); err != nil {
		tb.Skipf("no recorded data: %v", err)
	}
	return path
}
