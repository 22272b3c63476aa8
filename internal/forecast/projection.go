package forecast

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"gptui/features"
	"gptui/gp/kernel"
	"gptui/gp/matrix"
	"gptui/internal/forecast/archive"
	"gptui/journal/record"
)

// projection turns a window's rows into what a regressor sees. It changes only at a fit.
//
// Its columns are the inputs that varied, scaled, or their principal components. The clock,
// if there is one, comes after them. Without components, zeros then stand for the inputs
// that did not vary, so that a kernel may name any input.
type projection struct {
	scaler features.Scaler
	pca    features.PCA // with no components if it is not used
	offset float64      // taken from the target
}

// fitProjection fits a projection to all the rows of w, whose last column is the target.
func fitProjection(w window, t task) (p projection, err error) {
	width := len(t.inputs)
	x, y := make([]float64, 0, w.rows()*width), make([]float64, w.rows())
	for i := range y {
		row := w.row(i)
		x, y[i] = widen(x, row[:width]), float64(row[width])
	}
	p.scaler = features.FitScaler(x, width)
	varied := len(p.scaler.Columns) - t.clocks()
	if len(p.scaler.Columns) == 0 {
		return p, errors.New("no input has varied")
	}
	if t.centred {
		p.offset = stat.Mean(y, nil)
	}
	if t.components > 0 {
		var scaled []float64
		for row := range slices.Chunk(x, width) {
			scaled = p.scaler.Append(scaled, row)[:len(scaled)+varied]
		}
		p.pca, err = features.FitPCA(scaled, varied, t.components)
	}
	return p, err
}

func widen(dst []float64, row []float32) []float64 {
	for _, x := range row {
		dst = append(dst, float64(x))
	}
	return dst
}

// append appends the projection of a row's inputs to dst.
func (p *projection) append(dst, inputs []float64) []float64 {
	start := len(dst)
	dst = p.scaler.Append(dst, inputs)
	if len(p.pca.Shares) == 0 {
		return append(dst, make([]float64, len(inputs)-len(p.scaler.Columns))...)
	}
	// The components and the clock are built after the scaled row, and then take its place.
	end, varied := len(dst), start+len(p.pca.Component(0))
	scaled, clock := dst[start:varied], dst[varied:end]
	dst = append(p.pca.Append(dst, scaled), clock...)
	return slices.Delete(dst, start, end)
}

// dataset projects the rows that w's fit is made on.
func (p *projection) dataset(w window, t task) dataset {
	d := dataset{y: make([]float64, w.fitted), inputs: p.inputs(t)}
	x, row := make([]float64, 0, len(d.y)*len(d.inputs)+w.width), []float64(nil)
	for i := range d.y {
		row = widen(row[:0], w.row(i))
		x, d.y[i] = p.append(x, row[:w.width-1]), row[w.width-1]-p.offset
	}
	d.x = matrix.Of(len(d.y), len(d.inputs), x)
	return d
}

// inputs describes the projected columns.
func (p *projection) inputs(t task) (inputs []kernel.Input) {
	var unvaried []kernel.Input
	for column := range t.inputs {
		input := t.input(column)
		if at := slices.Index(p.scaler.Columns, int32(column)); at >= 0 {
			input.Scale = p.scaler.Deviation[at]
			inputs = append(inputs, input)
		} else {
			input.NamedOnly = true
			unvaried = append(unvaried, input)
		}
	}
	if len(p.pca.Shares) > 0 {
		return append(componentInputs(len(p.pca.Shares)), inputs[len(p.pca.Component(0)):]...)
	}
	return append(inputs, unvaried...)
}

func componentInputs(count int) (inputs []kernel.Input) {
	for k := range count {
		inputs = append(inputs, kernel.Input{Name: fmt.Sprintf("pc%d", k+1)})
	}
	return inputs
}

// sameInputs reports whether parameters found under q are a good start under p.
func (p *projection) sameInputs(q *projection) bool {
	return slices.Equal(p.scaler.Columns, q.scaler.Columns)
}

// shares turns the relevance of the columns that vary into shares that sum to 1.
func (p *projection) shares(relevance []float64, inputs []kernel.Input) []record.Named {
	shares := make([]record.Named, min(len(inputs), len(p.scaler.Columns)))
	total := floats.Sum(relevance[:len(shares)])
	for i := range shares {
		shares[i] = record.Named{Name: inputs[i].Name, Value: 1 / float64(len(shares))}
		if total > 0 && !math.IsInf(total, 0) {
			shares[i].Value = relevance[i] / total
		}
	}
	return shares
}

func (p *projection) persist(a *archive.Archive, width int) {
	archive.List(a, &p.scaler.Columns)
	kept := len(p.scaler.Columns)
	for _, numbers := range []*[]float64{&p.scaler.Mean, &p.scaler.Deviation} {
		archive.List(a, numbers)
		a.Require(len(*numbers) == kept)
	}
	archive.List(a, &p.pca.Shares)
	archive.List(a, &p.pca.Loadings)
	a.Values(&p.offset)
	a.Require(kept > 0 && slices.Min(p.scaler.Columns) >= 0 && int(slices.Max(p.scaler.Columns)) < width)
	a.Require(len(p.pca.Loadings) <= kept*len(p.pca.Shares))
}
