package diagnose

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"gptui/exchange"
	"gptui/features"
	"gptui/internal/page"
)

// maxFactors is how many components are reported.
const maxFactors = 5

// Factors are the principal components of the symbols' standardised returns, on the bars that all have.
type Factors struct {
	Verdict  string      `json:"verdict"`
	Symbols  []string    `json:"symbols"`
	Returns  int         `json:"returns"`
	Shares   []float64   `json:"shares"`   // of the variance; none if the verdict says why
	Loadings [][]float64 `json:"loadings"` // by component, then symbol
}

func findFactors(all []exchange.Series) *Factors {
	f := &Factors{}
	for _, series := range all {
		f.Symbols = append(f.Symbols, series.Symbol)
		if series.Interval != all[0].Interval {
			return &Factors{Verdict: "Common factors need bars of one length: resample with --interval."}
		}
	}
	rows := commonReturns(all)
	f.Returns = len(rows) / len(all)
	if f.Returns < MinReturns {
		f.Verdict = fmt.Sprintf("The symbols share %s, too few to find common factors.", page.Counted(f.Returns, "return"))
		return f
	}
	table := mat.NewDense(f.Returns, len(all), rows)
	for j := range all {
		column := mat.Col(nil, j, table)
		floats.Scale(1/stat.StdDev(column, nil), column)
		table.SetCol(j, column)
	}
	pca, err := features.FitPCA(rows, len(all), maxFactors)
	if err != nil {
		f.Verdict = "There are no common factors: " + err.Error() + "."
		return f
	}
	f.Shares, f.Loadings = pca.Shares, slices.Collect(slices.Chunk(pca.Loadings, len(all)))
	f.Verdict = fmt.Sprintf("One common factor carries %s of the variance of the %d symbols. If they were unrelated it would carry about %s.",
		page.Percent(f.Shares[0], 0), len(all), page.Percent(1/float64(len(all)), 0))
	return f
}

// commonReturns has a row, with each symbol's return, for each time at which all have one.
func commonReturns(all []exchange.Series) (rows []float64) {
	returns, times := make([][]float64, len(all)), make([][]exchange.Time, len(all))
	for j, series := range all {
		returns[j], times[j] = percentReturns(series)
	}
	for _, t := range times[0] {
		start := len(rows)
		for j := range all {
			at, found := slices.BinarySearch(times[j], t)
			if !found {
				rows = rows[:start]
				break
			}
			rows = append(rows, returns[j][at])
		}
	}
	return rows
}

func (f Factors) table() *page.Table {
	table, shares := page.NewTable(1, "loading"), []string{"share of variance"}
	for k, share := range f.Shares {
		table.Head, shares = append(table.Head, fmt.Sprint("PC", k+1)), append(shares, page.Percent(share, 1))
	}
	for j, symbol := range f.Symbols {
		row := []string{symbol}
		for _, loadings := range f.Loadings {
			row = append(row, page.Signed(loadings[j], 3))
		}
		table.Add(row...)
	}
	table.Add(shares...)
	return table
}
