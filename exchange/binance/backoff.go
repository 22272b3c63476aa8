package binance

import (
	"context"
	"math/rand/v2"
	"time"
)

// backoff yields waits that double from a second up to its limit. The zero wait starts it anew.
type backoff struct{ limit, wait time.Duration }

// next takes its jitter from the time, so that a run on a fake clock repeats itself.
func (b *backoff) next() time.Duration {
	b.wait = min(max(2*b.wait, time.Second), b.limit)
	random := rand.New(rand.NewPCG(uint64(time.Now().UnixNano()), uint64(b.wait)))
	return b.wait - time.Duration(random.Int64N(int64(b.wait/4)))
}

// sleep reports false if ctx ends first.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return ctx.Err() == nil
	case <-ctx.Done():
		return false
	}
}
