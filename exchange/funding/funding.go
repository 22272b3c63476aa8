// Package funding reads and writes files of a perpetual's settled funding.
package funding

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gptui/exchange"
	"gptui/internal/table"
	"gptui/internal/text"
)

// Header is the first line of what Write writes.
const Header = "funding_time,funding_rate,mark_price,symbol\n"

// Write writes a CSV file that Read takes back exactly. An unknown mark price is an empty cell.
func Write(w io.Writer, symbol string, settled []exchange.Funding) error {
	out := bufio.NewWriter(w)
	_, _ = out.WriteString(Header) // Flush reports a failure
	for _, f := range settled {
		mark := ""
		if f.Mark > 0 {
			mark = strconv.FormatFloat(f.Mark, 'f', -1, 64)
		}
		fmt.Fprintf(out, "%v,%s,%s,%s\n", f.Time, strconv.FormatFloat(f.Rate, 'f', -1, 64), mark, text.Cell(symbol))
	}
	return out.Flush()
}

// Read returns each symbol's settlements in order of time, from files of any form that package table
// reads. A row belongs to the symbol in its own column, else to the one in the file's name, else to
// the only one of symbols. Rows of other symbols are left out, but a file must have some that are wanted.
func Read(ctx context.Context, paths, symbols []string, options table.Options) (map[string][]exchange.Funding, error) {
	all := map[string][]exchange.Funding{}
	for _, path := range paths {
		found := false
		walker := table.Walker{Options: options, Skip: func(error) {}, Visit: func(t *table.Table) error {
			rows, err := readTable(t, symbols)
			for symbol, settled := range rows {
				all[symbol], found = append(all[symbol], settled...), true
			}
			return err
		}}
		if err := walker.Walk(ctx, path); err != nil {
			return nil, err
		}
		if !found {
			return nil, fmt.Errorf("%s holds no funding of %s", path, strings.Join(symbols, " or "))
		}
	}
	for _, symbol := range slices.Sorted(maps.Keys(all)) {
		var err error
		if all[symbol], err = tidy(all[symbol]); err != nil {
			return nil, fmt.Errorf("%s funding: %w", symbol, err)
		}
	}
	return all, nil
}

// maxUsualRate is above the median of any real market, and under a usual rate that is given in percent.
const maxUsualRate = 0.004

// tidy sorts settlements and drops repeats, as overlapping files have.
func tidy(settled []exchange.Funding) ([]exchange.Funding, error) {
	slices.SortStableFunc(settled, func(a, b exchange.Funding) int {
		return cmp.Or(cmp.Compare(a.Time, b.Time), cmp.Compare(b.Mark, a.Mark))
	})
	large := 0
	for i, f := range settled {
		if i > 0 && settled[i-1].Time == f.Time && settled[i-1].Rate != f.Rate {
			return nil, fmt.Errorf("%v has two rates, %v and %v: give the files of one exchange only", f.Time, settled[i-1].Rate, f.Rate)
		}
		if max(f.Rate, -f.Rate) > maxUsualRate {
			large++
		}
	}
	if len(settled) >= 10 && 2*large > len(settled) {
		return nil, fmt.Errorf("most rates are over %v, which looks like percent: write them as fractions, or put %% in the column's name", maxUsualRate)
	}
	return slices.CompactFunc(settled, func(a, b exchange.Funding) bool { return a.Time == b.Time }), nil
}

// owner picks the one of symbols that a name means. A coin named alone means its market in any quote asset.
func owner(name string, symbols []string) (symbol string, found bool) {
	name = exchange.NormalSymbol(name)
	if slices.Contains(symbols, name) {
		return name, true
	}
	at := slices.IndexFunc(symbols, func(symbol string) bool { return name != "" && exchange.GuessMarket(symbol).BaseAsset == name })
	if at < 0 {
		return "", false
	}
	return symbols[at], true
}

var symbolInName = regexp.MustCompile(`(?:^|[^A-Z0-9])([A-Z0-9]+[-_]?USD[TC]?)(?:$|[^A-Z])`)

// ownerOfFile picks the symbol of a table that has no column for it.
func ownerOfFile(name string, symbols []string) (string, error) {
	if match := symbolInName.FindStringSubmatch(strings.ToUpper(filepath.Base(name))); match != nil {
		named := exchange.NormalSymbol(match[1])
		if slices.Contains(symbols, named) {
			return named, nil
		}
		if exchange.GuessMarket(symbols[0]).BaseAsset != "" || len(symbols) > 1 {
			return "", nil
		}
	}
	if len(symbols) > 1 {
		return "", fmt.Errorf("%s does not say whose funding it holds: put the symbol in its name, or in a column named symbol", name)
	}
	return symbols[0], nil
}
