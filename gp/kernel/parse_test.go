package kernel

import (
	"math"
	"strings"
	"testing"
	"unicode"

	"gptui/gp/matrix"
)

var testInputs = []Input{
	{Name: "ret", Scale: 4},
	{Name: "log volume"},
	{Name: "time", Scale: 7200, NamedOnly: true},
	{Name: "date", Scale: 2, Seconds: 86400, NamedOnly: true},
}

var goodExpressions = map[string]string{
	"matern32": "matern32[0 1]",
	"matern32 + periodic(time, period=24h) * rbf(time)": "(matern32[0 1] + periodic[2] * rbf[2])",
	`(RBF() + linear("log volume"))*matern12(time,ret)`: "(rbf[0 1] + linear[1]) * matern12[2 0]",
	" constant+rq(alpha=1e+2)+matern52 ":                "(constant[] + (rq[0 1] + matern52[0 1]))",
	"spectral(time)":                                    "(spectral1[2] + spectral2[2])",
	"spectral(components=1, time, period~1.5d)":         "spectral1[2]",
}

var badExpressions = map[string]string{
	"":                            "at the end: expected a kernel",
	"rbf +":                       "at the end: expected a kernel",
	"rbf + matren32":              `"matren32" at character 7: expected a kernel: one of `,
	"rbf linear":                  `"linear" at character 5: expected + or *`,
	"(rbf":                        "at the end: expected +, * or )",
	"rbf(ret":                     "at the end: expected a comma or )",
	"rbf(ret,)":                   `")" at character 9: expected an input or a setting`,
	"rbf(tme)":                    `"tme" at character 5: no such input; there are "ret", "log volume"`,
	"rbf(ret, ret)":               `"ret" at character 10: this input is named twice`,
	"rbf(period=2)":               `"period" at character 5: rbf has no such setting; it has length, variance`,
	"rbf(length=1, length=2)":     "given twice",
	"rbf(length=0)":               `"0" at character 12: expected a positive number`,
	"rbf(length=nan)":             "expected a positive number",
	"rbf(length=1e999)":           "expected a positive number",
	"rbf(variance=3h)":            "not a duration",
	"periodic(length=3h)":         "not a duration",
	"constant(ret)":               "takes no inputs",
	"spectral(components=1.5)":    "whole number",
	"spectral(components=30)":     "over 64 parts",
	"rbf(\"\x1b[2J\n\")":          `"\x1b[2J\n" at character 5`,
	strings.Repeat("rq+", 99):     "over 64 parts",
	strings.Repeat("(", 1000_000): "the limit is 1000",
}

func TestParseBuildsTheKernel(t *testing.T) {
	for expression, want := range goodExpressions {
		if k, err := Parse(expression, testInputs); err != nil || k.String() != want {
			t.Errorf("Parse(%q) = %v, %v; want %s", expression, k, err, want)
		}
	}
}

func TestParsePointsAtTheMistake(t *testing.T) {
	for expression, want := range badExpressions {
		if _, err := Parse(expression, testInputs); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Parse(%.40q): %v; want %s", expression, err, want)
		}
	}
}

func TestSettingsFollowTheScaleOfTheirInputAndSurviveStart(t *testing.T) {
	k, err := Parse("periodic(time, date, period=24h, length=3) + rbf(ret, length~2, variance=5)", testInputs)
	if err != nil {
		t.Fatal(err)
	}
	k.Start(matrix.Of(2, 4, []float64{1, 2, 3, 4, 0, 0, 0, 0}), []float64{1, 2}, 1)
	want := []struct {
		value float64
		fixed bool
	}{{0.5, false}, {3, true}, {3, true}, {12, true}, {0.5, true}, {5, true}, {0.5, false}}
	for i, p := range k.Params() {
		if math.Abs(p.Value()-want[i].value) > 1e-12 || p.Fixed != want[i].fixed {
			t.Errorf("%s = %g, fixed %t; want %v", p.Label(nil), p.Value(), p.Fixed, want[i])
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seeds := range []map[string]string{goodExpressions, badExpressions} {
		for expression := range seeds {
			f.Add(expression[:min(len(expression), MaxExpression)])
		}
	}
	x := matrix.Of(2, 4, []float64{1, 2, 3, 4, 0, 1, 0, 1})
	f.Fuzz(func(t *testing.T, expression string) {
		k, err := Parse(expression, testInputs)
		if err != nil {
			if strings.ContainsFunc(err.Error(), unicode.IsControl) {
				t.Fatalf("the error %q is not one plain line", err)
			}
			return
		}
		if gram := Gram(k, x, x); gram.At(0, 0) < 0 {
			t.Fatalf("%v has a variance of %g", k, gram.At(0, 0))
		}
	})
}
