package forecast

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"gptui/exchange"
	"gptui/exchange/sim"
	"gptui/internal/calibration"
)

func TestEWMAIsCalibratedAndRestores(t *testing.T) {
	series, _ := sim.Process{Seed: 1}.Series("BTCUSDT", 0, 6000)
	settings := Settings{Name: "ewma", RefitLag: 20}
	s, _ := New(settings, exchange.Minute)
	twin, _ := New(settings, exchange.Minute)
	var tally calibration.Tally
	for i, bar := range series.Bars {
		if i == 5900 {
			state, _ := s.MarshalBinary()
			if err := twin.UnmarshalBinary(state); err != nil {
				t.Fatal(err)
			}
		}
		r, err := s.Step(bar)
		if err != nil {
			t.Fatal(err)
		}
		if r.Score != nil {
			tally.Add(*r.Score)
		}
		if i >= 5900 {
			if again, _ := twin.Step(bar); !cmp.Equal(r, again) {
				t.Fatal(cmp.Diff(r, again))
			}
		}
	}
	t.Logf("%+v", tally)
	if tally.Verdict() != calibration.Good {
		t.Error(tally.Verdict())
	}
}
