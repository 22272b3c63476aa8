// Package par spreads numbered pieces of work over the cores without allocating.
package par

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// MaxWorkers bounds the goroutines that share one Run.
const MaxWorkers = 16

// Task is work in independent pieces. What a piece computes must not depend on its worker,
// a number below MaxWorkers that serves only to pick scratch memory.
type Task interface {
	Do(worker, piece int)
}

// Func makes a Task of a function. Keep the value, since making a closure allocates.
type Func func(worker, piece int)

// Do calls f.
func (f Func) Do(worker, piece int) { f(worker, piece) }

// Run does pieces 0 to n-1, starting them in order, and returns when all are done. The caller
// works too and never waits for a goroutine to be scheduled, so a busy machine costs nothing extra.
func Run(n int, task Task) {
	workers := 1
	if n > 1 {
		workers = min(n, maxWorkers())
	}
	if workers == 1 {
		for i := range n {
			task.Do(0, i)
		}
		return
	}
	r := runs.Get().(*run)
	if r.help == nil {
		r.help = func() {
			for next := r; next != nil; next = linger() {
				next.work(int(next.joined.Add(1)))
				next.release()
			}
		}
	}
	r.task, r.pieces = task, n
	r.next.Store(0)
	r.joined.Store(0)
	r.holders.Store(int32(workers))
	r.unfinished.Store(int64(n))
	r.running.Lock()
	for range workers - 1 {
		recruit(r)
	}
	r.work(0)
	if !Briefly(r.running.TryLock) {
		r.running.Lock()
	}
	r.running.Unlock()
	r.release()
}

func maxWorkers() int { return min(runtime.GOMAXPROCS(0), MaxWorkers) }

var runs = sync.Pool{New: func() any { return new(run) }}

type run struct {
	task       Task
	pieces     int
	help       func()
	next       atomic.Int64
	joined     atomic.Int32
	holders    atomic.Int32 // a goroutine may start after Run has returned
	unfinished atomic.Int64
	running    sync.Mutex // held until the last piece is done
}

func (r *run) work(worker int) {
	for {
		i := int(r.next.Add(1)) - 1
		if i >= r.pieces {
			return
		}
		r.task.Do(worker, i)
		if r.unfinished.Add(-1) == 0 {
			r.running.Unlock()
		}
	}
}

func (r *run) release() {
	if r.holders.Add(-1) == 0 {
		r.task = nil
		runs.Put(r)
	}
}
