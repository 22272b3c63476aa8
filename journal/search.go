package journal

import "fmt"

// search runs the queries of one question. After a failure they do nothing, and find nothing.
type search struct {
	r   *Reader
	at  Seq // nothing later is seen; every query has it as ?1
	err error
}

func (r *Reader) search(at Seq) *search {
	s := &search{r: r}
	s.at, s.err = r.clamp(at)
	return s
}

func (s *search) failure() error { return explain(s.r.path, s.err) }

func (s *search) scan(query string, args []any, visit func(values []any) error) {
	if s.err == nil {
		s.err = s.r.scan(query, append([]any{int64(s.at)}, args...), visit)
	}
}

// number is the one result of a query, or 0 if it has none.
func (s *search) number(query string, args ...any) (n int64) {
	s.scan(query, args, func(values []any) error {
		n, _ = values[0].(int64)
		return nil
	})
	return n
}

func (s *search) seq(query string, args ...any) Seq { return Seq(s.number(query, args...)) }

func (s *search) names(query string, args ...any) (names []string) {
	s.scan(query, args, func(values []any) error {
		name, _ := values[0].(string)
		names = append(names, name)
		return nil
	})
	return names
}

// entries reads, without large blobs, the records of one type that meet a condition.
func (s *search) entries(of Types, condition string, args ...any) (entries []Entry) {
	t := of.table()
	if t.since > s.r.Format() {
		return nil
	}
	s.scan(t.selectSQL(s.r.Format(), true)+" WHERE seq <= ?1 AND "+condition, args, func(values []any) error {
		entry, err := stored{t, values}.decode()
		entries = append(entries, entry)
		return err
	})
	if s.err != nil {
		return nil
	}
	return entries
}

func (s *search) first(of Types, condition string, args ...any) []Entry {
	return s.entries(of, condition+" ORDER BY seq LIMIT 1", args...)
}

func (s *search) latest(of Types, count int, condition string, args ...any) []Entry {
	return s.entries(of, fmt.Sprintf("%s ORDER BY seq DESC LIMIT %d", condition, count), args...)
}

// Conditions that an index serves.
const (
	ofSymbol     = "symbol = ?2"
	liveOfSymbol = "symbol = ?2 AND phase = 'live'"
)

// symbols are in the order of their first listing.
func (s *search) symbols() []string {
	return s.names("SELECT symbol FROM listings WHERE seq <= ?1 GROUP BY symbol ORDER BY min(seq)")
}

func (s *search) books() []string { return s.distinct(Equities, "book", "TRUE") }

// distinct lists a column's values among the rows that meet a condition. It hops through an
// index from value to value, where DISTINCT would read all of it.
func (s *search) distinct(of Types, column, condition string, args ...any) []string {
	if of.table().since > s.r.Format() {
		return nil
	}
	return s.names(fmt.Sprintf(`WITH RECURSIVE found(name) AS (
		SELECT min(%[2]s) FROM %[1]s WHERE %[3]s
		UNION ALL SELECT (SELECT min(%[2]s) FROM %[1]s WHERE %[3]s AND %[2]s > name) FROM found WHERE name IS NOT NULL
	) SELECT name FROM found WHERE EXISTS (SELECT 1 FROM %[1]s WHERE %[3]s AND %[2]s = name AND seq <= ?1)`,
		of.table().name, column, condition), args...)
}
