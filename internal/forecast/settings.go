package forecast

// Settings chooses and sizes a model. It is the [model] table of the config.
type Settings struct {
	Name       string `toml:"name" json:"name"`
	Kernel     string `toml:"kernel" json:"kernel"`           // empty: the model's own
	Window     int    `toml:"window" json:"window"`           // bars; 0: the model's own
	Inducing   int    `toml:"inducing" json:"inducing"`       // 0: the model's own
	Anchored   bool   `toml:"anchored" json:"anchored"`       // keep old bars instead of rolling
	PCA        int    `toml:"pca" json:"pca"`                 // components; 0: inputs as they are
	RefitEvery int    `toml:"refit_every" json:"refit_every"` // bars; 0: the model's own
	RefitLag   int    `toml:"refit_lag" json:"refit_lag"`     // bars
}

// Defaults returns the settings of the default model.
func Defaults() Settings { return Settings{Name: "svgp", RefitLag: 20} }
