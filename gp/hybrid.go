package gp

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"gptui/gp/internal/lstm"
	"gptui/gp/internal/simd"
	"gptui/gp/kernel"
	"gptui/gp/matrix"
)

// MinLSTMRows is the fewest rows that FitLSTM takes.
const MinLSTMRows = 50

// LSTMInputs names the inputs that the GP of an LSTM sees after those of the row: the network's forecast,
// and its error on the row before.
func LSTMInputs() []string { return []string{"lstm_forecast", "lstm_error"} }

// LSTM is a small recurrent network that forecasts a series, and a GP of its errors. See FitLSTM and NewHybrid.
type LSTM struct {
	// Errors is a sparse GP over a row's inputs and then LSTMInputs.
	Errors *Model
	net    lstm.Net
	shown  []float64 // 1 for each input that the network sees, 0 for a clock
}

// LSTMOptions steer FitLSTM. The zero value is a good start.
type LSTMOptions struct {
	FitOptions     // for the GP; its Seed serves the network too
	Steps      int // of Adam, at most. Zero means 600.
	Inducing   int // zero means 64
}

// FitLSTM trains an LSTM on the earlier 60% of the rows, which must be standardised and in time order. At each row it
// sees the inputs and the previous target; an input that always rises is a clock, and is kept from it. A sparse GP with
// a copy of k is then fitted to its errors on the later rows, up to 20,000 of them. The network never saw those, so
// the GP learns its real bias and uncertainty. The result describes the GP's search, but counts the steps of both.
func FitLSTM(ctx context.Context, k kernel.Kernel, x matrix.Dense, y []float64, o LSTMOptions) (*LSTM, FitResult, error) {
	if x.Rows < MinLSTMRows {
		return nil, FitResult{}, fmt.Errorf("gp: an LSTM needs at least %d rows, not %d", MinLSTMRows, x.Rows)
	}
	if err := blankModel(kernel.Constant()).check(x, y); err != nil {
		return nil, FitResult{}, err
	}
	l := &LSTM{shown: make([]float64, x.Cols)}
	for i := 1; i < x.Rows; i++ {
		for j, v := range x.Row(i) {
			if v <= x.At(i-1, j) {
				l.shown[j] = 1
			}
		}
	}
	sequence := matrix.New(firstUnseen(x.Rows), x.Cols+1)
	for i, previous := 0, 0.0; i < sequence.Rows; i++ {
		l.present(sequence.Row(i), x.Row(i), previous)
		previous = y[i]
	}
	net, steps, err := lstm.Train(ctx, sequence, y, cmp.Or(o.Steps, 600), o.Seed)
	if err != nil {
		return nil, FitResult{}, err
	}
	l.net = net
	_, inputs, errs := l.run(x, y)
	inducing := cmp.Or(o.Inducing, 64)
	if l.Errors, err = NewModel(k, inputs, errs); err != nil {
		return nil, FitResult{}, err
	}
	if err = l.Errors.ChooseInducing(inputs.Spaced(PoolPerInducing*inducing), inducing); err != nil {
		return nil, FitResult{}, err
	}
	result, err := l.Errors.FitSparse(ctx, inputs, errs, o.FitOptions)
	if err != nil {
		return nil, FitResult{}, err
	}
	result.Evaluations += steps
	return l, result, nil
}

// firstUnseen returns the first of so many rows that the network is not trained on.
func firstUnseen(rows int) int { return rows - min(rows*2/5, 20_000) }

// present sets dst to what the network sees of a row.
func (l *LSTM) present(dst, x []float64, previous float64) {
	for j, v := range x {
		dst[j] = v * l.shown[j]
	}
	dst[len(x)] = previous
}

// run takes the network through the rows, and returns the GP's inputs and targets for those that it was not trained on.
func (l *LSTM) run(x matrix.Dense, y []float64) (h *Hybrid, inputs matrix.Dense, errs []float64) {
	const settle = 1000 // rows that fill the network's memory
	h = &Hybrid{model: l, runner: l.net.Start(), presented: make([]float64, x.Cols+1)}
	first := firstUnseen(x.Rows)
	inputs = matrix.New(x.Rows-first, x.Cols+len(LSTMInputs()))
	for i := max(0, first-settle); i < x.Rows; i++ {
		h.advance(y[i], h.Forecast(x.Row(i)))
		if i >= first {
			copy(inputs.Row(i-first), h.inputs)
			errs = append(errs, h.lastError)
		}
	}
	return h, inputs, errs
}

// MarshalBinary saves the network and the GP. See RestoreLSTM.
func (l *LSTM) MarshalBinary() ([]byte, error) {
	e := newEncoder("lstm", l.Errors)
	e.matrix(matrix.RowVector(l.shown))
	e.floats(l.net.Weights...)
	return e.finish(), nil
}

// RestoreLSTM reads what LSTM.MarshalBinary wrote. k is as for RestoreModel.
func RestoreLSTM(k kernel.Kernel, data []byte) (*LSTM, error) {
	d, m := newDecoder("lstm", k, data)
	l := &LSTM{Errors: m, shown: d.matrix().Data}
	l.net = lstm.Net{Inputs: len(l.shown) + 1, Weights: make([]float64, lstm.Size(len(l.shown)+1))}
	d.floats(l.net.Weights)
	if err := d.finish(); err != nil {
		return nil, err
	}
	return l, nil
}

// Hybrid forecasts the next row of a series: an LSTM's forecast, which a GP corrects and gives a variance.
// The rows of a batch are alternatives for that one row, not a sequence.
type Hybrid struct {
	mu                    sync.Mutex // guards the runner and the last forecast
	model                 *LSTM
	runner                *lstm.Runner
	errors                *Sparse
	lastTarget, lastError float64
	presented, inputs     []float64 // to the network and to the GP, for the last Forecast
}

// NewHybrid stands at the end of the series that l was fitted to, or of a later stretch of it.
func NewHybrid(l *LSTM, x matrix.Dense, y []float64) (*Hybrid, error) {
	if x.Cols != len(l.shown) {
		return nil, fmt.Errorf("gp: the LSTM has %d inputs but the rows have %d", len(l.shown), x.Cols)
	}
	if err := blankModel(kernel.Constant()).checkRows(x, y); err != nil {
		return nil, err
	}
	h, inputs, errs := l.run(x, y)
	var err error
	if h.errors, err = NewSparse(l.Errors, inputs, errs); err != nil {
		return nil, err
	}
	return h, nil
}

// Forecast returns the network's own forecast for the next row, whose inputs are x. It panics if x is not as long as a row.
func (h *Hybrid) Forecast(x []float64) float64 {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.forecast(x)
}

// forecast also sets inputs.
func (h *Hybrid) forecast(x []float64) float64 {
	h.shape().row(x)
	h.model.present(h.presented, x, h.lastTarget)
	forecast := h.runner.Forecast(h.presented)
	h.inputs = append(append(h.inputs[:0], x...), forecast, h.lastError)
	return forecast
}

func (h *Hybrid) shape() *window { return &window{width: len(h.model.shown)} }

func (h *Hybrid) advance(y, forecast float64) {
	h.runner.Advance()
	h.lastTarget, h.lastError = y, y-forecast
}

// Predict returns the distribution of the next row's target. It panics if x is not as long as a row.
func (h *Hybrid) Predict(x []float64) Prediction {
	h.mu.Lock()
	defer h.mu.Unlock()
	forecast := h.forecast(x)
	p := h.errors.Predict(h.inputs)
	p.Mean += forecast
	return p
}

// PredictBatch returns the distribution of the next row's target for each row of inputs that it might have.
func (h *Hybrid) PredictBatch(x matrix.Reader) []Prediction { return predictEach(h, x) }

// Joint returns the distributions of PredictBatch together.
func (h *Hybrid) Joint(x matrix.Reader) Joint {
	h.mu.Lock()
	defer h.mu.Unlock()
	rows := matrix.From(x)
	forecasts, inputs := make([]float64, rows.Rows), matrix.New(rows.Rows, h.errors.width)
	for i := range forecasts {
		forecasts[i] = h.forecast(rows.Row(i))
		copy(inputs.Row(i), h.inputs)
	}
	joint := h.errors.Joint(inputs)
	simd.Axpy(joint.Mean, 1, forecasts)
	return joint
}

// Add takes in the next row: the network's memory moves on, and the GP learns its error. On an error nothing changes.
func (h *Hybrid) Add(x []float64, y float64) error {
	if err := h.shape().admit(x, y); err != nil {
		return err
	}
	forecast := h.Forecast(x)
	if err := h.errors.Add(h.inputs, y-forecast); err != nil {
		return err
	}
	h.advance(y, forecast)
	return nil
}

// DropOldest makes the GP forget its oldest error.
func (h *Hybrid) DropOldest() error { return h.errors.DropOldest() }
