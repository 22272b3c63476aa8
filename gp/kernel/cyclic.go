package kernel

import (
	"fmt"
	"math"

	"gptui/gp/internal/linalg"
	"gptui/gp/matrix"
)

// periodSpread is the default deviation of a log period about the periodogram's peak.
const periodSpread = 0.5

// minCycles is the fewest in the data that a periodic kernel starts from. Anything slower is more likely a trend.
const minCycles = 3

// Periodic returns variance × Π exp(-2 sin²(πτⱼ/pⱼ)/ℓⱼ²) over the given inputs, for a pattern that repeats exactly.
// Its lengths have no unit: they measure the pattern's detail against its period. A period that is not
// given starts at the highest peak of the data's periodogram.
func Periodic(inputs ...int) Kernel { return &periodic{newCyclic("periodic", inputs)} }

// SpectralMixture returns Σ variance × Π exp(-τⱼ²/2ℓⱼ²) cos(2πτⱼ/pⱼ), a sum of the given number of components
// (at least one) over the given inputs. Each is a normal bump in the spectrum at frequency
// 1/p with deviation 1/2πℓ. The components start at the highest peaks of the data's periodogram.
func SpectralMixture(components int, inputs ...int) Kernel {
	terms := make([]Kernel, max(components, 1))
	for q := range terms {
		terms[q] = &spectral{newCyclic(fmt.Sprint("spectral", q+1), inputs), q}
	}
	return Sum(terms[0], terms[1:]...)
}

// cyclic is a kernel with a period for each input. It is computed as a simpler kernel of three features of
// each input: the cosine and the sine of its phase, and the input itself.
type cyclic struct{ ard }

const cosine, sine, plain, features = 0, 1, 2, 3

func newCyclic(name string, inputs []int) cyclic {
	a := newARD(name, inputs)
	for _, input := range inputs {
		a.params = append(a.params, Param{Name: name + ".period", Role: Period, Input: input})
	}
	return cyclic{a}
}

func (c *cyclic) period(j int) *Param { return &c.params[1+len(c.inputs)+j] }

func (c *cyclic) newBlock(inner Kernel, ties []int) Block {
	params := inner.Params()
	return &cyclicBlock{cyclic: c, inner: inner.NewBlock(), innerParams: params, ties: ties, grad: make([]float64, len(params))}
}

type periodic struct{ cyclic }

func (p *periodic) Clone() Kernel { return &periodic{cyclic{p.clone()}} }

// NewBlock uses 4 sin²(πτ/p) = the squared distance between two points on the unit circle.
func (p *periodic) NewBlock() Block {
	columns, ties := []int{}, []int{0}
	for j := range p.inputs {
		columns, ties = append(columns, features*j+cosine, features*j+sine), append(ties, 1+j, 1+j)
	}
	return p.newBlock(RBF(columns...), ties)
}

func (p *periodic) Start(x matrix.Dense, y []float64, variance float64) {
	suggestVariance(&p.params[0], variance)
	length := math.Sqrt(float64(len(p.inputs)))
	for j, input := range p.inputs {
		p.params[1+j].Suggest(length, LogNormal(length, lengthSpread))
		if !p.period(j).Fixed {
			period := periodogram(x, input, y).highest(minCycles, 0)
			p.period(j).Suggest(period, LogNormal(period, periodSpread))
		}
	}
}

// spectral is one component of a spectral mixture.
type spectral struct {
	cyclic
	rank int // of its peak in the periodogram
}

func (s *spectral) Clone() Kernel { return &spectral{cyclic{s.clone()}, s.rank} }

// NewBlock uses cos(a - b) = cos a cos b + sin a sin b, a linear kernel.
func (s *spectral) NewBlock() Block {
	var columns []int
	var waves []Kernel
	for j := range s.inputs {
		columns, waves = append(columns, features*j+plain), append(waves, Linear(features*j+cosine, features*j+sine))
	}
	return s.newBlock(Product(RBF(columns...), waves...), All(1+len(s.inputs)))
}

func (s *spectral) Start(x matrix.Dense, y []float64, variance float64) {
	suggestVariance(&s.params[0], variance)
	for j, input := range s.inputs {
		length := deviation(x, input) * math.Sqrt(float64(len(s.inputs)))
		s.params[1+j].Suggest(length, LogNormal(length, lengthSpread))
		period := periodogram(x, input, y).peak(s.rank)
		s.period(j).Suggest(period, LogNormal(period, periodSpread))
	}
}

type cyclicBlock struct {
	*cyclic
	level
	inner       Block    // of a kernel that this block has to itself
	innerParams []*Param // the first of them follow the params that ties names; the others stay at 1
	ties        []int
	grad        []float64

	rate, origin []float64    // for each input: radians per unit, and where the phase is zero
	x, z, dx, dz matrix.Dense // features and their gradients
}

func (b *cyclicBlock) Bind(z matrix.Dense) {
	for i, tie := range b.ties {
		b.innerParams[i].Raw = b.params[tie].Raw
	}
	b.height = b.params[0].Value()
	linalg.Grow(&b.rate, len(b.inputs))
	linalg.Grow(&b.origin, len(b.inputs))
	for j, input := range b.inputs {
		b.rate[j], b.origin[j] = 2*math.Pi/b.period(j).Value(), 0
		if z.Rows > 0 {
			b.origin[j] = z.At(z.Rows/2, input)
		}
	}
	b.inner.Bind(b.embed(&b.z, z))
}

func (b *cyclicBlock) Fill(x matrix.Dense) matrix.Dense { return b.inner.Fill(b.embed(&b.x, x)) }

func (b *cyclicBlock) embed(dst *matrix.Dense, x matrix.Dense) matrix.Dense {
	linalg.Resize(dst, x.Rows, features*len(b.inputs))
	for i := range x.Rows {
		for j, input := range b.inputs {
			f := dst.Row(i)[features*j:]
			f[plain] = x.At(i, input) - b.origin[j]
			f[sine], f[cosine] = math.Sincos(f[plain] * b.rate[j])
		}
	}
	return *dst
}

func (b *cyclicBlock) Backward(dk matrix.Dense, grad []float64, dx, dz matrix.Dense) {
	linalg.Resize(&b.dx, b.x.Rows, b.x.Cols)
	linalg.Resize(&b.dz, b.z.Rows, b.z.Cols)
	clear(b.dx.Data)
	clear(b.dz.Data)
	clear(b.grad)
	b.inner.Backward(dk, b.grad, b.dx, b.dz)
	for i, tie := range b.ties {
		grad[tie] += b.grad[i]
	}
	b.unembed(b.x, b.dx, grad, dx)
	b.unembed(b.z, b.dz, grad, dz)
}

// unembed carries the gradient of the features back to the periods, and to the inputs unless out is empty.
func (b *cyclicBlock) unembed(embedded, dEmbedded matrix.Dense, grad []float64, out matrix.Dense) {
	periods := grad[1+len(b.inputs):]
	for i := range embedded.Rows {
		for j, input := range b.inputs {
			f, df := embedded.Row(i)[features*j:], dEmbedded.Row(i)[features*j:]
			turn := (df[sine]*f[cosine] - df[cosine]*f[sine]) * b.rate[j]
			periods[j] -= turn * f[plain]
			if out.Rows > 0 {
				out.Row(i)[input] += turn + df[plain]
			}
		}
	}
}
