package exchange

import "testing"

func TestUnitsChange(t *testing.T) {
	flat := func(days int, price float64) Bar {
		return Bar{OpenTime: Day.Span(days), Open: price, High: price, Low: price, Close: price}
	}
	for name, c := range map[string]struct {
		before, after Bar
		want          float64 // 1 if the jump is the market's
	}{
		"2 for 1":                 {flat(0, 200), flat(1, 100), 2},
		"3 for 2":                 {flat(0, 90), flat(3, 60.5), 1.5},
		"4 for 1 on a good night": {flat(0, 400), flat(1, 106), 4},
		"1 for 10":                {flat(0, 0.31), flat(1, 2.8), 0.1},
		"1 for 1000 after a halt": {flat(0, 0.00021), flat(4, 0.17), 0.001},
		"a million for 1":         {flat(0, 1.3e6), flat(400, 1.1), 1e6},
		"a bad night":             {flat(0, 100), flat(1, 71), 1},
		"a worse night":           {flat(0, 100), flat(1, 54), 1},
		"a failed trial":          {flat(0, 100), flat(1, 29), 1},
		"a takeover bid":          {flat(0, 40), flat(1, 60), 1},
		"a year apart":            {flat(0, 7000), flat(365, 28000), 1},
		"one tick":                {flat(0, 1e-8), flat(1, 2e-8), 1},
		"one tick down":           {flat(0, 0.0003), flat(1, 0.0002), 1},
		"a stray first trade":     {flat(0, 300), Bar{Open: 150, High: 305, Low: 150, Close: 301}, 1},
		"a crash within the bar":  {flat(0, 80), Bar{Open: 79, High: 79, Low: 0.07, Close: 0.08}, 1},
	} {
		if got, likely := UnitsChange(c.before, c.after); got != c.want || likely != (c.want != 1) {
			t.Errorf("%s: got %v, %v, want %v", name, got, likely, c.want)
		}
	}
}
