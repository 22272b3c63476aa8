package table

import (
	"errors"
	"io"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"
	spec "github.com/parquet-go/parquet-go/format"
)

type parquetFile struct {
	source
	names []string
	rows  int
}

func (p *parquetFile) columns() []string { return p.names }
func (p *parquetFile) rowsHint() int     { return p.rows }

func (p *parquetFile) scan(yield func(Row) bool) error {
	return decode("Parquet", func() error {
		if err := checkParquet(p.source); err != nil {
			return err
		}
		file, err := parquet.OpenFile(p.at, p.size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
		if err != nil {
			return err
		}
		p.names, p.rows = nil, int(min(file.NumRows(), p.size))
		var converters []func(parquet.Value) Cell
		for _, path := range file.Schema().Columns() {
			leaf, _ := file.Schema().Lookup(path...)
			p.names = append(p.names, strings.Join(path, "."))
			converters = append(converters, parquetConverter(leaf.Node.Type()))
		}
		row, going := Row{Cells: make([]Cell, len(p.names))}, true
		for _, group := range file.RowGroups() {
			err := eachParquetRow(group, func(values parquet.Row) bool {
				clear(row.Cells)
				for _, value := range values {
					if !value.IsNull() {
						row.Cells[value.Column()] = converters[value.Column()](value)
					}
				}
				row.Line++
				going = yield(row)
				return going
			})
			if err != nil || !going {
				return err
			}
		}
		if int64(row.Line) != file.NumRows() {
			return errors.New("it holds fewer or more rows than its footer states")
		}
		return nil
	})
}

func eachParquetRow(group parquet.RowGroup, yield func(parquet.Row) bool) error {
	rows := group.Rows()
	defer rows.Close()
	batch := make([]parquet.Row, 256)
	for {
		n, err := rows.ReadRows(batch)
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		for _, values := range batch[:n] {
			if !yield(values) {
				return nil
			}
		}
		if err != nil || n == 0 {
			return nil
		}
	}
}

func parquetConverter(column parquet.Type) func(parquet.Value) Cell {
	logical := column.LogicalType()
	if logical == nil {
		return plainParquetCell
	}
	switch logical := logical.Value.(type) {
	case *spec.TimestampType:
		unit := logical.Unit.Value.Duration()
		return func(v parquet.Value) Cell {
			return Cell{number: float64(v.Int64() / int64(time.Millisecond/unit)), kind: timeCell}
		}
	case *spec.DateType:
		return func(v parquet.Value) Cell { return Cell{number: float64(v.Int32()) * dayMillis, kind: timeCell} }
	case *spec.TimeType:
		unit := logical.Unit.Value.Duration()
		return func(v parquet.Value) Cell {
			return Cell{text: time.Time{}.Add(time.Duration(v.Int64()) * unit).Format("15:04:05.000")}
		}
	case *spec.DecimalType:
		exponent := "e" + strconv.Itoa(-int(logical.Scale))
		return func(v parquet.Value) Cell {
			number, _ := strconv.ParseFloat(unscaled(v).String()+exponent, 64)
			return Cell{number: number, kind: numberCell}
		}
	}
	return plainParquetCell
}

// unscaled returns a decimal's digits, which are an integer or big-endian two's complement.
func unscaled(v parquet.Value) *big.Int {
	if v.Kind() == parquet.Int32 || v.Kind() == parquet.Int64 {
		return big.NewInt(v.Int64())
	}
	bytes := v.ByteArray()
	n := new(big.Int).SetBytes(bytes)
	if len(bytes) > 0 && bytes[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(bytes))))
	}
	return n
}

func plainParquetCell(v parquet.Value) Cell {
	switch v.Kind() {
	case parquet.Double:
		return Cell{number: v.Double(), kind: numberCell}
	case parquet.Float:
		return float32Cell(v.Float())
	case parquet.Int32:
		return Cell{number: float64(v.Int32()), kind: numberCell}
	case parquet.Int64:
		return Cell{number: float64(v.Int64()), kind: numberCell}
	case parquet.Int96: // Spark's timestamp: nanoseconds into the day, then the Julian day
		const julianEpoch = 2440588
		words := v.Int96()
		millis := (int64(words[1])<<32 | int64(words[0])) / 1e6
		return Cell{number: (float64(words[2])-julianEpoch)*dayMillis + float64(millis), kind: timeCell}
	}
	return Cell{text: strings.TrimSpace(v.String())}
}
