package forecast

import "context"

// Refit is one refit of a model, holding its own copy of the window.
type Refit interface {
	// Search finds the parameters and builds their posterior. It may run on another
	// goroutine while the model goes on, and gives the same result on any number of cores.
	Search(ctx context.Context) (Fit, error)
	// Install puts the parameters in force, caught up on the bars since the copy. It runs
	// on the model's goroutine. Without a Search, as when a journal is replayed, it builds
	// the same posterior itself. On error the model is unchanged.
	Install(parameters []byte) error
}

// Fit is the result of a search. Every number is finite.
type Fit struct {
	Parameters  []byte // in the model's own encoding
	Evaluations int
	Parts       []Part
}

// Part describes one fitted component, such as the scale GP, for people to read.
type Part struct {
	Name            string  `json:"name"`
	Rows            int     `json:"rows"`
	Hyperparameters []Named `json:"hyperparameters"`
	Relevance       []Named `json:"relevance"` // by input; the shares sum to 1
}

// Named is a labelled number.
type Named struct {
	Name  string  `json:"name"`
	Value float64 `json:"value"`
}
