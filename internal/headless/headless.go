// Package headless prints a session for scripts and logs, as text or JSON: its bars as they close,
// its books, and what came of a command.
package headless

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"strconv"
	"time"

	"gptui/internal/text"
	"gptui/journal"
	"gptui/journal/record"
	"gptui/risk"
)

// Types are the records that Print needs.
const Types = journal.Bars | journal.Forecasts | journal.Decisions | journal.Fills | journal.Events

// line is one closed bar. Its names are those of the bars and forecasts CSV files.
type line struct {
	Type   string       `json:"type,omitempty"`
	Time   string       `json:"time"`
	Symbol string       `json:"symbol"`
	Phase  record.Phase `json:"phase"`
	Close  float64      `json:"close"`
	*Forecast
}

// Forecast is absent from a line until the model is ready.
type Forecast struct {
	Mean   float64   `json:"mean"`
	Sigma  float64   `json:"sigma"`
	Lo3    float64   `json:"lo3"`
	Lo2    float64   `json:"lo2"`
	Lo1    float64   `json:"lo1"`
	Hi1    float64   `json:"hi1"`
	Hi2    float64   `json:"hi2"`
	Hi3    float64   `json:"hi3"`
	Gate   risk.Side `json:"gate"`
	Reason risk.Rule `json:"reason"`
	Size   float64   `json:"size"`
}

// Format says what Print writes.
type Format struct {
	JSON bool
	// Events adds fills and events to the JSON, and gives every line a type.
	Events bool
	// Bell chooses the events that ring the terminal's bell. It may be nil.
	Bell func(record.Event) bool
}

// Print writes a line to out for each closed bar, and one to log for each event. Text leaves
// out the warm-up. A nil record marks a pause, at which the lines so far are flushed.
func Print(records iter.Seq2[record.Record, error], out, log io.Writer, format Format) error {
	p := printer{out: bufio.NewWriter(out), Format: format}
	for rec, err := range records {
		switch r := rec.(type) {
		case record.Bar:
			err = p.finish()
			p.open = &line{Time: r.OpenTime.String(), Symbol: r.Symbol, Phase: r.Phase, Close: r.Close}
		case record.Forecast:
			b := r.Bands
			p.open.Forecast = &Forecast{Mean: r.Mean, Sigma: r.Sigma, Lo3: b[0], Lo2: b[1], Lo1: b[2], Hi1: b[3], Hi2: b[4], Hi3: b[5]}
		case record.Decision:
			p.open.Gate, p.open.Reason, p.open.Size = r.Side, r.Reason, r.Size.Share
		case record.Fill:
			if format.Events {
				err = printAfterBar(&p, fillLine{"fill", fillOf(r)})
			}
		case record.Event:
			if format.Events {
				err = printAfterBar(&p, eventLine{"event", eventOf(r)})
			}
			bell := ""
			if format.Bell != nil && format.Bell(r) {
				bell = "\a"
			}
			fmt.Fprintf(log, "%s%s\n", text.Printable(fmt.Sprintf("%s %-7s %s %s", r.Time.UTC().Format(time.RFC3339), r.Kind, r.Symbol, r.Text())), bell)
		case nil:
			if err == nil {
				err = errors.Join(p.finish(), p.out.Flush())
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

type printer struct {
	Format
	out  *bufio.Writer
	open *line // more of its records may follow
	// waiting has the lines that came while a bar's was open. A miss is told before its bar's forecast.
	waiting []byte
}

type fillLine struct {
	Type string `json:"type"`
	Fill
}

type eventLine struct {
	Type string `json:"type"`
	Event
}

func printAfterBar[T fillLine | eventLine](p *printer, value T) error {
	encoded, err := json.Marshal(value)
	p.waiting = append(append(p.waiting, encoded...), '\n')
	return err
}

func (p *printer) finish() (err error) {
	l := p.open
	p.open = nil
	switch {
	case l == nil:
	case p.JSON:
		if p.Events {
			l.Type = "bar"
		}
		err = json.NewEncoder(p.out).Encode(l)
	case l.Phase != record.PhaseWarmUp:
		_, err = fmt.Fprintln(p.out, text.Printable(l.String()))
	}
	if err == nil {
		_, err = p.out.Write(p.waiting)
	}
	p.waiting = p.waiting[:0]
	return err
}

func (l line) String() string {
	head := fmt.Sprintf("%s %s %-8s close %-10s", l.Time, l.Symbol, l.Phase, strconv.FormatFloat(l.Close, 'f', -1, 64))
	if l.Forecast == nil {
		return head + " no forecast yet"
	}
	return fmt.Sprintf("%s mean %+6.1f bp  sigma %5.1f bp  size %+6.1f%%  %s %s", head, 1e4*l.Mean, 1e4*l.Sigma, 100*l.Size, l.Gate, l.Reason)
}
