// Package unqueried keeps Bubble Tea from querying the terminal as the program loads.
//
// Its init asks for the background colour, whatever the command. That takes five seconds where
// the terminal does not answer, and swallows whatever has been typed ahead. It does not ask a
// dumb terminal, so TERM says that until Restore.
//
// This package must import nothing but os. Go initialises, of the packages whose imports are ready,
// the first by path. So this one runs before os/signal, which Bubble Tea has to wait for.
package unqueried

import "os"

var term, hadTerm = os.LookupEnv("TERM")

func init() { _ = os.Setenv("TERM", "dumb") } // at worst the terminal is queried

// Restore gives TERM back its value. The main package calls it from its own init.
func Restore() {
	if hadTerm {
		_ = os.Setenv("TERM", term)
	} else {
		_ = os.Unsetenv("TERM")
	}
}
