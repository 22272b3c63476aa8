package report

import (
	"maps"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"

	"gptui/exchange/decimal"
	"gptui/journal/record"

	"gptui/exchange"
	"gptui/internal/research/stats"
	"gptui/internal/trades"
	"gptui/risk"
)

// Book is one book's results. Money is in the session's currency.
type Book struct {
	Trades int     `json:"trades"` // positions opened
	Gross  float64 `json:"gross"`
	Costs  float64 `json:"costs"`
	Net    float64 `json:"net"`

	Fees     float64 `json:"fees"`
	Spread   float64 `json:"spread"`
	Slippage float64 `json:"slippage"`
	Funding  float64 `json:"funding"` // positive when paid
	// Away is the part of Gross made while nobody could act. If the book meant to hold for only one
	// bar, its Sharpe ratios and break-even fee leave that out.
	Away float64 `json:"away"`

	Capital      float64      `json:"capital"`
	MaxDrawdown  float64      `json:"max_drawdown"` // share of peak equity
	Turnover     stats.Number `json:"turnover"`     // value traded over capital
	TimeInMarket stats.Number `json:"time_in_market"`
	HitRate      stats.Number `json:"hit_rate"` // of closed positions, after costs
	// BreakEvenFeeBps is the fee at which the same fills would net zero. It is negative if they lose with none.
	BreakEvenFeeBps stats.Number         `json:"break_even_fee_bps"`
	Sharpe          stats.SharpeEstimate `json:"sharpe"`
	GrossSharpe     stats.SharpeEstimate `json:"gross_sharpe"`

	// Open is the scored live bars on which the gate was open, and Skipped the rest by the rule that shut it.
	Open    record.Skipped               `json:"open"`
	Skipped map[risk.Rule]record.Skipped `json:"skipped"`
	// Blocked counts the bars on which a strategy wanted to enter, by the check that stopped it.
	Blocked map[risk.Rule]int `json:"blocked,omitempty"`
	// Refused has the orders and signals that came to nothing.
	Refused map[record.Cause]Refusals `json:"refused,omitempty"`

	Finding Finding `json:"finding"`
	Review  *Review `json:"review,omitempty"` // nil if it held nothing

	curve     []float64
	role      risk.Role
	netErrors float64 // its net result, in standard errors
}

// Refusals counts those of one cause.
type Refusals struct {
	Count  int    `json:"count"`
	Latest string `json:"latest"` // in words
}

// book is the fold of one book's records.
type book struct {
	Book // its counts

	name   string
	policy risk.Policy // the latest
	leads  bool        // its decisions are recorded in full
	halts  risk.Halts

	opened bool
	// The account as last recorded.
	equity, away decimal.Decimal
	lastEquity   float64
	trades       int
	// baseline is the equity less what was made within the span.
	baseline decimal.Decimal

	// exact has the sums of the span, which so do not depend on the order of the fills.
	exact struct{ away, fees, spread, slippage, funding, traded decimal.Decimal }
	// lastReal is the last equity that was not interim.
	lastReal, peak float64
	// net is the changes of equity, of which absent were made while away.
	net, absent, costs stats.Periods

	positions int
	heldSince exchange.Time
	inMarket  time.Duration
	holdings  holdings
	closed    reviewer

	gate []shut
}

// shut is the bars on which a rule shut the gate. The empty rule is an open gate.
type shut struct {
	rule risk.Rule
	record.Skipped
}

// revalue books the change since the account's last record. It runs on every bar that a book holds
// anything, so it leaves exact sums to the few records outside the span, and to the end.
func (b *book) revalue(account *risk.Account, bar int, inSpan bool) {
	equity := account.Equity.Rough()
	switch {
	case !b.opened:
		b.opened, b.Capital, b.baseline = true, account.Capital.Float(), account.Equity
	case !inSpan:
		b.baseline = b.baseline.Add(account.Equity.Sub(b.equity))
	default:
		b.Trades += account.Trades - b.trades
		b.net.Add(bar, equity-b.lastEquity)
		if account.Away != b.away { // quicker than Equal, and a difference of zero does no harm
			away := account.Away.Sub(b.away)
			b.exact.away = b.exact.away.Add(away)
			b.absent.Add(bar, away.Float())
		}
		b.peak = max(b.peak, b.lastReal)
	}
	b.equity, b.lastEquity, b.away, b.trades = account.Equity, equity, account.Away, account.Trades
	if account.Interim {
		return
	}
	b.lastReal = equity
	if inSpan {
		b.peak = max(b.peak, equity)
		b.MaxDrawdown = max(b.MaxDrawdown, 1-equity/b.peak)
	}
}

func (b *book) trade(fill *record.Fill, bar int) {
	if fill.Reason == risk.ReasonSplit {
		if !fill.Held.IsZero() {
			b.Trades-- // the account counts it as a new position
		}
		return
	}
	sums := &b.exact
	sums.fees, sums.spread, sums.slippage = sums.fees.Add(fill.Fee), sums.spread.Add(fill.Spread), sums.slippage.Add(fill.Slippage)
	sums.traded = sums.traded.Add(fill.Quantity.Mul(fill.Price).Abs())
	b.costs.Add(bar, fill.Cost().Float())
}

func (b *book) pay(funding decimal.Decimal, bar int) {
	b.exact.funding = b.exact.funding.Add(funding)
	b.costs.Add(bar, funding.Float())
}

// time sums the stretches in which the book has any position, as far as they lie in the span.
func (b *book) time(fill *record.Fill, span Span) {
	b.inMarket += b.heldUntil(fill.Time, span)
	b.heldSince = fill.Time
	if fill.Held.IsZero() {
		b.positions--
	} else if fill.Held.Equal(fill.Quantity) {
		b.positions++
	}
}

func (b *book) heldUntil(t exchange.Time, span Span) time.Duration {
	if b.positions == 0 {
		return 0
	}
	return span.overlap(b.heldSince, t)
}

// judge counts one bar under the rule that shut the gate on it.
func (b *book) judge(rule risk.Rule, bar record.Skipped) {
	at := slices.IndexFunc(b.gate, func(s shut) bool { return s.rule == rule })
	if at < 0 {
		at, b.gate = len(b.gate), append(b.gate, shut{rule: rule})
	}
	b.gate[at].Bars += bar.Bars
	b.gate[at].GrossBps += bar.GrossBps
}

// result finishes the book at the end of the fold's period, given its open trades.
func (b *book) result(s *Fold, open []trades.Trade) Book {
	r := b.Book
	sums := &b.exact
	costs, traded := sums.fees.Add(sums.spread).Add(sums.slippage).Add(sums.funding), sums.traded.Float()
	made := b.equity.Sub(b.baseline)
	r.Net, r.Costs, r.Gross, r.Away = made.Float(), costs.Float(), made.Add(costs).Float(), sums.away.Float()
	r.Fees, r.Spread, r.Slippage, r.Funding = sums.fees.Float(), sums.spread.Float(), sums.slippage.Float(), sums.funding.Float()
	r.Turnover = stats.Ratio(traded, r.Capital)
	r.TimeInMarket = min(stats.Ratio((b.inMarket+b.heldUntil(s.end, s.span)).Seconds(), s.end.Sub(s.readyAt()).Seconds()), 1)
	r.HitRate = stats.Ratio(b.closed.all.wins, b.closed.all.count)
	r.curve, r.role = s.periods(&b.net), b.policy.Role

	net, gross, judged := s.tradedPeriods(&b.net), s.tradedPeriods(&b.costs), r.Net
	floats.Add(gross, net)
	if b.closed.all.count+len(open) > 0 {
		r.Review = b.closed.review(s, open)
		r.Review.RandomEntries = s.randomEntries(&b.holdings, gross, r.Costs)
	}
	stakes := b.stakes(net)
	if r.role == risk.RoleModel {
		absent := s.tradedPeriods(&b.absent)
		floats.Sub(net, absent)
		floats.Sub(gross, absent)
		judged -= r.Away
	}
	floats.Div(net, stakes)
	floats.Div(gross, stakes)
	r.BreakEvenFeeBps = 1e4 * stats.Ratio(judged+r.Fees, traded)
	r.Sharpe, r.GrossSharpe = stats.EstimateSharpe(net, s.periodsPerYear()), stats.EstimateSharpe(gross, s.periodsPerYear())
	r.netErrors = float64(stats.DieboldMariano(net).Statistic)

	r.Skipped = map[risk.Rule]record.Skipped{}
	for _, bars := range b.gate {
		r.Skipped[bars.rule] = bars.Skipped
	}
	r.Open = r.Skipped[""]
	delete(r.Skipped, "")
	return r
}

// stakes is what the book sized from at the start of each period, so that a good year early counts as much as one late.
func (b *book) stakes(changes []float64) []float64 {
	stakes, equity := make([]float64, len(changes)), b.baseline.Float()
	for i, change := range changes {
		stakes[i] = equity
		if b.policy.FixedStake || equity <= 0 {
			stakes[i] = b.Capital
		}
		equity += change
	}
	return stakes
}

// shutBy lists the rules that have shut the book's gate.
func (b Book) shutBy() []risk.Rule { return slices.SortedFunc(maps.Keys(b.Skipped), risk.CompareRules) }
