package text

import "testing"

func TestCell(t *testing.T) {
	for in, want := range map[string]string{
		"BTCUSDT":          "BTCUSDT",
		"币安人生USDT":         "币安人生USDT",
		"a-b":              "a-b",
		"=1+1":             "'=1+1",
		"a;=1+1":           `"a;=1+1"`,
		`=a,"b"`:           `"'=a,""b"""`,
		"\t@SUM(A1)":       "' @SUM(A1)",
		"\x1b[2J\u009b\n.": " [2J  .",
		"a\u202eb":         "a b",
	} {
		if got := Cell(in); got != want {
			t.Errorf("Cell(%q) = %q, want %q", in, got, want)
		}
	}
}
