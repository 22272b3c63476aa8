package page

import (
	"math"
	"strings"
	"testing"
	"time"
)

func TestTableAlignsWideCharacters(t *testing.T) {
	table := NewTable(1, "book", "net")
	table.Add("日本語", "+1.00")
	table.Add("a", "-")
	want := "book      net\n日本語  +1.00\na           -\n"
	if got := table.Text(); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestFormats(t *testing.T) {
	for _, c := range [][2]string{
		{Fixed(-1234567.891, 2), "-1,234,567.89"}, {Fixed(-0.001, 2), "0.00"}, {Signed(0.001, 2), "0.00"},
		{Signed(2.5, 1), "+2.5"}, {Signed(math.Inf(1), 1), "-"}, {Percent(math.NaN(), 1), "-"}, {Percent(0.0455, 2), "4.55%"},
		{Digits(67412.5), "67,412"}, {Digits(0.000123456), "0.0001235"}, {PValue(1e-9), "<0.001"}, {Counted(1, "bar"), "1 bar"},
		{Price(6.92e-9), "0.00000000692000"}, {Price(67412.5), "67,412.50"}, {Price(0.030918), "0.0309180"}, {Duration(90 * time.Minute), "1h30m"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestLineRunsFromCornerToCorner(t *testing.T) {
	plot := Plot{Title: "rise", Rows: 3, Series: []Series{{Name: "y", Style: Line, X: []float64{0, 1}, Y: []float64{0, 20}}}}
	want := "rise   • y\n" +
		"        20 ┤" + strings.Repeat(" ", 51) + strings.Repeat("•", 17) + "\n" +
		"        10 ┤" + strings.Repeat(" ", 17) + strings.Repeat("•", 34) + "\n" +
		"         0 ┤" + strings.Repeat("•", 17) + "\n" +
		"            0" + strings.Repeat(" ", 66) + "1\n"
	if got := plot.Text(); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func render(t *testing.T, p Page) (plain, html string) {
	t.Helper()
	var a, b strings.Builder
	if err := p.WriteText(&a); err != nil {
		t.Fatal(err)
	}
	if err := p.WriteHTML(&b); err != nil {
		t.Fatal(err)
	}
	return a.String(), b.String()
}

func TestAwkwardPointsAreLeftOut(t *testing.T) {
	for _, values := range [][]float64{nil, {1}, {5, 5}, {math.NaN(), 1, math.Inf(1)}, {1e-300, 2e-300}, {1e300, 1e300}} {
		for _, style := range []Style{Line, Dots, Band, Columns, Guide, Ups} {
			var p Page
			p.Add("plot", Plot{Rows: 5, Series: []Series{{Style: style, X: values, Y: values, Upper: values}}})
			if plain, html := render(t, p); strings.Contains(plain+html, "NaN") || strings.Contains(plain+html, "Inf") {
				t.Errorf("%s of %v:\n%s%s", style, values, plain, html)
			}
		}
	}
}

func TestStringsStayText(t *testing.T) {
	const s = "\"><script>alert(1)</script>\x1b[2J"
	table := NewTable(1, s)
	table.Add(s)
	table.Remark(s)
	p := Page{Title: s, Verdict: []string{s}}
	p.Add(s, Note(s), table, HeatMap{Title: s, Corner: s, Rows: []string{s}, Columns: []string{s}, Values: [][]float64{{1}}},
		Plot{Title: s, Rows: 3, XLabel: func(float64) string { return s }, Series: []Series{{Name: s, Style: Line}}})
	plain, html := render(t, p)
	if strings.Contains(plain+html, "\x1b") || strings.Contains(html, "<script") || !strings.Contains(html, "&lt;script&gt;") {
		t.Errorf("a string got through:\n%s%s", plain, html)
	}
}

func TestHeatMapShadesAndWraps(t *testing.T) {
	heat := HeatMap{Title: "net", Corner: "x", Rows: []string{"a", "b"}, Columns: []string{"1", "2"}, Values: [][]float64{{8, -4}, {1, math.NaN()}}}
	if got, want := heat.Text(), "net   ░▒▓█ further over zero\nx  1    2\na  8█  -4\nb  1░\n"; got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
	var p Page
	p.Add("sweep", heat)
	if _, html := render(t, p); !strings.Contains(html, `<td class="h4">8</td><td class="h-2">-4</td>`) {
		t.Errorf("the shades are wrong in\n%s", html)
	}
	wide := HeatMap{Rows: []string{"a"}, Columns: make([]string, 40), Values: [][]float64{Steps(101, 1, 40)}}.Text()
	for line := range strings.Lines(wide) {
		if len([]rune(line)) > width+1 || !strings.Contains(wide, "140█") {
			t.Fatalf("a wide map does not fit:\n%s", wide)
		}
	}
}

func TestLogPlotGivesEqualRatiosEqualHeights(t *testing.T) {
	plot := Plot{Rows: 4, Log: true, Series: []Series{{Style: Dots, X: []float64{0, 0, 0, 0, 1}, Y: []float64{0.1, 1, 10, 100, -1}}}}
	if got, want := plot.Text(), "\n       100 ┤o\n        10 ┤o\n         1 ┤o\n       0.1 ┤o\n"; !strings.HasPrefix(got, want) {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}
