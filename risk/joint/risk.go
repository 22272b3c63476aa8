package joint

import (
	"cmp"
	"math"
	"slices"
)

// Position is a holding, or one that is wanted. Its numbers are finite.
type Position struct {
	Symbol string
	Value  float64 // negative for a short
	// Moves are the symbol's returns at the edges of its bands over the holding time, from
	// lo3 to hi3; see Moves. Where only the tail matters, the inner four may be left zero.
	Moves [6]float64
	Sigma float64 // the return's standard deviation; only Risk.Sigma uses it
	Cost  float64 // of trading it, as a share of its value
}

// Moves turns edges in log returns into shares of a position's value.
func Moves(logReturns [6]float64) (moves [6]float64) {
	for i, edge := range logReturns {
		// Rounding hides the last digit, in which CPUs differ.
		moves[i] = float64(float32(min(math.Expm1(edge), math.MaxFloat32)))
	}
	return moves
}

// centre is the result in the middle of the position's band.
func (p *Position) centre() float64 { return float64(p.Value * (p.Moves[2] + p.Moves[3]) / 2) }

// cost is what trading the position costs.
func (p *Position) cost() float64 { return float64(math.Abs(p.Value) * p.Cost) }

// reach is how far one edge of the position's result is from the centre. Edge 0 is its worst.
func (p *Position) reach(edge int) float64 {
	if p.Value < 0 {
		edge = len(p.Moves) - 1 - edge
	}
	return math.Abs(float64(p.Value*p.Moves[edge]) - p.centre())
}

// Risk describes the result of some positions together, in the unit of their values.
type Risk struct {
	// Bands are its quantiles before costs, from lo3 to hi3. A loss is negative.
	Bands [6]float64
	Sigma float64
	// TailLoss is the loss at the lower 3-sigma edge, with costs.
	TailLoss float64
	// Shortfall is the mean loss beyond the lower 2-sigma edge, which is in the worst 2.3% of cases, with costs.
	Shortfall float64
	// Shares has each position's part of TailLoss, in the order given. They sum to 1, and a hedge's may be negative.
	Shares []float64
}

// Risk returns the risk of holding all the positions.
func (w *Window) Risk(positions []Position) Risk {
	b := w.newBook(positions, nil)
	var centre, cost float64
	for _, m := range b.members {
		centre += m.centre()
		cost += m.cost()
	}
	var r Risk
	for k, s := range stresses {
		lo, hi := 2-k, 3+k
		r.Bands[lo] = centre - b.combine(s, func(p *Position) float64 { return p.reach(lo) })
		r.Bands[hi] = centre + b.combine(s, func(p *Position) float64 { return p.reach(hi) })
	}
	// In a close hedge, an inner edge could otherwise pass an outer one.
	for k := 1; k < len(stresses); k++ {
		r.Bands[2-k], r.Bands[3+k] = min(r.Bands[2-k], r.Bands[3-k]), max(r.Bands[3+k], r.Bands[2+k])
	}
	r.Sigma = b.combine(stresses[1], func(p *Position) float64 { return math.Abs(p.Value) * p.Sigma })
	r.TailLoss = cost - r.Bands[0]
	r.Shortfall = cost - r.Bands[1] + float64(meanExcess*(r.Bands[1]-r.Bands[0]))
	r.Shares = b.shares()
	return r
}

// meanExcess is the mean distance beyond the 2-sigma edge, over that from there to the 3-sigma
// edge. It is 0.37 for a normal distribution, and about this for the heavy tails of returns.
const meanExcess = 0.38

// book is some positions and their correlations, in an order that their names did not decide.
type book struct {
	members      []member
	correlations []correlation // by rows
}

type member struct {
	*Position
	series
	index  int // among those given
	wanted bool
}

func (w *Window) newBook(held, wanted []Position) book {
	members := make([]member, 0, len(held)+len(wanted))
	for i := range held {
		members = append(members, member{&held[i], w.recent(held[i].Symbol), i, false})
	}
	for i := range wanted {
		members = append(members, member{&wanted[i], w.recent(wanted[i].Symbol), i, true})
	}
	slices.SortStableFunc(members, compareMembers)
	all := make([]series, len(members))
	for i, m := range members {
		all[i] = m.series
	}
	b := book{members, []correlation{{seen: 1}}}
	if len(members) > 1 {
		b.correlations = correlate(all)
	}
	return b
}

func compareMembers(a, b member) int {
	byNumbers := cmp.Or(cmp.Compare(a.Value, b.Value), slices.Compare(a.Moves[:], b.Moves[:]),
		cmp.Compare(a.Sigma, b.Sigma), cmp.Compare(a.Cost, b.Cost))
	if byNumbers != 0 {
		return byNumbers
	}
	return cmp.Or(slices.Compare(a.returns, b.returns), slices.Compare(a.times, b.times))
}

// covariances returns each member's term of eᵀRe, split by whether the other member is held or wanted.
func (b book) covariances(s stress, size func(*Position) float64) (withHeld, withWanted []float64) {
	n := len(b.members)
	numbers := make([]float64, 3*n)
	sizes, withHeld, withWanted := numbers[:n], numbers[n:2*n], numbers[2*n:]
	for i, m := range b.members {
		sizes[i] = size(m.Position)
	}
	for i, m := range b.members {
		for j, other := range b.members {
			sameSide := (m.Value < 0) == (other.Value < 0)
			c := b.correlations[i*n+j].ofResults(sameSide, s)
			if m.Symbol == other.Symbol {
				c = correlation{seen: 1}.ofResults(sameSide, stress{})
			}
			term := float64(sizes[i] * sizes[j] * c)
			if other.wanted {
				withWanted[i] += term
			} else {
				withHeld[i] += term
			}
		}
	}
	return withHeld, withWanted
}

// combine is √(eᵀRe) for the held positions' sizes e.
func (b book) combine(s stress, size func(*Position) float64) float64 {
	terms, _ := b.covariances(s, size)
	return math.Sqrt(max(sum(terms), 0))
}

func tailReach(p *Position) float64 { return p.reach(0) }

// shares splits the tail loss by Euler's rule: a position's part is its size times the loss's slope in that size.
func (b book) shares() []float64 {
	parts, _ := b.covariances(stresses[2], tailReach)
	reach := math.Sqrt(max(sum(parts), 0))
	for i, m := range b.members {
		if reach > 0 {
			parts[i] /= reach
		}
		parts[i] += m.cost() - m.centre()
	}
	shares := make([]float64, len(parts))
	if total := sum(parts); total > 0 {
		for i, m := range b.members {
			shares[m.index] = parts[i] / total
		}
	}
	return shares
}

func sum(terms []float64) (total float64) {
	for _, term := range terms {
		total += term
	}
	return total
}
