package rewrite_test

import (
	"fmt"
	"log"
	"os"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/rewrite"
)

func ExampleExamine() {
	nvcc := command.Tool{Path: "nvcc", Grammar: command.Nvcc}
	cmd, err := command.Parse(nvcc, []string{"-Xlinker", "-Wl,--as-needed", "main.o", "-o", "app"}, os.Getenv)
	if err != nil {
		log.Fatal(err)
	}
	answer := rewrite.Examine(cmd, rewrite.AfterFailure, "ld: unrecognized option '-Wl'", rewrite.Options{})
	for _, repair := range answer.Repairs {
		fmt.Printf("%s: %s\n", repair.Rule, repair.Why)
	}
	fmt.Println(answer.Argv)
	// Output:
	// comma-split: nvcc tears -Wl,--as-needed apart at its commas
	// [-Xlinker --as-needed main.o -o app]
}
