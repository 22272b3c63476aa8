package candles

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/parquet-go/parquet-go"

	"gptui/exchange"
)

func millionBars() []exchange.Bar {
	random := rand.New(rand.NewPCG(1, 2))
	bars, cents := make([]exchange.Bar, 1_000_000), 6_000_000
	for at := range bars {
		open := cents
		cents += random.IntN(2001) - 1000
		bars[at] = exchange.Bar{
			OpenTime: start + exchange.Minute.Span(at), Open: float64(open) / 100, Close: float64(cents) / 100,
			High: float64(max(open, cents)+random.IntN(500)) / 100, Low: float64(min(open, cents)-random.IntN(500)) / 100,
			Volume: float64(random.IntN(1e7)) / 1e5, TakerBuyVolume: float64(random.IntN(1e6)) / 1e5, Trades: random.Int64N(5000),
		}
	}
	return bars
}

func binanceCSV(bars []exchange.Bar) string {
	var out strings.Builder
	for _, b := range bars {
		fmt.Fprintf(&out, "%d,%.8f,%.8f,%.8f,%.8f,%.8f,%d,%.8f,%d,%.8f,%.8f,0\n", b.OpenTime, b.Open, b.High, b.Low, b.Close,
			b.Volume, b.OpenTime+59_999, b.Volume*b.Close, b.Trades, b.TakerBuyVolume, b.TakerBuyVolume*b.Close)
	}
	return out.String()
}

func ccxtJSON(bars []exchange.Bar) string {
	var out strings.Builder
	for _, b := range bars {
		fmt.Fprintf(&out, ",[%d,%v,%v,%v,%v,%v]", b.OpenTime, b.Open, b.High, b.Low, b.Close, b.Volume)
	}
	return "[" + out.String()[1:] + "]"
}

func parquetOf(b *testing.B, bars []exchange.Bar) string {
	var out bytes.Buffer
	if err := parquet.Write(&out, bars, parquet.Compression(&parquet.Snappy)); err != nil {
		b.Fatal(err)
	}
	return out.String()
}

func featherOf(b *testing.B, bars []exchange.Bar) string {
	var fields []arrow.Field
	for name := range strings.SplitSeq(strings.TrimSpace(header), ",") {
		fields = append(fields, arrow.Field{Name: name, Type: arrow.PrimitiveTypes.Float64})
	}
	builder := array.NewRecordBuilder(memory.DefaultAllocator, arrow.NewSchema(fields, nil))
	var out bytes.Buffer
	w, err := ipc.NewFileWriter(&out, ipc.WithSchema(builder.Schema()), ipc.WithLZ4())
	for at := 0; at < len(bars) && err == nil; at++ {
		bar := bars[at]
		for column, value := range []float64{float64(bar.OpenTime), bar.Open, bar.High, bar.Low, bar.Close, bar.Volume} {
			builder.Field(column).(*array.Float64Builder).Append(value)
		}
		if (at+1)%50_000 == 0 {
			err = w.Write(builder.NewRecordBatch())
		}
	}
	if err != nil || w.Close() != nil {
		b.Fatal("cannot write Feather: ", err)
	}
	return out.String()
}

func BenchmarkReadMillion(b *testing.B) {
	bars := millionBars()
	for _, form := range []struct {
		name    string
		content func() string
	}{
		{"binance.csv", func() string { return binanceCSV(bars) }},
		{"binance.csv.gz", func() string { return gzipped(binanceCSV(bars)) }},
		{"binance.zip", func() string { return zipped("a.csv", binanceCSV(bars)) }},
		{"bars.csv", func() string { return toCSV(b, []exchange.Series{{Symbol: "BTCUSDT", Bars: bars}}) }},
		{"ccxt.json", func() string { return ccxtJSON(bars) }},
		{"bars.parquet", func() string { return parquetOf(b, bars) }},
		{"bars.feather", func() string { return featherOf(b, bars) }},
	} {
		b.Run(form.name, func(b *testing.B) {
			path := filepath.Join(folder(b, form.name, form.content()), form.name)
			b.ReportAllocs()
			for b.Loop() {
				if series, _, err := Read(b.Context(), []string{path}, Options{}); err != nil || len(series[0].Bars) != len(bars) {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkWriteMillion(b *testing.B) {
	bars := millionBars()
	for b.Loop() {
		w := NewWriter(io.Discard)
		for _, bar := range bars {
			if err := w.Write("BTCUSDT", bar); err != nil {
				b.Fatal(err)
			}
		}
	}
}
