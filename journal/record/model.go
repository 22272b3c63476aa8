package record

// Model chooses and sizes a model. It is the [model] table of the config.
type Model struct {
	Name       string `toml:"name" json:"name"`
	Kernel     string `toml:"kernel" json:"kernel"`           // empty: the model's own
	Window     int    `toml:"window" json:"window"`           // bars; 0: the model's own
	Inducing   int    `toml:"inducing" json:"inducing"`       // 0: the model's own
	Anchored   bool   `toml:"anchored" json:"anchored"`       // let the window grow to the model's largest
	PCA        int    `toml:"pca" json:"pca"`                 // components; 0: inputs as they are
	RefitEvery int    `toml:"refit_every" json:"refit_every"` // bars; 0: the model's own
	RefitLag   int    `toml:"refit_lag" json:"refit_lag"`     // bars
}

// FitResult is the result of a search. Every number is finite.
type FitResult struct {
	Parameters  []byte // in the model's own encoding
	Evaluations int
	Parts       []FitPart
}

// FitPart describes one fitted component, such as the scale GP, for people to read.
type FitPart struct {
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
