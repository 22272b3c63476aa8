package table

import (
	"regexp"
	"sync"
)

// memo remembers the results of a slow function of text, up to a bounded number of them.
type memo[V any] struct {
	compute func(string) V
	mutex   sync.Mutex
	results map[string]V
}

func (m *memo[V]) get(key []byte) V {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if result, known := m.results[string(key)]; known {
		return result
	}
	if m.results == nil || len(m.results) > 10_000 {
		m.results = map[string]V{}
	}
	m.results[string(key)] = m.compute(string(key))
	return m.results[string(key)]
}

// pattern is a regular expression that treats all digits alike. The cells of a column differ in
// little but their digits, so it runs once for each shape of cell and not once for each row.
type pattern struct{ memo[[]int] }

func newPattern(expression string) *pattern {
	return &pattern{memo[[]int]{compute: regexp.MustCompile(expression).FindStringSubmatchIndex}}
}

// match reports whether text matches, and puts what each group of the pattern took in groups.
func (p *pattern) match(text string, groups []string) bool {
	if len(text) > 400 { // longer than any number or date
		return false
	}
	shape := append(make([]byte, 0, 64), text...)
	for at, c := range shape {
		if isDigit(c) {
			shape[at] = '0'
		}
	}
	bounds := p.get(shape)
	for at := 2; at < len(bounds); at += 2 {
		if bounds[at] >= 0 {
			groups[at/2-1] = text[bounds[at]:bounds[at+1]]
		}
	}
	return bounds != nil
}
