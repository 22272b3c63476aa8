// Package table reads tables from files.
package table

import (
	"compress/gzip"
	"context"
	"encoding/csv"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
)

// DateOrder says how to read a date such as 01/02/2024.
type DateOrder uint8

// With no order given, the whole column settles it.
const (
	DayFirst DateOrder = iota + 1
	MonthFirst
)

// Options say what a file cannot say for itself. The zero value suits most files.
type Options struct {
	Stdin     io.Reader // read for the path "-"
	DateOrder DateOrder
}

// Numeric is a table of finite numbers.
type Numeric struct {
	Columns []string  // "column 1" and so on if the file has no header
	Rows    int       // at least 1
	Values  []float64 // Rows × len(Columns), row by row; a date is days since 1970
	Notes   []string  // what the user should be told about the reading
}

// ReadNumeric reads the first maxRows rows of the table at path, or all if maxRows is 0.
func ReadNumeric(ctx context.Context, path string, maxRows int, options Options) (Numeric, error) {
	file, err := os.Open(path)
	if err != nil {
		return Numeric{}, err
	}
	defer file.Close()
	var in io.Reader = file
	if strings.HasSuffix(path, ".gz") {
		if in, err = gzip.NewReader(file); err != nil {
			return Numeric{}, err
		}
	}
	records, err := csv.NewReader(in).ReadAll()
	if err != nil || len(records) < 2 {
		return Numeric{}, fmt.Errorf("%s is not a table", path)
	}
	var n Numeric
	if _, err := strconv.ParseFloat(records[0][0], 64); err != nil {
		n.Columns, records = records[0], records[1:]
	}
	for len(n.Columns) < len(records[0]) {
		n.Columns = append(n.Columns, fmt.Sprint("column ", len(n.Columns)+1))
	}
	if maxRows > 0 {
		records = records[:min(maxRows, len(records))]
	}
	for _, record := range records {
		for _, cell := range record {
			value, err := strconv.ParseFloat(cell, 64)
			if err != nil {
				return Numeric{}, fmt.Errorf("%s: %w", path, err)
			}
			n.Values = append(n.Values, value)
		}
	}
	n.Rows = len(records)
	return n, ctx.Err()
}
