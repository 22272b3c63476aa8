// Package strategy is the rule language: expressions over prices, indicators, forecasts, the clock
// and the position. docs/rules.md is its reference.
//
// Compile turns a book's expressions into one Program, a flat list of operations in which equal
// parts appear once. A State runs it over one symbol's closed bars, without allocating.
//
//   - A State is a pure function of the frames that it has been given. It cannot see a later bar,
//     and the position, which is passed with each question, never reaches an indicator.
//   - Every value is a finite number or unknown, which is NaN. A condition is 1, 0 or unknown.
//   - Results have the same bits on every processor.
package strategy
