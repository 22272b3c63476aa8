package funding

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"gptui/exchange"
	"gptui/internal/table"
)

// The names that exchanges, their archives, ccxt and freqtrade give the columns, surest first.
var (
	timeNames   = []string{"fundingtime", "calctime", "fundingratetimestamp", "timestamp", "time", "datetime", "date", "ts"}
	rateNames   = []string{"realizedrate", "fundingrate", "lastfundingrate", "funding", "rate"}
	markNames   = []string{"markprice", "mark", "markpx", "oraclepx", "price"}
	symbolNames = []string{"symbol", "instid", "coin", "contracts", "contract", "pair"}

	// soundSymbol tells a row of another market, which is left out, from a damaged one.
	soundSymbol = regexp.MustCompile(`^[\pL\pN@]([\pL\pN_/:.-]*[\pL\pN])?$`)
	decoration  = regexp.MustCompile(`\(.*\)|[^a-z]`)
)

// maxRate is far above any venue's cap.
const maxRate = 0.5

type columns struct {
	time, rate, mark, symbol int
	percent                  bool
	// ratesEveryBar says that hours without a settlement are rows with a rate of zero.
	ratesEveryBar bool
}

func columnNamed(t *table.Table, names []string) int {
	for _, name := range names {
		for column := range t.Width {
			if slices.ContainsFunc(t.Labels(column), func(label string) bool { return decoration.ReplaceAllString(strings.ToLower(label), "") == name }) {
				return column
			}
		}
	}
	return table.NoColumn
}

func columnsOf(t *table.Table) (columns, error) {
	c := columns{time: columnNamed(t, timeNames), rate: columnNamed(t, rateNames), mark: columnNamed(t, markNames), symbol: columnNamed(t, symbolNames)}
	if c.time == table.NoColumn && t.HoldsTimes(0) {
		c.time = 0
	}
	switch {
	case c.rate != table.NoColumn:
	case strings.Contains(t.Name, "-funding_rate.") && t.Width > 1: // freqtrade keeps the rate as a candle's open
		c.rate, c.ratesEveryBar = 1, true
	case len(t.Header) == 0 && t.Width == 2:
		c.rate = 1
	}
	if c.time == table.NoColumn || c.rate == table.NoColumn {
		return c, fmt.Errorf("%s: %w: a funding file needs the columns funding_time and funding_rate, and may have mark_price", t.Name, table.ErrNoTable)
	}
	c.percent = strings.Contains(strings.Join(t.Labels(c.rate), ""), "%")
	return c, nil
}

// readTable returns the rows of each of symbols that has any.
func readTable(t *table.Table, symbols []string) (map[string][]exchange.Funding, error) {
	c, err := columnsOf(t)
	if err != nil {
		return nil, err
	}
	var fileSymbol string
	if c.symbol == table.NoColumn {
		if fileSymbol, err = ownerOfFile(t.Name, symbols); fileSymbol == "" {
			return nil, err
		}
	}
	times, err := t.Times(c.time, table.NoColumn)
	if err != nil {
		return nil, err
	}
	point, err := t.DecimalMark(slices.DeleteFunc([]int{c.rate, c.mark}, func(column int) bool { return column == table.NoColumn }))
	if err != nil {
		return nil, err
	}
	settled := map[string][]exchange.Funding{}
	var fault error
	err = t.Rows(func(row table.Row) bool {
		symbol, wanted := fileSymbol, true
		if c.symbol != table.NoColumn && row.Err == nil {
			name, _, _ := strings.Cut(strings.TrimPrefix(norm.NFKC.String(row.Cell(c.symbol).String()), "'"), " ") // as in "BTCUSDT Perpetual"
			if symbol, wanted = owner(name, symbols); !wanted && !soundSymbol.MatchString(name) {
				fault = fmt.Errorf("%s: %s is not a symbol", t.Place(row.Line), row.Cell(c.symbol).Quote())
				return false
			}
		}
		if !wanted {
			return true
		}
		f, err := c.read(row, &times, point)
		if err != nil {
			fault = fmt.Errorf("%s: %w", t.Place(row.Line), err)
		} else if f.Rate != 0 || !c.ratesEveryBar {
			settled[symbol] = append(settled[symbol], f)
		}
		return fault == nil
	})
	return settled, errors.Join(err, fault)
}

func (c columns) read(row table.Row, times *table.Times, point table.DecimalMark) (f exchange.Funding, err error) {
	if row.Err != nil {
		return f, row.Err
	}
	stamp, err := times.At(row)
	if err != nil {
		return f, err
	}
	f.Time = exchange.Minute.Floor(exchange.Time(stamp)) // stamps trail the settlement by up to a second or two

	rate, ok := point.Number(row.Cell(c.rate))
	digits, percent := strings.CutSuffix(row.Cell(c.rate).String(), "%")
	if percent {
		rate, err = strconv.ParseFloat(strings.Replace(strings.TrimSpace(digits), ",", ".", 1), 64)
		ok = err == nil
	}
	if f.Rate = rate; percent || c.percent {
		f.Rate /= 100
	}
	if !ok || !(max(f.Rate, -f.Rate) <= maxRate) {
		return f, fmt.Errorf("%s is not a funding rate, which is a fraction such as 0.0001", row.Cell(c.rate).Quote())
	}
	if mark := row.Cell(c.mark); !mark.Blank() {
		if f.Mark, ok = point.Number(mark); !ok || f.Mark < 0 {
			return f, fmt.Errorf("%s is not a mark price", mark.Quote())
		}
	}
	return f, nil
}
