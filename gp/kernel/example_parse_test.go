package kernel_test

import (
	"fmt"
	"log"

	"gptui/gp/kernel"
)

func ExampleParse() {
	// The second column is seconds divided by 3,600, so a day is 24 of its units.
	inputs := []kernel.Input{{Name: "load"}, {Name: "time", Scale: 3600, NamedOnly: true}}
	k, err := kernel.Parse("matern32 + periodic(time, period=1d)", inputs)
	if err != nil {
		log.Fatal(err)
	}
	for _, p := range k.Params() {
		fmt.Printf("%s %.0f fixed=%t\n", p.Label([]string{"load", "time"}), p.Value(), p.Fixed)
	}
	_, err = kernel.Parse("matern32 + rbf(tiem)", inputs)
	fmt.Println(err)
	// Output:
	// matern32.variance 1 fixed=false
	// matern32.length[load] 1 fixed=false
	// periodic.variance 1 fixed=false
	// periodic.length[time] 1 fixed=false
	// periodic.period[time] 24 fixed=true
	// kernel: "tiem" at character 16: no such input; there are "load", "time"
}
