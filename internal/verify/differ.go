package verify

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"

	"gptui/exchange/decimal"
	"gptui/journal/record"
	"gptui/risk/calibration"
)

// differ finds the first field in which two values are further apart than relative of
// their size plus floor.
func differ[T any](recorded, recomputed T, relative, floor float64) *Difference {
	found := comparison{relative, floor}.values(reflect.ValueOf(recorded), reflect.ValueOf(recomputed))
	if found != nil {
		found.Field = strings.TrimPrefix(found.Field, ".")
	}
	return found
}

type comparison struct{ relative, floor float64 }

var decimalType = reflect.TypeFor[decimal.Decimal]()

// roundedTypes hold codes for rounded forecasts, which another CPU may round the other way.
var roundedTypes = []reflect.Type{reflect.TypeFor[record.Distance](), reflect.TypeFor[record.Ratio]()}

func (c comparison) values(a, b reflect.Value) *Difference {
	var same bool
	switch kind := a.Kind(); {
	case a.Type() != b.Type():
		return &Difference{Field: "the record", Recorded: a.Type().Name(), Recomputed: b.Type().Name()}
	case a.Type() == decimalType:
		same = a.Interface().(decimal.Decimal).Equal(b.Interface().(decimal.Decimal))
	case kind == reflect.Pointer && a.IsNil() != b.IsNil():
		return &Difference{Recorded: presence(a), Recomputed: presence(b)}
	case kind == reflect.Pointer && !a.IsNil():
		return c.values(a.Elem(), b.Elem())
	case kind == reflect.Interface:
		return under(a.Elem().Type().Name(), c.values(a.Elem(), b.Elem()))
	case c.relative > 0 && a.Type() == reflect.TypeFor[calibration.PathMark]():
		x, y := a.Interface().(calibration.PathMark), b.Interface().(calibration.PathMark)
		if max(x.StopPercent, y.StopPercent)-min(x.StopPercent, y.StopPercent) == 1 {
			y.StopPercent = x.StopPercent
		}
		same = x == y
	case kind == reflect.Struct:
		return c.fields(a, b)
	case kind == reflect.Slice || kind == reflect.Array:
		return c.items(a, b)
	case c.relative > 0 && slices.Contains(roundedTypes, a.Type()):
		same = max(a.Uint(), b.Uint())-min(a.Uint(), b.Uint()) <= 1
	case a.CanFloat():
		x, y := a.Float(), b.Float()
		same = math.Abs(x-y) <= c.relative*math.Abs(x)+c.floor
	default:
		same = a.Equal(b)
	}
	if same {
		return nil
	}
	return &Difference{Recorded: fmt.Sprint(a), Recomputed: fmt.Sprint(b)}
}

func (c comparison) fields(a, b reflect.Value) *Difference {
	for i := range a.NumField() {
		if found := c.values(a.Field(i), b.Field(i)); found != nil {
			if field := a.Type().Field(i); !field.Anonymous {
				return under(field.Name, found)
			}
			return found
		}
	}
	return nil
}

func (c comparison) items(a, b reflect.Value) *Difference {
	for i := range min(a.Len(), b.Len()) {
		if found := c.values(a.Index(i), b.Index(i)); found != nil {
			if a.Index(i).Kind() != reflect.Interface { // a record goes by its type
				found.Field = fmt.Sprintf("[%d]%s", i, found.Field)
			}
			return found
		}
	}
	if a.Len() != b.Len() {
		return &Difference{Field: ".count", Recorded: fmt.Sprint(a.Len()), Recomputed: fmt.Sprint(b.Len())}
	}
	return nil
}

func under(name string, found *Difference) *Difference {
	if found != nil {
		found.Field = "." + name + found.Field
	}
	return found
}

func presence(pointer reflect.Value) string {
	if pointer.IsNil() {
		return "absent"
	}
	return "present"
}
