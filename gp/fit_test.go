package gp

import (
	"context"
	"slices"
	"testing"

	"gptui/gp/kernel"
	"gptui/gp/matrix"
)

type fitter func(*Model, context.Context, matrix.Dense, []float64, FitOptions) (FitResult, error)

func eachFitter(t *testing.T, test func(*testing.T, fitter)) {
	t.Run("exact", func(t *testing.T) { test(t, (*Model).FitExact) })
	t.Run("sparse", func(t *testing.T) { test(t, (*Model).FitSparse) })
}

func TestFitFindsTheNoiseAndDiscardsPlantedInputs(t *testing.T) {
	x, y := wavyData(6, 200, 6)
	eachFitter(t, func(t *testing.T, fit fitter) {
		m := startedModel(t, kernel.Matern52(kernel.All(6)...), x, y, 32)
		must(fit(m, t.Context(), x, y, FitOptions{}))
		wantClose(t, "noise", m.Noise.Value(), 0.01, 0.004)
		relevance := kernel.Relevance(m.Kernel, 6)
		if slices.Max(relevance[2:]) > slices.Min(relevance[:2])/4 {
			t.Errorf("relevance %.3g does not set the first two inputs apart", relevance)
		}
	})
}
