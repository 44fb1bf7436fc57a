package main

import (
	"cmp"
	"fmt"

	"github.com/linkshim/linkshim/internal/engine"
	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/internal/permanent"
	"github.com/linkshim/linkshim/internal/quote"
	"github.com/linkshim/linkshim/internal/report"
)

// target is the last command for one output.
type target struct {
	Path    string         `json:"path"`
	Dir     string         `json:"dir"`
	Step    string         `json:"step"`
	Outcome report.Outcome `json:"outcome"`
	report.Change
	// Steps are shell commands that make the repaired output by hand, in Dir.
	Steps    []string          `json:"steps"`
	Repairs  []engine.Finding  `json:"repairs"`
	Problems []engine.Finding  `json:"problems"`
	Fixes    []permanent.Fix   `json:"fixes"`
	Places   []permanent.Place `json:"places"`

	event *report.Event
}

func targetOf(e *report.Event) target {
	steps := lists.FlatMap(e.Repairs, func(f engine.Finding) []string { return f.Setup })
	if len(e.Repairs) > 0 && e.After != nil && e.Outcome != report.Unrepaired {
		steps = append(steps, quote.Words(append([]string{cmp.Or(e.NewTool, e.Tool)}, e.After...)...))
	}
	return target{
		Path: e.TargetPath(), Dir: e.Dir, Step: e.Step, Outcome: e.Outcome, Change: e.NetChange(), Steps: notNull(steps),
		Repairs: notNull(e.Repairs), Problems: notNull(e.Problems),
		Fixes: notNull(permanent.Fixes(e)), Places: notNull(permanent.Places(e)), event: e,
	}
}

// notNull makes an empty list [] in JSON.
func notNull[T any](list []T) []T { return append([]T{}, list...) }

func showLastRun(record report.Record, project string, asJSON bool) error {
	targets := lists.Map(record.Events, targetOf)
	if asJSON {
		return printJSON(map[string]any{"run": record.Run, "lost": record.Lost, "targets": notNull(targets)})
	}
	if run := record.Run; run != nil {
		printLine("The last run was on %s, in %s: %s", run.Time.Local().Format(timeLayout), quote.Words(run.Dir), quote.Words(run.Program))
	} else {
		printLine("No run of this project has reached a compiler. Start one with linkshim run -- COMMAND.")
	}
	printLine("%s with findings", report.Count(len(targets), "command"))
	if record.Lost > 0 {
		printLine("The journal does not have the other %d.", record.Lost)
	}
	// Targets with the same findings are shown together.
	var keys []string
	alike := map[string][]target{}
	for _, t := range targets {
		key := fmt.Sprint(t.Outcome, t.event.Signature(), t.Fixes, t.Places)
		keys, alike[key] = append(keys, key), append(alike[key], t)
	}
	for _, key := range lists.Distinct(keys) {
		fmt.Println()
		for _, t := range alike[key] {
			printLine("%s: %s, %s", quote.Words(relative(t.Path, project)), t.Step, t.Outcome)
		}
		alike[key][0].print(project)
	}
	return nil
}

func (t target) print(project string) {
	fmt.Print(t.event.Details(report.UseColour(1)))
	if needsWork := len(t.Steps) > 1; needsWork {
		fmt.Printf("  by hand:\n    cd %s\n", quote.Words(t.Dir))
		for _, step := range t.Steps {
			printLine("    %s", step)
		}
	}
	printFixes(t.Fixes, t.Places, project)
}
