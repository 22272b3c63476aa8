package backtest

import (
	"encoding/binary"
	"hash/crc32"
	"io"
	"slices"

	"gptui/internal/engine"
	"gptui/internal/memcodec"
	"gptui/internal/runner"
	"gptui/journal/record"
)

// A cache file is a run of blocks, one for each batch of steps: its length, its checksum and its
// bytes. A block of no length ends it.
const blockHeadBytes = 8

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// cachedStep is a runner.Step that has no checkpoint, with the inputs before it sorted by type.
type cachedStep struct {
	engine.ClosedBar
	Histories  []record.History
	Fits       []record.Fit
	Boundaries []record.Boundary
}

type blockCodec struct {
	codec *memcodec.Codec[cachedStep]
	steps []cachedStep
	block []byte
}

func newBlockCodec() *blockCodec { return &blockCodec{codec: memcodec.New[cachedStep]()} }

func (c *blockCodec) write(to io.Writer, batch []runner.Step) (int, error) {
	c.steps = c.steps[:0]
	for i := range batch {
		cached := cachedStep{ClosedBar: batch[i].ClosedBar}
		for _, input := range batch[i].Before {
			switch in := input.(type) {
			case record.History:
				cached.Histories = append(cached.Histories, in)
			case record.Fit:
				cached.Fits = append(cached.Fits, in)
			case record.Boundary:
				cached.Boundaries = append(cached.Boundaries, in)
			}
		}
		c.steps = append(c.steps, cached)
	}
	c.block = c.codec.Append(append(c.block[:0], make([]byte, blockHeadBytes)...), c.steps)
	body := c.block[blockHeadBytes:]
	binary.LittleEndian.PutUint32(c.block, uint32(len(body)))
	binary.LittleEndian.PutUint32(c.block[4:], crc32.Checksum(body, castagnoli))
	return to.Write(c.block)
}

// read returns the next batch, and reports whether the file has ended as it should. With neither, it is damaged.
func (c *blockCodec) read(from io.Reader) (batch []runner.Step, ended bool) {
	const mostBytes = 64 << 20
	var head [blockHeadBytes]byte
	_, err := io.ReadFull(from, head[:])
	size := int(binary.LittleEndian.Uint32(head[:]))
	if err != nil || size == 0 || size > mostBytes {
		return nil, err == nil && head == endMark
	}
	c.block = slices.Grow(c.block[:0], size)[:size]
	if _, err := io.ReadFull(from, c.block); err != nil || crc32.Checksum(c.block, castagnoli) != binary.LittleEndian.Uint32(head[4:]) {
		return nil, false
	}
	steps, _ := c.codec.Load(c.block)
	batch = make([]runner.Step, len(steps))
	for i := range steps {
		cached := &steps[i]
		batch[i].ClosedBar = cached.ClosedBar
		batch[i].Before = appendInputs(appendInputs(appendInputs(nil, cached.Histories), cached.Fits), cached.Boundaries)
	}
	return batch, false
}

var endMark = [blockHeadBytes]byte{4: 'e', 5: 'n', 6: 'd'}

func appendInputs[T record.Input](inputs []record.Input, more []T) []record.Input {
	for _, input := range more {
		inputs = append(inputs, input)
	}
	return inputs
}
