package gp

import (
	"errors"
	"fmt"

	"gptui/gp/matrix"
)

var errEmpty = errors.New("gp: there is no row to drop")

// window is a queue of rows that stays in one piece and stops allocating once its length is steady.
type window struct {
	width int
	x, y  []float64
	first int // rows before it have been dropped
}

// slackDivisor sets how many dropped rows may wait to be cleared out: the window's length over this.
const slackDivisor = 8

// newWindow copies the rows, and leaves room for them to slide.
func newWindow(x matrix.Dense, y []float64) window {
	room := x.Rows + x.Rows/slackDivisor + 2
	w := window{width: x.Cols, x: make([]float64, x.Rows*x.Cols, room*x.Cols), y: append(make([]float64, 0, room), y...)}
	w.inputs().Copy(x)
	return w
}

// Len returns the number of rows that the posterior is conditioned on.
func (w *window) Len() int { return len(w.y) - w.first }

func (w *window) inputs() matrix.Dense { return matrix.Of(w.Len(), w.width, w.x[w.first*w.width:]) }
func (w *window) targets() []float64   { return w.y[w.first:] }

func (w *window) push(x []float64, y float64) {
	if w.first > w.Len()/slackDivisor {
		w.x = w.x[:copy(w.x, w.x[w.first*w.width:])]
		w.y = w.y[:copy(w.y, w.y[w.first:])]
		w.first = 0
	}
	w.x, w.y = append(w.x, x...), append(w.y, y)
}

// admit refuses a row that cannot join the window.
func (w *window) admit(x []float64, y float64) error {
	if len(x) != w.width {
		return fmt.Errorf("gp: the row has %d inputs, not %d", len(x), w.width)
	}
	if !finite(x) || !finite([]float64{y}) {
		return errors.New("gp: the row holds a value that is missing, infinite or too large to square")
	}
	return nil
}

// row views x as a matrix. It panics if x is not as long as a row.
func (w *window) row(x []float64) matrix.Dense {
	mustHaveWidth(len(x), w.width)
	return matrix.RowVector(x)
}
