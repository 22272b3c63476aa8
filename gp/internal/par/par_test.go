package par

import (
	"runtime"
	"sync/atomic"
	"testing"
)

func TestRunDoesEachPieceOnceAndNeverSharesAWorker(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	for round := range 300 {
		done := make([]int, round%20)
		var busy [MaxWorkers]atomic.Bool
		Run(len(done), Func(func(worker, piece int) {
			if busy[worker].Swap(true) {
				t.Errorf("worker %d has two pieces", worker)
			}
			var inner atomic.Int32
			Run(3, Func(func(_, _ int) { inner.Add(1) }))
			done[piece] += int(inner.Load())
			busy[worker].Store(false)
		}))
		for piece, count := range done {
			if count != 3 {
				t.Fatalf("piece %d of %d counted %d, want 3", piece, len(done), count)
			}
		}
	}
}
