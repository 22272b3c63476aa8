package table

import (
	"bufio"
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
const (
	maxJSONBytes  = 256 << 20
	maxJSONValues = 10_000_000
)

var errLargeJSON = errors.New("a JSON value is past the limit of 256 MiB or 10 million entries: save it as a plain array of rows")

// jsonStart does not match a title such as "[BTCUSDT]".
var jsonStart = regexp.MustCompile(`^\s*(\{|\[\s*[\[\]{"\d])`)

func isJSON(head []byte) bool {
	return jsonStart.MatchReader(bufio.NewReader(withoutComments(bytes.NewReader(head))))
}

// jsonFile is an array of rows, a row to a line, or an object with one table inside.
// A row is an array or an object.
type jsonFile struct {
	source
	names []string // the keys seen so far, in order
	index map[string]int
	held  []node // the rows of a table inside an object
	rows  int
}

// node is a JSON value: a scalar in cell, or items, which in an object have keys.
type node struct {
	cell  Cell
	keys  []string
	items []node
}

func (j *jsonFile) columns() []string { return j.names }
func (j *jsonFile) rowsHint() int     { return j.rows }

func (j *jsonFile) scan(yield func(Row) bool) error {
	var row Row
	emit := func(n node) bool {
		row.Line++
		row.Cells = j.cells(n, row.Cells[:0])
		return yield(row)
	}
	if j.held == nil {
		err := j.stream(emit)
		if _, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			return fmt.Errorf("bad JSON after %d rows, so correct the file or save it again: %w", row.Line, err)
		} else if err != nil {
			return err
		}
	}
	for _, n := range j.held {
		if !emit(n) {
			break
		}
	}
	return nil
}

// stream emits the rows of a top-level array or of JSON lines, or else fills held.
func (j *jsonFile) stream(emit func(node) bool) error {
	in, err := j.open()
	if err != nil {
		return err
	}
	r := &jsonReader{in: limitedReader{in: withoutComments(in), left: maxJSONBytes, err: errLargeJSON}}
	r.decoder = jsontext.NewDecoder(&r.in, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	var n node
	for count := 1; ; count++ {
		if err := r.next(&n); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if count == 1 && r.decoder.StackDepth() == 0 && n.keys != nil && r.decoder.PeekKind() == 0 {
			if _, err := r.decoder.ReadToken(); !errors.Is(err, io.EOF) {
				return err
			}
			j.held, err = tableIn(n)
			j.rows = len(j.held)
			return err
		}
		if count <= sampleRows {
			j.rows = int(j.size * int64(count) / r.decoder.InputOffset())
		}
		if !emit(n) {
			return nil
		}
	}
}

// cells lays out a row, giving each new key the next column.
func (j *jsonFile) cells(n node, cells []Cell) []Cell {
	if j.index == nil {
		j.index = map[string]int{}
	}
	for at, item := range n.items {
		column := at
		if len(n.keys) > 0 {
			var known bool
			if column, known = j.index[n.keys[at]]; !known {
				column = len(j.names)
				j.index[n.keys[at]], j.names = column, append(j.names, n.keys[at])
			}
		}
		for len(cells) <= column {
			cells = append(cells, Cell{})
		}
		cells[column] = item.cell
	}
	return cells
}

type jsonReader struct {
	in      limitedReader
	decoder *jsontext.Decoder
	left    int // values
}

// next reads the next top-level value into n, or the next element if that is an array of rows.
func (r *jsonReader) next(n *node) error {
	for {
		r.in.left, r.left = maxJSONBytes, maxJSONValues
		token, err := r.decoder.ReadToken()
		if err != nil {
			return err
		}
		kind := token.Kind()
		if kind == '[' && r.decoder.StackDepth() == 1 && strings.ContainsRune("[{", rune(r.decoder.PeekKind())) || kind == ']' {
			continue
		}
		return r.finish(token, n)
	}
}

// finish reads the value that token begins, reusing the storage of n.
func (r *jsonReader) finish(token jsontext.Token, n *node) error {
	if r.left--; r.left < 0 {
		return errLargeJSON
	}
	*n = node{keys: n.keys[:0], items: n.items[:0]}
	kind := token.Kind()
	switch kind {
	case 'n':
		return nil
	case '0':
		number, _ := token.Float() // an overflow is infinite, which is refused later
		n.cell = Cell{number: number, kind: numberCell}
		return nil
	case '"', 't', 'f':
		n.cell.text = strings.TrimSpace(token.String())
		return nil
	}
	for {
		token, err := r.decoder.ReadToken()
		if err != nil || token.Kind() == ']' || token.Kind() == '}' {
			return err
		}
		if kind == '{' {
			n.keys = append(n.keys, token.String())
			if token, err = r.decoder.ReadToken(); err != nil {
				return err
			}
		}
		n.items = append(n.items, node{})
		if err := r.finish(token, &n.items[len(n.items)-1]); err != nil {
			return err
		}
	}
}

func (n node) member(key string) node {
	if at := slices.Index(n.keys, key); at >= 0 {
		return n.items[at]
	}
	return node{}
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
		var names []string
		for _, name := range n.member("columns").items {
			names = append(names, name.cell.String())
		}
		rows := n.member("data").items
		for at := range rows {
			rows[at].keys, rows[at].items = names, rows[at].items[:min(len(names), len(rows[at].items))]
		}
		return indexed(rows, n.member("index").items), nil
	case isValue(Cell{text: n.keys[0]}) && n.items[0].isFlat():
		return indexed(n.items, keyNodes(n.keys)), nil
	}
	var columns node
	var found []node
	for at, item := range n.items {
		if item.isFlat() {
			columns.keys, columns.items = append(columns.keys, n.keys[at]), append(columns.items, item)
		}
		rows, err := tableIn(item)
		switch {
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
	return indexed(rows, keyNodes(first.keys)), nil
}

func keyNodes(keys []string) []node {
	nodes := make([]node, len(keys))
	for at, key := range keys {
		nodes[at].cell.text = key
	}
	return nodes
}

// indexed puts a data frame's index in front of its rows, as a column with no name.
func indexed(rows, index []node) []node {
	for at := range min(len(rows), len(index)) {
		row := &rows[at]
		row.items = append([]node{index[at]}, row.items...)
		if row.keys != nil {
			row.keys = append([]string{""}, row.keys...)
		}
	}
	return rows
}
