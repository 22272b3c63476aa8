// Package risk decides whether to trade and how much, and keeps the paper accounts.
// It takes plain numbers and does no I/O.
package risk

// Limits are the gate's thresholds that all books share.
type Limits struct {
	SettleBars      int     `toml:"settle_bars" json:"settle_bars"`
	MaxModelAgeBars int     `toml:"max_model_age_bars" json:"max_model_age_bars"`
	MaxNovelty      float64 `toml:"max_novelty" json:"max_novelty"`
}

// DefaultLimits returns the gate's defaults.
func DefaultLimits() Limits { return Limits{SettleBars: 15, MaxModelAgeBars: 1500, MaxNovelty: 0.8} }

// Costs are what a paper fill pays, in basis points of its value.
type Costs struct {
	FeeBps float64 `toml:"fee_bps" json:"fee_bps"`
	// SpreadBps stands in for the distance from bid to ask where there is no quote.
	SpreadBps   float64 `toml:"spread_bps" json:"spread_bps"`
	SlippageBps float64 `toml:"slippage_bps" json:"slippage_bps"`
}

// DefaultCosts returns Binance's entry-tier fee and allowances that suit a liquid market.
func DefaultCosts() Costs { return Costs{FeeBps: 10, SpreadBps: 1, SlippageBps: 0.5} }

// RoundTrip is the cost of entering and leaving, as a fraction.
func (c Costs) RoundTrip() float64 { return (2*c.FeeBps + 2*c.SlippageBps + c.SpreadBps) / 1e4 }

// Policy is how a book trades. Shares are fractions of its equity; a zero tail budget,
// volume share or loss limit does not apply.
type Policy struct {
	Confidence   float64 `toml:"confidence" json:"confidence"` // least |mean|/sigma
	Skip         []Rule  `toml:"skip" json:"skip"`             // checks that it ignores
	RiskFraction float64 `toml:"risk_fraction" json:"risk_fraction"`
	// FixedStake sizes from the starting capital, so that past results do not change later ones.
	FixedStake  bool    `toml:"fixed_stake" json:"fixed_stake"`
	MaxLeverage float64 `toml:"max_leverage" json:"max_leverage"`
	TailBudget  float64 `toml:"tail_budget" json:"tail_budget"`
	VolumeShare float64 `toml:"volume_share" json:"volume_share"`
	DailyLoss   float64 `toml:"daily_loss" json:"daily_loss"`
	MaxDrawdown float64 `toml:"max_drawdown" json:"max_drawdown"`
}

// The books that gptui brings.
const (
	Main     = "main"
	Eager    = "eager"
	Manual   = "manual"
	Textbook = "textbook"
)

// DefaultPolicy returns the policy of the named book. The operator's own books start from main's.
func DefaultPolicy(book string) Policy {
	p := Policy{
		Confidence: 0.1, Skip: []Rule{}, RiskFraction: 1, MaxLeverage: 1,
		TailBudget: 0.005, VolumeShare: 0.05, DailyLoss: 0.02, MaxDrawdown: 0.1,
	}
	switch book {
	case Eager:
		p.Skip, p.FixedStake, p.DailyLoss, p.MaxDrawdown = []Rule{RuleCost}, true, 0, 0
	case Textbook:
		p = Policy{
			Confidence: 1, RiskFraction: 0.02, MaxLeverage: 1,
			Skip: []Rule{RuleSettled, RuleInput, RuleCalibration, RuleCost},
		}
	}
	return p
}
