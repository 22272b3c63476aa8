// Package stats judges trading results and forecasts: Sharpe ratios and what selection
// does to them, comparisons of loss, and calls of direction.
package stats
