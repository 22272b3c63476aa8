package export

import (
	"bufio"
	"fmt"
	"io"
	"slices"

	"gptui/journal/record"
	"gptui/risk/calibration"
)

// forecastWriter joins each Forecast with the Decision that follows it.
type forecastWriter struct {
	*bufio.Writer
	last record.Forecast
}

func newForecastWriter(w io.Writer, _ session) Writer {
	header := "time,symbol,mean,sigma,lo3,lo2,lo1,hi1,hi2,hi3,gate,size,phase,reason,prob_up"
	for _, bars := range calibration.Horizons {
		for _, edge := range []string{"lo3", "lo2", "lo1", "hi1", "hi2", "hi3"} {
			header += fmt.Sprintf(",ahead%d_%s", bars, edge)
		}
	}
	return &forecastWriter{Writer: start(w, header)}
}

func (w *forecastWriter) Write(rec record.Record) error {
	switch r := rec.(type) {
	case record.Forecast:
		w.last = r
	case record.Decision:
		if r.Time != w.last.Time || r.Symbol != w.last.Symbol {
			return fmt.Errorf("the decision on %s at %s has no forecast", r.Symbol, r.Time)
		}
		return forecastCells(w.AvailableBuffer(), &w.last, &r).end(w.Writer)
	}
	return nil
}

func forecastCells(l line, f *record.Forecast, d *record.Decision) line {
	l = l.time(f.Time).text(f.Symbol).floats(f.Mean, f.Sigma).floats(f.Bands[:]...).
		text(string(d.Side)).floats(d.Size.Share).text(string(f.Phase), string(d.Reason)).floats(f.ProbUp)
	for _, bars := range calibration.Horizons {
		if at := slices.IndexFunc(f.Ahead, func(h record.Horizon) bool { return h.Bars == bars }); at >= 0 {
			l = l.floats(f.Ahead[at].Bands[:]...)
		} else {
			l = append(l, ",,,,,,"...)
		}
	}
	return l
}

const fillHeader = "time,book,symbol,quantity,price,mid,fee,spread,slippage,held,result,reason,late"

func fillCells(l line, f record.Fill) line {
	return l.time(f.Time).text(f.Book, f.Symbol).
		decimals(f.Quantity, f.Price, f.Mid, f.Fee, f.Spread, f.Slippage, f.Held, f.Result).
		text(string(f.Reason)).boolean(f.Late)
}

const orderHeader = "time,book,symbol,id,status,cause,type,reason,quantity,price,trail,exit,from"

func orderCells(l line, o record.Order) line {
	return l.time(o.Time).text(o.Book, o.Symbol).integer(int(o.ID)).text(string(o.Status), o.Cause, string(o.Type), string(o.Reason)).
		decimals(o.Quantity).floats(o.Price, o.Trail).boolean(o.Exit).time(o.From)
}

const fundingHeader = "time,book,symbol,quantity,rate,mark,amount"

func fundingCells(l line, p record.Payment) line {
	return l.time(p.Time).text(p.Book, p.Symbol).decimals(p.Quantity).floats(p.Rate).decimals(p.Mark, p.Amount)
}

const equityHeader = "time,book,equity,cash,gross,costs,net,fees,spread,slippage,away,trades,halted,funding"

func equityCells(l line, e record.Equity) line {
	return l.time(e.Time).text(e.Book).
		decimals(e.Equity, e.Cash, e.Gross(), e.Costs(), e.Net(), e.Fees, e.Spread, e.Slippage, e.Away).
		integer(e.Trades).boolean(e.Halts.Any()).decimals(e.Funding)
}

const eventHeader = "time,kind,symbol,text"

func eventCells(l line, e record.Event) line {
	return l.time(e.Time).text(string(e.Kind), e.Symbol, e.Text())
}
