package table

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// A top-level array streams. Any other JSON value is held whole, within these limits.
const maxJSONBytes, maxJSONValues = 256 << 20, 10_000_000

var errLargeJSON = errors.New("a JSON value is past the limit of 256 MiB or 10 million entries: save it as a plain array of rows")

// jsonStart passes over comment lines, and does not match a title such as "[BTCUSDT]".
var jsonStart = regexp.MustCompile(`^(\s*[#/\x60].*\n)*\s*(\{|\[(\s*[#/].*\n)*\s*[\[\]{"\d])`)

// uncommented leaves out the lines that people put around JSON: comments and Markdown fences.
// No line of JSON itself can start as they do.
type uncommented struct {
	in               io.Reader
	midLine, comment bool
}

func (u *uncommented) Read(p []byte) (int, error) {
	n, err := u.in.Read(p)
	kept := p[:0]
	for line := range bytes.Lines(p[:n]) {
		if start := bytes.TrimLeft(line, " \t"); !u.midLine && len(start) > 0 {
			u.midLine, u.comment = true, bytes.ContainsAny(start[:1], "#/`")
		}
		u.midLine = u.midLine && line[len(line)-1] != '\n'
		if !u.comment {
			kept = append(kept, line...)
		}
	}
	return len(kept), err
}

// jsonFile is an array of rows, a row to a line, or an object with one table inside.
// A row is an array or an object.
type jsonFile struct {
	table *Table
	index map[string]int // the column of each key seen so far
	held  []node         // the rows of a table inside an object

	in      io.LimitedReader
	decoder *jsontext.Decoder
	left    int // values
}

// node is a JSON value: a scalar in cell, or items, which in an object have keys.
type node struct {
	cell  Cell
	keys  []string
	items []node
}

func (j *jsonFile) scan(yield func(Row) bool) (err error) {
	var row Row
	emit := func(n node) bool {
		row.Line++
		row.Cells = j.cells(n, "", row.Cells[:0])
		return yield(row)
	}
	if j.held == nil {
		err = j.stream(emit)
	}
	slices.Values(j.held)(emit)
	if j.in.N <= 0 {
		return errLargeJSON
	} else if _, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("bad JSON after %d rows, so correct the file or save it again: %w", row.Line, err)
	}
	return err
}

// stream emits the rows of a top-level array or of JSON lines, or else fills held.
func (j *jsonFile) stream(emit func(node) bool) error {
	j.in.R = &uncommented{in: j.table.text()}
	j.decoder = jsontext.NewDecoder(&j.in, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	var n node
	for count := int64(1); ; count++ {
		j.in.N, j.left = maxJSONBytes, maxJSONValues
		token, err := j.decoder.ReadToken()
		if errors.Is(err, io.EOF) {
			return nil
		}
		kind := token.Kind()
		if kind == ']' || kind == '[' && j.decoder.StackDepth() == 1 && strings.ContainsRune("[{", rune(j.decoder.PeekKind())) {
			continue // the brackets around an array of rows
		}
		if err == nil {
			err = j.finish(token, &n)
		}
		if err == nil && count == 1 && n.keys != nil && j.decoder.PeekKind() == 0 {
			if j.held, err = tableIn(n); j.held != nil {
				continue // to the end of the file, or to what is wrong there
			}
		}
		if err != nil || !emit(n) {
			return err
		}
	}
}

// cells lays out a row, giving each new key the next column. The keys of an inner object follow its own, as in mid.open.
func (j *jsonFile) cells(n node, prefix string, cells []Cell) []Cell {
	for at := range n.items {
		column, item := at, &n.items[at]
		if len(item.keys) > 0 && len(n.keys) > 0 && prefix == "" {
			cells = j.cells(*item, n.keys[at]+".", cells)
			continue
		}
		if names := j.table.names; len(n.keys) > 0 && (prefix != "" || at >= len(names) || names[at] != n.keys[at]) { // out of its usual place
			key, known := prefix+n.keys[at], false
			if column, known = j.index[key]; !known {
				column = len(names)
				j.index[key], j.table.names = column, append(names, key)
			}
		}
		for len(cells) <= column {
			cells = append(cells, Cell{})
		}
		cells[column] = item.cell
	}
	return cells
}

// finish reads the value that token begins, reusing the storage of n.
func (j *jsonFile) finish(token jsontext.Token, n *node) error {
	if j.left--; j.left < 0 {
		return errLargeJSON
	}
	n.cell, n.keys, n.items = Cell{}, n.keys[:0], n.items[:0]
	kind := token.Kind()
	switch kind {
	case '0':
		n.cell.kind = numberCell
		n.cell.number, _ = token.Float() // an overflow is infinite, which is refused later
	case '"', 't', 'f':
		n.cell.text = strings.TrimSpace(token.String())
	}
	for kind == '[' || kind == '{' {
		token, err := j.decoder.ReadToken()
		if next := token.Kind(); err != nil || next == ']' || next == '}' {
			return err
		}
		if kind == '{' {
			n.keys = append(n.keys, token.String())
			if token, err = j.decoder.ReadToken(); err != nil {
				return err
			}
		}
		n.items = append(n.items, node{})
		if err := j.finish(token, &n.items[len(n.items)-1]); err != nil {
			return err
		}
	}
	return nil
}

func (n node) member(key string) node {
	if at := slices.Index(n.keys, key); at >= 0 {
		return n.items[at]
	}
	return node{}
}

func (n node) texts() (texts []string) {
	for _, item := range n.items {
		texts = append(texts, item.cell.String())
	}
	return texts
}

// isFlat is true of an array or object that holds scalars and nothing else.
func (n node) isFlat() bool {
	return len(n.items) > 0 && !slices.ContainsFunc(n.items, func(item node) bool { return len(item.items) > 0 })
}

// tableIn finds the rows in an object: an exchange's reply, or any layout of pandas' to_json.
func tableIn(n node) ([]node, error) {
	switch {
	case len(n.items) == 0 || n.isFlat():
		return nil, nil
	case n.keys == nil:
		return n.items, nil
	case n.member("columns").isFlat():
		names, rows := n.member("columns").texts(), n.member("data").items
		for at := range rows {
			rows[at].keys, rows[at].items = names, rows[at].items[:min(len(names), len(rows[at].items))]
		}
		return indexed(rows, n.member("index").texts()), nil
	case isValue(Cell{text: n.keys[0]}) && n.items[0].isFlat():
		return indexed(n.items, n.keys), nil
	}
	var columns node
	var found []node
	for at, item := range n.items {
		if item.isFlat() {
			columns.keys, columns.items = append(columns.keys, n.keys[at]), append(columns.items, item)
		}
		switch rows, err := tableIn(item); {
		case err != nil:
			return nil, err
		case rows == nil || n.keys[at] == "schema":
		case found != nil:
			return nil, fmt.Errorf("the JSON holds a second table under %.40q: save each in a file of its own", n.keys[at])
		default:
			found = rows
		}
	}
	if found == nil && len(columns.items) > 1 {
		return transpose(columns)
	}
	return found, nil
}

// transpose turns an object of columns into rows.
func transpose(columns node) ([]node, error) {
	first := columns.items[0]
	rows := make([]node, len(first.items))
	for _, column := range columns.items {
		if len(column.items) != len(rows) || !slices.Equal(column.keys, first.keys) {
			return nil, fmt.Errorf("%w: the JSON's columns differ in length or index", ErrNoTable)
		}
		for at, item := range column.items {
			rows[at].keys, rows[at].items = columns.keys, append(rows[at].items, item)
		}
	}
	return indexed(rows, first.keys), nil
}

// indexed puts a data frame's index in front of its rows, as a column with no name.
func indexed(rows []node, index []string) []node {
	for at := range min(len(rows), len(index)) {
		row := &rows[at]
		row.items = append([]node{{cell: Cell{text: index[at]}}}, row.items...)
		if row.keys != nil {
			row.keys = append([]string{""}, row.keys...)
		}
	}
	return rows
}
