package study

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"gptui/gp/kernel"
	"gptui/internal/page"
	"gptui/internal/research/stats"
)

const (
	plantedInputs        = 3
	relevanceInducing    = 64
	relevanceEvaluations = 100
	// relevanceWindows is the fewest in which an input can beat the noise more often than chance explains.
	relevanceWindows = 4
	keptLevel        = 0.01
)

// Relevance says which inputs ARD keeps.
type Relevance struct {
	Answer
	Rows      int     `json:"rows"` // in a window
	Size      Ranking `json:"size"`
	Direction Ranking `json:"direction"`
}

// Ranking orders the inputs of one target by their mean rank over the windows.
type Ranking struct {
	Windows     int      `json:"windows"`
	Concordance float64  `json:"concordance"` // Kendall's W
	Inputs      []Ranked `json:"inputs"`
	Constant    []string `json:"constant"` // inputs that the bars do not supply
}

// Ranked is how one input fared.
type Ranked struct {
	Name      string  `json:"name"`
	Planted   bool    `json:"planted"`
	Share     float64 `json:"share"` // of the sum of inverse length scales
	MeanRank  float64 `json:"mean_rank"`
	BestRank  float64 `json:"best_rank"`
	WorstRank float64 `json:"worst_rank"`
	// OverNoise counts the windows in which it beat every planted input, and Kept is
	// true if that is more than chance explains.
	OverNoise int  `json:"over_noise"`
	Kept      bool `json:"kept"`
}

// Relevance fits a fresh sparse GP with an ARD Matérn-3/2 kernel to each window of n rows,
// with inputs of pure noise planted among the real ones.
func (s Study) Relevance(ctx context.Context, n int) (Relevance, error) {
	live, err := s.stage(0, rowsShare).rowsOfModel(ctx)
	if err != nil {
		return Relevance{}, err
	}
	var sizes, directions []rows
	for _, l := range live {
		sizes, directions = append(sizes, l.size.withNoise()), append(directions, l.direction.withNoise())
	}
	sizes, sizeErr := windows(sizes, n, relevanceWindows, math.MaxInt)
	directions, err = windows(directions, n, relevanceWindows, math.MaxInt)
	if err := cmp.Or(sizeErr, err); err != nil {
		return Relevance{}, err
	}
	shares, err := each(ctx, s.stage(rowsShare, 1), slices.Concat(sizes, directions), relevanceShares)
	if err != nil {
		return Relevance{}, err
	}
	r := Relevance{Rows: n, Size: rank(sizes[0].names, shares[:len(sizes)]), Direction: rank(directions[0].names, shares[len(sizes):])}
	r.Answer = s.answer(r.Size.verdict("size"), r.Direction.verdict("direction"))
	return r, nil
}

// withNoise returns the rows with the planted inputs last.
func (r rows) withNoise() rows {
	wider, random := rows{names: slices.Clone(r.names)}, rand.New(rand.NewPCG(1, uint64(len(r.y))))
	for k := range plantedInputs {
		wider.names = append(wider.names, fmt.Sprint("noise_", k+1))
	}
	var row []float64
	for i, y := range r.y {
		row = append(row[:0], r.x.Row(i)...)
		for range plantedInputs {
			row = append(row, random.NormFloat64())
		}
		wider.add(row, y)
	}
	return wider
}

// relevanceShares returns the share of each input that varies in the window.
func relevanceShares(ctx context.Context, window rows) (map[string]float64, error) {
	r, err := window.standardised(len(window.y))
	if err != nil {
		return nil, err
	}
	fitted, _, err := r.fit(ctx, "matern32", relevanceInducing, relevanceEvaluations)
	if err != nil {
		return nil, err
	}
	relevance, shares := kernel.Relevance(fitted.Model().Kernel, len(r.names)), map[string]float64{}
	for i, name := range r.names {
		shares[name] = relevance[i] / floats.Sum(relevance)
	}
	return shares, nil
}

// rank sums up the windows' shares. The planted inputs are the last of names.
func rank(names []string, windows []map[string]float64) Ranking {
	r := Ranking{Windows: len(windows), Constant: []string{}}
	for i, name := range names {
		if slices.ContainsFunc(windows, func(shares map[string]float64) bool { return shares[name] > 0 }) {
			r.Inputs = append(r.Inputs, Ranked{Name: name, Planted: i >= len(names)-plantedInputs, BestRank: math.Inf(1)})
		} else {
			r.Constant = append(r.Constant, name)
		}
	}
	var rankings [][]float64
	count := float64(len(windows))
	for _, byName := range windows {
		shares := make([]float64, len(r.Inputs))
		for i, input := range r.Inputs {
			shares[i] = byName[input.Name]
		}
		ranks, noise := stats.Ranks(shares), floats.Max(shares[len(shares)-plantedInputs:])
		for i := range r.Inputs {
			in := &r.Inputs[i]
			in.Share, in.MeanRank = in.Share+shares[i]/count, in.MeanRank+ranks[i]/count
			in.BestRank, in.WorstRank = min(in.BestRank, ranks[i]), max(in.WorstRank, ranks[i])
			if shares[i] > noise {
				in.OverNoise++
			}
			in.Kept = distuv.Binomial{N: count, P: 1.0 / (plantedInputs + 1)}.Survival(float64(in.OverNoise-1)) < keptLevel
		}
		rankings = append(rankings, ranks)
	}
	r.Concordance = stats.Concordance(rankings)
	slices.SortStableFunc(r.Inputs, func(a, b Ranked) int { return cmp.Compare(a.MeanRank, b.MeanRank) })
	return r
}

func (r Ranking) verdict(target string) string {
	var kept, places []string
	for place, input := range r.Inputs {
		if input.Kept {
			kept = append(kept, input.Name)
		}
		if input.Planted {
			places = append(places, fmt.Sprint(place+1))
		}
	}
	stability := "changes from window to window"
	if r.Concordance >= 0.7 {
		stability = "is stable"
	} else if r.Concordance >= 0.4 {
		stability = "is partly stable"
	}
	return fmt.Sprintf("For the %s of the next move, ARD keeps %s. The ranking %s (Kendall's W %.2f over %d windows), and the planted noise takes places %s of %d.",
		target, cmp.Or(page.Listed(kept), "no input over noise"), stability, r.Concordance, r.Windows, page.Listed(places), len(r.Inputs))
}

// Page lays the result out for people.
func (r Relevance) Page() page.Page {
	p := r.page("Which inputs does ARD keep?")
	p.Add("Size of the next move", r.Size.blocks()...)
	p.Add("Direction of the next move", r.Direction.blocks()...)
	p.Add("Method", page.Notef("A fresh sparse GP with a Matérn-3/2 kernel is fitted to each window of %s rows. Share is an input's part of the sum of "+
		"inverse length scales. It is kept if it beats all %d planted inputs in more windows than chance explains (p < %g). Kendall's W is 1 if "+
		"every window gives the same ranking.", page.Count(r.Rows), plantedInputs, keptLevel))
	return p
}

func (r Ranking) blocks() []page.Block {
	table := page.NewTable(1, "input", "share", "mean rank", "best", "worst", "beat the noise", "")
	for _, in := range r.Inputs {
		beat, remark := fmt.Sprintf("%d of %d", in.OverNoise, r.Windows), ""
		if in.Planted {
			beat, remark = "", "planted"
		} else if in.Kept {
			remark = "kept"
		}
		table.Add(in.Name, page.Percent(in.Share, 1), page.Fixed(in.MeanRank, 1), page.Fixed(in.BestRank, 0), page.Fixed(in.WorstRank, 0), beat, remark)
	}
	if len(r.Constant) == 0 {
		return []page.Block{table}
	}
	return []page.Block{table, page.Note("Constant in these bars, so left out: " + strings.Join(r.Constant, ", ") + ".")}
}
