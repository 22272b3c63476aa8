package gp

import (
	"math"
	"slices"

	"gptui/gp/internal/linalg"
	"gptui/gp/internal/simd"
	"gptui/gp/kernel"
	"gptui/gp/matrix"
)

// Left to itself the filter fails in five ways, and this file guards against each:
//
//  1. inducing points merge, and K(Z,Z) turns singular: filterJitter and misplaced
//  2. the ensemble collapses: inflate
//  3. it lags a change of regime: learnErrors
//  4. the inducing points stop covering the data: misplaced and respread
//  5. the hyperparameters wander off: drift
const (
	// The deviations of a step of the random walk, and the most spread that the ensemble may have.
	// Those of u are in deviations of the target, and those of Z in deviations of each input.
	uStep, zStep, logStep       = 0.01, 0.001, 0.005
	uSpread, zSpread, logSpread = 1.5, 0.02, 0.15

	pullBack     = 0.002
	filterJitter = 1e-4
	recentRows   = 256
)

// eachColumn calls do with every column of the state, the deviation of its steps and its greatest spread.
func (f *EnKF) eachColumn(do func(column int, step, spread float64)) {
	m, d := f.start.Inducing.Rows, f.recent.width
	for j := range f.state.Cols {
		switch {
		case j < m:
			do(j, uStep*f.scale[d], uSpread*f.scale[d])
		case j < m+m*d:
			do(j, zStep*f.scale[(j-m)%d], zSpread*f.scale[(j-m)%d])
		default:
			do(j, logStep, logSpread)
		}
	}
}

// inflate widens the ensemble about its mean by the share that an update loses to chance correlations, or
// by a tenth where it has collapsed. No column goes past its greatest spread, as an unobserved one otherwise would.
func (f *EnKF) inflate(lost float64) {
	const most, collapsed = 0.1, 0.01
	f.measure()
	gains := f.gain
	f.eachColumn(func(j int, _, greatest float64) {
		gains[j] = min(lost, most)
		if f.spread[j] < collapsed*greatest {
			gains[j] = most
		}
		gains[j] = min(gains[j], greatest/f.spread[j]-1)
	})
	for i := range f.state.Rows {
		row := f.state.Row(i)
		for j, gain := range gains {
			row[j] += gain * (row[j] - f.mean[j])
		}
	}
}

// learnErrors compares an innovation with the variance that was expected of it. A lasting difference slowly
// corrects the noise. A sudden excess means that the function has moved, and is returned as more variance for u's next step.
func (f *EnKF) learnErrors(innovation, expected float64) (extra float64) {
	const slow, fast, alarm = 0.005, 0.1, 2.5
	ratio, unit := innovation*innovation/expected, f.scale[f.recent.width]
	f.noise = max(f.noise*(1+slow*(min(ratio, 9)-1)), minJitter*unit*unit)
	if f.start.Noise.Fixed { // a wide ensemble would otherwise pass for the noise
		f.noise = max(f.noise, f.start.Noise.Value())
	}
	f.surprise += fast * (min(ratio, 12) - f.surprise) // one outlier cannot raise the alarm
	return fast * max(0, f.surprise-alarm) * expected
}

// drift takes one step of the random walk, and pulls the logs back toward their start.
func (f *EnKF) drift(extra float64) {
	steps := f.gain
	f.eachColumn(func(j int, step, _ float64) { steps[j] = step })
	u, _, _ := f.parts(steps)
	for j, step := range u {
		u[j] = math.Sqrt(step*step + extra)
	}
	start := f.start.Kernel.Params()
	for i := range f.state.Rows {
		row := f.state.Row(i)
		for j, step := range steps {
			row[j] += step * f.random.NormFloat64()
		}
		_, _, logs := f.parts(row)
		for j, p := range f.free {
			logs[j] += pullBack * (start[p].Raw - logs[j])
		}
	}
}

// misplaced notes a row, and reports whether two inducing points have come too close or too many rows lie out of their reach.
func (f *EnKF) misplaced(x []float64) bool {
	const rate, maxStrays, slack, minSpacing = 0.02, 0.1, 1.5, 0.25
	_, z, _ := f.parts(f.mean)
	f.strays *= 1 - rate
	if f.nearest(z, x) > slack*f.reach {
		f.strays += rate
	}
	return f.strays > maxStrays || f.closestPair(z) < minSpacing*f.spacing
}

// nearest returns the distance from x to the nearest row of z.
func (f *EnKF) nearest(z matrix.Dense, x []float64) float64 {
	least := math.Inf(1)
	for i := range z.Rows {
		var sum float64
		for j, v := range z.Row(i) {
			d := (v - x[j]) / f.scale[j]
			sum += d * d
		}
		least = min(least, sum)
	}
	return math.Sqrt(least)
}

func (f *EnKF) closestPair(z matrix.Dense) float64 {
	least := math.MaxFloat64
	for i := range z.Rows {
		least = min(least, f.nearest(z.Slice(0, i), z.Row(i)))
	}
	return least
}

// respread places the inducing points anew over the recent rows. Each member's u is carried over by its own
// interpolation, plus a draw of what that leaves unknown; at the start, with no points yet, that is a draw from the prior.
func (f *EnKF) respread() error {
	x := f.recent.inputs()
	placer, err := NewModel(kernel.Matern12(kernel.All(x.Cols)...), x, f.recent.targets()) // a rough kernel spaces them evenly
	if err != nil {
		return err
	}
	if err := placer.ChooseInducing(x.Spaced(PoolPerInducing*int(f.wanted)), int(f.wanted)); err != nil {
		return err
	}
	return f.moveTo(placer.Inducing)
}

// moveTo makes z the inducing points of every member.
func (f *EnKF) moveTo(z matrix.Dense) error {
	x := f.recent.inputs()
	state := matrix.New(f.state.Rows, z.Rows+len(z.Data)+len(f.free))
	for i := range f.members {
		u, err := f.carry(&f.members[i], z)
		if err != nil {
			return err
		}
		_, _, logs := f.parts(f.state.Row(i))
		copy(state.Row(i), slices.Concat(u, z.Data, logs))
	}
	f.state, f.start.Inducing = state, z
	f.strays, f.reach, f.spacing = 0, 0, f.closestPair(z)
	for i := range x.Rows {
		f.reach = max(f.reach, f.nearest(z, x.Row(i)))
	}
	f.reach = max(f.reach, min(f.spacing, 1)/2)
	return f.refresh()
}

// carry draws a member's values at z, given those at its own inducing points.
func (f *EnKF) carry(m *member, z matrix.Dense) ([]float64, error) {
	u, a := make([]float64, z.Rows), m.explain(z)
	linalg.VecMul(u, m.white, a, linalg.Plain)
	m.block.Bind(z)
	unknown := m.block.Fill(z).Clone()
	jitter := minJitter * jitterScale(unknown)
	linalg.Mul(unknown, -1, a, a, 1, linalg.TransA)
	var r matrix.Dense
	if _, err := factor(&r, unknown, jitter, 0); err != nil {
		return nil, err
	}
	for i := range u {
		simd.Axpy(u[i:], f.random.NormFloat64(), r.Row(i)[i:])
	}
	return u, nil
}
