package candles

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"gptui/internal/table"
)

// assetVolume matches "Volume BTC", "Volume_(USD)" and CryptoCompare's "volumefrom".
var assetVolume = regexp.MustCompile(`(?i)^vol(?:ume|\.)?(?:[ _(]+([a-z0-9]{2,12})\)?|(from|to))$`)

// notBase matches what follows "Volume" in the name of a quote volume or an indicator.
var notBase = regexp.MustCompile(`^(` + dollars + `|QUOTE|CURRENCY|TO|[SE]?MA\d*)$`)

// chooseVolume settles which column, if any, counts the base asset.
func (l *layout) chooseVolume(t *table.Table, columns []column) {
	var named []column // each with its asset as symbol
	for _, c := range columns {
		if match := assetVolume.FindStringSubmatch(c.label); match != nil {
			named = append(named, column{at: c.at, label: c.label, symbol: strings.ToUpper(match[1] + match[2])})
		}
	}
	plain := slices.ContainsFunc(meant(columns, fieldVolume), func(c column) bool { return !assetVolume.MatchString(c.label) || !unitSuffix.MatchString(c.label) })
	switch {
	case !plain && named != nil:
		l.columns[fieldVolume] = l.baseVolume(t, named)
	case !plain && l.columns[fieldTickVolume] == table.NoColumn:
		t.Note("found no volume column")
	}
	for row := range t.Preview {
		if l.columns[fieldTickVolume] == table.NoColumn || sampleNumber(row, l.columns[fieldVolume]) > 0 {
			return
		}
	}
	l.columns[fieldVolume] = l.columns[fieldTickVolume]
	t.Note("no traded volume, so tick volume stands in for it")
}

// baseVolume picks among volumes in named assets. Numbers outrank labels, which some
// sites swap: the quote volume divided by the base volume is a price within the bar.
func (l *layout) baseVolume(t *table.Table, named []column) int {
	symbol := cmp.Or(ReadSymbol(t.Sample[0].Cell(l.columns[fieldSymbol]).String()), l.symbol)
	labelled := slices.IndexFunc(named, func(c column) bool { return c.symbol == "FROM" || strings.HasPrefix(symbol, c.symbol) })
	votes := func(base int) int {
		return table.Count(t.Sample, func(row table.Row) bool {
			return inRange(row, l.columns[fieldLow], l.columns[fieldHigh], sampleNumber(row, named[1-base].at)/sampleNumber(row, named[base].at))
		})
	}
	for base := range 2 {
		if len(named) > 1 && votes(base) > 2*votes(1-base) {
			if labelled == 1-base {
				t.Note(fmt.Sprintf("the volume labels are swapped; used %q as the base volume", named[base].label))
			}
			return named[base].at
		}
	}
	switch only := named[0]; {
	case labelled >= 0:
		return named[labelled].at
	case len(named) == 1 && !notBase.MatchString(only.symbol) && !strings.HasSuffix(symbol, only.symbol):
		t.Note(fmt.Sprintf("took %q to be volume in the base asset", only.label))
		return only.at
	}
	t.Note(fmt.Sprintf("left out %q, which is not known to be volume in the base asset", named[0].label))
	return table.NoColumn
}

// inRange reports whether price is within a hundredth of what a row has in its low and high columns.
func inRange(row table.Row, low, high int, price float64) bool {
	return price >= 0.99*sampleNumber(row, low) && price <= 1.01*sampleNumber(row, high)
}
