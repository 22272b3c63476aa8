package kernel

import (
	"fmt"
	"math"
)

// Role says what a hyperparameter does. All but Weight are positive and are searched as logarithms.
type Role uint8

// The roles of hyperparameters.
const (
	Variance Role = iota // multiplies the kernel, in the target's units squared
	Length               // divides an input, in that input's units
	Period               // in an input's units
	Shape                // any other positive number
	Weight               // any real number
)

// NoInput is the Input of a hyperparameter that belongs to no single input.
const NoInput = -1

// Param is one hyperparameter.
type Param struct {
	Name  string // such as "matern32.length"
	Role  Role
	Input int     // the column that it belongs to, or NoInput
	Raw   float64 // what a search moves: the value of a Weight, the logarithm of any other
	Prior Prior
	Fixed bool // neither Suggest nor a search changes it

	given bool // Set has chosen where a search starts
}

// Value returns the hyperparameter in its own units.
func (p *Param) Value() float64 {
	if p.Role == Weight {
		return p.Raw
	}
	return math.Exp(p.Raw)
}

// Set changes the hyperparameter, given in its own units. A search will start there, whatever is suggested later.
func (p *Param) Set(value float64) {
	p.assign(value)
	p.given = true
}

func (p *Param) assign(value float64) {
	if p.Role != Weight {
		value = math.Log(value)
	}
	p.Raw = value
}

// Suggest offers a starting value and a prior that suit the data. What the user has said wins: a Fixed
// hyperparameter stays, one that was Set starts there, and one that has a prior keeps it and starts where that prior allows.
func (p *Param) Suggest(value float64, prior Prior) {
	if p.Fixed {
		return
	}
	if p.given {
		if prior.Family == NormalPrior && p.Role != Weight {
			prior.Center = p.Raw
		}
		if p.Prior.Family == NoPrior {
			p.Prior = prior
		}
		return
	}
	switch p.Prior.Family {
	case NoPrior:
		p.Prior = prior
	case NormalPrior:
		if p.Role != Weight {
			value = math.Exp(p.Prior.Center)
		}
	case HalfNormalPrior, ExponentialPrior:
		value = min(value, p.Prior.Scale)
	}
	p.assign(value)
}

// Rescale changes the unit of a hyperparameter other than a Weight, by multiplying it and its prior by a factor.
func (p *Param) Rescale(factor float64) {
	p.Raw += math.Log(factor)
	if p.Prior.Family == NormalPrior {
		p.Prior.Center += math.Log(factor)
	} else {
		p.Prior.Scale *= factor
	}
}

// InInputUnits reports whether the value is in the units of its input: a period, or any length but a periodic kernel's.
func (p *Param) InInputUnits() bool {
	return p.Input >= 0 && (p.Role == Period || p.Role == Length && p.Name != "periodic.length")
}

// Label returns the name with that of the input, if there is one, as in "matern32.length[volume]".
// An input beyond names is shown by its number.
func (p *Param) Label(names []string) string {
	switch {
	case p.Input < 0:
		return p.Name
	case p.Input < len(names):
		return fmt.Sprintf("%s[%s]", p.Name, names[p.Input])
	}
	return fmt.Sprintf("%s[%d]", p.Name, p.Input)
}

// Penalty returns the negative log prior, up to a constant, and its derivative by Raw.
func (p *Param) Penalty() (penalty, slope float64) {
	if p.Prior.Family == NormalPrior {
		z := (p.Raw - p.Prior.Center) / p.Prior.Scale
		return z * z / 2, z / p.Prior.Scale
	}
	z := p.Value() / p.Prior.Scale
	dz := z
	if p.Role == Weight {
		z, dz = math.Abs(z), math.Copysign(1/p.Prior.Scale, z)
	}
	switch p.Prior.Family {
	case HalfNormalPrior:
		return z * z / 2, z * dz
	case ExponentialPrior:
		return z, dz
	}
	return 0, 0
}

// Family is the form of a Prior.
type Family uint8

// The families of priors.
const (
	NoPrior          Family = iota // flat until Suggest supplies one
	FlatPrior                      // flat, and stays so
	NormalPrior                    // on Raw
	HalfNormalPrior                // on the value
	ExponentialPrior               // on the value
)

// Prior is a belief about a hyperparameter. A fit maximises the likelihood times the priors.
type Prior struct {
	Family        Family
	Center, Scale float64
}

// Flat returns the prior that leaves a hyperparameter to the likelihood alone.
func Flat() Prior { return Prior{Family: FlatPrior} }

// LogNormal returns a prior under which the logarithm of a value deviates by spread from that of median.
func LogNormal(median, spread float64) Prior { return Prior{NormalPrior, math.Log(median), spread} }

// Normal returns a prior for a Weight.
func Normal(mean, deviation float64) Prior { return Prior{NormalPrior, mean, deviation} }

// HalfNormal returns a prior that is indifferent below scale and resists values far above it.
func HalfNormal(scale float64) Prior { return Prior{Family: HalfNormalPrior, Scale: scale} }

// Exponential returns a prior that pulls toward zero at every size. On a variance, with a small mean,
// it shrinks the signal to nothing unless the data insist.
func Exponential(mean float64) Prior { return Prior{Family: ExponentialPrior, Scale: mean} }
