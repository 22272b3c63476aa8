package canvas

import "testing"

func TestDrawing(t *testing.T) {
	write := func(r Region, x int, s string) { r.Write(x, 0, Span{Text: s}) }
	for want, draw := range map[string]func(Region){
		"a [2Jb": func(r Region) { write(r, 0, "a\x1b[2Jb") },
		"abcde…": func(r Region) { write(r, 0, "abcdefg") },
		"日本 …":   func(r Region) { write(r, 0, "日本語!") },
		" x本  ":  func(r Region) { write(r, 0, "日本"); write(r, 1, "x") },
		"x 本  ":  func(r Region) { write(r, 0, "日本"); write(r, 0, "x") },
		" 本   ":  func(r Region) { write(r.Sub(-1, 0, 6, 1), 0, "日本") },
		"▁▄█   ": func(r Region) { write(r, 0, Spark([]float64{0, 1, 2}, 0, 2)) },
	} {
		var c Canvas
		draw(c.Reset(6, 1))
		if got := c.Encode(func(Style) string { return "" }, func(glyph string) string { return glyph }); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestWrapKeepsASignWithItsNumber(t *testing.T) {
	if lines := Wrap(Span{Text: "net -11.49"}, 7); len(lines) != 2 || lines[1][0].Text != "-11.49" {
		t.Errorf("got %v", lines)
	}
}
