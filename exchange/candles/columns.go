package candles

import (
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

func (f field) String() string { return strings.ReplaceAll(fieldNames[f][0], "_", " ") }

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
	columns, symbols := make([]column, t.Width), symbolRow(t)
	for at := range columns {
		c := column{at: at, label: t.ColumnName(at), meaning: meaning{fieldCount, math.MaxInt}}
		var labels []string
		for level, row := range t.Header {
			if at >= len(row) {
				continue
			}
			if pair := pairLabel.FindStringSubmatch(row[at]); pair != nil {
				labels, c.symbol = pair[1:], pair[2]
				if m, known := meanings[key(pair[2])]; known && m.rank == 0 {
					labels, c.symbol = pair[2:], pair[1]
				}
			} else if level == symbols {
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

// symbolRow finds the level of a header that gives each column's symbol, as yfinance writes one. It is -1 if none does.
func symbolRow(t *table.Table) int {
	opens := func(row []string) (n int) {
		for _, label := range row {
			if strings.EqualFold(label, "open") {
				n++
			}
		}
		return n
	}
	names := slices.IndexFunc(t.Header, func(row []string) bool { return opens(row) > 0 })
	for level, row := range t.Header {
		ticker := slices.ContainsFunc(row, func(label string) bool { return meanings[key(label)].field == fieldSymbol })
		if names >= 0 && level != names && len(row) >= 4 && (ticker || opens(t.Header[names]) > 1) {
			return level
		}
	}
	return -1
}

// meant returns the columns that could hold f, best first.
func meant(columns []column, f field) []column {
	found := slices.DeleteFunc(slices.Clone(columns), func(c column) bool { return c.meaning.field != f })
	slices.SortStableFunc(found, func(a, b column) int { return a.meaning.rank - b.meaning.rank })
	return found
}
