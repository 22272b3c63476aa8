// Package risk decides whether to trade and how much, and keeps the paper accounts.
// It takes plain numbers and does no I/O.
//
// Its results are the same on every CPU, so that a journal verifies anywhere. A product that
// feeds a sum is therefore wrapped in float64(), which forbids a fused multiply-add.
package risk

import "time"

// Limits are the gate's thresholds that all books share.
type Limits struct {
	SettleBars      int     `toml:"settle_bars" json:"settle_bars"`
	MaxModelAgeBars int     `toml:"max_model_age_bars" json:"max_model_age_bars"`
	MaxNovelty      float64 `toml:"max_novelty" json:"max_novelty"`
}

// DefaultLimits returns the gate's defaults.
func DefaultLimits() Limits { return Limits{SettleBars: 15, MaxModelAgeBars: 1500, MaxNovelty: 0.8} }

// Role says where a book's orders come from.
type Role string

// The roles.
const (
	RoleModel   Role = "model"   // its gate, on each next-bar forecast
	RoleHorizon Role = "horizon" // its gate, on the trend over its horizon
	RoleRule    Role = "rule"    // its long, short and exit expressions
	RoleSignal  Role = "signal"  // directions from outside
	RoleManual  Role = "manual"  // the operator's tickets
)

// Roles lists the roles.
func Roles() []Role { return []Role{RoleModel, RoleHorizon, RoleRule, RoleSignal, RoleManual} }

// HasStrategy reports whether a book of this role trades by its Strategy: it sizes a position once,
// and holds it across bars and restarts.
func (r Role) HasStrategy() bool { return r == RoleHorizon || r == RoleRule || r == RoleSignal }

// Policy is how a book trades. Shares are fractions of its equity; a zero tail budget,
// volume share or loss limit does not apply.
type Policy struct {
	Role Role `toml:"role" json:"role"`
	Strategy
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

// The books that gptui brings. A name chooses defaults and a place in lists, and nothing else.
const (
	Main     = "main"
	Eager    = "eager"
	Manual   = "manual"
	Swing    = "swing"
	Textbook = "textbook"
)

// DefaultPolicy returns the policy of the named book. The operator's own books start from main's.
func DefaultPolicy(book string) Policy {
	p := Policy{
		Role: RoleModel, Confidence: 0.1, Skip: []Rule{}, RiskFraction: 1, MaxLeverage: 1,
		TailBudget: 0.005, VolumeShare: 0.05, DailyLoss: 0.02, MaxDrawdown: 0.1,
	}
	switch book {
	case Eager:
		p.Skip, p.FixedStake, p.DailyLoss, p.MaxDrawdown = []Rule{RuleCost}, true, 0, 0
	case Manual:
		p.Role = RoleManual
	case Swing:
		// The next-bar model's inputs say nothing of the trend's.
		p.Role, p.Horizon, p.Skip = RoleHorizon, Period{5 * 24 * time.Hour}, []Rule{RuleInput}
	case Textbook:
		p = Policy{
			Role: RoleModel, Confidence: 1, RiskFraction: 0.02, MaxLeverage: 1,
			Skip: []Rule{RuleSettled, RuleInput, RuleCalibration, RuleCost},
		}
	}
	return p
}
