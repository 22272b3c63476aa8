package gp

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math"

	"gptui/gp/internal/linalg"
	"gptui/gp/kernel"
	"gptui/gp/matrix"
)

// Saved state is a heading that names its kind, format and kernel, then little-endian float64s, then a CRC-32 of both.

// MarshalBinary saves the values, priors and inducing points of the model. See RestoreModel.
func (m *Model) MarshalBinary() ([]byte, error) { return newEncoder("model", m).finish(), nil }

// RestoreModel reads what Model.MarshalBinary wrote. k gives the structure of the kernel, which must be
// the one that was saved; its values do not matter and it is not changed.
func RestoreModel(k kernel.Kernel, data []byte) (*Model, error) {
	d, m := newDecoder("model", k, data)
	if err := d.finish(); err != nil {
		return nil, err
	}
	return m, nil
}

// MarshalBinary saves the posterior with its model and rows. See RestoreSparse.
func (s *Sparse) MarshalBinary() ([]byte, error) {
	e := newEncoder("sparse", s.model)
	e.window(&s.window)
	e.upper(s.u)
	e.matrix(s.t)
	e.floats(s.weights...)
	return e.finish(), nil
}

// RestoreSparse reads what Sparse.MarshalBinary wrote. The result goes on bit for bit as the original
// would have under the same Arithmetic. k is as for RestoreModel.
func RestoreSparse(k kernel.Kernel, data []byte) (*Sparse, error) {
	d, m := newDecoder("sparse", k, data)
	w := d.window(m)
	d.require(m.checkInducing(w.width) == nil)
	if d.err != nil {
		return nil, d.err
	}
	s := blankSparse(m, w)
	d.upper(s.u)
	if t := d.matrix(); d.require(t.Rows == s.t.Rows && t.Cols == s.t.Cols) {
		s.t.Copy(t)
	}
	d.floats(s.weights)
	if err := d.finish(); err != nil {
		return nil, err
	}
	return s, nil
}

// MarshalBinary saves the posterior with its model and rows, in about 4n² bytes. See RestoreExact.
func (e *Exact) MarshalBinary() ([]byte, error) {
	out := newEncoder("exact", e.model)
	out.window(&e.window)
	out.upper(e.r())
	out.floats(e.beta...)
	out.floats(e.ridge)
	return out.finish(), nil
}

// RestoreExact reads what Exact.MarshalBinary wrote. The result goes on bit for bit as the original
// would have under the same Arithmetic. k is as for RestoreModel.
func RestoreExact(k kernel.Kernel, data []byte) (*Exact, error) {
	d, m := newDecoder("exact", k, data)
	e := blankExact(m, d.window(m))
	if !d.require(4*e.Len()*e.Len() <= len(d.data)) {
		return nil, d.err
	}
	linalg.Resize(&e.store, e.Len(), e.Len())
	e.beta = make([]float64, e.Len())
	d.upper(e.store)
	d.floats(e.beta)
	e.ridge = d.float()
	if err := d.finish(); err != nil {
		return nil, err
	}
	return e, nil
}

func heading(kind string, k kernel.Kernel) string { return fmt.Sprintf("gp %s 1 %v\n", kind, k) }

type encoder struct{ data []byte }

// newEncoder starts saved state of the given kind with its model.
func newEncoder(kind string, m *Model) *encoder {
	e := &encoder{[]byte(heading(kind, m.Kernel))}
	for _, p := range m.Params() {
		fixed := 0.0
		if p.Fixed {
			fixed = 1
		}
		e.floats(p.Raw, fixed, float64(p.Prior.Family), p.Prior.Center, p.Prior.Scale)
	}
	e.matrix(m.Inducing)
	return e
}

func (e *encoder) floats(values ...float64) {
	for _, v := range values {
		e.data = binary.LittleEndian.AppendUint64(e.data, math.Float64bits(v))
	}
}

func (e *encoder) matrix(m matrix.Dense) {
	e.floats(float64(m.Rows), float64(m.Cols))
	for i := range m.Rows {
		e.floats(m.Row(i)...)
	}
}

// upper writes a triangle whose size the reader knows.
func (e *encoder) upper(m matrix.Dense) {
	for i := range m.Rows {
		e.floats(m.Row(i)[i:]...)
	}
}

func (e *encoder) window(w *window) {
	e.matrix(w.inputs())
	e.floats(w.targets()...)
}

func (e *encoder) finish() []byte {
	return binary.LittleEndian.AppendUint32(e.data, crc32.ChecksumIEEE(e.data))
}

var errDamaged = errors.New("gp: the saved state is damaged")

// decoder keeps its first error and reads nothing after it.
type decoder struct {
	data []byte
	err  error
}

// newDecoder opens saved state of the given kind and reads its model.
func newDecoder(kind string, k kernel.Kernel, data []byte) (*decoder, *Model) {
	d, m, want := new(decoder), blankModel(k), heading(kind, k)
	end := len(data) - crc32.Size
	if !d.require(end >= 0 && crc32.ChecksumIEEE(data[:end]) == binary.LittleEndian.Uint32(data[end:])) {
		return d, m
	}
	if end < len(want) || string(data[:len(want)]) != want {
		d.err = fmt.Errorf("gp: the saved state is not that of a %s GP with kernel %v", kind, k)
		return d, m
	}
	d.data = data[len(want):end]
	for _, p := range m.Params() {
		p.Raw, p.Fixed = d.float(), d.float() != 0
		p.Prior = kernel.Prior{Family: kernel.Family(d.float()), Center: d.float(), Scale: d.float()}
	}
	m.Inducing = d.matrix()
	return d, m
}

// require notes damage unless ok, and reports whether all is still well.
func (d *decoder) require(ok bool) bool {
	if !ok && d.err == nil {
		d.err = errDamaged
	}
	return d.err == nil
}

func (d *decoder) floats(dst []float64) {
	if !d.require(len(d.data) >= 8*len(dst)) {
		return
	}
	for i := range dst {
		dst[i] = math.Float64frombits(binary.LittleEndian.Uint64(d.data[8*i:]))
	}
	d.data = d.data[8*len(dst):]
}

func (d *decoder) float() float64 {
	var v [1]float64
	d.floats(v[:])
	return v[0]
}

func (d *decoder) matrix() matrix.Dense {
	rows, cols := d.float(), d.float()
	if !d.require(rows >= 0 && cols >= 0 && cols <= math.MaxInt32 && 8*rows*max(cols, 1) <= float64(len(d.data))) {
		return matrix.Dense{}
	}
	m := matrix.New(int(rows), int(cols))
	d.floats(m.Data)
	return m
}

func (d *decoder) upper(dst matrix.Dense) {
	for i := range dst.Rows {
		d.floats(dst.Row(i)[i:])
	}
}

func (d *decoder) window(m *Model) window {
	x := d.matrix()
	y := make([]float64, x.Rows)
	d.floats(y)
	d.require(m.checkRows(x, y) == nil)
	return window{width: x.Cols, x: x.Data, y: y}
}

func (d *decoder) finish() error {
	d.require(len(d.data) == 0)
	return d.err
}
