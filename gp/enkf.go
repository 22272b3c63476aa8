package gp

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"sync"

	"gonum.org/v1/gonum/stat"

	"gptui/gp/internal/linalg"
	"gptui/gp/internal/simd"
	"gptui/gp/kernel"
	"gptui/gp/matrix"
)

// Limits on EnKFOptions.
const MinMembers, MaxMembers, MaxEnKFInducing = 10, 1000, 256

// EnKFOptions size an EnKF. The zero value is a good start.
type EnKFOptions struct {
	Members  int // zero means 64
	Inducing int // zero means 15 for one input and 32 for more
	Seed     uint64
}

func (o EnKFOptions) withDefaults(inputs int) EnKFOptions {
	o.Members, o.Inducing = cmp.Or(o.Members, 64), cmp.Or(o.Inducing, min(15*inputs*inputs, 32))
	return o
}

func (o EnKFOptions) check() error {
	if o.Members < MinMembers || o.Members > MaxMembers || o.Inducing < 1 || o.Inducing > MaxEnKFInducing {
		return fmt.Errorf("gp: an EnKF takes %d to %d members and 1 to %d inducing points, not %d and %d",
			MinMembers, MaxMembers, MaxEnKFInducing, o.Members, o.Inducing)
	}
	return nil
}

// EnKF learns a function online with an ensemble Kalman filter (GP-EnKF; Kuzin et al. 2018). It never refits, and
// follows a function that changes. Each member of the ensemble holds inducing inputs Z, the function's values u
// there and log hyperparameters, and predicts k(x,Z) K(Z,Z)⁻¹ u. A row costs O(members × m³) for m inducing points,
// however many came before. The same rows and seed give the same results.
// Predictions from several goroutines take turns.
type EnKF struct {
	recent window // the latest rows, over which the inducing points are spread
	// start holds the starting hyperparameters and the inducing points as they were last spread.
	// If its noise is Fixed, that is the least that the filter may believe.
	start *Model
	free  []int        // the kernel's parameters that are in the state
	state matrix.Dense // a row for each member: u, Z, logs
	scale []float64    // the deviation of each input in the warm-up, then of the target
	filterStatus
	source *rand.PCG
	random *rand.Rand

	mu                    sync.Mutex // guards the members' blocks and the scratch
	members               []member
	mean, spread          []float64 // of each column of state
	forecasts, gain, work []float64
}

// filterStatus is what the filter has learned of its own errors. Distances are in deviations of the inputs.
type filterStatus struct {
	noise    float64 // the variance of an observation
	surprise float64 // recent squared innovations over their expected size
	strays   float64 // the recent share of rows out of reach
	spacing  float64 // between the nearest two inducing points when they were spread
	reach    float64 // from the farthest row to an inducing point, at that time
	wanted   float64 // inducing points; the rows may not offer so many
}

// member is what one member's predictions need of its state.
type member struct {
	kernel kernel.Kernel
	params []*kernel.Param
	block  kernel.Block
	r      matrix.Dense // the factor of K(Z,Z)
	white  []float64    // r⁻ᵀu
}

// explain returns r⁻ᵀK(Z,x), which has no rows before the member has inducing points.
func (m *member) explain(x matrix.Dense) matrix.Dense {
	a := matrix.New(len(m.white), x.Rows)
	if a.Rows > 0 {
		linalg.Transpose(a, m.block.Fill(x))
		linalg.SolveT(m.r, a)
	}
	return a
}

// NewEnKF starts a filter from some warm-up rows, about a hundred, and then takes them in. Length scales start at
// a quarter of each input's range times the root of the number of inputs, the signal at the target's variance,
// and the noise from the differences between neighbours. Priors and Fixed values set on k come first.
func NewEnKF(k kernel.Kernel, x matrix.Dense, y []float64, o EnKFOptions) (*EnKF, error) {
	o = o.withDefaults(x.Cols)
	if err := errors.Join(blankModel(k).check(x, y), o.check()); err != nil {
		return nil, err
	}
	k = k.Clone()
	for j := range x.Cols {
		length := cmp.Or(span(x, j), 1) / 4 * math.Sqrt(float64(x.Cols))
		for _, p := range k.Params() {
			if p.Role == kernel.Length && p.InInputUnits() && p.Input == j {
				p.Suggest(length, kernel.LogNormal(length, 1))
			}
		}
	}
	start, err := NewModel(k, x, y)
	if err != nil {
		return nil, err
	}
	return startEnKF(start, roughness(x, y), x, y, o)
}

// NewEnKFFrom is NewEnKF from the hyperparameters and the noise of a fitted model, and from its inducing points if it has any.
// With many inputs that is far better, since the filter hardly moves its length scales. Its estimate of the noise
// may rise from the model's, but not fall under it.
func NewEnKFFrom(m *Model, x matrix.Dense, y []float64, o EnKFOptions) (*EnKF, error) {
	o.Inducing = cmp.Or(m.Inducing.Rows, o.Inducing)
	o = o.withDefaults(x.Cols)
	if err := errors.Join(m.check(x, y), o.check()); err != nil {
		return nil, err
	}
	if m.Inducing.Rows > 0 {
		if err := m.checkInducing(x.Cols); err != nil {
			return nil, err
		}
	}
	start := m.Clone()
	start.Noise.Fixed = true
	return startEnKF(start, m.Noise.Value(), x, y, o)
}

// startEnKF takes over the model.
func startEnKF(start *Model, noise float64, x matrix.Dense, y []float64, o EnKFOptions) (*EnKF, error) {
	var scale []float64
	for j := range x.Cols {
		scale = append(scale, cmp.Or(stat.PopStdDev(x.View(0, j, x.Rows, 1).Clone().Data, nil), 1))
	}
	z := start.Inducing
	start.Inducing = matrix.Dense{} // the members have none yet
	f := blankEnKF(start, newWindow(x, y), append(scale, math.Sqrt(meanSquare(y))), o.Members)
	f.source.Seed(o.Seed, 3)
	f.filterStatus = filterStatus{noise: noise, surprise: 1, wanted: float64(o.Inducing)}
	f.state = matrix.New(o.Members, len(f.free))
	for i := range o.Members {
		for j, p := range f.free {
			f.state.Set(i, j, f.members[i].params[p].Raw+logSpread*f.random.NormFloat64())
		}
	}
	place := f.respread
	if z.Rows > 0 {
		place = func() error { return f.moveTo(z) }
	}
	if err := place(); err != nil {
		return nil, err
	}
	for i, target := range y {
		if err := f.assimilate(x.Row(i), target); err != nil {
			return nil, err
		}
	}
	return f, nil
}

func blankEnKF(start *Model, recent window, scale []float64, members int) *EnKF {
	f := &EnKF{start: start, recent: recent, scale: scale, source: new(rand.PCG), forecasts: make([]float64, members)}
	f.random = rand.New(f.source)
	for i, p := range start.Kernel.Params() {
		if !p.Fixed && p.Role != kernel.Period && p.Role != kernel.Weight { // a walking period would lose its phase
			f.free = append(f.free, i)
		}
	}
	for range members {
		k := start.Kernel.Clone()
		f.members = append(f.members, member{kernel: k, params: k.Params(), block: k.NewBlock()})
	}
	return f
}

// parts views a row of the state, or anything laid out like one.
func (f *EnKF) parts(row []float64) (u []float64, z matrix.Dense, logs []float64) {
	m, d := f.start.Inducing.Rows, f.recent.width
	return row[:m], matrix.Of(m, d, row[m:]), row[m+m*d:]
}

// refresh brings the members and the moments up to date with the state.
func (f *EnKF) refresh() error {
	f.measure()
	for i := range f.members {
		m := &f.members[i]
		u, z, logs := f.parts(f.state.Row(i))
		for j, p := range f.free {
			m.params[p].Raw = logs[j]
		}
		m.block.Bind(z)
		if _, err := factor(&m.r, m.block.Fill(z), 0, filterJitter); err != nil {
			return err
		}
		m.white = append(m.white[:0], u...)
		linalg.SolveVecT(m.r, m.white)
	}
	return nil
}

// measure sets mean and spread.
func (f *EnKF) measure() {
	share := 1 / float64(f.state.Rows)
	for _, v := range []*[]float64{&f.mean, &f.spread} {
		linalg.Grow(v, f.state.Cols)
		clear(*v)
	}
	for i := range f.state.Rows {
		simd.Axpy(f.mean, share, f.state.Row(i))
	}
	for i := range f.state.Rows {
		for j, v := range f.state.Row(i) {
			f.spread[j] += (v - f.mean[j]) * (v - f.mean[j])
		}
	}
	for j, squares := range f.spread {
		f.spread[j] = math.Sqrt(squares * share)
	}
}

// forecast sets forecasts, and returns the members' means of the prior variance and of what Z leaves unexplained of it.
func (f *EnKF) forecast(x []float64) (prior, unexplained float64) {
	row, share := f.recent.row(x), 1/float64(len(f.members))
	for i := range f.members {
		m := &f.members[i]
		f.work = append(f.work[:0], m.block.Fill(row).Row(0)...)
		linalg.SolveVecT(m.r, f.work)
		f.forecasts[i] = simd.Dot(f.work, m.white)
		explained := simd.Dot(f.work, f.work)
		m.block.Diag(f.work[:1], row)
		prior, unexplained = prior+share*f.work[0], unexplained+share*max(0, f.work[0]-explained)
	}
	return prior, unexplained
}

// Predict returns the distribution at x: the ensemble's mean, and its variance plus what the inducing points
// leave unexplained. It panics if x is not as long as a row.
func (f *EnKF) Predict(x []float64) Prediction {
	f.mu.Lock()
	defer f.mu.Unlock()
	prior, unexplained := f.forecast(x)
	mean, variance := stat.MeanVariance(f.forecasts, nil)
	return predicted(mean, variance+unexplained, prior, f.noise)
}

// PredictBatch returns the distribution at each row of x.
func (f *EnKF) PredictBatch(x matrix.Reader) []Prediction { return predictEach(f, x) }

// Joint returns the distribution of the function at all the rows of x together.
func (f *EnKF) Joint(x matrix.Reader) Joint {
	f.mu.Lock()
	defer f.mu.Unlock()
	rows, members := matrix.From(x), float64(len(f.members))
	mustHaveWidth(rows.Cols, f.recent.width)
	covariance, forecasts := matrix.New(rows.Rows, rows.Rows), matrix.New(len(f.members), rows.Rows)
	for i := range f.members {
		m := &f.members[i]
		explained := m.explain(rows)
		linalg.VecMul(forecasts.Row(i), m.white, explained, linalg.Plain)
		simd.Combine(covariance, 1, covariance, 1/members, kernel.Gram(m.kernel, rows, rows))
		linalg.Mul(covariance, -1/members, explained, explained, 1, linalg.TransA)
	}
	mean := make([]float64, rows.Rows)
	for i := range f.members {
		simd.Axpy(mean, 1/members, forecasts.Row(i))
	}
	simd.Combine(forecasts, 1, forecasts, -1, matrix.Repeat(mean, forecasts.Rows))
	linalg.Mul(covariance, 1/(members-1), forecasts, forecasts, 1, linalg.TransA)
	return newJoint(mean, covariance, f.noise)
}

// Add takes in one more row. If the row is refused nothing changes; after ErrSingular the filter is unusable.
func (f *EnKF) Add(x []float64, y float64) error {
	if err := f.recent.admit(x, y); err != nil {
		return err
	}
	f.recent.push(x, y)
	f.recent.first += max(0, f.recent.Len()-recentRows)
	if err := f.assimilate(x, y); err != nil {
		return err
	}
	if f.misplaced(x) {
		return f.respread()
	}
	return nil
}

// assimilate moves each member by gain × (y + its own draw of the noise - its forecast), where
// gain = cov(state, forecast)/(var forecast + noise), and then lets the state drift toward the next row.
func (f *EnKF) assimilate(x []float64, y float64) error {
	_, unexplained := f.forecast(x)
	mean, variance := stat.MeanVariance(f.forecasts, nil)
	noise, members := f.noise+unexplained, float64(len(f.members))
	linalg.Grow(&f.gain, f.state.Cols)
	linalg.Grow(&f.work, len(f.members))
	for i, forecast := range f.forecasts {
		f.work[i] = (forecast - mean) / ((members - 1) * (variance + noise))
	}
	linalg.VecMul(f.gain, f.work, f.state, linalg.Plain)
	for i := range f.work {
		f.work[i] = math.Sqrt(noise) * f.random.NormFloat64()
	}
	bias := stat.Mean(f.work, nil) // centred draws leave the mean's update exact
	for i, forecast := range f.forecasts {
		f.work[i] += y - bias - forecast
	}
	linalg.AddOuter(f.state, 1, f.work, f.gain)

	f.inflate(variance / (variance + noise) / members)
	f.drift(f.learnErrors(y-mean, variance+noise))
	return f.refresh()
}

// Model returns the ensemble's mean hyperparameters and inducing points, with its estimate of the noise.
func (f *EnKF) Model() *Model {
	m := f.start.Clone()
	_, z, logs := f.parts(f.mean)
	params := m.Params()
	for j, p := range f.free {
		params[p].Raw = logs[j]
	}
	m.Inducing = z.Clone()
	m.Noise.Set(f.noise)
	m.Noise.Fixed = false
	return m
}

func (s *filterStatus) fields() []*float64 {
	return []*float64{&s.noise, &s.surprise, &s.strays, &s.spacing, &s.reach, &s.wanted}
}

// MarshalBinary saves the filter, with the state of its random numbers. See RestoreEnKF.
func (f *EnKF) MarshalBinary() ([]byte, error) {
	e := newEncoder("enkf", f.start)
	e.window(&f.recent)
	e.matrix(f.state)
	e.floats(f.scale...)
	for _, v := range f.fields() {
		e.floats(*v)
	}
	var err error
	e.data, err = f.source.AppendBinary(e.data)
	return e.finish(), err
}

// RestoreEnKF reads what EnKF.MarshalBinary wrote. The result goes on bit for bit as the original
// would have under the same Arithmetic. k is as for RestoreModel.
func RestoreEnKF(k kernel.Kernel, data []byte) (*EnKF, error) {
	d, m := newDecoder("enkf", k, data)
	recent, state := d.window(m), d.matrix()
	if !d.require(m.checkInducing(recent.width) == nil && state.Rows >= MinMembers && state.Rows <= MaxMembers) {
		return nil, d.err
	}
	f := blankEnKF(m, recent, make([]float64, recent.width+1), state.Rows)
	f.state = state
	d.floats(f.scale)
	for _, v := range f.fields() {
		*v = d.float()
	}
	if !d.require(state.Cols == m.Inducing.Rows*(1+recent.width)+len(f.free) && f.source.UnmarshalBinary(d.data) == nil) {
		return nil, d.err
	}
	if err := f.refresh(); err != nil {
		return nil, err
	}
	return f, nil
}
