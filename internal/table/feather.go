package table

import (
	"io"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

const maxDigits = 76 // of an Arrow decimal

// featherFile is the Arrow IPC file format.
type featherFile struct {
	source
	names []string
	rows  int
}

func (f *featherFile) columns() []string { return f.names }
func (f *featherFile) rowsHint() int     { return f.rows }

func (f *featherFile) scan(yield func(Row) bool) error {
	return decode("Feather", func() error {
		if err := checkFeather(f.source); err != nil {
			return err
		}
		reader, err := ipc.NewFileReader(io.NewSectionReader(f.at, 0, f.size),
			ipc.WithAllocator(&budget{Allocator: memory.NewGoAllocator(), left: f.size + f.limit}), ipc.WithBodySizeLimit(f.size))
		if err != nil {
			return err
		}
		defer reader.Close()
		f.names = nil
		for _, field := range reader.Schema().Fields() {
			f.names = append(f.names, field.Name)
		}
		row := Row{Cells: make([]Cell, len(f.names))}
		for at := range reader.NumRecords() {
			batch, err := reader.RecordBatch(at)
			if err != nil {
				return err
			}
			if at == 0 {
				f.rows = int(min(batch.NumRows()*int64(reader.NumRecords()), f.size))
			}
			for i := range int(batch.NumRows()) {
				for column, values := range batch.Columns() {
					row.Cells[column] = arrowCell(values, i)
				}
				if row.Line++; !yield(row) {
					return nil
				}
			}
		}
		return nil
	})
}

func arrowCell(values arrow.Array, i int) Cell {
	if values.IsNull(i) {
		return Cell{}
	}
	switch values := values.(type) {
	case *array.Float64:
		return Cell{number: values.Value(i), kind: numberCell}
	case *array.Float32:
		return float32Cell(values.Value(i))
	case *array.Int64:
		return Cell{number: float64(values.Value(i)), kind: numberCell}
	case *array.Timestamp:
		unit := values.DataType().(*arrow.TimestampType).Unit
		return Cell{number: float64(values.Value(i).ToTime(unit).UnixMilli()), kind: timeCell}
	case *array.Dictionary:
		return arrowCell(values.Dictionary(), values.GetValueIndex(i))
	case array.ListLike, *array.Struct:
		return Cell{}
	}
	if d, ok := values.DataType().(arrow.DecimalType); ok && max(d.GetPrecision(), d.GetScale(), ^d.GetScale()) > maxDigits {
		panic(errLength) // spelling it out would take gigabytes
	}
	return Cell{text: strings.TrimSpace(values.ValueStr(i))}
}

// float32Cell reads 0.1 as 0.1, not as 0.10000000149.
func float32Cell(value float32) Cell {
	number, _ := strconv.ParseFloat(strconv.FormatFloat(float64(value), 'g', -1, 32), 64)
	return Cell{number: number, kind: numberCell}
}

// budget is an allocator that holds a file to its limit on decompressed size.
type budget struct {
	memory.Allocator
	left int64
}

func (b *budget) Allocate(size int) []byte { return b.Reallocate(size, nil) }

func (b *budget) Reallocate(size int, old []byte) []byte {
	if b.left -= int64(size); b.left < 0 {
		panic(errExpands) // an allocator has no other way to fail
	}
	return b.Allocator.Reallocate(size, old)
}
