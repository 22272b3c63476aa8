package journal

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"reflect"
	"regexp"
	"testing"

	"gptui/exchange/decimal"
	"gptui/journal/record"
)

// format1 opens a copy of a session that the engine recorded on the synthetic market, with
// every type of record. The file is never made again: every version must read it as it is.
func format1(t *testing.T) *Reader { return opened(t, copied(t, contentOf(t, "testdata/format1.db"))) }

// holds reports whether decoded JSON has everything that old has. It may have gained keys.
func holds(now, old any) bool {
	switch old := old.(type) {
	case map[string]any:
		object, _ := now.(map[string]any)
		for key, value := range old {
			if kept, found := object[key]; !found || !holds(kept, value) {
				return false
			}
		}
		return true
	case []any:
		list, _ := now.([]any)
		for i, value := range old {
			if len(list) != len(old) || !holds(list[i], value) {
				return false
			}
		}
		return true
	}
	return now == old
}

func sameCell(now, old any) bool {
	if reflect.DeepEqual(now, old) {
		return true
	}
	a, _ := now.(string)
	b, _ := old.(string)
	return json.Unmarshal([]byte(a), &now) == nil && json.Unmarshal([]byte(b), &old) == nil && holds(now, old)
}

// Each row, read and stored again, must lose nothing.
func TestFormat1OpensWhole(t *testing.T) {
	r := format1(t)
	must(t, r.CheckChain(t.Context()))
	same(t, "header", r.Header(), record.Header{Name: "format1", Venue: "sim", Mode: record.ModeDemo, Simulated: true, Interval: testHeader.Interval})
	rows := map[*table]int{}
	must(t, r.merge(0, End-1, Filter{}, func(old stored) (bool, error) {
		rows[old.table]++
		entry, err := old.decode()
		must(t, err)
		again := stored{old.table, make([]any, old.table.width())}
		must(t, again.encode(entry.Record))
		for i, cell := range old.fields() {
			if cell != nil && !sameCell(again.fields()[i], cell) {
				t.Fatalf("record %d, %s.%s: %v became %v", entry.Seq, old.table.name, old.table.columns[i].name, cell, again.fields()[i])
			}
		}
		return true, nil
	}))
	same(t, "tables with rows", len(rows), len(r.tables(AllTypes)))
	same(t, "bars", rows[Bars.table()], 360)
}

// The values must also land in the fields that they meant.
func TestFormat1BooksAddUp(t *testing.T) {
	spent, fees := map[string]decimal.Decimal{}, map[string]decimal.Decimal{}
	for _, entry := range collect(t, format1(t), 0, End, Filter{Types: Fills | Equities}) {
		switch r := entry.Record.(type) {
		case record.Fill:
			same(t, "price against mid", r.Quantity.Mul(r.Price.Sub(r.Mid)), r.Spread.Add(r.Slippage))
			spent[r.Book], fees[r.Book] = spent[r.Book].Add(r.Quantity.Mul(r.Price)), fees[r.Book].Add(r.Fee)
		case record.Equity:
			same(t, "fees", r.Fees, fees[r.Book])
			same(t, "cash", r.Cash, r.Capital.Sub(spent[r.Book]).Sub(r.Fees))
		}
	}
}

func columnsOf(t *testing.T, r *Reader) []any {
	values, err := r.query(nil, `SELECT t.name, c.name, c.type, c."notnull" FROM sqlite_schema AS t, pragma_table_info(t.name) AS c
		UNION ALL SELECT name, sql, '', 0 FROM sqlite_schema WHERE type = 'index' ORDER BY 1, 2`)
	must(t, err)
	return values
}

func TestFormat1IsUpgradedByAWriterAloneAndLosesNothing(t *testing.T) {
	original := contentOf(t, "testdata/format1.db")
	path := copied(t, original)
	early := opened(t, path)
	before := collect(t, early, 0, End, Filter{})
	same(t, "untouched by a reader", bytes.Equal(contentOf(t, path), original), true)

	w, err := OpenWriter(path)
	must(t, err)
	added := record.Order{Book: "manual", Status: record.OrderPlaced}
	must(t, errors.Join(w.Append(added), w.Close()))
	want := append(before, Entry{Seq(len(before) + 1), added})
	for _, r := range []*Reader{early, opened(t, path)} {
		same(t, "records", collect(t, r, 0, End, Filter{}), want)
		same(t, "format", r.Format(), format)
		must(t, r.CheckChain(t.Context()))
	}
	same(t, "columns", columnsOf(t, opened(t, path)), columnsOf(t, opened(t, written(t))))
}

// A crash leaves some first part of the log. Whichever it is, the journal must be whole and go on.
func TestAnUpgradeSurvivesACrashAtAnyMoment(t *testing.T) {
	original := contentOf(t, "testdata/format1.db")
	path := copied(t, original)
	db, err := connect(path, "mode=rw&_pragma=wal_autocheckpoint(0)")
	must(t, err)
	defer db.Close()
	must(t, upgrade(db))
	log, formats := contentOf(t, path+walSuffix), map[int]bool{}
	for cut := len(log); cut > 0; cut -= len(log)/7 + 1 {
		crashed := copied(t, original)
		must(t, os.WriteFile(crashed+walSuffix, log[:cut], 0o600))
		formats[opened(t, crashed).Format()] = true
		w, err := OpenWriter(crashed) // which checks the chain
		must(t, err)
		must(t, w.Close())
	}
	same(t, "formats seen", formats, map[int]bool{1: true, 2: true})
}

func TestDocumentedQueriesRun(t *testing.T) {
	path := copied(t, contentOf(t, "testdata/format1.db"))
	w, err := OpenWriter(path)
	must(t, err)
	must(t, w.Close())
	queries := regexp.MustCompile("(?s)```sql\r?\n(.*?);\\s*```").FindAllSubmatch(contentOf(t, "../docs/journal.md"), -1)
	same(t, "any queries", len(queries) > 0, true)
	for _, query := range queries {
		for _, r := range []*Reader{format1(t), opened(t, path)} {
			if values, err := r.query(nil, string(query[1])); err != nil || len(values) == 0 {
				t.Errorf("%s\ngave %d values and %v in format %d", query[1], len(values), err, r.Format())
			}
		}
	}
}
