// Package kernel holds the covariance functions of package gp, with their gradients and priors.
//
// # Kernels
//
// Each kernel acts on the columns that its constructor names, and has a variance and a length scale ℓ for
// each of them (automatic relevance determination). r is the distance between two rows after each
// input is divided by its ℓ, and τ is their difference in one input.
//
//	constructor        in Parse  k / variance
//	RBF                rbf       exp(-r²/2)
//	Matern12           matern12  exp(-r)
//	Matern32           matern32  (1 + √3 r) exp(-√3 r)
//	Matern52           matern52  (1 + √5 r + 5r²/3) exp(-√5 r)
//	RationalQuadratic  rq        (1 + r²/2α)^-α
//	Periodic           periodic  Π exp(-2 sin²(πτ/p)/ℓ²)
//	SpectralMixture    spectral  Π exp(-τ²/2ℓ²) cos(2πτ/p), for each component
//	Linear             linear    Σ x x'/ℓ²
//	Constant           constant  1
//
// [Sum] and [Product] combine any kernels, and [Parse] builds them from text. Matern32 is a sound default.
// [Deep] puts a small network ahead of any of them.
//
// # Hyperparameters
//
// Params returns a kernel's hyperparameters by pointer. Each [Param] has a name, a [Role] and a [Prior],
// and can be held Fixed. All start at 1; Start, which gp.NewModel calls, suits those that were not Set to data and
// supplies the priors that are not yet set. [Separate] starts terms that are alike at different values.
// [Relevance] ranks inputs by their fitted length scales.
//
// # Writing a kernel
//
// Any type that implements [Kernel] works with every method of package gp (with SKI, if it is stationary) and in sums and products.
// Its [Block] fills a matrix of covariances and, given the gradient of a loss by that matrix, adds the
// gradients by the hyperparameters and by both sets of inputs. The example shows a whole one.
package kernel
