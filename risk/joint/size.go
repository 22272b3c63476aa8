package joint

import "math"

// Largest returns the largest signed value of one more position that keeps the TailLoss of it and
// those held within a budget. Only the sign of next.Value counts. If no value does, as in a book
// that is over its budget, it returns the one that comes nearest: zero, unless next is a hedge.
func (w *Window) Largest(held []Position, next Position, budget float64) float64 {
	const unbounded = 1e30 // for a position with no risk
	next.Value = math.Copysign(1, next.Value)
	return next.Value * w.newTail(held, []Position{next}).largest(budget, unbounded)
}

// Shrink returns the largest factor, from 0 to 1, by which all the wanted positions can be multiplied
// while the TailLoss of them and those held stays within a budget. If none does, it returns the one that comes nearest.
func (w *Window) Shrink(held, wanted []Position, budget float64) float64 {
	return w.newTail(held, wanted).largest(budget, 1)
}

// tail is the tail loss with the wanted positions multiplied by f:
//
//	√(held + 2·cross·f + wanted·f²) + heldCost + wantedCost·f
//
// The costs are net of the centres.
type tail struct{ held, cross, wanted, heldCost, wantedCost float64 }

func (w *Window) newTail(held, wanted []Position) (t tail) {
	b := w.newBook(held, wanted)
	withHeld, withWanted := b.covariances(stresses[2], tailReach)
	for i, m := range b.members {
		if m.wanted {
			t.cross += withHeld[i]
			t.wanted += withWanted[i]
			t.wantedCost += m.cost() - m.centre()
		} else {
			t.held += withHeld[i]
			t.heldCost += m.cost() - m.centre()
		}
	}
	return t
}

// allows reports whether at f the loss is within the budget or still falling.
// That holds up to some f, and not beyond it.
func (t tail) allows(f, budget float64) bool {
	halfSlope := t.cross + float64(t.wanted*f)
	reach := math.Sqrt(max(t.held+float64(f*(t.cross+halfSlope)), 0))
	return reach+t.heldCost+float64(t.wantedCost*f) <= budget || halfSlope+float64(t.wantedCost*reach) < 0
}

// largest finds the last f up to most that is allowed. Positive floats are ordered
// as their bits are, so halving the range of the bits finds it exactly in 63 steps.
func (t tail) largest(budget, most float64) float64 {
	const least = 1e-30 // its square does not vanish
	if t.allows(most, budget) {
		return most
	}
	if !t.allows(least, budget) {
		return 0
	}
	allowed, refused := math.Float64bits(least), math.Float64bits(most)
	for refused-allowed > 1 {
		middle := allowed + (refused-allowed)/2
		if t.allows(math.Float64frombits(middle), budget) {
			allowed = middle
		} else {
			refused = middle
		}
	}
	return math.Float64frombits(allowed)
}
