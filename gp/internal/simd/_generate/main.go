// Command generate writes the assembly of package simd for one instruction set.
//
// It is a module of its own so that the program does not depend on avo. Each routine is
// described once, in terms of an isa, and does what its twin in portable.go does.
package main

import (
	"flag"
	"log"

	. "github.com/mmcloughlin/avo/build"
)

func main() {
	name := flag.String("isa", "", "AVX2 or AVX512")
	flag.Parse()
	set, ok := map[string]*isa{
		"AVX2":   {name: "AVX2", lanes: 4, panel: 2, interleave: 2, radialInterleave: 3},
		"AVX512": {name: "AVX512", lanes: 8, panel: 4, interleave: 4, radialInterleave: 4},
	}[*name]
	if !ok {
		log.Fatalf("unknown instruction set %q", *name)
	}
	ConstraintExpr("!noasm")
	set.product()
	set.distances()
	set.exp()
	set.radials()
	set.rational()
	set.weigh()
	set.matVec()
	set.combine()
	set.hadamard()
	set.rotate()
	set.spin()
	Generate()
}
