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

const headBytes = 32 << 10 // how much text is looked at to tell its form

// openText tells JSON from delimited text, and finds the delimiter.
func openText(s source) (format, error) {
	stored := s.open
	s.open = func() (io.Reader, error) {
		in, err := stored()
		return transform.NewReader(bufio.NewReaderSize(in, 64<<10), unicode.BOMOverride(transform.Nop)), err
	}
	in, err := s.open()
	if err != nil {
		return nil, err
	}
	head, err := io.ReadAll(io.LimitReader(in, headBytes))
	if err != nil {
		return nil, err
	}
	if bytes.IndexByte(head, 0) >= 0 {
		return nil, errors.New("not UTF-8 text, Feather, Parquet, gzip or zip: save it as UTF-8 CSV")
	}
	if isJSON(head) {
		return &jsonFile{source: s}, nil
	}
	d := &delimited{source: s, macLines: !bytes.Contains(head, []byte("\n"))}
	lines := max(bytes.Count(head, []byte("\n")), bytes.Count(head, []byte("\r")))
	d.rows = int(float64(s.size) * float64(lines) / float64(len(head)+1))

	// The right delimiter is the one that leaves the most numbers and dates whole.
	best, most := ',', 0
	for _, d.delimiter = range ",;\t| " {
		values, rows := 0, 0
		_ = d.split(bytes.NewReader(head), func(row Row) bool { // the head may end in mid-cell
			values, rows = values+countValues(row), rows+1
			return rows < 50
		})
		if values > most {
			best, most = d.delimiter, values
		}
		if most > 0 && d.delimiter == '|' { // spaces delimit only where nothing else does
			break
		}
	}
	d.delimiter = best
	return d, nil
}

// delimited is CSV and its relatives.
type delimited struct {
	source
	delimiter rune
	macLines  bool // lines end in a bare CR, as in Excel's "Macintosh" CSV
	rows      int
}

func (d *delimited) columns() []string { return nil }
func (d *delimited) rowsHint() int     { return d.rows }

func (d *delimited) scan(yield func(Row) bool) error {
	in, err := d.open()
	if err != nil {
		return err
	}
	return d.split(in, yield)
}

var errLongLine = fmt.Errorf("a line is longer than the limit of %d MiB", maxLineBytes>>20)

func (d *delimited) split(in io.Reader, yield func(Row) bool) error {
	if d.macLines {
		in = transform.NewReader(in, runes.Map(func(r rune) rune {
			if r == '\r' {
				return '\n'
			}
			return r
		}))
	}
	line := &limitedReader{in: in, err: errLongLine}
	reader := csv.NewReader(line)
	reader.Comma, reader.FieldsPerRecord, reader.ReuseRecord = d.delimiter, -1, true
	reader.TrimLeadingSpace = d.delimiter != '\t'
	var cells []Cell
	for {
		line.left = maxLineBytes
		record, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		cells = cells[:0]
		for _, field := range record {
			cells = append(cells, Cell{text: strings.TrimSpace(field)})
		}
		row := Row{Cells: cells}
		if err == nil {
			row.Line, _ = reader.FieldPos(0)
		} else if bad, ok := errors.AsType[*csv.ParseError](err); !ok {
			return err
		} else if row.Line, row.Err = bad.StartLine, bad.Err; bad.Line > bad.StartLine {
			return fmt.Errorf("line %d opens a quote that does not close", bad.StartLine)
		}
		if !yield(row) {
			return nil
		}
	}
}
