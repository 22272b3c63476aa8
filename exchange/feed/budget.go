package feed

import (
	"context"
	"sync"
	"time"
)

// budget keeps calls within LimitShare of a Limit over every span of its length, wherever the
// exchange's own spans begin. A token bucket could promise that only at half the rate.
type budget struct {
	limit Limit

	mu    sync.Mutex
	calls []plannedCall // in order of time; those that still count
	spent int
}

type plannedCall struct {
	at     time.Time
	weight int
}

// spend waits for a call's turn, and reports false if ctx ends first. A simulator's limit runs at its speed.
func (b *budget) spend(ctx context.Context, weight int, speed float64) bool {
	if b.limit.Weight == 0 {
		return true
	}
	span, at := time.Duration(float64(b.limit.Per)/speed), time.Now()
	b.mu.Lock()
	if n := len(b.calls); n > 0 && b.calls[n-1].at.After(at) {
		at = b.calls[n-1].at
	}
	for b.spent += weight; len(b.calls) > 0 && float64(b.spent) > LimitShare*float64(b.limit.Weight); b.calls = b.calls[1:] {
		if expiry := b.calls[0].at.Add(span); expiry.After(at) {
			at = expiry
		}
		b.spent -= b.calls[0].weight
	}
	b.calls = append(b.calls, plannedCall{at, weight})
	b.mu.Unlock()
	return sleep(ctx, time.Until(at))
}
