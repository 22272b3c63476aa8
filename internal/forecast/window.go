package forecast

import (
	"errors"

	"gptui/internal/forecast/archive"
)

const (
	// minFitRows is the fewest rows that anything is fitted to.
	minFitRows = 100
	// maxRowsSinceFit is how many rows a window keeps beyond its capacity.
	maxRowsSinceFit = 4 * MaxRefitEvery
)

// window holds the rows that the fit in force was made on, then all those that came later,
// which is enough to make its posterior again. Rows never change, so copies share them.
type window struct {
	width, capacity int
	values          []float32
	fitted          int64 // how many rows the fit was made on
	dropped         int64 // how many came before the first
}

func (w window) rows() int { return len(w.values) / w.width }

func (w window) row(i int) []float32 { return w.values[i*w.width:][:w.width] }

func (w *window) push(row ...float64) {
	for _, x := range row {
		w.values = append(w.values, float32(x))
	}
}

// overgrown reports that fits have failed for so long that old rows must go without one.
func (w window) overgrown() bool { return w.rows() > w.capacity+maxRowsSinceFit }

// latest returns the rows for a new fit.
func (w window) latest() window {
	old := max(0, w.rows()-w.capacity)
	w.values, w.dropped = w.values[old*w.width:len(w.values):len(w.values)], w.dropped+int64(old)
	w.fitted = int64(w.rows())
	return w
}

// caughtUp returns w, a result of latest, with the rows that now has gained since.
func (w window) caughtUp(now window) (window, error) {
	from := w.dropped + w.fitted - now.dropped
	if from < 0 {
		return w, errors.New("the fit is older than the window")
	}
	w.values = append(w.values, now.values[int(from)*w.width:]...)
	return w, nil
}

func (w *window) persist(a *archive.Archive) {
	archive.List(a, &w.values)
	a.Values(&w.fitted, &w.dropped)
	a.Require(len(w.values)%w.width == 0 && w.fitted >= 0 && w.fitted <= int64(w.rows()))
}
