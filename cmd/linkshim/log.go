package main

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/internal/permanent"
	"github.com/linkshim/linkshim/internal/quote"
	"github.com/linkshim/linkshim/internal/report"
	"github.com/linkshim/linkshim/internal/userdir"
	"github.com/linkshim/linkshim/rewrite"
)

func logCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "log [--last] [--check] [DIR]",
		Short: "Summarise what the shims did in this project, with the permanent fixes",
		Long: "log reads the journal. The project is DIR, or else the git checkout or the folder that you are in,\n" +
			"with everything below it. With --last it shows one run by target, wherever its commands ran.",
		Example: "  linkshim log --last\n  linkshim log --last --check\n  linkshim log ../build\n  linkshim log --all --json",
		Args:    cobra.MaximumNArgs(1),
	}
	all := cmd.Flags().Bool("all", false, "all projects")
	last := cmd.Flags().Bool("last", false, "only the last run")
	check := cmd.Flags().Bool("check", false, "exit with 1 if there are findings")
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		var project string
		switch {
		case *all:
		case len(args) == 1:
			project = fspath.Resolved(args[0])
		default:
			project = projectOf(fspath.Resolved("."))
		}
		chosen := loadSettings()
		if chosen.NoJournal {
			return errors.New("LINKSHIM_JOURNAL is off, so there is no journal to read")
		}
		show := showHistory
		if *last {
			show = showLastRun
		}
		events, err := show(cmp.Or(chosen.Journal, filepath.Join(userdir.State.Find(), report.JournalName)), project, *asJSON)
		if err != nil {
			return err
		}
		if isUnderGitHubActions() && !*asJSON {
			fmt.Print(report.Annotations(events))
		}
		hasFinding := func(e *report.Event) bool { return !lists.All(e.Findings(), rewrite.Finding.IsRequested) }
		if *check && slices.ContainsFunc(events, hasFinding) {
			return exitStatus(1)
		}
		return nil
	}
	return cmd
}

func showLastRun(journal, project string, asJSON bool) ([]*report.Event, error) {
	last, err := readLastRun(journal, project)
	if err != nil {
		return nil, err
	}
	if asJSON {
		return last.events, printJSON(last)
	}
	last.print(project)
	return last.events, nil
}

func showHistory(journal, project string, asJSON bool) ([]*report.Event, error) {
	summary, err := report.Summarise(journal, project)
	if err != nil {
		return nil, err
	}
	if asJSON {
		return summary.Events, printJSON(summary)
	}
	printSummary(summary)
	return summary.Events, nil
}

const timeLayout = "2006-01-02 15:04"

func projectOf(dir string) string { return cmp.Or(fspath.NearestWith(dir, ".git"), dir) }

func printSummary(s *report.Summary) {
	where := "any project"
	if s.Project != "" {
		where = quote.Words(s.Project)
	}
	fmt.Printf("%s with findings in %s\n", report.Count(s.Commands, "command"), where)
	if s.Commands == 0 && s.Project != "" {
		fmt.Println("For a build folder elsewhere, use linkshim log --last, linkshim log DIR or linkshim log --all.")
	}
	for _, rule := range s.Rules {
		fmt.Printf("\n%s\n", quote.Printable(rule.Name))
		for _, target := range rule.Targets {
			path := target.Path
			if s.Project != "" {
				path = strings.TrimPrefix(path, s.Project+"/")
			}
			fmt.Printf("  %s: %s, %s, last on %s\n", quote.Words(path), quote.Printable(string(target.Outcome)), report.Count(target.Times, "time"), target.Last.Local().Format(timeLayout))
			fmt.Printf("    %s\n", quote.Printable(target.Finding.Why))
			for _, words := range target.Finding.Removed {
				fmt.Printf("    - %s\n", quote.Words(words...))
			}
			for _, words := range target.Finding.Added {
				fmt.Printf("    + %s\n", quote.Words(words...))
			}
		}
		printFixes(permanent.Of(rule.Latest.OnlyFor(rule.Name)))
	}
	if s.Skipped > 0 {
		fmt.Printf("\n%s of the journal skipped: torn, or of an unknown format\n", report.Count(s.Skipped, "line"))
	}
}
