package candles

import (
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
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
	fieldAdjustedClose
	fieldSplit
	fieldTickVolume
	fieldSymbol
	fieldTime
	fieldCount
)

// fieldNames lists each field's column names, best first. Case, accents and punctuation do not count.
var fieldNames = [fieldCount]string{
	fieldOpen: `open open_price price_open opening opening_price o
		开盘 开盘价 開盤 開盤價 открытие откр цена_открытия eröffnung eröffn eroeffnung eröffnungskurs erster apertura abrir`,
	fieldHigh: `high high_price price_high highest highest_price max h
		最高 最高价 最高價 高 максимум макс максимальная_цена hoch höchst höchstkurs tageshoch máximo alto`,
	fieldLow: `low low_price price_low lowest lowest_price min l
		最低 最低价 最低價 低 минимум мин минимальная_цена tief tiefst tiefstkurs tagestief mínimo bajo`,
	fieldClose: `close close_price price_close closing closing_price close_last last last_price c price
		收盘 收盘价 收盤 收盤價 收市 закрытие закр цена_закрытия цена schluss schlusskurs zuletzt letzter cierre cerrar último precio`,
	fieldVolume: `volume base_volume base_asset_volume volume_base base_vol real_volume volume_traded vol v
		成交量 交易量 成交股數 объём stück stücke stuecke volumen`,
	fieldTrades:         "trades number_of_trades num_trades n_trades no_of_trades trade_count trades_count trade_num num_of_trades count transactions n",
	fieldTakerBuyVolume: "taker_buy_volume taker_buy_base_asset_volume taker_buy_base_volume taker_buy_base_vol taker_buy_base taker_base_volume taker_base_vol taker_buy_vol tb_base_av tb_base_volume tbbav",
	fieldAdjustedClose:  "adjusted_close adj_close close_adj adjusted cierre_ajustado adj_schluss",
	fieldSplit:          "split_ratio stock_splits split_coefficient split_factor splits split",
	fieldTickVolume:     "tick_volume tickvol",
	fieldSymbol:         "symbol ticker pair instrument ts_code code secid 股票代码 证券代码 代码 тикер",
	fieldTime: `open_time time_open open_timestamp open_date start_time time_period_start unix unix_timestamp unix_time epoch
		timestamp datetime date trade_date time trade_time gmt_time local_time dtyyyymmdd start ts t
		日期 交易日期 时间 時間 交易时间 дата время datum zeit uhrzeit fecha hora`,
}

func (f field) String() string { return strings.ReplaceAll(strings.Fields(fieldNames[f])[0], "_", " ") }

type meaning struct {
	field field
	rank  int // lower is better
}

var meanings = func() map[string]meaning {
	byLetters := map[string]meaning{}
	for f, names := range fieldNames {
		for rank, name := range strings.Fields(names) {
			byLetters[letters(name)] = meaning{field(f), rank}
		}
	}
	return byLetters
}()

var (
	unitSuffix = regexp.MustCompile(`(?i)\s*[(\[（].*[)\]）]$|[ _](utc|gmt|ms)$`)
	qualified  = regexp.MustCompile(`^(\d+\. |\S+\.)(\pL.*)`) // "1. open", "AAPL.Open", "mid.o"
)

// meaningOf reads "Open Time (UTC)", "<OPEN_TIME>" and "openTime" alike. The field is fieldCount if the label is not known.
func meaningOf(label string) meaning {
	if m, known := meanings[letters(unitSuffix.ReplaceAllString(label, ""))]; known {
		return m
	}
	parts := qualified.FindStringSubmatch(label)
	if parts == nil {
		return meaning{field: fieldCount}
	}
	m := meaningOf(parts[2])
	if parts[1] != "mid." { // which beats the bid and the ask
		m.rank += 100
	}
	return m
}

func letters(label string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, norm.NFD.String(label))
}
