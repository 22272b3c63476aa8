package strategy

import (
	"cmp"
	"encoding/csv"
	"os"
	"strconv"
	"testing"

	"gptui/exchange"
)

func TestIndicatorsHaveTALibsValues(t *testing.T) {
	file, err := os.Open("testdata/reference.csv")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	rows, err := csv.NewReader(file).ReadAll()
	if err != nil || len(rows) < 100 {
		t.Fatalf("read %d rows: %v", len(rows), err)
	}
	sources := rows[0]
	state := compile(t, sources...).NewState()
	for at, row := range rows[1:] {
		want := make([]float64, len(row))
		for i, cell := range row {
			if want[i], err = strconv.ParseFloat(cmp.Or(cell, "NaN"), 64); err != nil {
				t.Fatal(err)
			}
		}
		state.Step(Frame{Bar: &exchange.Bar{Open: want[0], High: want[1], Low: want[2], Close: want[3], Volume: want[4]}})
		for i, source := range sources {
			if got := state.Value(i, Position{}); !near(got, want[i], 1e-9) {
				t.Errorf("%s on bar %d: got %v, want %v", source, at, got, want[i])
			}
		}
	}
}
