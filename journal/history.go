package journal

import (
	"gptui/exchange"
	"gptui/journal/record"
)

// Histories returns a symbol's latest History of each interval as of record at, the shortest bars first.
func (r *Reader) Histories(symbol string, at Seq) (histories []record.History, err error) {
	s := r.search(at)
	const latestOfEach = "seq IN (SELECT max(seq) FROM histories WHERE symbol = ?2 AND seq <= ?1 GROUP BY interval_ms) ORDER BY interval_ms"
	for _, found := range s.entries(Histories, latestOfEach, symbol) {
		entry, err := r.whole(Histories, found.Seq)
		if err != nil {
			return nil, err
		}
		histories = append(histories, entry.Record.(record.History))
	}
	return histories, s.failure()
}

// DirectionState returns a book's last state for a symbol and key that is not after record at, and
// holds no bar that opens after a time. If there is none, the Entry is zero.
func (r *Reader) DirectionState(book, symbol, key string, through exchange.Time, at Seq) (Entry, error) {
	s := r.search(at)
	for _, found := range s.latest(DirectionStates, 1, "book = ?2 AND symbol = ?3 AND key = ?4 AND time_ms <= ?5", book, symbol, key, int64(through)) {
		return r.whole(DirectionStates, found.Seq)
	}
	return Entry{}, s.failure()
}

// whole reads one record with its blobs.
func (r *Reader) whole(of Types, seq Seq) (Entry, error) {
	for entry, err := range r.Range(seq-1, seq, Filter{Types: of}) {
		return entry, err
	}
	return Entry{}, nil
}

// LastSplit returns the open time of a symbol's first bar in its present units, or zero if they have not changed.
func (r *Reader) LastSplit(symbol string, at Seq) (exchange.Time, error) {
	s := r.search(at)
	return exchange.Time(s.number(`SELECT time_ms FROM bars WHERE symbol = ?2 AND seq <= ?1
		AND seq > (SELECT max(seq) FROM boundaries WHERE symbol = ?2 AND why = ?3 AND seq <= ?1) ORDER BY seq LIMIT 1`, symbol, record.WhySplit)), s.failure()
}
