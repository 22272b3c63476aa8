package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/runenames"

	"gptui/risk"
)

// MaxFileBytes limits a config file.
const MaxFileBytes = 1 << 20

// Load lays a file over base. What the file does not mention stays as it is.
func Load(path string, base Config) (Config, error) {
	file, err := os.Open(path)
	if err != nil {
		return Config{}, fmt.Errorf("read config: %w", err)
	}
	defer file.Close()
	decoded := transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
	document, err := io.ReadAll(io.LimitReader(decoded, MaxFileBytes+1))
	if err != nil {
		return Config{}, fmt.Errorf("read config: %w", err)
	}
	if len(document) > MaxFileBytes {
		return Config{}, fmt.Errorf("%s is over the 1 MiB limit for a config file: is it the right file?", path)
	}
	config, err := parse(document, base)
	if err != nil {
		return Config{}, fmt.Errorf("%s: %w", path, err)
	}
	return config, nil
}

func parse(document []byte, base Config) (Config, error) {
	base = base.UnderFile(document)
	// Each book is laid over its own defaults: decoding an inline table of books replaces them all.
	books := maps.Clone(base.Books)
	base.Books = nil
	if fee := base.Costs.MakerFeeBps; fee != nil { // decoding would write through to the caller's
		base.Costs.MakerFeeBps = new(*fee)
	}
	if err := decode(document, &base); err != nil {
		return Config{}, err
	}
	var named struct{ Books map[string]map[string]any }
	if err := toml.Unmarshal(document, &named); err != nil {
		return Config{}, err
	}
	for name, keys := range named.Books {
		policy, known := books[name]
		if !known {
			policy = risk.DefaultPolicy(name)
		}
		policy.Params, policy.Skip, policy.Symbols = maps.Clone(policy.Params), slices.Clone(policy.Skip), slices.Clone(policy.Symbols)
		table, err := toml.Marshal(keys)
		if err == nil {
			err = toml.Unmarshal(table, &policy)
		}
		if err != nil {
			return Config{}, fmt.Errorf("books.%s: %w", name, err)
		}
		books[name] = policy
	}
	base.Books = books
	return base, nil
}

func decode(document []byte, into *Config) error {
	err := toml.NewDecoder(bytes.NewReader(document)).DisallowUnknownFields().Decode(into)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		first := unknown.Errors[0]
		line, _ := first.Position()
		return fmt.Errorf("line %d: unknown key %s: `gptui config` prints every key", line, hideURLs(strings.Join(first.Key(), ".")))
	}
	if malformed, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column := malformed.Position()
		source := strings.Split(string(document), "\n")[line-1]
		cause := strings.TrimPrefix(err.Error(), "toml: ")
		// The parser would name only the first byte of such a character, which a web page or a word processor leaves.
		if r, _ := utf8.DecodeRuneInString(source[min(column-1, len(source)):]); r > 127 && r != utf8.RuneError {
			cause = fmt.Sprintf("it has a %s (%U): type a plain space, quote or minus in its place", strings.ToLower(runenames.Name(r)), r)
		}
		if strings.HasPrefix(cause, "cannot decode") { // the rest names Go types
			cause = "wrong type of value: text takes quotes, numbers take none, and lists take brackets"
		}
		return fmt.Errorf("line %d, %.80q: %s", line, hideURLs(strings.TrimSpace(source)), hideURLs(cause))
	}
	return err
}
