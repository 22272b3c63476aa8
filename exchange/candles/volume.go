package candles

import (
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

// volumeColumns returns the columns of volume in a named asset, unless a plain one makes them needless.
func volumeColumns(columns []column) []column {
	var found []column
	for _, c := range columns {
		match := assetVolume.FindStringSubmatch(c.label)
		if c.meaning.field == fieldVolume && (match == nil || letters(c.label) == key(c.label)) {
			return nil
		}
		if match != nil {
			c.symbol = strings.ToUpper(match[1] + match[2])
			found = append(found, c)
		}
	}
	return found
}

// chooseVolume settles which column, if any, counts the base asset.
func (l *layout) chooseVolume(t *table.Table) error {
	if len(l.volumes) > 0 {
		l.columns[fieldVolume] = l.baseVolume(t)
	}
	if l.columns[fieldTickVolume] == table.NoColumn {
		if l.columns[fieldVolume] == table.NoColumn && len(l.volumes) == 0 {
			t.Note("found no volume column")
		}
		return nil
	}
	traded := false
	err := t.Rows(func(row table.Row) bool {
		traded = sampleNumber(row, l.columns[fieldVolume]) > 0
		return !traded && l.columns[fieldVolume] != table.NoColumn
	})
	if !traded {
		l.columns[fieldVolume] = l.columns[fieldTickVolume]
		t.Note("no traded volume, so tick volume stands in for it")
	}
	return err
}

// baseVolume picks among volumes in named assets. Numbers outrank labels, which some
// sites swap: the quote volume divided by the base volume is a price within the bar.
func (l *layout) baseVolume(t *table.Table) int {
	symbol := l.symbolOf(t.Sample[0].Cell(l.columns[fieldSymbol]).String())
	labelled := slices.IndexFunc(l.volumes, func(c column) bool { return c.symbol == "FROM" || strings.HasPrefix(symbol, c.symbol) })
	if len(l.volumes) > 1 {
		var votes [2]int
		for _, row := range t.Sample {
			for base := range votes {
				if l.inRange(row, sampleNumber(row, l.volumes[1-base].at)/sampleNumber(row, l.volumes[base].at)) {
					votes[base]++
				}
			}
		}
		for base := range votes {
			if votes[base] > 2*votes[1-base] {
				if labelled == 1-base {
					t.Note(fmt.Sprintf("the volume labels are swapped; used %q as the base volume", l.volumes[base].label))
				}
				return l.volumes[base].at
			}
		}
	}
	if labelled >= 0 {
		return l.volumes[labelled].at
	}
	if only := l.volumes[0]; len(l.volumes) == 1 && !notBase.MatchString(only.symbol) && !strings.HasSuffix(symbol, only.symbol) {
		t.Note(fmt.Sprintf("took %q to be volume in the base asset", only.label))
		return only.at
	}
	t.Note(fmt.Sprintf("left out %q, which is not known to be volume in the base asset", l.volumes[0].label))
	return table.NoColumn
}
