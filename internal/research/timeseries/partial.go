package timeseries

import "slices"

// extend is the Durbin-Levinson step: the autoregression one order higher that ends in partial.
func extend(ar []float64, partial float64) []float64 {
	longer := make([]float64, len(ar), len(ar)+1)
	for i := range ar {
		longer[i] = ar[i] - partial*ar[len(ar)-1-i]
	}
	return append(longer, partial)
}

// fromPartials returns the autoregression with the given partial autocorrelations.
// It is stationary exactly if they all lie inside ±1.
func fromPartials(partials []float64) []float64 {
	ar := []float64{}
	for _, partial := range partials {
		ar = extend(ar, partial)
	}
	return ar
}

// toPartials undoes fromPartials.
func toPartials(ar []float64) []float64 {
	partials := slices.Clone(ar)
	for k := len(ar) - 1; k > 0; k-- {
		last, longer := partials[k], slices.Clone(partials[:k])
		for i := range k {
			partials[i] = (longer[i] + last*longer[k-1-i]) / (1 - last*last)
		}
	}
	return partials
}
