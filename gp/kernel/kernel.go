package kernel

import (
	"math"

	"gptui/gp/matrix"
)

// Kernel is a covariance function and its hyperparameters. Blocks do its arithmetic.
type Kernel interface {
	// Params returns the hyperparameters, always in the same order. Changing one changes the kernel.
	Params() []*Param
	// Start suits the hyperparameters to data by calling Suggest on each.
	// The kernel is expected to explain about the given variance of y.
	Start(x matrix.Dense, y []float64, variance float64)
	// Width returns how many columns the inputs must have at least.
	Width() int
	// NewBlock returns fresh scratch memory tied to this kernel.
	NewBlock() Block
	// Clone returns a copy that shares no hyperparameter.
	Clone() Kernel
	// String describes the structure of the kernel, without its values.
	String() string
}

// Block computes the covariances between rows x and a set of rows z, and their gradients.
// It serves one goroutine; any number of blocks of one kernel may work at once. It allocates only to grow.
//
// Gradients are added to what their destinations hold. grad has an element for the Raw value of each
// of the kernel's Params, dx has the shape of x and dz that of z. An empty dx or dz is not computed.
type Block interface {
	// Bind takes in z and the kernel's current hyperparameters. It comes before any other call,
	// and again after either changes.
	Bind(z matrix.Dense)
	// Fill returns K(x, z). The result belongs to the block: do not change it, and do not use it after the next Fill.
	Fill(x matrix.Dense) matrix.Dense
	// Backward takes dk = ∂L/∂K for the latest Fill, whose x must be unchanged, and adds the gradients of L.
	// It reuses, and may use up, what Fill computed, so it is called at most once for each Fill. It leaves dk as it was.
	Backward(dk matrix.Dense, grad []float64, dx, dz matrix.Dense)
	// Diag sets dst[i] = k(xᵢ, xᵢ). It does not disturb the latest Fill.
	Diag(dst []float64, x matrix.Dense)
	// DiagBackward takes dd[i] = ∂L/∂k(xᵢ, xᵢ) and adds the gradients of L. It needs no Diag before it.
	DiagBackward(dd []float64, x matrix.Dense, grad []float64, dx matrix.Dense)
}

// checker is a kernel that can tell whether it was built with inputs that make sense.
type checker interface{ check() error }

// Check reports a kernel, or a part of one, that was built with no inputs or with impossible ones.
func Check(k Kernel) error {
	if c, ok := k.(checker); ok {
		return c.check()
	}
	return nil
}

// All returns the inputs 0 to n-1, as in Matern32(All(n)...).
func All(n int) []int {
	inputs := make([]int, n)
	for i := range inputs {
		inputs[i] = i
	}
	return inputs
}

// Gram returns K(x, z) in memory of its own.
func Gram(k Kernel, x, z matrix.Dense) matrix.Dense {
	b := k.NewBlock()
	b.Bind(z)
	return b.Fill(x).Clone()
}

// Relevance returns, for each of n inputs, the inverse of its shortest length scale in k, or zero
// if it has none. On standardised inputs that ranks them: an input near zero is ignored.
// For a deep kernel it is the norm of the weights that leave the input.
func Relevance(k Kernel, n int) []float64 {
	relevance := make([]float64, n)
	for _, p := range k.Params() {
		if p.Role == Length && p.Input >= 0 && p.Input < n {
			relevance[p.Input] = max(relevance[p.Input], 1/p.Value())
		}
		if p.Role == Weight && p.Input >= 0 && p.Input < n {
			relevance[p.Input] = math.Hypot(relevance[p.Input], p.Raw)
		}
	}
	return relevance
}
