package forecast

import (
	"math"

	"gptui/exchange"
	"gptui/features"
	"gptui/internal/forecast/archive"
	"gptui/journal/record"
)

var textbookModel = model{
	own:       record.Model{Name: "textbook", Kernel: "matern32 + periodic(time, period=24h) * rbf(time)", Window: 500, RefitEvery: 50},
	maxWindow: 2000,
	normal:    true,
	build: func(s record.Model, interval exchange.Interval) (forecaster, error) {
		t := task{name: "return", inputs: append(features.TextbookNames(), "time"), method: exact{parsed(s.Kernel)}, clock: interval}
		l := newLearner(t, s)
		return &textbook{learner: l, interval: interval}, l.checkKernel(s.Kernel)
	},
}

// textbook is the usual recipe: an exact GP with zero mean and constant noise on the next return.
type textbook struct {
	interval exchange.Interval
	inputs   features.Textbook
	learner  *learner
	state    struct {
		Start exchange.Time
		Bars  int64
	}
}

func (t *textbook) step(m features.Move) (prediction, bool, error) {
	var err error
	t.state.Bars++
	if t.state.Bars == 1 {
		t.state.Start = m.OpenTime
	}
	if m.Follows && t.state.Bars > features.TextbookBars {
		err = t.learner.learn(m.Return)
	}
	row := append(t.inputs.Next(m), float64(m.OpenTime-t.state.Start)/float64(t.interval.Span(1)))
	p := t.learner.predict(row)
	return prediction{median: p.Mean, scale: math.Sqrt(p.Noisy), meanError: math.Sqrt(p.Latent), novelty: latentShare(p), inputs: row},
		t.learner.fit != nil, err
}

func (t *textbook) refit() Refit         { return refitLearners(t.learner) }
func (t *textbook) inputNames() []string { return t.learner.inputs }

func (t *textbook) persist(a *archive.Archive) {
	a.Values(&t.state)
	a.Object(&t.inputs)
	t.learner.persist(a)
}
