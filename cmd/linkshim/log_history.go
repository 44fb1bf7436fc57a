package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/linkshim/linkshim/internal/engine"
	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/internal/permanent"
	"github.com/linkshim/linkshim/internal/quote"
	"github.com/linkshim/linkshim/internal/report"
	"github.com/linkshim/linkshim/rewrite"
)

type ruleHistory struct {
	Name    string            `json:"name"`
	Fix     string            `json:"fix"`
	Targets []*targetHistory  `json:"targets"`
	Fixes   []permanent.Fix   `json:"fixes"`
	Places  []permanent.Place `json:"places"`
}

// targetHistory counts the commands for one output that ended the same way, and keeps the last finding.
type targetHistory struct {
	Path    string         `json:"path"`
	Outcome report.Outcome `json:"outcome"`
	Times   int            `json:"times"`
	Last    time.Time      `json:"last"`
	Finding engine.Finding `json:"finding"`
}

func historyOf(g *report.Group) ruleHistory {
	rule, _ := rewrite.Lookup(g.Rule)
	latest := g.Events[len(g.Events)-1].OnlyFor(g.Rule)
	h := ruleHistory{Name: g.Rule, Fix: rule.Fix, Fixes: notNull(permanent.Fixes(latest)), Places: notNull(permanent.Places(latest))}
	targets := map[string]*targetHistory{}
	for _, e := range g.Events {
		e = e.OnlyFor(g.Rule)
		if len(e.Repairs) == 0 && e.Outcome == report.Repaired {
			e.Outcome = report.Noted
		}
		key := string(e.Outcome) + e.TargetPath()
		if targets[key] == nil {
			targets[key] = &targetHistory{Path: e.TargetPath(), Outcome: e.Outcome}
			h.Targets = append(h.Targets, targets[key])
		}
		t, findings := targets[key], e.Findings()
		t.Times, t.Last, t.Finding = t.Times+1, e.Time, findings[0]
		change := report.ChangeOf(findings)
		t.Finding.Removed, t.Finding.Added = change.Removed, change.Added
		t.Finding.Why = strings.Join(lists.Map(findings, func(f engine.Finding) string { return f.Why }), "; ")
	}
	return h
}

func showHistory(record report.Record, project string, asJSON bool) error {
	events := report.WithoutRepeatedScans(record.Events)
	rules := lists.Map(report.GroupByRule(events, (*report.Event).Findings), historyOf)
	slices.SortStableFunc(rules, func(a, b ruleHistory) int { return len(b.Targets) - len(a.Targets) })
	if asJSON {
		return printJSON(map[string]any{"project": project, "commands": len(events), "skipped": record.Skipped, "rules": notNull(rules)})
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
		printFixes(rule.Fixes, rule.Places, project)
	}
	if record.Skipped > 0 {
		fmt.Printf("\n%s of the journal skipped: torn, or of an unknown format\n", report.Count(record.Skipped, "line"))
	}
	return nil
}
