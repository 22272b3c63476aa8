package journal

import (
	"encoding"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"gptui/exchange/decimal"
	"gptui/journal/record"

	"gptui/exchange"
	"gptui/risk"
	"gptui/risk/calibration"
)

// scramble gives every field, however deep, a value of its own.
func scramble(random *rand.Rand, v reflect.Value) {
	if v.Type() == reflect.TypeFor[decimal.Decimal]() {
		v.Set(reflect.ValueOf(decimal.New(random.Int64()-math.MaxInt64/2, random.IntN(40))))
		return
	}
	switch v.Kind() {
	case reflect.Bool:
		v.SetBool(random.IntN(2) == 0)
	case reflect.Int, reflect.Int64:
		v.SetInt(random.Int64())
	case reflect.Uint8, reflect.Uint16, reflect.Uint32:
		v.SetUint(random.Uint64N(256))
	case reflect.Float32:
		v.SetFloat(random.NormFloat64() * math.Pow(10, float64(random.IntN(70)-40)))
	case reflect.Float64:
		v.SetFloat(random.NormFloat64() * math.Pow(10, float64(random.IntN(600)-320)))
	case reflect.String:
		v.SetString("é'\"\x00" + strings.Repeat("x", random.IntN(99)))
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 2, 2))
		fallthrough
	case reflect.Array:
		for i := range v.Len() {
			scramble(random, v.Index(i))
		}
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		scramble(random, v.Elem())
	case reflect.Map:
		key, item := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		scramble(random, key)
		scramble(random, item)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(key, item)
	case reflect.Struct:
		for i := range v.NumField() {
			scramble(random, v.Field(i))
		}
	default:
		panic("cannot scramble a " + v.Type().String())
	}
}

// scrambled is a random record with only those values put right that a journal refuses.
func scrambled(random *rand.Rand, of reflect.Type) record.Record {
	v := reflect.New(of)
	scramble(random, v.Elem())
	switch r := v.Interface().(type) {
	case *record.Bar:
		r.Open, r.High, r.Low, r.Close, r.Volume, r.TakerBuyVolume, r.Missing = 2.1, 4.1, 1.1, 3.1, 6.1, 5.1, 0
	case *record.FineBar:
		r.Bar, r.Interval = exchange.Bar{Open: 2.1, High: 4.1, Low: 1.1, Close: 3.1}, exchange.Second
	case *record.History:
		r.Bars, r.Interval = []exchange.Bar{{OpenTime: 7, Open: 2.1, High: 4.1, Low: 1.1, Close: 3.1, Volume: 6.1, TakerBuyVolume: 5.1, Trades: 8}}, exchange.Hour
	case *record.Start:
		for name, policy := range r.Settings.Books {
			policy.Interval, policy.Horizon = risk.Period{Duration: time.Hour}, risk.Period{Duration: 36 * time.Hour}
			policy.Sizing, policy.Stop, policy.Target, policy.Trail = risk.Sizing{Percent: 7}, risk.Distance{Sigmas: 1.5}, risk.Distance{Percent: 0.1}, risk.Distance{}
			r.Settings.Books[name] = policy
		}
	case *record.Forecast:
		r.Ahead[0].Bars, r.Ahead[1].Bars = 15, 60
	case *record.Outcome:
		r.Regime, r.Ahead[0].Bars, r.Ahead[1].Bars = calibration.Wild, 15, 60
	case *record.Decision:
		r.Checks[0].Rule, r.Checks[1].Rule = risk.RuleModel, risk.RuleHalt
		r.Size.Bounds[0].Cap, r.Size.Bounds[1].Cap = risk.CapConfidence, risk.CapTail
	}
	return v.Elem().Interface().(record.Record)
}

// A field that is added to a record and not to its table fails here.
func TestEveryFieldComesBack(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var records []record.Record
	for range 8 {
		for _, table := range tables {
			records = append(records, scrambled(random, table.holds))
		}
	}
	records = append(records,
		record.Bar{Bar: exchange.Bar{Open: 1, High: 1, Low: 1, Close: 1, Trades: 3, Missing: exchange.FieldVolume | exchange.FieldTakerBuyVolume}},
		record.Forecast{Prediction: record.Prediction{Mean: math.Copysign(0, -1), Sigma: math.MaxFloat64, ProbUp: 1 << 60, Novelty: math.SmallestNonzeroFloat64}},
		record.Checkpoint{}, record.Decision{}, record.Start{RulesRevision: 2},
	)
	r := opened(t, written(t, records...))
	same(t, "header", r.Header(), testHeader)
	same(t, "records", collect(t, r, 0, End, Filter{}), numbered(records))
	must(t, r.CheckChain(t.Context()))
}

func TestTypesMatchTables(t *testing.T) {
	for types, rec := range map[Types]record.Record{
		Starts: record.Start{}, Listings: record.Listing{}, Boundaries: record.Boundary{}, Checkpoints: record.Checkpoint{}, Bars: record.Bar{}, Quotes: record.Quote{},
		Statuses: record.Status{}, Fits: record.Fit{}, Commands: record.Command{}, Forecasts: record.Forecast{}, Decisions: record.Decision{}, Outcomes: record.Outcome{},
		Fills: record.Fill{}, Positions: record.Position{}, Equities: record.Equity{}, Events: record.Event{}, Tallies: record.Tally{},
		Closes: record.Close{}, FineBars: record.FineBar{}, Orders: record.Order{},
		Histories: record.History{}, DirectionStates: record.DirectionState{}, Fundings: record.Funding{}, Payments: record.Payment{}, Lockouts: record.Lockout{},
	} {
		if _, input := rec.(record.Input); types.table().holds != reflect.TypeOf(rec) || input != (Inputs&types != 0) {
			t.Errorf("%T is paired with table %s", rec, types.table().name)
		}
	}
}

func TestEveryRuleAndHorizonHasColumns(t *testing.T) {
	var f record.Forecast
	for _, bars := range calibration.Horizons {
		f.Ahead = append(f.Ahead, record.Horizon{Bars: bars})
	}
	size := risk.DefaultPolicy(risk.Main).Size(1, risk.Exposure{}, risk.Opportunity{Price: 1, TailMove: 1, Recent: []exchange.Bar{{}}})
	r := opened(t, written(t, f, record.Decision{Checks: risk.Gate{}.Checks(risk.Facts{Sigma: 1}), Size: size}))
	overflow, err := r.query(nil, "SELECT more_ahead, more_checks, more_bounds FROM forecasts, decisions")
	must(t, err)
	same(t, "what went to JSON for want of a column", overflow, []any{nil, nil, nil})
}

// Without a tag, a key in the file would follow the name of its Go field.
func TestStoredJSONHasTags(t *testing.T) {
	var check func(reflect.Type)
	check = func(of reflect.Type) {
		if of.Implements(reflect.TypeFor[encoding.TextMarshaler]()) {
			return
		}
		switch of.Kind() {
		case reflect.Slice, reflect.Array, reflect.Map, reflect.Pointer:
			check(of.Elem())
		case reflect.Struct:
			for field := range of.Fields() {
				if field.Tag.Get("json") == "" && !field.Anonymous {
					t.Errorf("%s.%s has no json tag", of, field.Name)
				}
				check(field.Type)
			}
		}
	}
	for _, value := range []any{record.Settings{}, record.FitPart{}, record.Verdict{}, calibration.Tally{}, record.Skipped{}, record.Particulars{}} {
		check(reflect.TypeOf(value))
	}
}

func TestBadRecordRefusesItsWholeBatch(t *testing.T) {
	w, path := created(t)
	for want, bad := range map[string]record.Record{
		"baseline_hi3: NaN": record.Forecast{Prediction: record.Prediction{Baseline: record.Bands{5: math.NaN()}}},
		"inputs":            record.Forecast{Prediction: record.Prediction{Inputs: []float32{float32(math.Inf(1))}}},
		"settings":          record.Start{Settings: record.Settings{Capital: math.NaN()}},
		"ask: +Inf":         record.Quote{Quote: exchange.Quote{Ask: math.Inf(1)}},
		"price 0":           record.Bar{},
		"regime 3":          record.Outcome{Score: calibration.Score{Regime: 3}},
		"*record.Event":     &record.Event{},
		"<nil>":             nil,
	} {
		if err := w.Append(record.Event{Particulars: record.Particulars{Detail: "lost"}}, bad); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
	must(t, w.Append(record.Event{Particulars: record.Particulars{Detail: "kept \xff"}}))
	r := opened(t, path)
	same(t, "records", collect(t, r, 0, End, Filter{}), []Entry{{1, record.Event{Particulars: record.Particulars{Detail: "kept \uFFFD"}}}})
	must(t, r.CheckChain(t.Context()))
}

func TestARuleWithNoColumnsKeepsItsPlace(t *testing.T) {
	w, path := created(t)
	checks := []risk.Check{{Rule: risk.RuleFeed, Pass: true}, {Rule: "moon", Value: 0.5}, {Rule: risk.RuleHalt, Limit: 1}}
	must(t, w.Append(record.Decision{Checks: checks}))
	entry, err := opened(t, path).Latest(Decisions, "", End)
	must(t, err)
	if got := entry.Record.(record.Decision).Checks; !slices.Equal(got, checks) {
		t.Errorf("got %v, want %v", got, checks)
	}
}
