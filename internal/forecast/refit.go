package forecast

import (
	"context"

	"gptui/journal/record"
)

// Refit is one refit of a model, holding its own copy of the window.
type Refit interface {
	// Search finds the parameters and builds their posterior. It may run on another
	// goroutine while the model goes on, and gives the same result on any number of cores.
	Search(ctx context.Context) (record.FitResult, error)
	// Install puts the parameters in force, caught up on the bars since the copy. It runs
	// on the model's goroutine. Without a Search, as when a journal is replayed, it builds
	// the same posterior itself. On error the model is unchanged.
	Install(parameters []byte) error
}
