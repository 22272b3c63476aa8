package forecast

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gptui/exchange"
)

// Limits on the settings. Some models allow a smaller window than MaxWindow.
const (
	MinWindow     = 250
	MaxWindow     = 50_000
	MinInducing   = 4
	MaxRefitEvery = 500
	MaxRefitLag   = 40
	MaxPCA        = 20
)

// Settings chooses and sizes a model. It is the [model] table of the config.
type Settings struct {
	Name       string `toml:"name" json:"name"`
	Kernel     string `toml:"kernel" json:"kernel"`           // empty: the model's own
	Window     int    `toml:"window" json:"window"`           // bars; 0: the model's own
	Inducing   int    `toml:"inducing" json:"inducing"`       // 0: the model's own
	Anchored   bool   `toml:"anchored" json:"anchored"`       // let the window grow to the model's largest
	PCA        int    `toml:"pca" json:"pca"`                 // components; 0: inputs as they are
	RefitEvery int    `toml:"refit_every" json:"refit_every"` // bars; 0: the model's own
	RefitLag   int    `toml:"refit_lag" json:"refit_lag"`     // bars
}

// Defaults returns the settings of the default model.
func Defaults() Settings { return Settings{Name: "svgp", RefitLag: 20} }

// Resolve fills in the model's own defaults and checks every limit. An error names the config key.
func (s Settings) Resolve() (Settings, error) {
	m, err := s.model()
	if err != nil {
		return s, err
	}
	s.Kernel = cmp.Or(s.Kernel, m.own.Kernel)
	s.Window = cmp.Or(s.Window, m.own.Window)
	s.Inducing = cmp.Or(s.Inducing, m.own.Inducing)
	s.RefitEvery = cmp.Or(s.RefitEvery, m.own.RefitEvery)
	if m.own.Inducing == 0 {
		s.Inducing = 0
	}
	if m.own.Kernel == "" {
		s.Kernel, s.PCA = "", 0
	}
	within := func(key string, value, least, most int) error {
		if value < least || value > most {
			return fmt.Errorf("model.%s is %d: with model %s use %d to %d", key, value, s.Name, least, most)
		}
		return nil
	}
	err = cmp.Or(
		within("window", s.Window, MinWindow, m.maxWindow),
		within("inducing", s.Inducing, min(MinInducing, m.maxInducing), m.maxInducing),
		within("pca", s.PCA, 0, MaxPCA),
		within("refit_every", s.RefitEvery, 2, MaxRefitEvery),
		within("refit_lag", s.RefitLag, 1, min(MaxRefitLag, s.RefitEvery-1)),
	)
	if err != nil {
		return s, err
	}
	// Only the kernel is left that could keep a model from being built.
	if _, err := m.build(s, exchange.Minute); err != nil {
		return s, fmt.Errorf("model.kernel: %s", strings.TrimPrefix(err.Error(), "kernel: "))
	}
	return s, nil
}

// Chosen takes the model's own defaults out again, so that another model would get its own.
func (s Settings) Chosen() Settings {
	m, _ := s.model() // an unknown model has none
	unset(&s.Kernel, m.own.Kernel)
	unset(&s.Window, m.own.Window)
	unset(&s.Inducing, m.own.Inducing)
	unset(&s.RefitEvery, m.own.RefitEvery)
	return s
}

func unset[T comparable](value *T, standard T) {
	if *value == standard {
		*value = *new(T)
	}
}

func (s Settings) model() (model, error) {
	at := slices.Index(Models(), s.Name)
	if at < 0 {
		return model{}, fmt.Errorf("model.name is %q: use one of %s", s.Name, strings.Join(Models(), ", "))
	}
	return models[at], nil
}
