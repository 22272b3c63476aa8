package table

import (
	"cmp"
	"errors"
	"io"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"
	spec "github.com/parquet-go/parquet-go/format"
)

// pandasZone finds the zone of a data frame's times, which Parquet has no place for.
var pandasZone = regexp.MustCompile(`"timezone": ?"([^"]+)"`)

func (t *Table) scanParquet(yield func(Row) bool) (err error) {
	defer blameFile(&err)
	file := must(parquet.OpenFile(t.source, t.source.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true)))
	frame, _ := file.Lookup("pandas")
	if match := pandasZone.FindStringSubmatch(frame); match != nil {
		t.zone = zoneNamed(match[1])
	}
	t.names = nil
	var converters []func(parquet.Value) Cell
	for _, path := range file.Schema().Columns() {
		leaf, _ := file.Schema().Lookup(path...)
		t.names = append(t.names, strings.Join(path, "."))
		converters = append(converters, parquetConverter(leaf.Node.Type()))
	}
	reader := parquet.NewReader(file)
	defer reader.Close()
	row, batch := Row{Cells: make([]Cell, len(t.names))}, make([]parquet.Row, 256)
	for n := 1; n > 0 && err == nil; {
		if n, err = reader.ReadRows(batch); err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		for _, values := range batch[:n] {
			clear(row.Cells)
			for _, value := range values {
				if !value.IsNull() {
					row.Cells[value.Column()] = converters[value.Column()](value)
				}
			}
			if row.Line++; !yield(row) {
				return nil
			}
		}
	}
	if int64(row.Line) != file.NumRows() {
		return errLength
	}
	return nil
}

func parquetConverter(column parquet.Type) func(parquet.Value) Cell {
	switch logical := cmp.Or(column.LogicalType(), new(spec.LogicalType)).Value.(type) {
	case *spec.TimestampType:
		unit := logical.Unit.Value.Duration()
		return func(v parquet.Value) Cell {
			return timeCell(v.Int64()/int64(time.Millisecond/unit), logical.IsAdjustedToUTC)
		}
	case *spec.DateType:
		return func(v parquet.Value) Cell { return timeCell(int64(v.Int32())*dayMillis, false) }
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
	case parquet.Int32, parquet.Int64:
		return Cell{number: float64(v.Int64()), kind: numberCell}
	case parquet.Int96: // Spark's timestamp: nanoseconds into the day, then the Julian day
		const julianEpoch = 2440588
		words := v.Int96()
		millis := (int64(words[1])<<32 | int64(words[0])) / 1e6
		return timeCell((int64(words[2])-julianEpoch)*dayMillis+millis, true)
	}
	return Cell{text: strings.TrimSpace(v.String())}
}
