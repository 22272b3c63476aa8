package indicator

import (
	"encoding/binary"
	"math"
)

// Codec saves or loads state. An indicator's Walk shows it each field that changes, so that one
// list serves both directions.
type Codec struct {
	data    []byte
	loading bool
	damaged bool
}

// NewSaver returns a Codec that appends what it is shown to data.
func NewSaver(data []byte) *Codec { return &Codec{data: data} }

// NewLoader returns a Codec that overwrites what it is shown from data.
func NewLoader(data []byte) *Codec { return &Codec{data: data, loading: true} }

// Saved is all that a saver has been shown.
func (c *Codec) Saved() []byte { return c.data }

// Loaded reports whether a loader found every field in range, with nothing left over.
func (c *Codec) Loaded() bool { return !c.damaged && len(c.data) == 0 }

// Float walks one number.
func (c *Codec) Float(x *float64) {
	switch {
	case !c.loading && math.IsNaN(*x): // processors differ in the bits of a NaN
		c.data = binary.LittleEndian.AppendUint64(c.data, math.Float64bits(unknown))
	case !c.loading:
		c.data = binary.LittleEndian.AppendUint64(c.data, math.Float64bits(*x))
	case len(c.data) < 8:
		c.damaged = true
	default:
		*x = math.Float64frombits(binary.LittleEndian.Uint64(c.data))
		c.data = c.data[8:]
	}
}

func (c *Codec) floats(xs []float64) {
	for i := range xs {
		c.Float(&xs[i])
	}
}

// count walks a number from zero to limit.
func (c *Codec) count(n *int, limit int) {
	if !c.loading {
		c.data = binary.AppendUvarint(c.data, uint64(*n))
		return
	}
	value, size := binary.Uvarint(c.data)
	if size <= 0 || value > uint64(limit) {
		c.damaged = true
		return
	}
	*n, c.data = int(value), c.data[size:]
}
