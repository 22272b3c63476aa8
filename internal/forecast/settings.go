package forecast

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gptui/exchange"
	"gptui/journal/record"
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

// Defaults returns the settings of the default model.
func Defaults() record.Model { return record.Model{Name: "svgp", RefitLag: 20} }

// Resolve fills in the model's own defaults and checks every limit. An error names the config key.
func Resolve(s record.Model) (record.Model, error) {
	m, err := modelOf(s)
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

// WithoutDefaults takes the model's own defaults out of resolved settings, as a journal or
// `gptui config` has them, so that another model would get its own. Settings that leave anything
// to the model were written by hand, and all that they say stays.
func WithoutDefaults(s record.Model) record.Model {
	if resolved, err := Resolve(s); err != nil || resolved != s {
		return s
	}
	m, _ := modelOf(s)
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

func modelOf(s record.Model) (model, error) {
	at := slices.Index(Models(), s.Name)
	if at < 0 {
		return model{}, fmt.Errorf("model.name is %q: use one of %s", s.Name, strings.Join(Models(), ", "))
	}
	return models[at], nil
}
