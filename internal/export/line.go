package export

import (
	"bufio"
	"io"
	"strconv"
	"time"

	"gptui/exchange/decimal"

	"gptui/exchange"
	"gptui/internal/text"
)

// line is a CSV row in the making. Each cell is followed by a comma, and end drops the last.
type line []byte

func start(w io.Writer, header string) *bufio.Writer {
	out := bufio.NewWriterSize(w, 64<<10)
	_, _ = out.WriteString(header + "\n") // Flush reports a failure
	return out
}

func (l line) end(w *bufio.Writer) error {
	l[len(l)-1] = '\n'
	_, err := w.Write(l)
	return err
}

func (l line) time(t exchange.Time) line {
	return append(t.UTC().AppendFormat(l, time.RFC3339Nano), ',')
}

func (l line) text(cells ...string) line {
	for _, cell := range cells {
		l = append(append(l, text.Cell(cell)...), ',')
	}
	return l
}

// floats are as short as reads back exactly.
func (l line) floats(values ...float64) line {
	for _, value := range values {
		if value == 0 {
			value = 0 // not -0, which a journal does not keep
		}
		l = append(strconv.AppendFloat(l, value, 'g', -1, 64), ',')
	}
	return l
}

func (l line) decimals(values ...decimal.Decimal) line {
	for _, value := range values {
		l = append(append(l, value.String()...), ',')
	}
	return l
}

func (l line) integer(n int) line { return append(strconv.AppendInt(l, int64(n), 10), ',') }

func (l line) boolean(b bool) line { return append(strconv.AppendBool(l, b), ',') }

// optional leaves the cell empty for a value that is not known.
func (l line) optional(value float64, known bool) line {
	if !known {
		return append(l, ',')
	}
	return l.floats(value)
}
