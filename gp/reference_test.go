package gp

import (
	"encoding/json"
	"os"
	"testing"

	"gptui/gp/kernel"
	"gptui/gp/matrix"
)

type referencePosterior struct {
	Likelihood   float64
	Mean, Latent []float64
}

// testdata/reference.py wrote the numbers, and says how.
func TestAgainstGPyTorchAndScikitLearn(t *testing.T) {
	var data struct {
		X, Y, Z, Probes []float64
		Cases           []struct {
			Source, Kernel string
			Values, Gram   []float64
			Exact, Sparse  *referencePosterior
			PartStep       float64
		}
	}
	succeed(t, json.Unmarshal(must(os.ReadFile("testdata/reference.json")), &data))
	rows := func(v []float64) matrix.Dense { return matrix.Of(len(v)/3, 3, v) }
	x, probes := rows(data.X), rows(data.Probes)
	compare := func(t *testing.T, likelihood float64, p Posterior, want *referencePosterior) {
		t.Helper()
		wantClose(t, "error of the log likelihood", likelihood-want.Likelihood, 0, 1e-6)
		for i := range probes.Rows {
			got := p.Predict(probes.Row(i))
			wantClose(t, "mean", got.Mean, want.Mean[i], 1e-7)
			wantClose(t, "latent variance", got.Latent, want.Latent[i], 1e-7)
		}
	}
	for _, c := range data.Cases {
		t.Run(c.Source+"/"+c.Kernel, func(t *testing.T) {
			m := blankModel(must(kernel.Parse(c.Kernel, []kernel.Input{{Name: "a"}, {Name: "b"}, {Name: "c"}})))
			m.Inducing = rows(data.Z)
			for i, p := range m.Params() {
				p.Set(c.Values[i])
			}
			for i, got := range kernel.Gram(m.Kernel, probes, m.Inducing).Data {
				wantClose(t, "covariance", got, c.Gram[i], 1e-12)
			}
			compare(t, must(m.LogMarginal(x, data.Y)), must(NewExact(m, x, data.Y)), c.Exact)
			if c.Sparse != nil {
				compare(t, must(m.Bound(x, data.Y)), must(NewSparse(m, x, data.Y)), c.Sparse)
				v, loss, err := newVariational(t.Context(), m, x, data.Y)
				succeed(t, err)
				compare(t, -loss, v, c.Sparse)
				compare(t, meanELBO(t, m, x, data.Y, 1), v, c.Sparse)
				wantClose(t, "error of the ELBO after a part step", meanELBO(t, m, x, data.Y, 0.3)-c.PartStep, 0, 1e-6)
			}
		})
	}
}
