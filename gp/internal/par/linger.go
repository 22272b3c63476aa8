package par

import (
	"runtime"
	"sync/atomic"
)

// Waking a sleeping core takes about as long as a small piece of work, and an evaluation is several Runs in a row.
// So whoever has to wait stays awake for a moment first.

// The most tries take a few hundred microseconds.
const leastTries, mostTries = 32, 2048

// halvings says how far Briefly has cut its tries. Where other programs hold the cores, the goroutine
// that is waited for is often not running, and staying awake only takes time from it.
var halvings atomic.Int32

// Briefly reports whether done comes true within a moment, yielding to other goroutines meanwhile.
// The moment halves after each wait that was in vain, and doubles after each that was not.
func Briefly(done func() bool) bool {
	if done() {
		return true
	}
	cut := halvings.Load()
	tries := mostTries >> cut
	for range tries {
		runtime.Gosched()
		if done() {
			halvings.Store(max(0, cut-1))
			return true
		}
	}
	if tries > leastTries {
		halvings.Store(cut + 1)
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
