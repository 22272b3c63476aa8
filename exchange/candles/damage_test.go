package candles

import (
	"bytes"
	"encoding/binary"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"

	"gptui/exchange"
	"gptui/internal/table"
)

// checkSound reads arbitrary content, which must give an error or bars that keep the promises of a Series.
func checkSound(t *testing.T, content string) {
	all, _, err := readText(t, content, Options{SkipBadRows: true, Jumps: JumpsAreReal})
	if err != nil {
		if strings.Contains(err.Error(), "runtime error") && !strings.Contains(err.Error(), "damaged") {
			t.Fatal(err)
		}
		return
	}
	for _, series := range all {
		if series.Interval <= 0 || series.Symbol == "" || len(series.Bars) == 0 {
			t.Fatalf("got %+v", series)
		}
		for at, bar := range series.Bars {
			if err := bar.Validate(); err != nil || at > 0 && bar.OpenTime <= series.Bars[at-1].OpenTime {
				t.Fatalf("bar %d is %+v: %v", at, bar, err)
			}
		}
	}
	written := toCSV(t, all)
	if again, _, err := readText(t, written, Options{Jumps: JumpsAreReal}); err != nil || toCSV(t, again) != written {
		t.Fatalf("%v on reading back\n%s", err, written)
	}
}

func FuzzRead(f *testing.F) {
	for _, forms := range []map[string]string{textForms(), binaryForms(f)} {
		for _, content := range forms {
			f.Add(content)
		}
	}
	f.Fuzz(checkSound)
}

func TestFilesCutShortAreRefused(t *testing.T) {
	for name, content := range binaryForms(t) {
		for _, keep := range []int{12, len(content) / 2, len(content) - 1} {
			if _, _, err := readText(t, content[:keep], Options{SkipBadRows: true}); err == nil || !strings.Contains(err.Error(), "damaged") {
				t.Errorf("%s cut to %d bytes: got %v", name, keep, err)
			}
		}
	}
}

// Huge lengths are the damage that ends in an allocation too large to recover from.
func TestOverwrittenBytesNeverCrash(t *testing.T) {
	stride := 97
	if os.Getenv("GPTUI_LONG") != "" {
		stride = 1
	}
	for name, content := range binaryForms(t) {
		t.Run(name, func(t *testing.T) {
			for _, damage := range []string{"\xff\xff\xff\x7f", "\xfc\xff\xff\xff\xff\x07"} {
				for at := 0; at+len(damage) <= len(content); at += stride {
					checkSound(t, content[:at]+damage+content[at+len(damage):])
				}
			}
		})
	}
}

func oneBarParquet(t *testing.T, options ...parquet.WriterOption) []byte {
	var out bytes.Buffer
	if err := parquet.Write(&out, []exchange.Bar{{OpenTime: start, Open: 5, High: 6, Low: 4, Close: 5, Volume: 1234.5}}, options...); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func TestAParquetPageThatFailsItsChecksumIsRefused(t *testing.T) {
	bytesOf := func(volume float64) string {
		return string(binary.LittleEndian.AppendUint64(nil, math.Float64bits(volume)))
	}
	for _, content := range [][]byte{oneBarParquet(t), oneBarParquet(t, parquet.DefaultEncodingFor(parquet.Double, &parquet.RLEDictionary))} {
		changed := strings.ReplaceAll(string(content), bytesOf(1234.5), bytesOf(1234.25))
		if series, _, err := readText(t, changed, Options{}); err == nil || !strings.Contains(err.Error(), "checksum") {
			t.Errorf("got %v, %v", series, err)
		}
	}
}

func TestAParquetFooterWithTooManyRowsIsRefusedUnread(t *testing.T) {
	content := oneBarParquet(t)
	file, err := parquet.OpenFile(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		t.Fatal(err)
	}
	file.Metadata().NumRows = table.MaxRows + 1
	footer, err := thrift.Marshal(new(thrift.CompactProtocol), file.Metadata())
	if err != nil {
		t.Fatal(err)
	}
	content = binary.LittleEndian.AppendUint32(append(content, footer...), uint32(len(footer)))
	if _, _, err := readText(t, string(content)+"PAR1", Options{}); err == nil || !strings.Contains(err.Error(), "limit of 20000000 rows") {
		t.Errorf("got %v", err)
	}
}

func TestAWorkbookThatExpandsTooFarIsRefused(t *testing.T) {
	content := zipped("xl/workbook.xml", "", "xl/sharedStrings.xml", strings.Repeat(" ", 65<<20))
	if _, _, err := readText(t, content, Options{}); err == nil || !strings.Contains(err.Error(), "decompresses past the limit") {
		t.Errorf("got %v", err)
	}
}
