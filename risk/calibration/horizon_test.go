package calibration

import (
	"encoding/json"
	"reflect"
	"testing"
)

// sound is the coverage of so many outcomes of calibrated bands.
func sound(count int) Coverage {
	return Coverage{count, [3]int{count * 317 / 1000, count * 455 / 10_000, count * 27 / 10_000}}
}

func TestVerdictCoversEveryHorizon(t *testing.T) {
	leftOften := Coverage{3000, [3]int{1350, 480, 30}}
	for name, c := range map[string]struct {
		tally   Tally
		verdict Verdict
		bars    int
	}{
		"the next bar alone":       {Tally{Model: sound(3000)}, Good, 1},
		"all sound":                {Tally{Model: sound(3000), Ahead: [2]Coverage{sound(3000), sound(3000)}}, Good, 60},
		"60 bars left 16%":         {Tally{Model: sound(3000), Ahead: [2]Coverage{sound(3000), leftOften}}, TooNarrow, 60},
		"too few hours to tell":    {Tally{Model: sound(600), Ahead: [2]Coverage{sound(600), {600, [3]int{270, 96, 6}}}}, Good, 15},
		"a day left 16%":           {Tally{Model: sound(9000), Paths: [MaxRungs]PathTally{5: {Bars: 1440, Ends: leftOften}}}, TooNarrow, 1440},
		"narrow comes before wide": {Tally{Model: Coverage{Count: 3000}, Ahead: [2]Coverage{1: leftOften}}, TooNarrow, 60},
		"overlap is not evidence":  {Tally{Model: sound(3000), Ahead: [2]Coverage{1: {3000, [3]int{1050, 210, 8}}}}, Good, 60},
	} {
		if verdict, bars := c.tally.Judge(); verdict != c.verdict || bars != c.bars {
			t.Errorf("%s: %q at %d bars", name, verdict, bars)
		}
	}
}

func TestPathsAreTallied(t *testing.T) {
	marks := []PathMark{
		{Bars: 1440, Rung: 5, Outside: 2, Lows: 3, StopPercent: 34, StopFirst: true},
		{Bars: 1440, Rung: 5, Highs: 1, StopPercent: 36},
	}
	if got, err := DecodePathMarks(EncodePathMarks(marks)); err != nil || !reflect.DeepEqual(got, marks) {
		t.Errorf("the marks came back as %+v, %v", got, err)
	}
	if _, err := DecodePathMarks(EncodePathMarks(marks)[:11]); err == nil {
		t.Error("half a mark was accepted")
	}
	var tally, read Tally
	tally.Add(Score{Paths: marks, AcrossClosure: true})
	want := Horizon{Bars: 1440, Ends: Coverage{2, [3]int{1, 1}}, Independent: 0.5, HasPaths: true, Touched: [3]float64{0.5, 0.25, 0.25}}
	if race := tally.Races[3]; !reflect.DeepEqual(tally.Horizons(), []Horizon{want}) || race.Forecast() != 0.35 || race.Observed() != 0.5 || tally.Closure.Count != 1 {
		t.Errorf("got %+v and %+v", tally.Horizons(), race)
	}
	if data, _ := json.Marshal(tally); json.Unmarshal(data, &read) != nil || read != tally || tally.Plus(tally).Minus(tally) != tally || tally.Minus(tally) != (Tally{}) {
		t.Errorf("the tally came back as %+v", read)
	}
}

func TestOneLargeMoveDoesNotFailAHorizon(t *testing.T) {
	var health PathHealth
	for marks := 1; marks <= 18; marks++ {
		health.Add(PathMark{Bars: 60, Outside: 3})
		if marks <= 12 && health.Failed() || marks == 18 && !health.Failed() {
			t.Errorf("after %d marks, six to a horizon, the evidence is %v", marks, health.Evidence)
		}
	}
}
