package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/internal/quote"
	"github.com/linkshim/linkshim/internal/report"
	"github.com/linkshim/linkshim/rewrite"
	"github.com/linkshim/linkshim/rewrite/api"
)

type ruleHistory struct {
	Name    string          `json:"name"`
	Fix     string          `json:"fix"`
	Targets []targetHistory `json:"targets"`
	permanentFix
}

// targetHistory counts the commands for one output that ended the same way, and keeps the last finding.
type targetHistory struct {
	Path    string         `json:"path"`
	Outcome report.Outcome `json:"outcome"`
	Times   int            `json:"times"`
	Last    time.Time      `json:"last"`
	Finding api.Finding    `json:"finding"`
}

func historyOf(g *report.Group) ruleHistory {
	rule, _ := rewrite.Lookup(g.Rule)
	events := lists.Map(g.Events, func(e *report.Event) *report.Event { return e.OnlyFor(g.Rule) })
	byTarget := lists.GroupBy(events, func(e *report.Event) string { return string(e.Outcome) + e.TargetPath() })
	return ruleHistory{g.Rule, rule.Fix, lists.Map(byTarget, targetHistoryOf), permanentFixOf(events[len(events)-1])}
}

func targetHistoryOf(events []*report.Event) targetHistory {
	last := events[len(events)-1]
	merged, change := last.Findings()[0], report.ChangeOf(last.Findings())
	merged.Removed, merged.Added = change.Removed, change.Added
	merged.Why = strings.Join(lists.Map(last.Findings(), func(f api.Finding) string { return f.Why }), "; ")
	return targetHistory{last.TargetPath(), last.Outcome, len(events), last.Time, merged}
}

func showHistory(entries report.Entries, project string, asJSON bool) error {
	events := report.WithoutRepeatedScans(entries.Events)
	rules := lists.Map(report.GroupByRule(events, (*report.Event).Findings), historyOf)
	slices.SortStableFunc(rules, func(a, b ruleHistory) int { return len(b.Targets) - len(a.Targets) })
	if asJSON {
		return printJSON(map[string]any{"project": project, "commands": len(events), "skipped": entries.Skipped, "rules": lists.NotNil(rules)})
	}
	printLine("%s with findings in %s", report.Count(len(events), "command"), cmp.Or(project, "any project"))
	if len(events) == 0 && project != "" {
		printLine("For a build folder elsewhere, use linkshim log DIR or linkshim log --all.")
	}
	for _, rule := range rules {
		fmt.Println()
		printLine("%s", rule.Name)
		for _, t := range rule.Targets {
			path := quote.Words(relative(t.Path, project))
			printLine("  %s: %s, %s, last on %s", path, t.Outcome, report.Count(t.Times, "time"), t.Last.Local().Format(timeLayout))
			printLine("    %s", t.Finding.Why)
			fmt.Print(report.Change{Removed: t.Finding.Removed, Added: t.Finding.Added}.Diff("    ", report.UseColour(1)))
		}
		rule.print(project)
	}
	if entries.Skipped > 0 {
		fmt.Printf("\n%s of the journal skipped: torn, or of an unknown format\n", report.Count(entries.Skipped, "line"))
	}
	return nil
}
