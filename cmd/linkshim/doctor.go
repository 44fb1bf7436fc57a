package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/linkshim/linkshim/internal/doctor"
	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/internal/process"
	"github.com/linkshim/linkshim/internal/report"
)

func doctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "doctor [DIR]",
		Short:   "Check that this machine, its PyTorch and a project are fit for a CUDA build",
		Long:    "doctor gives each problem with the command that cures it, and exits with 1 if there is any.",
		Example: "  linkshim doctor\n  linkshim doctor .\n  linkshim doctor build --json",
		Args:    cobra.MaximumNArgs(1),
	}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		checks, err := doctor.Examine(process.OwnEnvironment(), strings.Join(args, ""))
		if err != nil {
			return err
		}
		problems := len(lists.Filter(checks, func(c doctor.Check) bool { return c.Fix != "" }))
		if *asJSON {
			err = printJSON(map[string]any{"checks": checks, "problems": problems})
		} else {
			printChecks(checks, problems)
		}
		if err == nil && problems > 0 {
			return exitStatus(1)
		}
		return err
	}
	return cmd
}

func printChecks(checks []doctor.Check, problems int) {
	for _, check := range checks {
		if check.Fix == "" {
			printLine("ok       %-9s %s", check.Topic, check.Detail)
		} else {
			printLine("PROBLEM  %-9s %s", check.Topic, check.Detail)
			printLine("%19scure: %s", "", check.Fix)
		}
	}
	fmt.Println(report.Count(problems, "problem"))
}
