package main

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/internal/permanent"
	"github.com/linkshim/linkshim/internal/quote"
	"github.com/linkshim/linkshim/internal/report"
	"github.com/linkshim/linkshim/internal/runs"
	"github.com/linkshim/linkshim/rewrite"
)

// lastRun is what log --last shows.
type lastRun struct {
	// Run is nil if the commands ran under another way in than linkshim run.
	Run     *runs.Header `json:"run"`
	Targets []target     `json:"targets"`

	events []*report.Event
}

// target is the last command for one output.
type target struct {
	Path    string         `json:"path"`
	Dir     string         `json:"dir"`
	Step    string         `json:"step"`
	Outcome report.Outcome `json:"outcome"`
	report.Change
	// Steps are shell commands that make the repaired output by hand, in Dir.
	Steps    []string          `json:"steps"`
	Repairs  []rewrite.Finding `json:"repairs"`
	Problems []rewrite.Finding `json:"problems"`
	Fixes    []permanent.Fix   `json:"fixes"`
}

// readLastRun takes the last linkshim run, unless the project has later findings from outside one.
func readLastRun(journal, project string) (*lastRun, error) {
	last := &lastRun{Targets: []target{}}
	var since time.Time
	if run := runs.Last(project); run != nil {
		header, _ := run.Header()
		last.Run, last.events = &header, run.Events()
		if fspath.IsWithin(header.Dir, project) {
			since = header.Time
		}
	}
	var later []*report.Event
	_, err := report.Read(journal, func(e *report.Event) {
		if e.RunDir != "" && e.IsIn(project) {
			later = nil
		} else if e.IsIn(project) && e.Time.After(since) {
			later = append(withoutEarlierBuild(later, e), e)
		}
	})
	if len(later) > 0 {
		last.Run, last.events = nil, later
	}
	last.events = report.Latest(last.events)
	for _, e := range last.events {
		last.Targets = append(last.Targets, targetOf(e))
	}
	return last, err
}

// withoutEarlierBuild takes a long pause for the start of another build.
func withoutEarlierBuild(events []*report.Event, next *report.Event) []*report.Event {
	const longestPause = 30 * time.Minute
	if len(events) > 0 && next.Time.Sub(events[len(events)-1].Time) > longestPause {
		return nil
	}
	return events
}

func targetOf(e *report.Event) target {
	t := target{
		Path: e.TargetPath(), Dir: e.Dir, Step: e.Step, Outcome: e.Outcome, Change: e.NetChange(), Steps: []string{},
		Repairs: append([]rewrite.Finding{}, e.Repairs...), Problems: append([]rewrite.Finding{}, e.Problems...), Fixes: append([]permanent.Fix{}, permanent.Of(e)...),
	}
	for _, f := range e.Repairs {
		t.Steps = append(t.Steps, f.Steps...)
	}
	if len(e.Repairs) > 0 && e.After != nil && e.Outcome != report.Unrepaired {
		t.Steps = append(t.Steps, quote.Words(append([]string{cmp.Or(e.NewTool, e.Tool)}, e.After...)...))
	}
	return t
}

func (last *lastRun) print(project string) {
	switch {
	case last.Run != nil:
		fmt.Printf("The last run was on %s, in %s: %s\n", last.Run.Time.Local().Format(timeLayout), quote.Words(last.Run.Dir), quote.Words(last.Run.Command...))
	case len(last.events) > 0:
		fmt.Println("The last build here was not under linkshim run, so it may have had later steps with no findings.")
	default:
		fmt.Println("No run is recorded. Start one with linkshim run -- COMMAND.")
		return
	}
	fmt.Printf("%s with findings\n", report.Count(len(last.events), "command"))
	// Targets with the same findings are shown together.
	var order []string
	alike := map[string][]int{}
	for i, e := range last.events {
		key := fmt.Sprint(e.Step, e.Outcome, e.Signature(), last.Targets[i].Fixes)
		if alike[key] == nil {
			order = append(order, key)
		}
		alike[key] = append(alike[key], i)
	}
	for _, key := range order {
		fmt.Println()
		for _, i := range alike[key] {
			t := last.Targets[i]
			fmt.Printf("%s: %s, %s\n", quote.Words(strings.TrimPrefix(t.Path, project+"/")), quote.Printable(t.Step), quote.Printable(string(t.Outcome)))
		}
		last.Targets[alike[key][0]].print(last.events[alike[key][0]])
	}
}

func (t target) print(e *report.Event) {
	fmt.Print(e.NetDetails(report.UseColour(os.Stdout.Fd())))
	if needsWork := len(t.Steps) > 1; needsWork {
		fmt.Printf("  by hand:\n    cd %s\n", quote.Words(t.Dir))
		for _, step := range t.Steps {
			fmt.Printf("    %s\n", quote.Printable(step))
		}
	}
	printFixes(t.Fixes)
}

func printFixes(fixes []permanent.Fix) {
	for _, fix := range fixes {
		fmt.Printf("  for good, in %s: %s\n", quote.Printable(string(fix.In)), quote.Printable(fix.Text))
	}
}
