package kernel

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

type tokenKind int

// The first three follow the groups of tokenPattern.
const (
	tokenWord tokenKind = iota // a name or a number
	tokenQuoted
	tokenSymbol
	tokenEnd
)

var tokenPattern = regexp.MustCompile(`^\s*(?:([\d.]+[eE][-+]\d+[a-z]?|[\pL\pN_.]+)|("[^"]*")|(\S))`)

type token struct {
	kind tokenKind
	text string
	at   int // byte offset
}

type lexer struct {
	source string
	next   int // where the current token ends
	token  token
}

func (l *lexer) advance() {
	l.token = token{kind: tokenEnd, at: len(l.source)}
	match := tokenPattern.FindStringSubmatchIndex(l.source[l.next:])
	if match == nil {
		return
	}
	for kind := range tokenEnd {
		if from, to := match[2+2*kind], match[3+2*kind]; from >= 0 {
			l.token = token{kind, l.source[l.next+from : l.next+to], l.next + from}
		}
	}
	if l.token.kind == tokenQuoted {
		l.token.text = strings.Trim(l.token.text, `"`)
	}
	l.next += match[1]
}

// accept passes over the current token if it is the given symbol.
func (l *lexer) accept(symbol string) bool {
	found := l.token.kind == tokenSymbol && l.token.text == symbol
	if found {
		l.advance()
	}
	return found
}

func (l *lexer) errorAt(t token, format string, args ...any) error {
	place := "at the end"
	if t.kind != tokenEnd {
		place = fmt.Sprintf("%.40q at character %d", t.text, 1+utf8.RuneCountInString(l.source[:t.at]))
	}
	return fmt.Errorf("kernel: %s: %s", place, fmt.Sprintf(format, args...))
}

var unitSeconds = map[byte]float64{'s': 1, 'm': 60, 'h': 3600, 'd': 86400, 'w': 7 * 86400}

// number reads a positive number of sane size, or a duration as seconds.
func (t token) number() (value float64, duration, ok bool) {
	if t.kind != tokenWord {
		return 0, false, false
	}
	digits, unit := t.text, 1.0
	if seconds, found := unitSeconds[digits[len(digits)-1]]; found {
		digits, unit, duration = digits[:len(digits)-1], seconds, true
	}
	value, err := strconv.ParseFloat(digits, 64)
	return value * unit, duration, err == nil && value >= 1e-30 && value <= 1e30
}
