package feed

import (
	"context"
	"sync"
	"time"
)

// bulkShare is how much of a Limit may be spent before history waits, so that it never delays a live bar or quote.
const bulkShare = 0.6

// budget keeps calls within LimitShare of a Limit over every span of its length, wherever the
// exchange's own spans begin. A token bucket could promise that only at half the rate.
type budget struct {
	limit Limit

	mu    sync.Mutex
	calls []countedCall // oldest first
	spent int
}

type countedCall struct {
	at     time.Time
	weight int
}

type bulkKey struct{}

// asBulk marks the calls made under ctx as ones that can wait.
func asBulk(ctx context.Context) context.Context { return context.WithValue(ctx, bulkKey{}, true) }

// spend waits for room for a call, and reports false if ctx ends first. A simulator's limit runs at its speed.
func (b *budget) spend(ctx context.Context, weight int, speed float64) bool {
	if b.limit.Weight == 0 {
		return true
	}
	share := LimitShare
	if ctx.Value(bulkKey{}) != nil {
		share = bulkShare
	}
	for {
		wait := b.take(weight, int(share*float64(b.limit.Weight)), time.Duration(float64(b.limit.Per)/speed))
		if wait == 0 || !sleep(ctx, wait) {
			return wait == 0
		}
	}
}

// take counts a call and returns zero if it fits, and otherwise returns the wait until an earlier one stops counting.
func (b *budget) take(weight, most int, span time.Duration) time.Duration {
	b.mu.Lock()
	defer b.mu.Unlock()
	now := time.Now()
	for ; len(b.calls) > 0 && now.Sub(b.calls[0].at) >= span; b.calls = b.calls[1:] {
		b.spent -= b.calls[0].weight
	}
	if len(b.calls) > 0 && b.spent+weight > most {
		return span - now.Sub(b.calls[0].at)
	}
	b.calls, b.spent = append(b.calls, countedCall{now, weight}), b.spent+weight
	return 0
}
