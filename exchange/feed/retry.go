package feed

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"gptui/exchange"
)

const longestBackoff = 30 * time.Second

// Patience says how long Retry keeps trying. The zero Patience never gives up.
type Patience struct {
	// Tries is the most calls that are made.
	Tries int
	// LongestWait is the longest rate limit that is sat out.
	LongestWait time.Duration
	// Waiting, if set, is told of each failure and the wait that follows it.
	Waiting func(err error, wait time.Duration)
}

// Retry repeats call while it fails with exchange.ErrUnreachable, and returns its last result. If
// ctx ends during a wait, it returns the cause.
func Retry[T any](ctx context.Context, patience Patience, call func() (T, error)) (T, error) {
	var delays backoff
	for tries := 1; ; tries++ {
		result, err := call()
		wait := delays.after(err)
		if !errors.Is(err, exchange.ErrUnreachable) || tries == patience.Tries || wait > cmp.Or(patience.LongestWait, wait) {
			return result, err
		}
		if patience.Waiting != nil && ctx.Err() == nil {
			patience.Waiting(err, wait)
		}
		if !sleep(ctx, wait) {
			return result, context.Cause(ctx)
		}
	}
}

// backoff decides every wait between tries. They double from a second up to longestBackoff, and the
// zero backoff starts anew.
type backoff struct{ wait time.Duration }

// after returns the wait that follows a failure, which for a rate limit lasts until that ends.
// It takes its jitter from the time, so that a run on a fake clock repeats itself.
func (b *backoff) after(err error) time.Duration {
	if hold, ok := errors.AsType[*HoldError](err); ok {
		return time.Until(hold.Until)
	}
	b.wait = min(max(2*b.wait, time.Second), longestBackoff)
	random := rand.New(rand.NewPCG(uint64(time.Now().UnixNano()), uint64(b.wait)))
	return b.wait - time.Duration(random.Int64N(int64(b.wait/4)))
}

// sleep reports false if ctx ends first.
func sleep(ctx context.Context, d time.Duration) bool { return sleepOrWake(ctx, d, nil) }

func sleepOrWake(ctx context.Context, d time.Duration, wake <-chan struct{}) bool {
	if d <= 0 {
		return ctx.Err() == nil
	}
	select {
	case <-time.After(d):
	case <-wake:
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
