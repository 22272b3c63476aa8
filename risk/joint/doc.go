// Package joint gives the risk of several positions together.
//
// Each position brings its own band. An edge of the book's band is √(eᵀRe) from the centre, where e
// holds what each position loses or gains at its own edge and R is the correlation of the symbols'
// recent standardised returns. So one position has exactly its own band, and positions that move as
// one have the sum of theirs.
//
// R is kept cautious in two ways. Toward the outer edges, positions on one side are taken to move
// more closely together than they have, and a hedge to hold less well. And whatever part of R the
// history does not show, because it is short or has holes, is taken to be the worst for the book.
//
// No result depends on a symbol's name, on the order of the positions or on the CPU: sums run in an
// order that their terms decide, and float64() around a product forbids a fused multiply-add.
package joint
