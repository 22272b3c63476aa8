package main

import (
	"encoding/csv"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"gptui/internal/realdata"
	"gptui/internal/research/regress"
)

// numericFile writes a table with the given header, and so many rows from row.
func numericFile(t *testing.T, header string, rows int, row func(i int, random *rand.Rand) string) string {
	lines, random := []string{header}, rand.New(rand.NewPCG(1, 1))
	for i := range rows {
		lines = append(lines, row(i, random))
	}
	path := filepath.Join(t.TempDir(), "table.csv")
	if err := os.WriteFile(path, []byte(strings.Join(lines, "\n")), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// waveFile has a target of 500 + 30 sin(x/10) with noise of deviation 3, and an input that does not matter.
func waveFile(t *testing.T) string {
	return numericFile(t, "junk,x,=y", 150, func(_ int, random *rand.Rand) string {
		x := 60 * random.Float64()
		return fmt.Sprint(random.Float64(), ",", x, ",", 500+30*math.Sin(x/10)+3*random.NormFloat64())
	})
}

func TestFitRunsEveryModel(t *testing.T) {
	path := waveFile(t)
	for _, options := range []string{
		"exact", "love", "svgp --inducing 12", "svgp --inducing 12 --batch 40 --steps 30", "sor --inducing 12",
		"ski --grid 10 --steps 10", "deep --steps 40", "enkf --inducing 12", "lstm-gp --inducing 12 --steps 20",
	} {
		t.Run(options, func(t *testing.T) {
			r := decoded[regress.Result](t, append([]string{"fit", path, "--model"}, strings.Fields(options)...)...)
			if r.Rows != 120 || r.Test != 30 || r.RMSE < 2 || r.RMSE > r.BaselineRMSE/3 || r.NLL < 2 || r.NLL > 3.5 || r.Coverage < 0.8 {
				t.Errorf("%d and %d rows score %+v", r.Rows, r.Test, r.Scores)
			}
			if first := r.Relevance[0].Name; first == "junk" {
				t.Errorf("relevance is %v", r.Relevance)
			}
		})
	}
}

func TestFitComparesKernelsInTheTablesUnits(t *testing.T) {
	start := time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)
	path := numericFile(t, "when,load", 120, func(i int, random *rand.Rand) string {
		return fmt.Sprint(start.Add(time.Duration(i)*time.Hour).Format(time.RFC3339), ",", 100*math.Sin(2*math.Pi*float64(i)/24)+10*random.NormFloat64())
	})
	r := decoded[regress.Result](t, "fit", path, "--model", "exact", "--kernel", "linear", "--kernel", "periodic(when, period~25h)")
	values := map[string]float64{}
	for _, h := range r.Hyperparameters {
		values[h.Name] = h.Value
	}
	if len(r.Kernels) != 2 || r.Kernel != r.Kernels[1].Kernel || math.Abs(values["periodic.period[when]"]-1) > 0.02 || math.Abs(values["noise"]-100) > 40 {
		t.Errorf("chose %q of %d, with %v", r.Kernel, len(r.Kernels), values)
	}
}

func TestFitWritesPredictionsAndPlots(t *testing.T) {
	path, out := waveFile(t), filepath.Join(t.TempDir(), "out.csv")
	got := gptui(t, "fit", path, "--inducing", "12", "--shuffle", "--plot", "--predictions", out)
	for _, want := range []string{"95% band", "matern32.length[x]", "Relevance", "against its prediction"} {
		if !strings.Contains(got.stdout, want) {
			t.Errorf("no %q in %+v", want, got)
		}
	}
	read := func(path string) [][]string {
		data, _ := os.ReadFile(path) // a failure leaves no records
		records, _ := csv.NewReader(strings.NewReader(string(data))).ReadAll()
		return records
	}
	given, written := read(path), read(out)
	if len(written) != 31 || strings.Join(written[0], ",") != "row,'=y,mean,sigma,latent_sigma,lo95,hi95" {
		t.Fatalf("wrote %v", written)
	}
	for _, rec := range written[1:] {
		row, _ := strconv.Atoi(rec[0])
		target, _ := strconv.ParseFloat(rec[1], 64)
		if mean, _ := strconv.ParseFloat(rec[2], 64); given[row][2] != rec[1] || math.Abs(mean-target) > 15 {
			t.Errorf("%v stands for %v", rec, given[row])
		}
	}
}

func TestFitChoosesColumnsAndSkipsBlankCells(t *testing.T) {
	path := numericFile(t, "load,month,temp,remarks", 40, func(i int, random *rand.Rand) string {
		temp := random.Float64()
		if i == 3 {
			return "1,2001-04,,lost"
		}
		return fmt.Sprintf("%g,%d-%02d,%g,ok", 10*temp+0.1*random.NormFloat64(), 2001+i/12, 1+i%12, temp)
	})
	out := filepath.Join(t.TempDir(), "out.csv")
	for _, choice := range []string{"--drop=remarks", "--inputs=month,temp"} {
		r := decoded[regress.Result](t, "fit", path, "--target", "load", choice, "--test", "1", "--predictions", out)
		if r.Target != "load" || r.Rows != 38 || r.RMSE > 0.5 || r.Relevance[0].Name != "temp" {
			t.Errorf("%s: %+v", choice, r)
		}
		if written, err := os.ReadFile(out); err != nil || !strings.Contains(string(written), "\n40,") {
			t.Errorf("the last row is not row 40 in %q: %v", written, err)
		}
	}
}

func TestFitSaysHowItsSearchEnded(t *testing.T) {
	wave := waveFile(t)
	noise := numericFile(t, "x,y", 150, func(_ int, random *rand.Rand) string { return fmt.Sprint(random.Float64(), ",", random.NormFloat64()) })
	for _, c := range []struct {
		path, options, model, note string
		converged                  bool
	}{
		{wave, "", "exact", "", true},
		{wave, "--inducing 12 --steps 4", "svgp", "had not converged", false},
		{noise, "", "exact", "learned next to nothing", true},
	} {
		r := decoded[regress.Result](t, append([]string{"fit", c.path}, strings.Fields(c.options)...)...)
		notes := strings.Join(r.Notes, " ")
		if r.Model != c.model || r.Converged != c.converged || r.EvaluationSeconds <= 0 || !strings.Contains(notes, c.note) || c.note == "" && notes != "" {
			t.Errorf("%+v: got %+v", c, r)
		}
	}
}

func TestDefaultFitsOfStandardTables(t *testing.T) {
	if os.Getenv("GPTUI_LONG") == "" {
		t.Skip("set GPTUI_LONG=1 to run")
	}
	for _, c := range []struct {
		table, options string
		rmse, nll      float64
	}{
		{"pumadyn32nm.csv.gz", "--rows 7373 --test 819", 0.23, 0},
		{"pol.csv.gz", "--rows 13500 --test 1500", 6.3, 3.3},
		{"concrete.csv.gz", "--rows 927 --test 103", 5.1, 3.1},
		{"co2.csv", "--rows 401 --test 120 --model svgp --kernel rbf+rbf*periodic(period=1)+rq+rbf", 1.5, 2},
		{"airline.csv", "--rows 96 --test 48 --kernel spectral(components=10)", 55, 5.5},
		{"friedman16.csv.gz", "--model deep", 1.25, 1.62},
		{"friedman16.csv.gz", "--model enkf", 1.5, 1.85},
	} {
		r := decoded[regress.Result](t, append([]string{"fit", realdata.Path(t, "tables/"+c.table)}, strings.Fields(c.options)...)...)
		if r.RMSE > c.rmse || r.NLL > c.nll || !r.Converged {
			t.Errorf("%+v: scores %+v, converged %v", c, r.Scores, r.Converged)
		}
	}
}

func TestFitSaysWhyItCannot(t *testing.T) {
	wave := waveFile(t)
	counted := func(header string, rows int, row string) string {
		return numericFile(t, header, rows, func(i int, _ *rand.Rand) string { return strings.ReplaceAll(row, "i", strconv.Itoa(i)) })
	}
	for _, c := range []struct {
		path, options, want string
		code                int
	}{
		{wave, "--model forest", "use one of exact", 2},
		{wave, "--model exact --batch 9", "no use for --batch", 2},
		{wave, "--model lstm-gp --shuffle", "time order", 2},
		{wave, "--inducing 99999", "--inducing must be", 2},
		{wave, "--rows 151", "only 150", 1},
		{wave, "--test 149", "leaves under 2", 1},
		{wave, "--kernel rbf(z)", "no such input", 1},
		{wave, "--model ski --kernel matern32", "product of kernels", 1},
		{wave, "--predictions " + wave, "would overwrite", 1},
		{counted("a,b,c,d,y", 9, "i,i,i,i,i"), "--model ski", "at most 3 inputs", 1},
		{counted("time,y", 60, "-i,i"), "--model lstm-gp", "sort them", 1},
		{counted("x,y", 9, "i,i"), "--model lstm-gp", "at least 50 rows", 1},
		{counted("x,y", 10_001, "i,i"), "--model exact --rows 0 --test 0", "at most 10000 rows", 1},
		{counted("x,y", 9, "i,0.1"), "", "the same in every training row", 1},
		{counted("x,y", 9, "ie300,i"), "", "too large", 1},
		{counted("x,y", 9, "i,ie-170"), "", "too small", 1},
		{counted("x,day", 9, "i,202i-01-15"), "", "put the target last", 1},
		{counted("x,y", 24_000, "i,i"), "--rows 0 --test 0 --inducing 2048", "--batch", 1},
		{counted("y", 9, "i"), "", "one column", 1},
	} {
		got := gptui(t, append([]string{"fit", c.path}, strings.Fields(c.options)...)...)
		if got.code != c.code || got.stdout != "" || !strings.Contains(got.stderr, c.want) {
			t.Errorf("%s: got %+v, want exit %d and %q", c.options, got, c.code, c.want)
		}
	}
}
