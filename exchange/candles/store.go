package candles

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"

	"gptui/exchange"
)

// row is a bar as a file gave it.
type row struct {
	exchange.Bar
	origin
}

// origin is where a bar came from, and what that row says of splits: zero if nothing.
type origin struct {
	table, line int32
	adjustment  float32 // the adjusted close over the close
	split       float32
}

const (
	blockRows  = 2048
	memoryRows = 1 << 16 // a store keeps these in memory, and the rest in a file
)

// store keeps rows in sorted blocks, so that memory does not grow with the files.
type store struct {
	rowsInMemory int
	file         *os.File
	size         int64
	encoded      []byte
}

// block is some rows in order of time: in memory, or else at an offset in the store's file.
type block struct {
	first, last exchange.Time
	rows        []row
	offset      int64
	count       int
}

// sortRows puts rows in order of time, and those of one time in the order that they were read.
func sortRows(rows []row) {
	for at := 1; at < len(rows); at++ {
		if rows[at].OpenTime <= rows[at-1].OpenTime {
			slices.SortFunc(rows, func(a, b row) int {
				return cmp.Or(cmp.Compare(a.OpenTime, b.OpenTime), cmp.Compare(a.table, b.table), cmp.Compare(a.line, b.line))
			})
			return
		}
	}
}

// add sorts some rows and keeps a copy.
func (s *store) add(rows []row) (b block, err error) {
	sortRows(rows)
	b = block{first: rows[0].OpenTime, last: rows[len(rows)-1].OpenTime, offset: s.size, count: len(rows)}
	if s.rowsInMemory+len(rows) <= memoryRows {
		s.rowsInMemory += len(rows)
		b.rows = slices.Clone(rows)
		return b, nil
	}
	s.encoded = s.encoded[:0]
	for at := range rows {
		s.encoded = rows[at].encode(s.encoded)
	}
	if err := s.write(s.encoded); err != nil {
		return b, fmt.Errorf("keep the bars in a temporary file, whose folder TMPDIR sets: %w", err)
	}
	return b, nil
}

func (s *store) write(data []byte) (err error) {
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "gptui-bars-"); err != nil {
			return err
		}
		_ = os.Remove(s.file.Name()) // so that not even a kill leaves it; Windows refuses until close
	}
	s.size += int64(len(data))
	_, err = s.file.Write(data)
	return err
}

func (s *store) close() error {
	if s.file == nil {
		return nil
	}
	err := s.file.Close()
	_ = os.Remove(s.file.Name())
	return err
}

// errEnough ends a walk early.
var errEnough = errors.New("enough rows")

// inOrder visits the rows of blocks in order of time, in batches that never part rows of one time.
// Visit may change a batch but not keep it. Only blocks that overlap in time are in memory together,
// so a file that runs either way needs one or two. Walks may run side by side.
func (s *store) inOrder(blocks []block, visit func([]row) error) error {
	blocks = slices.Clone(blocks)
	slices.SortFunc(blocks, func(a, b block) int { return cmp.Compare(a.first, b.first) })
	var waiting []row
	var encoded []byte
	leftOver := 0
	for at, b := range blocks {
		waiting = append(waiting, b.rows...)
		if b.rows == nil {
			encoded = slices.Grow(encoded[:0], b.count*rowBytes)[:b.count*rowBytes]
			if _, err := s.file.ReadAt(encoded, b.offset); err != nil {
				return fmt.Errorf("read back the bars: %w", err)
			}
			for data := range slices.Chunk(encoded, rowBytes) {
				waiting = append(waiting, decodeRow(data))
			}
		}
		more := at+1 < len(blocks)
		if more && len(waiting) < 2*leftOver { // or a shuffled file would be sorted again for each block
			continue
		}
		sortRows(waiting)
		ready := len(waiting)
		for more && ready > 0 && waiting[ready-1].OpenTime >= blocks[at+1].first {
			ready--
		}
		if err := visit(waiting[:ready]); err != nil {
			return err
		}
		leftOver = copy(waiting, waiting[ready:])
		waiting = waiting[:leftOver]
	}
	return nil
}

const rowBytes = 8*8 + 4*4 + 1

func (r *row) encode(data []byte) []byte {
	order := binary.LittleEndian
	data = order.AppendUint64(order.AppendUint64(data, uint64(r.OpenTime)), uint64(r.Trades))
	for _, x := range [...]float64{r.Open, r.High, r.Low, r.Close, r.Volume, r.TakerBuyVolume} {
		data = order.AppendUint64(data, math.Float64bits(x))
	}
	for _, x := range [...]uint32{uint32(r.table), uint32(r.line), math.Float32bits(r.adjustment), math.Float32bits(r.split)} {
		data = order.AppendUint32(data, x)
	}
	return append(data, byte(r.Missing))
}

func decodeRow(data []byte) row {
	long := func(i int) uint64 { return binary.LittleEndian.Uint64(data[8*i:]) }
	float := func(i int) float64 { return math.Float64frombits(long(i)) }
	short := func(i int) uint32 { return binary.LittleEndian.Uint32(data[8*8+4*i:]) }
	return row{
		exchange.Bar{
			OpenTime: exchange.Time(long(0)), Trades: int64(long(1)), Open: float(2), High: float(3), Low: float(4), Close: float(5),
			Volume: float(6), TakerBuyVolume: float(7), Missing: exchange.Field(data[rowBytes-1]),
		},
		origin{table: int32(short(0)), line: int32(short(1)), adjustment: math.Float32frombits(short(2)), split: math.Float32frombits(short(3))},
	}
}
