package main

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/internal/quote"
	"github.com/linkshim/linkshim/internal/report"
	"github.com/linkshim/linkshim/internal/userdir"
)

func logCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "log [DIR]",
		Short: "Summarise what the shims did in this project, with the permanent fixes",
		Long: "log reads the journal. The project is DIR, or else the git checkout or the folder that you are in,\n" +
			"with everything below it.",
		Example: "  linkshim log\n  linkshim log ../build\n  linkshim log --all --json",
		Args:    cobra.MaximumNArgs(1),
	}
	all := cmd.Flags().Bool("all", false, "all projects")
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
		summary, err := report.Summarise(cmp.Or(chosen.Journal, filepath.Join(userdir.State.Find(), report.JournalName)), project)
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(summary)
		}
		printSummary(summary)
		return nil
	}
	return cmd
}

func projectOf(dir string) string { return cmp.Or(fspath.NearestWith(dir, ".git"), dir) }

func printSummary(s *report.Summary) {
	where := "any project"
	if s.Project != "" {
		where = quote.Words(s.Project)
	}
	fmt.Printf("%s with findings in %s\n", report.Count(s.Commands, "command"), where)
	if s.Commands == 0 && s.Project != "" {
		fmt.Println("For a build folder elsewhere, use linkshim log DIR or linkshim log --all.")
	}
	for _, rule := range s.Rules {
		fmt.Printf("\n%s\n", quote.Printable(rule.Name))
		for _, target := range rule.Targets {
			path := target.Path
			if s.Project != "" {
				path = strings.TrimPrefix(path, s.Project+"/")
			}
			fmt.Printf("  %s: %s, %s, last on %s\n", quote.Words(path), quote.Printable(string(target.Outcome)), report.Count(target.Times, "time"), target.Last.Local().Format("2006-01-02 15:04"))
			fmt.Printf("    %s\n", quote.Printable(target.Finding.Why))
			for _, words := range target.Finding.Removed {
				fmt.Printf("    - %s\n", quote.Words(words...))
			}
			for _, words := range target.Finding.Added {
				fmt.Printf("    + %s\n", quote.Words(words...))
			}
		}
		if rule.CMake != "" {
			fmt.Printf("  for good, in CMake: %s\n  for good, in Make:  %s\n", rule.CMake, rule.Make)
		}
	}
	if s.Skipped > 0 {
		fmt.Printf("\n%s of the journal skipped: torn, or of an unknown format\n", report.Count(s.Skipped, "line"))
	}
}
