package export

import (
	"encoding/csv"
	"errors"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gptui/exchange/decimal"
	"gptui/journal"
	"gptui/journal/record"

	"gptui/exchange"
	"gptui/risk"
)

const noon = exchange.Time(1_704_110_400_000)

var number = decimal.MustParse

func sample(symbol, book, text string) []record.Record {
	return []record.Record{
		record.Bar{Symbol: symbol, Bar: exchange.Bar{OpenTime: noon, Open: 2, High: 4, Low: 1, Close: 3, Volume: 5, Trades: 6, Missing: exchange.FieldTakerBuyVolume}},
		record.Forecast{Time: noon, Symbol: symbol, Phase: record.PhaseLive, Prediction: record.Prediction{
			Mean: math.Copysign(0, -1), Sigma: 1.0 / 3e5, ProbUp: 0.5, Bands: record.Bands{-3, -2, -1, 1, 2, 3},
			Ahead: []record.Horizon{{Bars: 60, Bands: record.Bands{-9, -8, -7, 7, 8, 9}}},
		}},
		record.Decision{Time: noon, Symbol: symbol, Side: risk.Flat, Reason: risk.RuleCost, Size: risk.Size{Share: -0.25}},
		record.Order{Time: noon, Book: book, Status: record.OrderAmended, Cause: text, Order: risk.Order{
			ID: 9, Symbol: symbol, Type: risk.Stop, Reason: risk.ReasonStop, Quantity: number("-1"), Price: 2, Trail: 0.5, Exit: true, From: noon,
		}},
		record.Fill{Time: noon + 250, Book: book, Symbol: symbol, Reason: risk.ReasonStop, Late: true, Held: number("7"), Result: number("-8"), Execution: risk.Execution{
			Quantity: number("-0.00000001"), Price: number("2"), Mid: number("3"), Fee: number("4"), Spread: number("5"), Slippage: number("6"),
		}},
		record.Payment{Time: noon, Book: book, Symbol: symbol, Quantity: number("-2"), Rate: 0.001, Mark: number("50"), Amount: number("-0.1")},
		record.Equity{Time: noon, Book: book, Account: risk.Account{
			Capital: number("100"), Cash: number("80"), Equity: number("90"), Fees: number("1"), Spread: number("2"), Slippage: number("4"), Away: number("5"), Trades: 6,
		}},
		record.Event{Time: noon, Kind: record.KindNote, Symbol: symbol, Particulars: record.Particulars{Detail: text}},
	}
}

// roundTrip is a short from 128 to 96 with its stop at 144, and a long that stays open.
func roundTrip(symbol, book, note string) []record.Record {
	fill := func(at exchange.Time, reason risk.Reason, quantity, price, held, result string) record.Fill {
		return record.Fill{Time: at, Book: book, Symbol: symbol, Reason: reason, Held: number(held), Result: number(result), Execution: risk.Execution{
			Quantity: number(quantity), Price: number(price), Mid: number(price), Fee: number("1"),
		}}
	}
	return []record.Record{
		fill(noon, risk.ReasonTicket, "-2", "128", "-2", "-1"),
		record.Order{Time: noon, Book: book, Status: record.OrderPlaced, Order: risk.Order{Symbol: symbol, Type: risk.Stop, Price: 144, Exit: true}},
		fill(noon+1000, risk.ReasonTarget, "2", "96", "0", "62"),
		fill(noon+exchange.Hour.Span(3), risk.ReasonTicket, "1", "64", "1", "-1"),
		record.Command{Time: noon + exchange.Hour.Span(4), Action: record.ActionNote, Symbol: symbol, Bar: noon, Text: note},
	}
}

func TestTradesTakeNotesWrittenLater(t *testing.T) {
	path := filepath.Join(t.TempDir(), "run.db")
	writer, err := journal.Create(path, record.Header{Interval: exchange.Hour})
	if err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(writer.Append(roundTrip("BTC", "manual", "=X(), early")...), writer.Close()); err != nil {
		t.Fatal(err)
	}
	reader, err := journal.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	var out strings.Builder
	if err := roundTrips.Copy(t.Context(), &out, reader, ""); err != nil {
		t.Fatal(err)
	}
	want := "book,symbol,side,entry_time,entry_price,exit_time,exit_price,quantity,net,reason,entry_reason,costs,funding,return,r,worst,best,stop,note\n" +
		"manual,BTC,short,2024-01-01T12:00:00Z,128,2024-01-01T12:00:01Z,96,2,62,target,ticket,2,0,0.2421875,1.9375,0,0.25,144,\"'=X(), early\"\n" +
		"manual,BTC,long,2024-01-01T15:00:00Z,64,,,1,-1,open,ticket,1,0,-0.015625,,0,0,,\n"
	if out.String() != want {
		t.Errorf("got\n%swant\n%s", &out, want)
	}
}

// rowForRecord lists the tables that sample has a record for.
var rowForRecord = slices.DeleteFunc(slices.Clone(tables), func(t Table) bool { return t.Name == roundTrips.Name })

func render(t *testing.T, table Table, records []record.Record) string {
	t.Helper()
	var out strings.Builder
	w := table.NewWriter(&out)
	for _, rec := range records {
		if err := w.Write(rec); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Flush(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestTables(t *testing.T) {
	want := map[string]string{
		"bars": "time,open,high,low,close,volume,trades,taker_buy_volume,symbol\n2024-01-01T12:00:00Z,2,4,1,3,5,6,,BTC\n",
		"forecasts": "time,symbol,mean,sigma,lo3,lo2,lo1,hi1,hi2,hi3,gate,size,phase,reason,prob_up," +
			"ahead15_lo3,ahead15_lo2,ahead15_lo1,ahead15_hi1,ahead15_hi2,ahead15_hi3,ahead60_lo3,ahead60_lo2,ahead60_lo1,ahead60_hi1,ahead60_hi2,ahead60_hi3\n" +
			"2024-01-01T12:00:00Z,BTC,0,3.3333333333333333e-06,-3,-2,-1,1,2,3,flat,-0.25,live,cost,0.5,,,,,,,-9,-8,-7,7,8,9\n",
		"orders": "time,book,symbol,id,status,cause,type,reason,quantity,price,trail,exit,from\n" +
			"2024-01-01T12:00:00Z,main,BTC,9,amended,\"a, \"\"b\"\"\",stop,stop,-1,2,0.5,true,2024-01-01T12:00:00Z\n",
		"fills": "time,book,symbol,quantity,price,mid,fee,spread,slippage,held,result,reason,late\n" +
			"2024-01-01T12:00:00.25Z,main,BTC,-0.00000001,2,3,4,5,6,7,-8,stop,true\n",
		"equity":  "time,book,equity,cash,gross,costs,net,fees,spread,slippage,away,trades,halted,funding\n2024-01-01T12:00:00Z,main,90,80,-3,7,-10,1,2,4,5,6,false,0\n",
		"funding": "time,book,symbol,quantity,rate,mark,amount\n2024-01-01T12:00:00Z,main,BTC,-2,0.001,50,-0.1\n",
		"events":  "time,kind,symbol,text\n2024-01-01T12:00:00Z,note,BTC,\"a, \"\"b\"\"\"\n",
	}
	for _, table := range rowForRecord {
		if got := render(t, table, sample("BTC", "main", `a, "b"`)); got != want[table.Name] {
			t.Errorf("%s:\n got %s\nwant %s", table.Name, got, want[table.Name])
		}
	}
}

func TestTextNeverBecomesAFormula(t *testing.T) {
	for _, text := range []string{"=X()", "+X()", "-X()", "@X()", " =X()", "\t=X()", "a\r\n=X()", `a",=X()`, "a;=X()", `";=X()`} {
		for _, table := range rowForRecord {
			out := render(t, table, sample(text, text, text))
			rows, err := csv.NewReader(strings.NewReader(out)).ReadAll()
			if err != nil || len(rows) != 2 || strings.Count(out, "\n") != 2 {
				t.Fatalf("%s with %q: %v in %q", table.Name, text, err, out)
			}
			for _, cell := range rows[1] {
				if strings.Contains(cell, "X()") && strings.ContainsAny(strings.TrimSpace(cell)[:1], "=+-@") {
					t.Errorf("%s with %q has the cell %q", table.Name, text, cell)
				}
			}
		}
	}
}

func TestDecisionNeedsItsForecast(t *testing.T) {
	if err := Forecasts.NewWriter(io.Discard).Write(record.Decision{Time: noon, Symbol: "BTC"}); err == nil {
		t.Error("a row was made up")
	}
}

func TestFailedOutputIsReported(t *testing.T) {
	reader, closed := io.Pipe()
	reader.Close()
	for _, table := range tables {
		if err := table.NewWriter(closed).Flush(); !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("%s: got %v", table.Name, err)
		}
	}
}
