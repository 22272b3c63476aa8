package grid

import (
	"math"
	"math/bits"

	"gptui/gp/internal/krylov"
	"gptui/gp/matrix"
)

// circulant embeds T in a circulant matrix, which the Fourier transform makes diagonal. That diagonal is real, so the
// real and imaginary parts of a vector do not mix, and the columns of a block travel as half as many complex ones.
// The transforms are written here because that, and leaving the frequencies in bit-reversed order, saves most of their cost.
type circulant struct {
	twiddles []complex128 // those of the stage of half-length h begin at h
	spectrum []float64    // divided by the length, which a transform and its inverse multiply by
	a, b     []packed
}

// packed is one row of a block.
type packed [krylov.Width / 2]complex128

func newCirculant(size int) *circulant {
	length := 1 << bits.Len(uint(2*size-1))
	c := &circulant{make([]complex128, length), make([]float64, length), make([]packed, length), make([]packed, length)}
	for half := 1; half < length; half *= 2 {
		for i := range half {
			sin, cos := math.Sincos(-math.Pi * float64(i) / float64(half))
			c.twiddles[half+i] = complex(cos, sin)
		}
	}
	return c
}

// forward transforms v by decimation in frequency. Recursion keeps the later stages in cache.
func (c *circulant) forward(v []packed) {
	half := len(v) / 2
	low, high := v[:half], v[half:][:half]
	for i, w := range c.twiddles[half:][:half] {
		a, b := &low[i], &high[i]
		a[0], b[0] = a[0]+b[0], (a[0]-b[0])*w
		a[1], b[1] = a[1]+b[1], (a[1]-b[1])*w
		a[2], b[2] = a[2]+b[2], (a[2]-b[2])*w
		a[3], b[3] = a[3]+b[3], (a[3]-b[3])*w
	}
	if half > 1 {
		c.forward(low)
		c.forward(high)
	}
}

// inverse undoes forward, but for a factor of the length.
func (c *circulant) inverse(v []packed) {
	half := len(v) / 2
	low, high := v[:half], v[half:][:half]
	if half > 1 {
		c.inverse(low)
		c.inverse(high)
	}
	for i, w := range c.twiddles[half:][:half] {
		a, b, w := &low[i], &high[i], complex(real(w), -imag(w))
		t0, t1, t2, t3 := b[0]*w, b[1]*w, b[2]*w, b[3]*w
		a[0], b[0] = a[0]+t0, a[0]-t0
		a[1], b[1] = a[1]+t1, a[1]-t1
		a[2], b[2] = a[2]+t2, a[2]-t2
		a[3], b[3] = a[3]+t3, a[3]-t3
	}
}

// transform sets v to the transform of a block, padded with zeros.
func (c *circulant) transform(v []packed, block matrix.Dense) {
	for i := range block.Rows {
		row := (*[krylov.Width]float64)(block.Row(i))
		for j := range v[i] {
			v[i][j] = complex(row[2*j], row[2*j+1])
		}
	}
	clear(v[block.Rows:])
	c.forward(v)
}

func (c *circulant) set(lags []float64) {
	clear(c.a)
	for i, lag := range lags {
		c.a[i][0] = complex(lag, 0)
	}
	c.forward(c.a)
	for i := range c.spectrum {
		c.spectrum[i] = (2*real(c.a[i][0]) - lags[0]) / float64(len(c.a)) // the negative lags mirror the positive
	}
}

func (c *circulant) mul(dst, src matrix.Dense) {
	c.transform(c.a, src)
	for i, gain := range c.spectrum {
		for j, v := range &c.a[i] {
			c.a[i][j] = complex(gain*real(v), gain*imag(v))
		}
	}
	c.inverse(c.a)
	for i := range dst.Rows {
		row := (*[krylov.Width]float64)(dst.Row(i))
		for j, v := range &c.a[i] {
			row[2*j], row[2*j+1] = real(v), imag(v)
		}
	}
}

func (c *circulant) correlate(dst []float64, a, b matrix.Dense) {
	c.transform(c.a, a)
	c.transform(c.b, b)
	for i := range c.a {
		var cross float64
		for j, v := range &c.a[i] {
			cross += real(v)*real(c.b[i][j]) + imag(v)*imag(c.b[i][j])
		}
		c.a[i] = packed{complex(cross, 0)}
	}
	c.inverse(c.a)
	for i := range dst {
		dst[i] = 2 * real(c.a[i][0]) / float64(len(c.a))
	}
	dst[0] /= 2
}
