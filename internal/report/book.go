package report

import (
	"maps"
	"math"
	"slices"
	"time"

	"github.com/shopspring/decimal"
	"gonum.org/v1/gonum/floats"

	"gptui/exchange"
	"gptui/internal/forecast/calibration"
	"gptui/internal/research/stats"
	"gptui/journal"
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
	Open    journal.Skipped               `json:"open"`
	Skipped map[risk.Rule]journal.Skipped `json:"skipped"`

	Finding Finding `json:"finding"`
	curve   []float64
}

// book is the fold of one book's records.
type book struct {
	Book // its sums

	opened bool
	// The account as last recorded.
	equity float64
	away   decimal.Decimal
	trades int

	peak, traded float64
	closed, won  int
	// net is the changes of equity, of which absent were made while away.
	net, absent, costs stats.Periods

	held      map[string]bool
	heldSince exchange.Time
	inMarket  time.Duration

	gate map[risk.Rule]journal.Skipped // the empty rule is an open gate
}

// revalue books the change since the account's last record.
func (b *book) revalue(account risk.Account, bar int, inSpan bool) {
	equity := account.Equity.InexactFloat64()
	if !b.opened {
		b.opened, b.Capital = true, account.Capital.InexactFloat64()
	} else if inSpan {
		b.Net += equity - b.equity
		b.Trades += account.Trades - b.trades
		b.net.Add(bar, equity-b.equity)
		if !account.Away.Equal(b.away) {
			away := account.Away.Sub(b.away).InexactFloat64()
			b.Away += away
			b.absent.Add(bar, away)
		}
		if b.peak = max(b.peak, b.equity, equity); b.peak > 0 {
			b.MaxDrawdown = max(b.MaxDrawdown, 1-equity/b.peak)
		}
	}
	b.equity, b.away, b.trades = equity, account.Away, account.Trades
}

func (b *book) trade(fill journal.Fill, bar int) {
	fee, spread, slippage := fill.Fee.InexactFloat64(), fill.Spread.InexactFloat64(), fill.Slippage.InexactFloat64()
	b.Fees, b.Spread, b.Slippage = b.Fees+fee, b.Spread+spread, b.Slippage+slippage
	b.costs.Add(bar, fee+spread+slippage)
	b.traded += math.Abs(fill.Quantity.Mul(fill.Price).InexactFloat64())
	if fill.Held.IsZero() {
		b.closed++
		if fill.Result.IsPositive() {
			b.won++
		}
	}
}

// hold times the stretches in which the book has any position, as far as they lie in the span.
func (b *book) hold(fill journal.Fill, span Span) {
	b.inMarket += b.heldUntil(fill.Time, span)
	b.heldSince = fill.Time
	if b.held[fill.Symbol] = true; fill.Held.IsZero() {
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

// result finishes the book at the end of the summary's period.
func (b *book) result(s *Summary) Book {
	r := b.Book
	r.Costs = r.Fees + r.Spread + r.Slippage
	r.Gross = r.Net + r.Costs
	r.Turnover = stats.Ratio(b.traded, r.Capital)
	r.TimeInMarket = min(stats.Ratio((b.inMarket+b.heldUntil(s.end, s.span)).Seconds(), s.end.Sub(s.begin).Seconds()), 1)
	r.HitRate = stats.Ratio(b.won, b.closed)
	r.BreakEvenFeeBps = 1e4 * stats.Ratio(r.Net-r.Away+r.Fees, b.traded)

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
