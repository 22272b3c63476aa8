package forecast

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"gptui/features"
	"gptui/gp/matrix"
)

// projection turns a window's rows into what a regressor sees. It changes only at a fit.
type projection struct {
	scaler features.Scaler
	pca    features.PCA // with no components if it is not used
	offset float64      // taken from the target
	scaled []float64    // scratch
}

// fitProjection fits a projection to all the rows of w, whose last column is the target.
func fitProjection(w window, components int, centred bool) (p projection, err error) {
	width := w.width - 1
	x, y := make([]float64, 0, w.rows()*width), make([]float64, w.rows())
	for i := range y {
		row := w.row(i)
		x, y[i] = widen(x, row[:width]), float64(row[width])
	}
	if p.scaler = features.FitScaler(x, width); len(p.scaler.Columns) == 0 {
		return p, errors.New("no input has varied")
	}
	if centred {
		p.offset = stat.Mean(y, nil)
	}
	if components > 0 {
		scaled := p.dataset(w, nil).x
		p.pca, err = features.FitPCA(scaled.Data, scaled.Cols, components)
	}
	return p, err
}

func widen(dst []float64, row []float32) []float64 {
	for _, x := range row {
		dst = append(dst, float64(x))
	}
	return dst
}

// append appends the projected inputs to dst.
func (p *projection) append(dst, inputs []float64) []float64 {
	if len(p.pca.Shares) == 0 {
		return p.scaler.Append(dst, inputs)
	}
	p.scaled = p.scaler.Append(p.scaled[:0], inputs)
	return p.pca.Append(dst, p.scaled)
}

// dataset projects the rows that w's fit is made on.
func (p *projection) dataset(w window, names []string) dataset {
	d := dataset{y: make([]float64, w.fitted), inputs: p.inputs(names)}
	x, row := make([]float64, 0, len(d.y)*len(p.scaler.Columns)), []float64(nil)
	for i := range d.y {
		row = widen(row[:0], w.row(i))
		x, d.y[i] = p.append(x, row), row[w.width-1]-p.offset
	}
	d.x = matrix.Of(len(d.y), len(x)/max(1, len(d.y)), x)
	return d
}

// inputs names the projected inputs, given the names of the window's own.
func (p *projection) inputs(names []string) (inputs []input) {
	for k := range p.pca.Shares {
		inputs = append(inputs, input{Name: fmt.Sprintf("pc%d", k+1), Scale: 1})
	}
	if inputs != nil || names == nil {
		return inputs
	}
	for i, column := range p.scaler.Columns {
		inputs = append(inputs, input{Name: names[column], Scale: p.scaler.Deviation[i]})
	}
	return inputs
}

// sameInputs reports whether parameters found under q are a good start under p.
func (p *projection) sameInputs(q *projection) bool {
	return slices.Equal(p.scaler.Columns, q.scaler.Columns)
}

// shares turns the relevance of the projected inputs into shares that sum to 1.
func (p *projection) shares(relevance []float64, names []string) []Named {
	var shares []Named
	total := floats.Sum(relevance)
	for i, input := range p.inputs(names) {
		share := 1 / float64(len(relevance))
		if total > 0 && !math.IsInf(total, 0) {
			share = relevance[i] / total
		}
		shares = append(shares, Named{input.Name, share})
	}
	return shares
}

func (p *projection) persist(a *archive, width int) {
	list(a, &p.scaler.Columns)
	kept := len(p.scaler.Columns)
	for _, numbers := range []*[]float64{&p.scaler.Mean, &p.scaler.Deviation} {
		list(a, numbers)
		a.require(len(*numbers) == kept)
	}
	list(a, &p.pca.Shares)
	list(a, &p.pca.Loadings)
	a.values(&p.offset)
	a.require(kept > 0 && slices.Min(p.scaler.Columns) >= 0 && int(slices.Max(p.scaler.Columns)) < width)
	a.require(len(p.pca.Loadings) == kept*len(p.pca.Shares))
}
