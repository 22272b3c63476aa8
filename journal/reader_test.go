package journal

import (
	"reflect"
	"slices"
	"testing"

	"gptui/exchange"
	"gptui/journal/record"
	"gptui/risk"
)

// These tests answer each question the slow and obvious way, from the records in memory.

func symbolOf(rec record.Record) string {
	if listing, ok := rec.(record.Listing); ok {
		return listing.Market.Symbol
	}
	if field := reflect.ValueOf(rec).FieldByName("Symbol"); field.IsValid() {
		return field.String()
	}
	return ""
}

func where[R record.Record](entries []Entry, symbol string, keep ...func(R) bool) (found []Entry) {
	for _, entry := range entries {
		if r, ok := entry.Record.(R); ok && (symbol == "" || symbolOf(r) == symbol) && (len(keep) == 0 || keep[0](r)) {
			found = append(found, entry)
		}
	}
	return found
}

func ofKind(kind record.Kind) func(record.Event) bool {
	return func(e record.Event) bool { return e.Kind == kind }
}
func isLive(b record.Bar) bool            { return b.Phase == record.PhaseLive }
func head(entries []Entry, n int) []Entry { return entries[:min(n, len(entries))] }
func tail(entries []Entry, n int) []Entry { return entries[max(len(entries)-n, 0):] }

func seqs(entries ...[]Entry) (numbers []Seq) {
	for _, entry := range slices.Concat(entries...) {
		numbers = append(numbers, entry.Seq)
	}
	return numbers
}

func sorted(entries ...[]Entry) []Seq { return seqs(inSequence(slices.Concat(entries...))) }

// The subtests share one journal, long enough that its larger tables take more than one page.
func TestReader(t *testing.T) {
	records := session(180)
	r, all := opened(t, written(t, records...)), numbered(records)
	for name, test := range map[string]func(*testing.T, *Reader, []Entry){
		"Range": testRange, "Context": testContext, "Curves": testCurves,
		"Latest": testLatest, "BarEnd": testBarEnd, "Landmarks": testLandmarks,
	} {
		t.Run(name, func(t *testing.T) { test(t, r, all) })
	}
}

func testRange(t *testing.T, r *Reader, all []Entry) {
	same(t, "all", seqs(collect(t, r, 0, End, Filter{})), seqs(all))
	same(t, "a stretch", collect(t, r, 100, 150, Filter{}), all[100:150])
	same(t, "nothing", collect(t, r, 100, 100, Filter{}), nil)
	same(t, "one symbol", seqs(collect(t, r, 0, End, Filter{Types: Starts | Bars | Fits | Commands, Symbol: "AAA"})),
		sorted(where[record.Start](all, ""), where[record.Bar](all, "AAA"), where[record.Fit](all, "AAA"), where[record.Command](all, "")))
	light := collect(t, r, 0, End, Filter{Types: Fits | Checkpoints, Light: true})
	same(t, "light", seqs(where(light, "", func(f record.Fit) bool { return f.Parameters == nil })), seqs(where[record.Fit](all, "")))
	same(t, "checkpoints in light", where[record.Checkpoint](light, ""), nil)
}

func slowContext(past []Entry, bars int) []Seq {
	found := [][]Entry{
		where[record.Start](past, ""), where[record.Listing](past, ""), where[record.Boundary](past, ""),
		tail(where[record.Fill](past, ""), ContextFills), where[record.Event](past, ""),
	}
	for _, symbol := range []string{"AAA", "BBB"} {
		found = append(found, tail(where[record.Status](past, symbol), 1), tail(where[record.Tally](past, symbol), ContextTallies),
			tail(where[record.Fit](past, symbol), ContextFits), head(where(past, symbol, isLive), 1))
		if recent := tail(where[record.Bar](past, symbol), bars); len(recent) > 0 {
			since := past[recent[0].Seq:]
			found = append(found, recent, where[record.Outcome](since, symbol), where[record.Forecast](since, symbol), where[record.Decision](since, symbol))
		}
		for _, book := range []string{risk.Main, risk.Eager} {
			found = append(found, tail(where(past, "", func(e record.Equity) bool { return e.Book == book }), 1),
				tail(where(past, symbol, func(p record.Position) bool { return p.Book == book }), 1))
		}
	}
	return sorted(found...)
}

func testContext(t *testing.T, r *Reader, all []Entry) {
	for i, at := range []int{0, 1, 7, 9, 10, 11, 200, 201, 202, 203, 999, len(all)} {
		bars := []int{20, 1, 0}[i%3]
		got, err := r.Context(Seq(at), bars)
		must(t, err)
		same(t, "context", seqs(got), slowContext(all[:at], bars))
	}
}

func testCurves(t *testing.T, r *Reader, all []Entry) {
	for _, at := range []int{0, 250, len(all)} {
		got, err := r.Curves(Seq(at), "AAA")
		must(t, err)
		for _, pick := range []func([]Entry) []Entry{
			func(e []Entry) []Entry { return where(e, "BBB", isLive) },
			func(e []Entry) []Entry { return where[record.Tally](e, "AAA") },
			func(e []Entry) []Entry {
				return where(e, "", func(e record.Equity) bool { return e.Book == risk.Eager })
			},
		} {
			curve, whole := pick(got), pick(all[:at])
			same(t, "end", seqs(tail(curve, 1)), seqs(tail(whole, 1)))
			if len(curve) < len(whole)/2 {
				t.Errorf("at %d: a curve has %d of %d points", at, len(curve), len(whole))
			}
		}
		same(t, "first live bar", head(where[record.Bar](got, "BBB"), 1), head(where(all[:at], "BBB", isLive), 1))
		same(t, "last bar of the second symbol", tail(where[record.Bar](got, "AAA"), 1), tail(where(all[:at], "AAA", isLive), 1))
	}
}

func testLatest(t *testing.T, r *Reader, all []Entry) {
	for _, at := range []int{0, 5, 6, 300, len(all)} {
		got, err := r.Latest(Boundaries|Checkpoints, "AAA", Seq(at))
		must(t, err)
		want := inSequence(slices.Concat([]Entry{{}}, where[record.Boundary](all[:at], "AAA"), where[record.Checkpoint](all[:at], "AAA")))
		same(t, "latest", got, want[len(want)-1])
	}
}

func testBarEnd(t *testing.T, r *Reader, all []Entry) {
	bars := append(where[record.Bar](all, "AAA"), Entry{Seq: Seq(len(all) + 1)})
	for _, i := range []int{-5, 0, 1, 77, 178, 179, 500} {
		for _, into := range []exchange.Time{0, 59_999} {
			got, err := r.BarEnd("AAA", testEpoch+exchange.Minute.Span(i)+into)
			must(t, err)
			same(t, "end of bar", got, bars[min(max(i, 0), 179)+1].Seq-1)
		}
	}
	got, err := r.BarEnd("CCC", testEpoch)
	must(t, err)
	same(t, "end of no bar", got, 0)
}

func testLandmarks(t *testing.T, r *Reader, all []Entry) {
	for _, symbol := range []string{"AAA", ""} {
		side := map[string]risk.Side{"AAA": risk.Flat, "BBB": risk.Flat}
		changed := func(d record.Decision) bool {
			before := side[d.Symbol]
			side[d.Symbol] = d.Side
			return before != d.Side
		}
		for landmark, marks := range map[Landmark][]Entry{
			AtLiveBar: where(all, symbol, isLive), AtFill: where[record.Fill](all, symbol), AtRefit: where[record.Fit](all, symbol),
			AtGateChange: where(all, symbol, changed), AtMiss: where(all, symbol, ofKind(record.KindMiss)), AtNote: where(all, symbol, ofKind(record.KindNote)),
		} {
			var forth, back []Seq
			for at, err := r.Next(landmark, symbol, 0); at > 0 || err != nil; at, err = r.Next(landmark, symbol, at) {
				must(t, err)
				forth = append(forth, at)
			}
			for at, err := r.Previous(landmark, symbol, End); at > 0 || err != nil; at, err = r.Previous(landmark, symbol, at) {
				must(t, err)
				back = slices.Insert(back, 0, at)
			}
			same(t, "forwards", forth, seqs(marks))
			same(t, "backwards", back, seqs(marks))
		}
	}
}

func TestAWarmUpDoesNotThinOutAYoungCurve(t *testing.T) {
	w, path := created(t)
	bar := func(symbol string, phase record.Phase, minute int) record.Record {
		return record.Bar{Symbol: symbol, Phase: phase, Bar: exchange.Bar{OpenTime: exchange.Minute.Span(minute), Open: 1, High: 1, Low: 1, Close: 1}}
	}
	records := []record.Record{record.Listing{Market: exchange.Market{Symbol: "A"}, Watched: true}}
	for minute := range 10 {
		records = append(records, bar("A", record.PhaseLive, minute))
	}
	for minute := range 3 * curvePoints {
		records = append(records, bar("B", record.PhaseWarmUp, minute))
	}
	must(t, w.Append(records...))
	if entries, err := opened(t, path).Curves(End, "A"); len(where[record.Bar](entries, "A")) != 10 {
		t.Errorf("got %d of 10 bars, %v", len(entries), err)
	}
}
