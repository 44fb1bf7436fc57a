package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	"github.com/linkshim/linkshim/internal/quote"
	"github.com/linkshim/linkshim/internal/report"
	"github.com/linkshim/linkshim/internal/settings"
	"github.com/linkshim/linkshim/internal/shim"
)

func explainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explain [--json] -- COMMAND...",
		Short: "Show what would be repaired in one command, and the corrected command",
		Long: "explain tries the command and its repairs with every output sent to a temporary folder, so your\n" +
			"files stay as they are. It exits with 0 if the command works or can be repaired, and otherwise 1.",
		Example:               "  linkshim explain -- g++ -static main.o kernel.o -lcudart -o app",
		Args:                  needsCommand,
		DisableFlagsInUseLine: true,
	}
	cmd.Flags().SetInterspersed(false)
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		// A command that was pasted in quotes comes as one word.
		if words, err := shellquote.Split(args[0]); len(args) == 1 && err == nil && len(words) > 1 {
			args = words
		}
		explanation, err := shim.Explain(args, loadSettings())
		if err != nil {
			return err
		}
		if *asJSON {
			err = printJSON(explanation)
		} else {
			printExplanation(explanation)
		}
		if err == nil && !explanation.Succeeds && explanation.Corrected == nil && explanation.Untouched == "" {
			return exitStatus(1)
		}
		return err
	}
	return cmd
}

func loadSettings() settings.Settings {
	chosen, complaints := settings.Load(os.Getenv)
	for _, complaint := range complaints {
		fmt.Fprint(os.Stderr, report.Line("%s", complaint))
	}
	return chosen
}

func printExplanation(e *shim.Explanation) {
	colour := report.UseColour(os.Stdout.Fd())
	switch {
	case e.Untouched != "":
		fmt.Print(report.Line("this command is left alone: %s", e.Untouched))
	case e.Corrected != nil:
		fmt.Print(report.Line("would repair the %s of %s", e.Event.Step, quote.Words(e.Event.Target)), e.Event.Details(colour))
		fmt.Printf("\nThe corrected command:\n\n%s\n", strings.Join(e.Corrected, " &&\n"))
	case e.Event != nil:
		fmt.Print(e.Messages, e.Event.Message(colour))
	case e.Succeeds:
		fmt.Print(report.Line("this command works as it is"))
	default:
		fmt.Print(e.Messages, report.Line("this command fails, and no rule knows the cause"))
	}
}
