package par

import (
	"runtime"
	"sync/atomic"
)

// Waking a sleeping core takes about as long as a small piece of work, and an evaluation is several Runs in a row.
// So whoever has to wait stays awake for a moment first.

// Briefly reports whether done comes true within a few hundred microseconds. It yields to other goroutines meanwhile.
func Briefly(done func() bool) bool {
	const tries = 2000
	for range tries {
		if done() {
			return true
		}
		runtime.Gosched()
	}
	return false
}

var (
	lingering atomic.Int32 // helpers that wait for an offer and have not been promised one
	offers    = make(chan *run, MaxWorkers)
)

// recruit has one more goroutine join r.
func recruit(r *run) {
	if claimHelper() {
		offers <- r
	} else {
		go r.help()
	}
}

// claimHelper takes one from lingering, unless there is none.
func claimHelper() bool {
	for {
		count := lingering.Load()
		if count == 0 || lingering.CompareAndSwap(count, count-1) {
			return count > 0
		}
	}
}

// linger returns another run to help, or nil if none comes soon.
func linger() (r *run) {
	count := lingering.Load()
	if int(count) >= maxWorkers()-1 || !lingering.CompareAndSwap(count, count+1) {
		return nil
	}
	offered := func() bool {
		select {
		case r = <-offers:
		default:
		}
		return r != nil
	}
	if Briefly(offered) || claimHelper() {
		return r
	}
	return <-offers // one was promised at the last moment
}
