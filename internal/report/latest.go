package report

import "slices"

// latest keeps the last few of many items. The zero value is empty.
type latest[T any] struct {
	ring  []T
	count int // of all that were added
}

// add drops the oldest item if there are limit already. The limit must not change.
func (l *latest[T]) add(item T, limit int) {
	if len(l.ring) < limit {
		l.ring = append(l.ring, item)
	} else {
		l.ring[l.count%limit] = item
	}
	l.count++
}

// all returns a copy of the items, oldest first.
func (l *latest[T]) all() []T {
	oldest := l.count % max(len(l.ring), 1)
	return slices.Concat(l.ring[oldest:], l.ring[:oldest])
}
