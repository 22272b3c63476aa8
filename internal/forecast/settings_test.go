package forecast

import (
	"strings"
	"testing"

	"gptui/journal/record"
)

func TestResolveFillsTheModelsOwnSettingsOnce(t *testing.T) {
	for _, name := range Models() {
		s := Defaults()
		s.Name = name
		resolved, err := Resolve(s)
		if err != nil || resolved.Window == 0 || resolved.RefitEvery == 0 {
			t.Errorf("%+v, %v", resolved, err)
		}
		if again, err := Resolve(resolved); again != resolved || err != nil {
			t.Errorf("resolving %+v again gave %+v, %v", resolved, again, err)
		}
	}
	if _, err := Resolve(record.Model{Name: "svgp", PCA: 5, RefitLag: 1}); err != nil {
		t.Errorf("the default kernel does not suit components: %v", err)
	}
}

func TestResolveNamesTheKey(t *testing.T) {
	for want, spoil := range map[string]func(*record.Model){
		`model.name is "svpg": use one of svgp`: func(s *record.Model) { s.Name = "svpg" },
		"model.window is 10:":                   func(s *record.Model) { s.Window = 10 },
		"with model textbook use 250 to 2000":   func(s *record.Model) { s.Name, s.Window = "textbook", 8000 },
		"model.inducing is -1:":                 func(s *record.Model) { s.Inducing = -1 },
		"model.inducing is 513:":                func(s *record.Model) { s.Inducing = 513 },
		"model.pca is 21:":                      func(s *record.Model) { s.PCA = 21 },
		"model.refit_every is 501:":             func(s *record.Model) { s.RefitEvery = 501 },
		"model.refit_lag is 0:":                 func(s *record.Model) { s.RefitLag = 0 },
		"model.refit_lag is 41:":                func(s *record.Model) { s.RefitLag = 41 },
		"model.refit_lag is 20:":                func(s *record.Model) { s.RefitEvery = 20 },
		"model.kernel: ":                        func(s *record.Model) { s.Kernel = "matern33" },
		`there are "pc1", "pc2"`:                func(s *record.Model) { s.Kernel, s.PCA = "rbf(level)", 2 },
	} {
		s := Defaults()
		spoil(&s)
		if _, err := Resolve(s); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
