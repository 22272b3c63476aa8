package table

import (
	"encoding/binary"
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
	flatbuffers "github.com/google/flatbuffers/go"
)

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
		if err := f.checkLengths(); err != nil {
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

// Where the flatbuffers of the Arrow format keep the fields that checkLengths follows.
const (
	footerSchema, footerBatches      = 6, 10
	schemaFields, schemaMetadata     = 6, 8
	fieldChildren, fieldMetadata     = 14, 16
	messageHeader, messageMetadata   = 8, 12
	batchVariadicCounts, blockStride = 12, 24
)

// checkLengths follows the lists in the file's metadata. The Arrow reader allocates
// whatever length they claim, and running out of memory cannot be recovered from.
// A list that overruns its buffer panics here instead, which can.
func (f *featherFile) checkLengths() error {
	tail := f.read(f.size-10, 10)
	if string(tail[4:]) != "ARROW1" {
		return errors.New("its footer is missing")
	}
	length := int64(binary.LittleEndian.Uint32(tail))
	footer := flatTable{flatbuffers.Table{Bytes: f.read(f.size-10-length, length)}}.follow(0)

	visits := 0
	var checkFields func(parent flatTable, fields, metadata flatbuffers.VOffsetT)
	checkFields = func(parent flatTable, fields, metadata flatbuffers.VOffsetT) {
		if visits++; visits > maxColumns {
			panic("too many columns")
		}
		parent.list(metadata, 4)
		start, items := parent.list(fields, 4)
		for at := 0; at < len(items); at += 4 {
			checkFields(parent.follow(start+flatbuffers.UOffsetT(at)), fieldChildren, fieldMetadata)
		}
	}
	checkFields(footer.child(footerSchema), schemaFields, schemaMetadata)

	_, blocks := footer.list(footerBatches, blockStride)
	for ; len(blocks) > 0; blocks = blocks[blockStride:] {
		bytes := f.read(flatbuffers.GetInt64(blocks), int64(flatbuffers.GetInt32(blocks[8:])))
		if flatbuffers.GetInt32(bytes) == -1 { // the continuation marker
			bytes = bytes[4:]
		}
		message := flatTable{flatbuffers.Table{Bytes: bytes[4:]}}.follow(0)
		message.list(messageMetadata, 4)
		for _, counts := message.child(messageHeader).list(batchVariadicCounts, 8); len(counts) > 0; counts = counts[8:] {
			if flatbuffers.GetUint64(counts) > uint64(len(bytes)) {
				return errors.New("a batch claims more buffers than it has")
			}
		}
	}
	return nil
}

// read panics if the range is not in the file.
func (f *featherFile) read(offset, length int64) []byte {
	if offset < 0 || length > f.size-offset {
		panic("an offset points outside the file")
	}
	bytes := make([]byte, length)
	if _, err := f.at.ReadAt(bytes, offset); err != nil {
		panic(err)
	}
	return bytes
}

type flatTable struct{ flatbuffers.Table }

func (t flatTable) follow(offset flatbuffers.UOffsetT) flatTable {
	return flatTable{flatbuffers.Table{Bytes: t.Bytes, Pos: t.Indirect(offset)}}
}

func (t flatTable) child(slot flatbuffers.VOffsetT) flatTable {
	return t.follow(t.Pos + flatbuffers.UOffsetT(t.Offset(slot)))
}

// list returns the position and bytes of the list in slot, whose items are stride bytes each.
func (t flatTable) list(slot flatbuffers.VOffsetT, stride int) (flatbuffers.UOffsetT, []byte) {
	offset := flatbuffers.UOffsetT(t.Offset(slot))
	if offset == 0 {
		return 0, nil
	}
	start := t.Vector(offset)
	return start, t.Bytes[start:][:t.VectorLen(offset)*stride]
}
