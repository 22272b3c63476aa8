package candles

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"gptui/internal/table"
)

// field is what a column means.
type field int

const (
	fieldOpen field = iota
	fieldHigh
	fieldLow
	fieldClose
	fieldVolume
	fieldTrades
	fieldTakerBuyVolume
	fieldTickVolume
	fieldSymbol
	fieldTime
	fieldCount
)

// fieldNames lists each field's column names, best first. They are compared as keys.
var fieldNames = [fieldCount][]string{
	fieldOpen:           strings.Fields("open open_price price_open opening opening_price o"),
	fieldHigh:           strings.Fields("high high_price price_high highest highest_price max h"),
	fieldLow:            strings.Fields("low low_price price_low lowest lowest_price min l"),
	fieldClose:          strings.Fields("close close_price price_close closing closing_price close_last last last_price c price"),
	fieldVolume:         strings.Fields("volume base_volume base_asset_volume volume_base base_vol real_volume volume_traded vol v"),
	fieldTrades:         strings.Fields("trades number_of_trades num_trades n_trades no_of_trades trade_count trades_count trade_num num_of_trades count transactions n"),
	fieldTakerBuyVolume: strings.Fields("taker_buy_volume taker_buy_base_asset_volume taker_buy_base_volume taker_buy_base_vol taker_buy_base taker_base_volume taker_base_vol taker_buy_vol tb_base_av tb_base_volume tbbav"),
	fieldTickVolume:     strings.Fields("tick_volume tickvol"),
	fieldSymbol:         strings.Fields("symbol ticker pair instrument"),
	fieldTime: strings.Fields(`open_time time_open open_timestamp open_date start_time time_period_start unix unix_timestamp unix_time epoch
		timestamp datetime date time gmt_time local_time dtyyyymmdd start ts t`),
}

var unitSuffix = regexp.MustCompile(`(?i)\s*[(\[].*[)\]]$|[ _](utc|gmt|ms)$`)

// key reduces "Open Time (UTC)", "<OPEN_TIME>" and "openTime" to "opentime".
func key(label string) string { return letters(unitSuffix.ReplaceAllString(label, "")) }

func letters(label string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, label)
}

type meaning struct {
	field field
	rank  int
}

var meanings = func() map[string]meaning {
	byKey := map[string]meaning{}
	for f, names := range fieldNames {
		for rank, name := range names {
			byKey[letters(name)] = meaning{field(f), rank}
		}
	}
	return byKey
}()

// column is a column with a header.
type column struct {
	at      int
	label   string
	meaning meaning // field is fieldCount if the label is not known
	symbol  string  // the other label, where a header has two levels
}

// pairLabel is how pandas flattens two levels: ('Close', 'BTC-USD').
var pairLabel = regexp.MustCompile(`^\('(.*)', '(.*)'\)$`)

// namedColumns gives each column the best meaning among its labels.
func namedColumns(t *table.Table) []column {
	columns := make([]column, t.Width)
	for at := range columns {
		c := column{at: at, label: t.ColumnName(at), meaning: meaning{fieldCount, math.MaxInt}}
		var labels []string
		for _, row := range t.Header {
			if at >= len(row) {
				continue
			}
			if pair := pairLabel.FindStringSubmatch(row[at]); pair != nil {
				labels, c.symbol = pair[1:], pair[2]
				if m, known := meanings[key(pair[2])]; known && m.rank == 0 {
					labels, c.symbol = pair[2:], pair[1]
				}
			} else if len(t.Header) > 1 && meanings[key(row[0])].field == fieldSymbol {
				c.symbol = row[at]
			} else {
				labels = append(labels, row[at])
			}
		}
		for _, label := range labels {
			if m, known := meanings[key(label)]; known && (c.meaning.field == fieldCount || m.field == fieldTime) {
				c.label, c.meaning = label, m
			}
		}
		columns[at] = c
	}
	return columns
}

// meant returns the columns that could hold f, best first.
func meant(columns []column, f field) []column {
	found := slices.DeleteFunc(slices.Clone(columns), func(c column) bool { return c.meaning.field != f })
	slices.SortStableFunc(found, func(a, b column) int { return a.meaning.rank - b.meaning.rank })
	return found
}

// layoutsByName maps a table with a header. A header of two levels gives a layout for each symbol.
func layoutsByName(t *table.Table, columns []column) ([]layout, error) {
	timeColumn, clockColumn, err := findTime(t, columns)
	if err != nil {
		return nil, err
	}
	var layouts []layout
	seen := map[string]bool{}
	for _, open := range meant(columns, fieldOpen) {
		if seen[open.symbol] {
			continue
		}
		seen[open.symbol] = true
		own := slices.DeleteFunc(slices.Clone(columns), func(c column) bool { return c.symbol != open.symbol || c.at == timeColumn })
		l := newLayout(t, timeColumn, clockColumn)
		l.symbol = l.symbolOf(open.symbol)
		for f := range fieldTime {
			found := meant(own, f)
			if len(found) == 0 && f <= fieldClose {
				return nil, missingColumn(t, f)
			}
			if len(found) > 0 {
				l.columns[f] = found[0].at
			}
			if len(found) > 1 && found[0].meaning == found[1].meaning && f != fieldVolume {
				t.Note(fmt.Sprintf("two columns could be %s; used the first", fieldNames[f][0]))
			}
		}
		l.volumes = volumeColumns(own)
		layouts = append(layouts, l)
	}
	if layouts == nil {
		return nil, missingColumn(t, fieldOpen)
	}
	return layouts, nil
}

func missingColumn(t *table.Table, f field) error {
	return notCandles{fmt.Errorf("%s: no %s column among %.200q; candles need time, open, high, low and close",
		t.Name, fieldNames[f][0], strings.Join(t.Header[0], ", "))}
}

// notCandles is a sound table of something else, which a folder may hold beside its candles.
type notCandles struct{ error }

func (notCandles) Is(target error) bool { return target == table.ErrNoTable }

var closingLabel = regexp.MustCompile(`(?i)clos|end`)

// findTime picks the best-named column that holds times, or else a column of dates by any
// name, such as a data frame's index. A time of day may be in a second column.
func findTime(t *table.Table, columns []column) (timeColumn, clockColumn int, err error) {
	named := meant(columns, fieldTime)
	candidates := slices.Clone(named)
	for _, c := range columns {
		index := c.at == 0 || strings.HasPrefix(c.label, "__index")
		if c.meaning.field != fieldTime && !closingLabel.MatchString(c.label) && (t.HoldsDates(c.at) || index && holdsInstants(t, c.at)) {
			candidates = append(candidates, c)
		}
	}
	best := slices.IndexFunc(candidates, func(c column) bool { return t.HoldsTimes(c.at) })
	if best < 0 && len(candidates) == 0 {
		return 0, 0, missingColumn(t, fieldTime)
	}
	timeColumn = candidates[max(best, 0)].at // if none holds times, its first row will say why
	for _, c := range named {
		if c.at != timeColumn && t.HoldsClocks(c.at, true) && t.HoldsWholeDays(timeColumn) {
			return timeColumn, c.at, nil
		}
	}
	return timeColumn, table.NoColumn, nil
}

// holdsInstants is true of times that could not be prices or row numbers, as a spreadsheet's 45292.5 could.
func holdsInstants(t *table.Table, at int) bool {
	number, _ := table.DecimalPoint.Number(t.Sample[len(t.Sample)/2].Cell(at))
	return t.HoldsDates(at) || t.HoldsRoundedTimes(at) || t.HoldsTimes(at) && (number == 0 || number > 1e7)
}
