package table

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func readNumeric(tb testing.TB, content string, maxRows int) (Numeric, error) {
	return ReadNumeric(tb.Context(), "-", Selection{MaxRows: maxRows}, Options{Stdin: strings.NewReader(content)})
}

var numericCases = map[string]string{
	"x,y\n1,2\n3,4\n5,oops\n":                                "[x y] [1 2 3 4]",
	"0,1\n-3,4e1\n":                                          "[column 1 column 2] [0 1 -3 40]",
	"y\n1\n2\n":                                              "[y] [1 2]",
	"Results\nx;y;\n1,5;2;\n3;4;\n":                          "[x y] [1.5 2 3 4]",
	"x;y\n608,5;444,25\n1056,5;742,75\n":                     "[x y] [608.5 444.25 1056.5 742.75]",
	",x,y\n0,1,2\n1,3,4\n":                                   "[x y] [1 2 3 4]",
	"0,1,2,3\n5,6,7,8\n":                                     "[0 1 2 3] [5 6 7 8]",
	"day,y\n1970-01-02,5\n1970-01-03 12:00,6\n":              "[day y] [1 5 2.5 6]",
	`[{"x":1,"y":2},{"y":4,"x":3}]`:                          "[x y] [1 2 3 4]",
	"x,y\n1,\n3,4\n":                                         "[x y] [3 4]",
	"x,y\nNA,2\n3,4\n":                                       "[x y] [3 4]",
	"x,y\n1,\n2,\n3,4\n":                                     "most rows have a blank cell, the first being y in stdin line 2: fill them in, or leave such columns out with --drop",
	"Month,y\n1970-01,5\n1970-03,6\n":                        "[Month y] [0 5 59 6]",
	"Month,y\nFeb 1970,5\nsoon,6\n":                          `stdin line 3: Month is "soon", not a month such as 1949-01`,
	"x,kind,y\n1,cat,2\n":                                    `stdin line 2: kind is "cat", not a number: correct it, or leave the column out with --drop "kind"`,
	"x,y\n1,2\n3,4,5\n1,2\n":                                 "stdin line 3: 3 cells in a table of 2 columns",
	"in,,out\na,b,y\n1,2,3\n":                                "[a b y] [1 2 3]",
	"a,b,y\nm,s,kg\n1,2,3\n":                                 "[a b y] [1 2 3]",
	"a,a,b\nx,y,y\n1,2,3\n":                                  "[a x a y b] [1 2 3]",
	"Price,Open,Close\nTicker,X,X\nDate,,\n1970-01-02,2,3\n": "[Date Open Close] [1 2 3]",
	"```json\n[{\"x\":1,\"y\":2}]\n```\n":                    "[x y] [1 2]",
	"// saved\r\n{\"x\":[1,3],\r\n  # why\r\n\"y\":[2,4]}":   "[x y] [1 2 3 4]",
	"# saved\nx,y\n1,2\n":                                    "[x y] [1 2]",
	"SQLite format 3\x00":                                    "stdin: this is a database, not a table: for a journal, `gptui export JOURNAL --table bars` prints one",
	"x,y\n":                                                  "stdin: no rows of numbers found",
}

func TestReadNumeric(t *testing.T) {
	for content, want := range numericCases {
		n, err := readNumeric(t, content, 2)
		got := fmt.Sprint(n.Columns, n.Values)
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%q: got %s, want %s", content, got, want)
		}
	}
}

func TestSelectingColumns(t *testing.T) {
	const content = "a,b,c,remark\n1,2,3,ok\n4,,6,\n7,8,9,late\n"
	for want, s := range map[string]Selection{
		"[a b c] [1 2 3 7 8 9] 2":                                       {Drop: []string{"remark"}},
		"[c a] [3 1 6 4 9 7] 1":                                         {Target: "a", Drop: []string{"b", "4"}},
		"[c a b] [3 1 2 9 7 8] 2":                                       {Target: "2", Inputs: []string{"c", " a", "c"}},
		`there is no column "5": the table has a, b, c, remark`:         {Target: "5"},
		"c is both an input and the target: name another with --target": {Inputs: []string{"c"}, Drop: []string{"remark"}},
	} {
		n, err := ReadNumeric(t.Context(), "-", s, Options{Stdin: strings.NewReader(content)})
		got := fmt.Sprint(n.Columns, n.Values, n.Position(1))
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%+v: got %s, want %s", s, got, want)
		}
	}
}

func TestAFirstMonthWithNoNumberIsNotLostInSilence(t *testing.T) {
	n, err := readNumeric(t, "Month,y\n1970-01,n/a\n1970-02,5\n1970-03,6\n", 0)
	if err != nil || n.Rows != 2 || !strings.Contains(strings.Join(n.Notes, ";"), "left out") {
		t.Errorf("got %+v, %v", n, err)
	}
}

func FuzzReadNumeric(f *testing.F) {
	for content := range numericCases {
		f.Add(content)
	}
	f.Fuzz(func(t *testing.T, content string) {
		if n, err := readNumeric(t, content, 0); err == nil && (n.Rows == 0 || len(n.Values) != n.Rows*len(n.Columns)) {
			t.Errorf("got %+v", n)
		}
	})
}

func TestAFilePastTheSizeLimitIsNotRead(t *testing.T) {
	path := filepath.Join(t.TempDir(), "huge.csv")
	if err := errors.Join(os.WriteFile(path, nil, 0o600), os.Truncate(path, maxFileBytes+1)); err != nil {
		t.Fatal(err)
	}
	if _, err := ReadNumeric(t.Context(), path, Selection{}, Options{}); !errors.Is(err, errTooLarge) {
		t.Errorf("got %v", err)
	}
}

func TestAZipThatClaimsTooMuchIsNotUnpacked(t *testing.T) {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	if _, err := w.CreateRaw(&zip.FileHeader{Name: "a.csv", UncompressedSize64: minExpanded + 1}); err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	if _, err := readNumeric(t, out.String(), 0); !errors.Is(err, errExpands) {
		t.Errorf("got %v", err)
	}
}

func TestGzipStopsAtItsLimit(t *testing.T) {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	if _, err := w.Write(make([]byte, 1<<20)); err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	if _, err := readNumeric(t, strings.Repeat(out.String(), 65), 0); !errors.Is(err, errExpands) {
		t.Errorf("got %v", err)
	}
}

func TestCommentsAreToldOnlyAtTheStartOfALine(t *testing.T) {
	long := strings.Repeat("#", 200_000)
	got, err := io.ReadAll(&uncommented{in: strings.NewReader(long + "\n[" + long + "\n// end")})
	if want := "[" + long + "\n"; err != nil || string(got) != want {
		t.Errorf("got %d bytes and %v, want %d", len(got), err, len(want))
	}
}

func TestLinesAreCountedOnPastTheFirstQuote(t *testing.T) {
	content := "x,y\r\n" + strings.Repeat("1, 2.5\r\n\r\n", 10_000) + "\"3\",4\r\n"
	if n, err := readNumeric(t, content, 20_000); err != nil || n.Rows != 10_001 || n.Values[19_999] != 2.5 || n.Values[20_000] != 3 {
		t.Errorf("got %d rows, %v", n.Rows, err)
	}
	for last, want := range map[string]string{"5,oops": "line 20003: y is", "5,\"6\n7,8\n": "line 20003 opens a quote"} {
		if _, err := readNumeric(t, content+last, 20_000); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", last, err, want)
		}
	}
}

func TestDamageOutranksTheRowsThatCameBeforeIt(t *testing.T) {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	if _, err := io.WriteString(w, "x,y\n1,2\n1,oops\n"+strings.Repeat("3,4\n", 200_000)); errors.Join(err, w.Close()) != nil {
		t.Fatal(err)
	}
	cut := packed.String()[:packed.Len()-6]
	if _, err := readNumeric(t, cut, 10); err == nil || !strings.Contains(err.Error(), "damaged or cut short") {
		t.Errorf("got %v", err)
	}
}
