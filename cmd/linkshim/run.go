package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/linkshim/linkshim/internal/activate"
	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/internal/process"
	"github.com/linkshim/linkshim/internal/report"
	"github.com/linkshim/linkshim/internal/runs"
	"github.com/linkshim/linkshim/internal/settings"
)

func runCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run -- COMMAND...",
		Short: "Run one command, with every compiler and linker that it starts behind linkshim",
		Long: "run ends as the command does. If linkshim has repaired or found anything, it then prints a summary.\n" +
			"It does not start the command if a LINKSHIM_ setting cannot be read.",
		Example:               "  linkshim run -- make -j8\n  linkshim run -- pip install .",
		Args:                  needsCommand,
		DisableFlagsInUseLine: true,
		RunE:                  func(_ *cobra.Command, args []string) error { return runBuild(args) },
	}
	cmd.Flags().SetInterspersed(false)
	return cmd
}

func runBuild(words []string) error {
	chosen, complaints := settings.Load(os.Getenv)
	if len(complaints) > 0 {
		return fmt.Errorf("%s; the command was not run", strings.Join(lists.Map(complaints, settings.Complaint.Fault), "; "))
	}
	env, err := activate.Activated(process.OwnEnvironment())
	if err != nil {
		fmt.Fprint(os.Stderr, report.Line("running without the shims: %v", err))
	}
	spec, err := activate.Program(words, env)
	if err != nil {
		return cannotStart(err)
	}
	if hasOuterRun := runs.Joined(chosen.Run) != nil; hasOuterRun || chosen.Mode == settings.Off {
		return cannotStart(spec.Exec())
	}
	run, err := runs.Begin(words, !chosen.NoJournal)
	if err != nil { // the build matters more than its summary
		return cannotStart(spec.Exec())
	}
	spec.Env = spec.Env.With(settings.RunVariable, run.Folder)
	ending, err := process.Attend(spec, 1, 2)
	hasFailed := ending.Exited() && ending.ExitStatus() != 0
	events := run.Events()
	text := report.Closing(events, run.FailedProbes(), hasFailed, chosen.Quiet)
	if chosen.NoJournal {
		run.Remove()
	}
	if err != nil {
		return cannotStart(err)
	}
	if isUnderGitHubActions() {
		text += report.Annotations(events)
	}
	process.Write(2, []byte(text))
	process.EndAs(ending)
	return nil
}

func isUnderGitHubActions() bool {
	return strings.EqualFold(strings.TrimSpace(os.Getenv("GITHUB_ACTIONS")), "true")
}

func cannotStart(err error) error {
	fmt.Fprint(os.Stderr, report.Line("%v", err))
	return exitStatus(process.StatusOf(err))
}
