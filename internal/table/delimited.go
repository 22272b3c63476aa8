package table

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"
)

const (
	headBytes  = 32 << 10 // how much text is looked at to tell its form
	chunkBytes = 32 << 10 // how much is split at a time
)

// openText tells JSON from delimited text, and finds the delimiter.
func (t *Table) openText() error {
	head, err := io.ReadAll(io.LimitReader(t.text(), headBytes))
	switch {
	case err != nil:
		return err
	case bytes.IndexByte(head, 0) >= 0:
		return errors.New("not UTF-8 text, xlsx, Feather, Parquet, gzip or zip: save it as UTF-8 CSV")
	case jsonStart.Match(head):
		t.format = (&jsonFile{table: t, index: map[string]int{}}).scan
		return nil
	}
	// The right delimiter is the one that leaves the most numbers and dates whole.
	t.delimiter = ','
	most := 0
	for _, delimiter := range ",;\t| " {
		values, rows := 0, 0
		_ = split(bytes.NewReader(head), delimiter, head, func(row Row) bool { // the head may end in mid-cell
			values, rows = values+countValues(row)-Count(row.Cells, holdsDelimiter), rows+1
			return rows < 50
		})
		if values > most && (most == 0 || delimiter != ' ') { // spaces delimit only where nothing else does
			t.delimiter, most = delimiter, values
		}
	}
	t.format = func(yield func(Row) bool) error { return split(t.text(), t.delimiter, head, yield) }
	return nil
}

// holdsDelimiter spots the 5;2 that is left when 1,5;2,5 is split at its decimal commas.
func holdsDelimiter(c Cell) bool {
	return startsWithDigit(c.text) && strings.ContainsAny(c.text, ";\t|")
}

// text reads the file from its start, as UTF-8.
func (t *Table) text() io.Reader {
	return transform.NewReader(bufio.NewReaderSize(t.source.fromStart(), 64<<10), unicode.BOMOverride(transform.Nop))
}

// split reads CSV and its relatives, in the dialect that head shows.
func split(in io.Reader, delimiter rune, head []byte, yield func(Row) bool) error {
	if !bytes.Contains(head, []byte("\n")) { // lines end in a bare CR, as in Excel's "Macintosh" CSV
		toNewline := runes.Map(func(rune) rune { return '\n' })
		in = transform.NewReader(in, runes.If(runes.Predicate(func(r rune) bool { return r == '\r' }), toNewline, nil))
	}
	buffered := bufio.NewReaderSize(in, chunkBytes)
	linesBefore, more := splitUnquoted(buffered, byte(delimiter), yield)
	if !more {
		return nil
	}
	line := &io.LimitedReader{R: buffered}
	reader := csv.NewReader(line)
	reader.Comma, reader.FieldsPerRecord, reader.ReuseRecord = delimiter, -1, true
	reader.TrimLeadingSpace = delimiter == ' ' || delimiter != '\t' && bytes.Contains(head, []byte(` "`)) // it is slow
	var cells []Cell
	for {
		line.N = maxLineBytes
		record, err := reader.Read()
		if line.N <= 0 {
			return fmt.Errorf("a line is longer than the limit of %d MiB", maxLineBytes>>20)
		} else if errors.Is(err, io.EOF) {
			return nil
		}
		cells = cells[:0]
		for _, field := range record {
			cells = append(cells, Cell{text: trimSpace(field)})
		}
		row := Row{Cells: cells}
		if err == nil {
			row.Line, _ = reader.FieldPos(0)
		} else if bad, ok := errors.AsType[*csv.ParseError](err); !ok {
			return err
		} else if row.Line, row.Err = bad.StartLine, bad.Err; bad.Line > bad.StartLine {
			return fmt.Errorf("line %d opens a quote that does not close", linesBefore+bad.StartLine)
		}
		row.Line += linesBefore
		if !yield(row) {
			return nil
		}
	}
}

// splitUnquoted splits lines for as long as they hold no quote, several times faster than package
// csv, to which it leaves the rest, the end and any error. It returns how many lines it took, and
// whether yield wants more.
func splitUnquoted(in *bufio.Reader, delimiter byte, yield func(Row) bool) (lines int, more bool) {
	if delimiter == ' ' { // several in a row count as one
		return 0, true
	}
	var cells []Cell
	for {
		chunk, _ := in.Peek(chunkBytes)
		chunk = chunk[:bytes.LastIndexByte(chunk, '\n')+1]
		if len(chunk) == 0 || bytes.IndexByte(chunk, '"') >= 0 {
			return lines, true
		}
		for line := range strings.Lines(string(chunk)) {
			lines++
			line = strings.TrimSuffix(line[:len(line)-1], "\r")
			if line == "" {
				continue
			}
			cells = cells[:0]
			for end := 0; end >= 0; line = line[end+1:] {
				field := line
				if end = strings.IndexByte(line, delimiter); end >= 0 {
					field = line[:end]
				}
				cells = append(cells, Cell{text: trimSpace(field)})
			}
			if !yield(Row{Line: lines, Cells: cells}) {
				return lines, false
			}
		}
		_, _ = in.Discard(len(chunk)) // they are in the buffer
	}
}

func trimSpace(field string) string {
	if field != "" && isDigit(field[0]) && isDigit(field[len(field)-1]) {
		return field
	}
	return strings.TrimSpace(field)
}
