// Package engine is the deterministic core: one input in, records out. It reads no clock, does
// no I/O and has no goroutine, so live sessions, backtests and verification all drive the same code.
//
// It has two halves. A SymbolModel turns one symbol's bars and fits into forecasts; those of
// different symbols share nothing, so a caller may run them side by side. The Portfolio turns
// closes, quotes and commands into decisions, orders, fills and balances.
//
// After every input:
//
//   - Each book's equity is exactly its cash plus its positions at their marks, and its cash is
//     exactly its capital less what its fills paid.
//   - A peak is set, a loss limit tested and a held book's day ended only when all of that book's
//     marks are from one close.
//   - No result depends on a symbol's name, or on the order of the bars in a close.
//   - Only a live bar or the operator places an entry. No entry fills through a halt, and nothing blocks an exit.
//   - Every exit order is for its position's whole size, and none outlives that position.
//   - All that affects a later fill stands in the records, so Restore needs no checkpoint.
package engine

// RulesRevision rises whenever the same inputs and forecasts would give other decisions, orders,
// fills or balances. Verification recomputes only the runs that were made under the present one.
const RulesRevision = 2
