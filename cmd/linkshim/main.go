// Command linkshim turns the shims on, and shows what they did.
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
		Short:   "Repair broken CUDA links without editing the build",
		Version: version,
		Long: "linkshim stands in front of nvcc, gcc, clang and ld. It repairs what is provably wrong with a\n" +
			"CUDA link, shows the diff, and leaves every build that works alone.",
		Example: `  linkshim run -- make                  one build with the shims
  eval "$(linkshim env)"                all builds in this shell
  linkshim log                          what was repaired, and how to fix it for good`,
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.AddCommand(runCommand(), envCommand(), pathCommand(), cmakeCommand(), explainCommand(), logCommand(), doctorCommand(), rulesCommand())
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	err := root.Execute()
	if status, ok := errors.AsType[exitStatus](err); ok {
		os.Exit(int(status))
	}
	if err != nil {
		// cobra's suggestions come on lines of their own.
		fmt.Fprint(os.Stderr, report.Line("%s", strings.Join(strings.Fields(err.Error()), " ")))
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

// needsCommand is the argument check of the commands that take one.
func needsCommand(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return fmt.Errorf("a command is missing: %s", cmd.UseLine())
	}
	return nil
}
