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
	"gptui/risk"
	"gptui/risk/calibration"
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
	// Away is the part of Gross made while nobody could act. The Sharpe ratios and the
	// break-even fee leave it out.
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

	Finding Finding `json:"finding"`
	curve   []float64
}

// book is the fold of one book's records.
type book struct {
	Book // its counts

	opened bool
	// The account as last recorded.
	equity, away decimal.Decimal
	trades       int

	// exact has the sums of the span, which so do not depend on the order of the fills.
	exact struct{ net, away, fees, spread, slippage, traded decimal.Decimal }
	// lastReal is the last equity that was not interim.
	lastReal, peak float64
	closed, won    int
	// net is the changes of equity, of which absent were made while away.
	net, absent, costs stats.Periods

	held      map[string]bool
	heldSince exchange.Time
	inMarket  time.Duration

	gate map[risk.Rule]record.Skipped // the empty rule is an open gate
}

// revalue books the change since the account's last record.
func (b *book) revalue(account *risk.Account, bar int, inSpan bool) {
	if !b.opened {
		b.opened, b.Capital = true, account.Capital.Float()
	} else if inSpan {
		change := account.Equity.Sub(b.equity)
		b.exact.net = b.exact.net.Add(change)
		b.Trades += account.Trades - b.trades
		b.net.Add(bar, change.Float())
		if !account.Away.Equal(b.away) {
			away := account.Away.Sub(b.away)
			b.exact.away = b.exact.away.Add(away)
			b.absent.Add(bar, away.Float())
		}
		b.peak = max(b.peak, b.lastReal)
	}
	b.equity, b.away, b.trades = account.Equity, account.Away, account.Trades
	if account.Interim {
		return
	}
	b.lastReal = account.Equity.Float()
	if inSpan {
		b.peak = max(b.peak, b.lastReal)
		b.MaxDrawdown = max(b.MaxDrawdown, 1-b.lastReal/b.peak)
	}
}

func (b *book) trade(fill record.Fill, bar int) {
	sums := &b.exact
	sums.fees, sums.spread, sums.slippage = sums.fees.Add(fill.Fee), sums.spread.Add(fill.Spread), sums.slippage.Add(fill.Slippage)
	sums.traded = sums.traded.Add(fill.Quantity.Mul(fill.Price).Abs())
	b.costs.Add(bar, fill.Cost().Float())
	if fill.Held.IsZero() {
		b.closed++
		if fill.Result.IsPositive() {
			b.won++
		}
	}
}

// hold times the stretches in which the book has any position, as far as they lie in the span.
func (b *book) hold(fill record.Fill, span Span) {
	b.inMarket += b.heldUntil(fill.Time, span)
	b.heldSince = fill.Time
	b.held[fill.Symbol] = true
	if fill.Held.IsZero() {
		delete(b.held, fill.Symbol)
	}
}

func (b *book) heldUntil(t exchange.Time, span Span) time.Duration {
	if len(b.held) == 0 {
		return 0
	}
	if span.To != 0 {
		t = min(t, span.To)
	}
	return max(t.Sub(max(b.heldSince, span.From)), 0)
}

func (b *book) judge(reason risk.Rule, score calibration.Score) {
	b.gate[reason] = b.gate[reason].Plus(score)
}

// result finishes the book at the end of the fold's period.
func (b *book) result(s *Fold) Book {
	r := b.Book
	sums := &b.exact
	costs, traded := sums.fees.Add(sums.spread).Add(sums.slippage), sums.traded.Float()
	r.Net, r.Costs, r.Gross, r.Away = sums.net.Float(), costs.Float(), sums.net.Add(costs).Float(), sums.away.Float()
	r.Fees, r.Spread, r.Slippage = sums.fees.Float(), sums.spread.Float(), sums.slippage.Float()
	r.Turnover = stats.Ratio(traded, r.Capital)
	r.TimeInMarket = min(stats.Ratio((b.inMarket+b.heldUntil(s.end, s.span)).Seconds(), s.end.Sub(s.begin).Seconds()), 1)
	r.HitRate = stats.Ratio(b.won, b.closed)
	r.BreakEvenFeeBps = 1e4 * stats.Ratio(r.Net-r.Away+r.Fees, traded)

	r.curve = s.periods(&b.net)
	results := s.periods(&b.net)
	floats.Sub(results, s.periods(&b.absent))
	r.Sharpe = stats.EstimateSharpe(results, s.periodsPerYear(&b.net))
	floats.Add(results, s.periods(&b.costs))
	r.GrossSharpe = stats.EstimateSharpe(results, s.periodsPerYear(&b.net))

	r.Open, r.Skipped = b.gate[""], maps.Clone(b.gate)
	delete(r.Skipped, "")
	return r
}

// shutBy lists the rules that have shut the book's gate.
func (b Book) shutBy() []risk.Rule { return slices.SortedFunc(maps.Keys(b.Skipped), risk.CompareRules) }
