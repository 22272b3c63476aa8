package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"gptui/exchange"
	"gptui/internal/page"
	"gptui/internal/research/stats"
	"gptui/journal/record"
	"gptui/risk/calibration"
)

// maxLossPeriods bounds the memory of Losses. Up to so many closes are compared one by one.
const maxLossPeriods = 1 << 17

// Losses sums a model's losses by period, across symbols since those move together. Whenever there
// would be too many periods, neighbours merge. The zero value is empty.
type Losses struct {
	sums      map[exchange.Time]loss // by time, halved so many times
	doublings int
}

type loss struct {
	count             int
	pinball, logScore float64
}

func (l loss) plus(m loss) loss {
	return loss{l.count + m.count, l.pinball + m.pinball, l.logScore + m.logScore}
}

// Add takes the losses of the live outcomes among the records. It is a sink that never fails.
func (l *Losses) Add(records ...record.Record) error {
	if l.sums == nil {
		l.sums = map[exchange.Time]loss{}
	}
	for _, rec := range records {
		if o, ok := rec.(record.Outcome); ok && o.Phase == record.PhaseLive {
			period := o.Time >> l.doublings
			l.sums[period] = l.sums[period].plus(loss{1, o.Model.Pinball, o.Model.LogScore})
		}
	}
	for len(l.sums) > maxLossPeriods {
		l.merge()
	}
	return nil
}

func (l *Losses) merge() {
	merged := make(map[exchange.Time]loss, len(l.sums))
	for period, sum := range l.sums {
		merged[period>>1] = merged[period>>1].plus(sum) // two terms at most, so their order does not matter
	}
	l.sums = merged
	l.doublings++
}

// Entrant is one model's run over the bars of a race.
type Entrant struct {
	Result Result
	Losses Losses
}

// Race compares models on the bars that all of them forecast.
type Race struct {
	Bars   int      `json:"bars"`
	Models []Placed `json:"models"` // the least pinball loss first
}

// Placed is a model's place in a race. Books and Calibration cover all of its own bars.
type Placed struct {
	Model      string       `json:"model"`
	PinballBps stats.Number `json:"pinball_bps"`
	LogScore   stats.Number `json:"log_score"`
	// The Diebold-Mariano tests are against the first model, and undefined for that one.
	PinballTest  stats.Comparison `json:"pinball_test"`
	LogScoreTest stats.Comparison `json:"log_score_test"`
	Calibration  Calibration      `json:"calibration"`
	Books        map[string]Book  `json:"books"`

	pinball, logLoss []float64 // by time
}

// RunRace makes runs of different models over the same bars. It returns the first one's
// report, with the race on top if there are several.
func RunRace(ctx context.Context, runs []Run, progress func(share float64)) (Result, error) {
	entrants := make([]Entrant, len(runs))
	if len(runs) > 1 {
		for i := range runs {
			runs[i].Sinks = append(runs[i].Sinks, entrants[i].Losses.Add)
		}
	}
	results, err := Backtest(ctx, runs, progress)
	if err != nil {
		return Result{}, err
	}
	r := results[0]
	if len(runs) > 1 {
		for i, result := range results {
			entrants[i].Result = result
		}
		r.Race = new(NewRace(entrants))
		r.Verdict = append([]string{r.Race.verdict() + " What follows is about " + r.Settings.Model.Name + " alone."}, r.Verdict...)
	}
	return r, nil
}

// NewRace ranks the entrants on the periods in which all of them made as many forecasts.
func NewRace(entrants []Entrant) Race {
	var race Race
	coarsest := slices.MaxFunc(entrants, func(a, b Entrant) int { return a.Losses.doublings - b.Losses.doublings }).Losses.doublings
	for i := range entrants {
		for entrants[i].Losses.doublings < coarsest {
			entrants[i].Losses.merge()
		}
	}
	var common []exchange.Time
	for period, first := range entrants[0].Losses.sums {
		if !slices.ContainsFunc(entrants, func(e Entrant) bool { return e.Losses.sums[period].count != first.count }) {
			common, race.Bars = append(common, period), race.Bars+first.count
		}
	}
	slices.Sort(common)
	for _, e := range entrants {
		p := Placed{Model: e.Result.Settings.Model.Name, Calibration: e.Result.live(), Books: e.Result.Books}
		for _, period := range common {
			p.pinball, p.logLoss = append(p.pinball, e.Losses.sums[period].pinball), append(p.logLoss, -e.Losses.sums[period].logScore)
		}
		p.PinballBps = 1e4 * stats.Ratio(floats.Sum(p.pinball), float64(race.Bars))
		p.LogScore = -stats.Ratio(floats.Sum(p.logLoss), float64(race.Bars))
		race.Models = append(race.Models, p)
	}
	slices.SortStableFunc(race.Models, func(a, b Placed) int { return cmp.Compare(a.PinballBps, b.PinballBps) })
	for i := range race.Models {
		p, best := &race.Models[i], race.Models[0]
		p.PinballTest, p.LogScoreTest = stats.Compare(p.pinball, best.pinball), stats.Compare(p.logLoss, best.logLoss)
	}
	return race
}

func (r Race) verdict() string {
	if r.Bars < calibration.MinBars {
		return fmt.Sprintf("The models have %s in common, too few to rank them.", page.Counted(r.Bars, "forecast bar"))
	}
	var level []string
	for _, p := range r.Models[1:] {
		if !p.PinballTest.Worse() {
			level = append(level, p.Model)
		}
	}
	lead := fmt.Sprintf("%s has the most accurate bands on the %s that all the models forecast", r.Models[0].Model, page.Counted(r.Bars, "bar"))
	if len(level) > 0 {
		return lead + ", but chance could explain its lead over " + page.Listed(level) + "."
	}
	return lead + ", by more than chance explains."
}

func (r Race) blocks(first Result) []page.Block {
	losses := page.NewTable(1, "model", "pinball", "over best", "DM", "p", "log score", "DM", "p")
	results := page.NewTable(1, "model", "1σ", "2σ", "3σ", "bands")
	books := slices.DeleteFunc(first.bookNames(), func(name string) bool {
		return !slices.ContainsFunc(r.Models, func(p Placed) bool { return p.Books[name].Trades > 0 })
	})
	for _, name := range books {
		results.Head = append(results.Head, name+" net")
	}
	for _, p := range r.Models {
		losses.Add(p.Model, page.Fixed(p.PinballBps, 4)+" bp", page.Fixed(p.PinballBps/r.Models[0].PinballBps, 4),
			page.Signed(p.PinballTest.Statistic, 2), page.PValue(p.PinballTest.P),
			page.Fixed(p.LogScore, 4), page.Signed(p.LogScoreTest.Statistic, 2), page.PValue(p.LogScoreTest.P))
		row := slices.Concat([]string{p.Model}, Shares(p.Calibration.Tally.Model.Share), []string{string(p.Calibration.Verdict)})
		for _, name := range books {
			row = append(row, first.signed(p.Books[name].Net))
		}
		results.Add(row...)
	}
	return []page.Block{losses, page.Note("Pinball is the mean error of the bands' edges, so less is better. DM is the Diebold-Mariano statistic against the first row: over 2, a model is worse than " +
		"that one by more than chance explains. Below are the shares outside each band, and the books."), results}
}
