package forecast

import (
	"gptui/exchange"
	"gptui/features"
	"gptui/internal/forecast/archive"
	"gptui/journal/record"
)

// sharedRevision rises when a change to what all models share, such as Stream, would give
// other forecasts or another saved state from the same bars and settings.
const sharedRevision = 2

// Revision identifies the arithmetic of the named model. It is 0 for an unknown one.
func Revision(name string) int {
	m, err := modelOf(record.Model{Name: name})
	if err != nil {
		return 0
	}
	return sharedRevision + m.changes
}

// forecaster is one model of the next return. Stream gives it a shape, corrects it and scores it.
type forecaster interface {
	// step takes in a closed bar and predicts the return after it, or reports that it is not ready.
	step(m features.Move) (p prediction, ready bool, err error)
	// refit returns nil if there is nothing to fit, or too little to fit it on.
	refit() Refit
	inputNames() []string
	persist(a *archive.Archive)
}

// prediction is what a model says of the next return. Fields are as in Forecast.
type prediction struct {
	// The bands are centred on median, and the mean lies skew above it.
	median, skew float64
	// scale is close to the standard deviation; the learned shape makes up the difference.
	scale                          float64
	meanError, scaleError, novelty float64
	inputs                         []float64 // valid until the next step
}

// model is an entry in the table of models.
type model struct {
	// own holds the name and the model's defaults. A setting left zero does not apply to it.
	own record.Model
	// changes rises as sharedRevision does, for a change to this model alone.
	changes int
	// The largest window and inducing settings with which it keeps up.
	maxWindow, maxInducing int
	// normal marks a model whose own normal distribution is shown, with no shape or correction.
	normal bool
	build  func(record.Model, exchange.Interval) (forecaster, error)
}

var models = []model{
	svgpModel,
	exactModel,
	skiModel,
	deepModel,
	enkfModel,
	lstmModel,
	textbookModel,
	garchModel,
	arimaModel,
	ewmaModel,
}

// Models lists the names that Settings.Name may take.
func Models() []string {
	var names []string
	for _, m := range models {
		names = append(names, m.own.Name)
	}
	return names
}
