package table

import (
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// scanFeather reads the Arrow IPC file format.
func (t *Table) scanFeather(yield func(Row) bool) (err error) {
	defer blameFile(&err)
	size := t.source.Size()
	allocator := &budget{Allocator: memory.NewGoAllocator(), left: size + t.source.left.bytes.Load()}
	reader := must(ipc.NewFileReader(t.source.whole(), ipc.WithAllocator(allocator), ipc.WithBodySizeLimit(size)))
	defer reader.Close()
	t.names = nil
	for _, field := range reader.Schema().Fields() {
		t.names = append(t.names, field.Name)
		if stamp, ok := field.Type.(*arrow.TimestampType); ok && t.zone == nil {
			t.zone = zoneNamed(stamp.TimeZone)
		}
	}
	row := Row{Cells: make([]Cell, len(t.names))}
	for at := range reader.NumRecords() {
		batch := must(reader.RecordBatch(at))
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
		stamp := values.DataType().(*arrow.TimestampType)
		return timeCell(values.Value(i).ToTime(stamp.Unit).UnixMilli(), stamp.TimeZone != "")
	case *array.Dictionary:
		return arrowCell(values.Dictionary(), values.GetValueIndex(i))
	case array.ListLike, *array.Struct:
		return Cell{}
	}
	const maxDigits = 76 // of an Arrow decimal
	if d, ok := values.DataType().(arrow.DecimalType); ok && max(d.GetPrecision(), d.GetScale(), ^d.GetScale()) > maxDigits {
		panic(errLength) // spelling it out would take gigabytes
	}
	return Cell{text: strings.TrimSpace(values.ValueStr(i))}
}

func timeCell(millis int64, zoned bool) Cell {
	if zoned {
		return Cell{number: float64(millis), kind: instantCell}
	}
	return Cell{number: float64(millis), kind: localTimeCell}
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
