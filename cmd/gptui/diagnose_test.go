package main

import "testing"

func TestDiagnoseHasTheKeysThatScriptsRead(t *testing.T) {
	got := decoded[struct {
		ADF       struct{ Statistic, Lags *float64 }
		ACF, PACF []float64
		LjungBox  struct{ Lags, Q float64 } `json:"ljung_box"`
		GARCH     struct{ Omega, Alpha, Beta float64 }
	}](t, "diagnose", marketFile(t, "BTCUSDT", 3000), "--lags", "7")
	if *got.ADF.Statistic > -5 || got.ADF.Lags == nil || len(got.ACF) != 7 || got.PACF[0] != got.ACF[0] ||
		got.LjungBox.Lags != 7 || got.LjungBox.Q <= 0 || got.GARCH.Omega*got.GARCH.Alpha*got.GARCH.Beta <= 0 {
		t.Errorf("got %+v", got)
	}
}
