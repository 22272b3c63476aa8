package config

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"gptui/risk"
)

// BookOf names the book that a key such as trend.fast or books.trend.stop belongs to. It is empty for a cost.
func (c Config) BookOf(key string) (string, error) {
	_, book, err := c.fullKey(key)
	return book, err
}

// fullKey spells a book's or a cost's key out as a path in the config file.
func (c Config) fullKey(key string) (path []string, book string, err error) {
	path = strings.Split(strings.TrimPrefix(key, "books."), ".")
	if path[0] == "costs" && len(path) == 2 && !strings.HasPrefix(key, "books.") {
		return path, "", nil
	}
	policy, known := c.Books[path[0]]
	if !known || len(path) < 2 {
		return nil, "", fmt.Errorf("%.60q is not BOOK.KEY or costs.KEY: the books are %s, and --strategy or --config adds more", key, strings.Join(c.BookNames(), ", "))
	}
	book, name := path[0], path[len(path)-1]
	switch _, isParam := policy.Params[name]; {
	case isParam && (len(path) == 2 || len(path) == 3 && path[1] == "params"):
		return []string{"books", book, "params", name}, book, nil
	case len(path) == 2 && slices.Contains(policyKeys(), name):
		return []string{"books", book, name}, book, nil
	}
	return nil, "", fmt.Errorf("%s has no param or setting %.40q: choose from %s", book, name,
		strings.Join(append(slices.Sorted(maps.Keys(policy.Params)), policyKeys()...), ", "))
}

// policyKeys lists a book's keys that hold one value.
func policyKeys() (keys []string) {
	for _, field := range reflect.VisibleFields(reflect.TypeFor[risk.Policy]()) {
		key, _, _ := strings.Cut(field.Tag.Get("toml"), ",")
		if kind := field.Type.Kind(); key != "" && key != "role" && kind != reflect.Slice && kind != reflect.Map {
			keys = append(keys, key)
		}
	}
	return keys
}

// With returns a resolved config in which some keys of books and costs have other values, given as TOML writes them.
func (c Config) With(values map[string]string) (Config, error) {
	var document strings.Builder
	for key, value := range values {
		path, _, err := c.fullKey(key)
		if err != nil {
			return c, err
		}
		for i, part := range path {
			path[i] = strconv.Quote(part)
		}
		fmt.Fprintf(&document, "%s = %s\n", strings.Join(path, "."), value)
	}
	changed, err := parse([]byte(document.String()), c)
	if err != nil {
		return c, err
	}
	changed.Books = changed.resolveBooks()
	return changed, firstError(changed.checkTrading(), changed.checkBooks())
}
