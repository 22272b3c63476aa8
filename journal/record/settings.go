package record

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"gptui/risk"
)

// Settings are everything configurable that affects a record.
type Settings struct {
	Capital float64                `toml:"capital" json:"capital"`
	Model   Model                  `toml:"model" json:"model"`
	Gate    risk.Limits            `toml:"gate" json:"gate"`
	Costs   risk.Costs             `toml:"costs" json:"costs"`
	Books   map[string]risk.Policy `toml:"books" json:"books"`
}

// BookNames lists the books in the order of CompareBooks.
func (s Settings) BookNames() []string { return slices.SortedFunc(maps.Keys(s.Books), CompareBooks) }

// FirstBook names the first book that has a role, or is empty. The first model-driven book is the
// one whose Decision is recorded in full, and the first manual one takes tickets that name no book.
func (s Settings) FirstBook(role risk.Role) (first string) {
	for name, policy := range s.Books {
		if policy.Role == role && (first == "" || CompareBooks(name, first) < 0) {
			first = name
		}
	}
	return first
}

// CompareBooks orders books: main, eager, manual, then the rest by name.
func CompareBooks(a, b string) int {
	lastFirst := []string{risk.Manual, risk.Eager, risk.Main}
	return cmp.Or(slices.Index(lastFirst, b)-slices.Index(lastFirst, a), cmp.Compare(a, b))
}

// Change is a setting that differs. A value is empty where the key is on one side only.
type Change struct{ Key, Was, Is string }

// ChangesFrom lists the settings that differ from earlier ones, by the dotted keys of the config file.
func (s Settings) ChangesFrom(earlier Settings) (changes []Change) {
	was, is := earlier.flatten(), s.flatten()
	keys := maps.Clone(was)
	maps.Copy(keys, is)
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		if was[key] != is[key] {
			changes = append(changes, Change{key, was[key], is[key]})
		}
	}
	return changes
}

func (s Settings) flatten() map[string]string {
	values := map[string]string{}
	var walk func(key string, value json.RawMessage)
	walk = func(key string, value json.RawMessage) {
		var table map[string]json.RawMessage
		if json.Unmarshal(value, &table) != nil {
			values[key[1:]] = strings.Trim(string(value), `"`)
		}
		for name, inner := range table {
			walk(key+"."+name, inner)
		}
	}
	document, _ := json.Marshal(s) // valid settings hold only finite numbers
	walk("", document)
	return values
}
