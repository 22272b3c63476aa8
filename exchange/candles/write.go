package candles

import (
	"bufio"
	"io"
	"math"
	"strconv"
	"time"

	"gptui/exchange"
	"gptui/internal/text"
)

// Writer streams the Bars CSV, which Read takes back exactly. A field that a bar lacks is an empty cell.
type Writer struct {
	out          *bufio.Writer
	symbol, cell string // the last symbol written, and its spelling as a cell
}

// NewWriter starts a Bars CSV with its header, and any extra columns after its own. The caller must Flush.
func NewWriter(w io.Writer, extra ...string) *Writer {
	header := "time,open,high,low,close,volume,trades,taker_buy_volume,symbol"
	for _, name := range extra {
		header += "," + text.Cell(name)
	}
	out := bufio.NewWriterSize(w, 64<<10)
	_, _ = out.WriteString(header + "\n") // Flush reports a failure
	return &Writer{out: out}
}

// Write adds one bar, with a value for each extra column: NaN leaves it empty.
func (w *Writer) Write(symbol string, bar exchange.Bar, extra ...float64) error {
	if symbol != w.symbol {
		w.symbol, w.cell = symbol, text.Cell(symbol)
	}
	line := bar.OpenTime.UTC().AppendFormat(w.out.AvailableBuffer(), time.RFC3339Nano)
	for _, price := range [...]float64{bar.Open, bar.High, bar.Low, bar.Close} {
		line = appendNumber(line, price, true)
	}
	line = appendNumber(line, bar.Volume, bar.Has(exchange.FieldVolume))
	line = appendNumber(line, float64(bar.Trades), bar.Has(exchange.FieldTrades))
	line = appendNumber(line, bar.TakerBuyVolume, bar.Has(exchange.FieldTakerBuyVolume))
	line = append(append(line, ','), w.cell...)
	for _, value := range extra {
		line = appendNumber(line, value+0, !math.IsNaN(value)) // adding zero turns -0 into 0
	}
	_, err := w.out.Write(append(line, '\n'))
	return err
}

// Flush writes whatever is buffered.
func (w *Writer) Flush() error { return w.out.Flush() }

func appendNumber(line []byte, value float64, present bool) []byte {
	line = append(line, ',')
	if !present {
		return line
	}
	return strconv.AppendFloat(line, value, 'f', -1, 64)
}
