package journal

import (
	"encoding/json"
	"reflect"
	"regexp"
	"testing"

	"github.com/shopspring/decimal"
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
	same(t, "header", r.Header(), Header{Name: "format1", Venue: "sim", Mode: ModeDemo, Simulated: true, Interval: testHeader.Interval})
	rows := map[*table]int{}
	must(t, r.merge(0, End-1, Filter{}, func(old stored) (bool, error) {
		rows[old.table]++
		entry, err := old.decode()
		must(t, err)
		again := stored{old.table, make([]any, old.table.width())}
		must(t, again.encode(entry.Record))
		for i, cell := range old.fields() {
			if !sameCell(again.fields()[i], cell) {
				t.Fatalf("record %d, %s.%s: %v became %v", entry.Seq, old.table.name, old.table.columns[i].name, cell, again.fields()[i])
			}
		}
		return true, nil
	}))
	same(t, "tables with rows", len(rows), len(tables))
	same(t, "bars", rows[Bars.table()], 360)
}

// The values must also land in the fields that they meant.
func TestFormat1BooksAddUp(t *testing.T) {
	spent, fees := map[string]decimal.Decimal{}, map[string]decimal.Decimal{}
	for _, entry := range collect(t, format1(t), 0, End, Filter{Types: Fills | Equities}) {
		switch r := entry.Record.(type) {
		case Fill:
			same(t, "price against mid", r.Quantity.Mul(r.Price.Sub(r.Mid)), r.Spread.Add(r.Slippage))
			spent[r.Book], fees[r.Book] = spent[r.Book].Add(r.Quantity.Mul(r.Price)), fees[r.Book].Add(r.Fee)
		case Equity:
			same(t, "fees", r.Fees, fees[r.Book])
			same(t, "cash", r.Cash, r.Capital.Sub(spent[r.Book]).Sub(r.Fees))
		}
	}
}

func TestNewJournalsAreFormat1(t *testing.T) {
	schema := func(r *Reader) []any {
		values, err := r.query(nil, "SELECT sql FROM sqlite_schema ORDER BY name")
		must(t, err)
		return values
	}
	same(t, "schema", schema(opened(t, written(t))), schema(format1(t)))
}

func TestDocumentedQueriesRun(t *testing.T) {
	r := format1(t)
	queries := regexp.MustCompile("(?s)```sql\r?\n(.*?);\\s*```").FindAllSubmatch(contentOf(t, "../docs/journal.md"), -1)
	same(t, "any queries", len(queries) > 0, true)
	for _, query := range queries {
		if values, err := r.query(nil, string(query[1])); err != nil || len(values) == 0 {
			t.Errorf("%s\ngave %d values and %v", query[1], len(values), err)
		}
	}
}
