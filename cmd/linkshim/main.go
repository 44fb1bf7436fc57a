// Command linkshim runs a build with its repairs, explains failures, and shows what was done.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/linkshim/linkshim/internal/report"
)

// version is set by the build.
var version = "unreleased"

// exitStatus ends the program with no further message.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

func main() {
	root := &cobra.Command{
		Use:     "linkshim",
		Short:   "Repair and explain broken CUDA builds, without editing the project",
		Version: version,
		Long: "linkshim stands in front of nvcc, gcc, clang and ld. It repairs the compiles and links of a CUDA\n" +
			"build that are provably wrong, shows each change, and explains what it cannot repair. It also says\n" +
			"why a program or a Python module does not load. A build that works is left alone.",
		Example: `  linkshim run -- pip install .                build, with repairs
  linkshim log --last                          how to make those repairs permanent
  linkshim run --check -- make                 fail in CI if anything needs a repair
  linkshim explain -- python -c 'import ext'   why something does not load
  linkshim doctor                              check this machine before a build`,
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.AddCommand(runCommand(), explainCommand(), logCommand(), doctorCommand(), rulesCommand())
	root.AddCommand(envCommand(), pathCommand(), cmakeCommand())
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	err := root.Execute()
	if status, ok := errors.AsType[exitStatus](err); ok {
		os.Exit(int(status))
	}
	if err != nil {
		// cobra's suggestions come on lines of their own.
		report.Warn("%s", strings.Join(strings.Fields(err.Error()), " "))
		os.Exit(2)
	}
}

func jsonFlag(cmd *cobra.Command) *bool { return cmd.Flags().Bool("json", false, "print JSON") }

func printJSON(value any) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
