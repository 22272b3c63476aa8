package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"gptui/exchange"
	"gptui/internal/research/stats"
	"gptui/internal/trades"
	"gptui/risk"
)

// keptTrades is how many of a book's latest closed trades a review lists. Its figures cover them all.
const keptTrades = 2000

// Review is what a book's trades show. A trade counts in the period in which it closed.
type Review struct {
	TradeStats
	LongestLosingRun int     `json:"longest_losing_run"`
	BySymbol         []Group `json:"by_symbol"`
	BySide           []Group `json:"by_side"`
	ByMonth          []Group `json:"by_month"`
	ByExitReason     []Group `json:"by_exit_reason"`

	// FixedSize is the same trades, each held from its first fill to its last at Stake, their mean value.
	FixedSize     TradeStats    `json:"fixed_size"`
	Stake         stats.Number  `json:"stake"`
	RandomEntries RandomEntries `json:"random_entries"`
	// Level is what the p-values of the Sharpe ratio and of RandomEntries must be under.
	Level float64 `json:"level"`
	// MoreTrades is how many more like these a verdict needs. It is undefined if no number would show an edge.
	MoreTrades stats.Number `json:"more_trades"`

	// Trades are the latest closed and the open ones, in order of entry. Only a book under review has them.
	Trades []Trade `json:"trades,omitempty"`

	list              []trades.Trade
	curve, fixedCurve []float64
}

// TradeStats sums up closed trades, after costs.
type TradeStats struct {
	Closed       int          `json:"closed"`
	Net          float64      `json:"net"`
	WinRate      stats.Number `json:"win_rate"`
	ProfitFactor stats.Number `json:"profit_factor"` // gains over losses
	Expectancy   stats.Number `json:"expectancy"`    // the mean result
	ExpectancyR  stats.Number `json:"expectancy_r"`  // the mean R multiple
	MeanWin      stats.Number `json:"mean_win"`
	MeanLoss     stats.Number `json:"mean_loss"`
	Best         float64      `json:"best"`
	Worst        float64      `json:"worst"`
	// Drawdown is the deepest fall of the running sum of results, in money.
	Drawdown        float64      `json:"drawdown"`
	MeanHoldSeconds stats.Number `json:"mean_hold_seconds"`
}

// Group is the trades that have something in common.
type Group struct {
	Name string `json:"name"`
	TradeStats
}

// Trade is a trades.Trade as JSON has it.
type Trade struct {
	Symbol      string       `json:"symbol"`
	Side        risk.Side    `json:"side"`
	EntryTime   string       `json:"entry_time"`
	EntryPrice  float64      `json:"entry_price"`
	EntryReason risk.Reason  `json:"entry_reason"`
	ExitTime    string       `json:"exit_time,omitempty"`
	ExitPrice   float64      `json:"exit_price"`
	Reason      risk.Reason  `json:"reason"`
	Quantity    float64      `json:"quantity"`
	Net         float64      `json:"net"`
	Costs       float64      `json:"costs"`
	Funding     float64      `json:"funding"`
	R           stats.Number `json:"r"`
	Worst       float64      `json:"worst"`
	Best        float64      `json:"best"`
	Note        string       `json:"note,omitempty"`
}

func listed(t *trades.Trade) Trade {
	l := Trade{
		Symbol: t.Symbol, Side: t.Side, EntryTime: t.EntryTime.String(), EntryPrice: t.EntryPrice, EntryReason: t.EntryReason,
		ExitPrice: t.ExitPrice, Reason: cmp.Or(t.ExitReason, "open"), Quantity: t.Quantity.Float(),
		Net: t.Net.Float(), Costs: t.Costs.Float(), Funding: t.Funding.Float(),
		R: stats.Ratio(t.Return(), t.RiskShare), Worst: t.Worst, Best: t.Best, Note: t.Note,
	}
	if !t.IsOpen() {
		l.ExitTime = t.ExitTime.String()
	}
	return l
}

// tradeSums is what TradeStats come from.
type tradeSums struct {
	count, wins, withR  int
	gains, losses, r    float64
	best, worst         float64
	underPeak, drawdown float64
	holdSeconds         float64
}

// add counts a trade's result, and that result as a multiple of its risk, which may be undefined.
func (s *tradeSums) add(net float64, r stats.Number, held time.Duration) {
	if s.count == 0 {
		s.best, s.worst = net, net
	}
	s.count++
	if net > 0 {
		s.wins, s.gains = s.wins+1, s.gains+net
	} else {
		s.losses -= net
	}
	if r.Defined() {
		s.withR, s.r = s.withR+1, s.r+float64(r)
	}
	s.best, s.worst, s.underPeak = max(s.best, net), min(s.worst, net), max(s.underPeak-net, 0)
	s.drawdown, s.holdSeconds = max(s.drawdown, s.underPeak), s.holdSeconds+held.Seconds()
}

// stats counts each unit of the results as so much money.
func (s *tradeSums) stats(unit float64) TradeStats {
	net, count := unit*(s.gains-s.losses), float64(s.count)
	return TradeStats{
		Closed: s.count, Net: net, WinRate: stats.Ratio(s.wins, s.count), ProfitFactor: stats.Ratio(s.gains, s.losses),
		Expectancy: stats.Ratio(net, count), ExpectancyR: stats.Ratio(s.r, float64(s.withR)),
		MeanWin: stats.Ratio(unit*s.gains, float64(s.wins)), MeanLoss: stats.Ratio(-unit*s.losses, float64(s.count-s.wins)),
		Best: unit * s.best, Worst: unit * s.worst, Drawdown: unit * s.drawdown, MeanHoldSeconds: stats.Ratio(s.holdSeconds, count),
	}
}

// grouping sums trades by name.
type grouping map[string]*tradeSums

func (g grouping) of(name string) *tradeSums {
	sums := g[name]
	if sums == nil {
		sums = &tradeSums{}
		g[name] = sums
	}
	return sums
}

func (g grouping) groups() []Group {
	groups := []Group{}
	for _, name := range slices.Sorted(maps.Keys(g)) {
		groups = append(groups, Group{name, g[name].stats(1)})
	}
	return groups
}

// reviewer is the fold of one book's closed trades.
type reviewer struct {
	all, fixed                    tradeSums
	symbols, sides, months, exits grouping
	values                        float64
	losingRun, longestLosingRun   int
	curve, fixedCurve             stats.Periods
	latest                        latest[trades.Trade]

	// Naming a month costs more than all the rest, so it is done once a day.
	day   exchange.Time
	month string
}

func newReviewer() reviewer {
	return reviewer{symbols: grouping{}, sides: grouping{}, months: grouping{}, exits: grouping{}, day: -1}
}

func (v *reviewer) add(t *trades.Trade, bar int) {
	if day := exchange.Day.Floor(t.ExitTime); day != v.day {
		v.day, v.month = day, day.UTC().Format("2006-01")
	}
	net, held := t.Net.Float(), t.ExitTime.Sub(t.EntryTime)
	r := stats.Ratio(net, t.Value*t.RiskShare)
	for _, sums := range [...]*tradeSums{&v.all, v.symbols.of(t.Symbol), v.sides.of(string(t.Side)), v.months.of(v.month), v.exits.of(string(t.ExitReason))} {
		sums.add(net, r, held)
	}
	v.fixed.add(t.FixedReturn, stats.Ratio(t.FixedReturn, t.RiskShare), held)
	v.curve.Add(bar, net)
	v.fixedCurve.Add(bar, t.FixedReturn)
	v.values += t.Value
	v.losingRun++
	if net > 0 {
		v.losingRun = 0
	}
	v.longestLosingRun = max(v.longestLosingRun, v.losingRun)
	v.latest.add(*t, keptTrades)
}

func (v *reviewer) review(s *Fold, open []trades.Trade) *Review {
	stake := v.values / float64(max(v.all.count, 1))
	return &Review{
		TradeStats: v.all.stats(1), LongestLosingRun: v.longestLosingRun,
		BySymbol: v.symbols.groups(), BySide: v.sides.groups(), ByMonth: v.months.groups(), ByExitReason: v.exits.groups(),
		FixedSize: v.fixed.stats(stake), Stake: stats.Ratio(v.values, float64(v.all.count)),
		list: append(v.latest.all(), open...), curve: s.periods(&v.curve), fixedCurve: s.periods(&v.fixedCurve),
	}
}

// CheckBook says why no book of a name can be reviewed. The empty name asks for the usual ones.
func CheckBook(name string, books []string) error {
	if name == "" || slices.Contains(books, name) {
		return nil
	}
	return fmt.Errorf("there is no book %q to review: the books are %s", name, strings.Join(books, ", "))
}

// maxCharts is how many of a book's symbols get a price chart.
const maxCharts = 6

// review lists the trades of the named book or, with no name, of those that the operator most likely means.
func (r *Result) review(name string, s *Fold) error {
	if err := CheckBook(name, r.bookNames()); err != nil {
		return err
	}
	r.Reviewed, r.Prices, r.splits = []string{name}, map[string][]PricePoint{}, map[string]splits{}
	if name == "" {
		r.Reviewed = r.usualBooks()
	}
	for _, name := range r.Reviewed {
		v := r.Books[name].Review
		if v == nil {
			continue
		}
		slices.SortStableFunc(v.list, func(a, b trades.Trade) int { return cmp.Compare(a.EntryTime, b.EntryTime) })
		for i := range v.list {
			v.list[i].Note = s.notes.On(&v.list[i], r.interval)
			v.Trades = append(v.Trades, listed(&v.list[i]))
		}
		for _, symbol := range v.mostTraded() {
			outline := &s.symbols[symbol].prices
			r.Prices[symbol], r.splits[symbol] = slices.Clone(outline.points), outline.splits
		}
	}
	return nil
}

// mostTraded lists the symbols to chart, the most traded first.
func (v *Review) mostTraded() []string {
	counts := map[string]int{}
	for i := range v.list {
		counts[v.list[i].Symbol]++
	}
	symbols := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	return symbols[:min(len(symbols), maxCharts)]
}

// usualBooks are those that traded the operator's own ideas. Failing any, it is the first that traded the
// model's in earnest: one that ignores costs only shows what costs do.
func (r Result) usualBooks() []string {
	own, models := []string{}, []string{}
	for _, name := range r.bookNames() {
		switch policy := r.Settings.Books[name]; {
		case r.Books[name].Review == nil:
		case policy.Role != risk.RoleModel && policy.Role != risk.RoleHorizon || !slices.Contains([]string{risk.Main, risk.Eager, risk.Swing}, name):
			own = append(own, name)
		case !policy.Skips(risk.RuleCost):
			models = append(models, name)
		}
	}
	if len(own) > 0 {
		return own
	}
	return models[:min(len(models), 1)]
}
