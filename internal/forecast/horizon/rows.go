package horizon

import (
	"bufio"
	"io"
	"strconv"
	"time"

	"gptui/exchange"
	"gptui/internal/text"
	"gptui/journal/record"
)

const rowsHeader = "time,symbol,horizon_bars,mean,sigma,lo3,lo2,lo1,hi1,hi2,hi3,low2,low10,low50,high50,high10,high2\n"

// Rows writes forecasts as CSV, a row for each bar and holding time.
type Rows struct {
	out      *bufio.Writer
	holdBars []int
}

// NewRows returns a writer of the given holding times. The caller must Flush it.
func NewRows(w io.Writer, holdBars []int) *Rows {
	out := bufio.NewWriterSize(w, 64<<10)
	_, _ = out.WriteString(rowsHeader) // Flush reports a failure
	return &Rows{out: out, holdBars: holdBars}
}

// Write writes the rows of each Forecast among records.
func (r *Rows) Write(records ...record.Record) error {
	for _, rec := range records {
		f, ok := rec.(record.Forecast)
		if !ok {
			continue
		}
		for _, bars := range r.holdBars {
			if err := r.WritePath(f.Time, f.Symbol, f.Over(bars)); err != nil {
				return err
			}
		}
	}
	return nil
}

// WritePath writes one row. If the path has no lows and highs, as a basket's has not, their cells are empty.
func (r *Rows) WritePath(barOpen exchange.Time, symbol string, p record.Path) error {
	line := barOpen.UTC().AppendFormat(r.out.AvailableBuffer(), time.RFC3339Nano)
	line = append(append(line, ','), text.Cell(symbol)...)
	line = strconv.AppendInt(append(line, ','), int64(p.Bars), 10)
	line = appendCells(appendCells(line, p.Mean, p.Sigma), p.Bands[:]...)
	if p.Highs == [3]float64{} {
		line = append(line, ",,,,,,"...)
	} else {
		line = appendCells(appendCells(line, p.Lows[2], p.Lows[1], p.Lows[0]), p.Highs[:]...)
	}
	_, err := r.out.Write(append(line, '\n'))
	return err
}

// Flush writes what is buffered.
func (r *Rows) Flush() error { return r.out.Flush() }

// appendCells keeps seven digits, which is more than a forecast holds.
func appendCells(line []byte, values ...float64) []byte {
	for _, value := range values {
		line = strconv.AppendFloat(append(line, ','), value, 'g', 7, 64)
	}
	return line
}
