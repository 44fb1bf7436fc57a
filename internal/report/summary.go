package report

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/linkshim/linkshim/internal/engine"
	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/internal/quote"
)

const maxGroups = 6

// Summary is the text that ends a run. It is empty if there is nothing to tell.
func (r Record) Summary(quiet bool) string {
	isShown := func(e *Event) bool { return !quiet && !lists.All(e.Repairs, engine.Finding.IsRequested) }
	hasNote := func(e *Event) bool { return len(e.Problems) > 0 }
	w := writer{colour: UseColour(2)}
	var counts []string
	part := func(events []*Event, count, label string, write func(string, []*Event)) {
		if len(events) > 0 {
			counts = append(counts, Count(len(events), "command")+" "+count)
			write(label, events)
		}
	}
	part(lists.Filter(r.With(Repaired), isShown), "repaired", "repaired", w.repairs)
	part(r.With(Warned, Refused), "in need of a repair", "not repaired, by LINKSHIM_MODE", w.repairs)
	part(lists.Filter(r.With(Repaired, Noted), hasNote), "with a note", "note", w.problems)
	part(r.With(Unrepaired), "not repaired", "still fails", w.problems)
	if r.Lost > 0 && !quiet {
		counts = append(counts, Count(r.Lost, "command")+" with findings that the journal does not have")
	}
	if len(counts) == 0 {
		return ""
	}
	w.line("  To see each command, and how to fix it for good: linkshim log --last")
	return Line("summary: %s", strings.Join(counts, ", ")) + w.String()
}

// Group is the commands that had one rule's finding, and the first such finding.
type Group struct {
	engine.Finding
	Events []*Event
}

func GroupByRule(events []*Event, findings func(*Event) []engine.Finding) (groups []*Group) {
	for _, e := range events {
		for _, f := range findings(e) {
			g, found := lists.Find(groups, func(g *Group) bool { return g.Rule == f.Rule })
			if !found {
				groups = append(groups, &Group{f, []*Event{e}})
			} else if g.Events[len(g.Events)-1] != e {
				g.Events = append(g.Events, e)
			}
		}
	}
	return groups
}

// Targets names the first of the events' outputs, and counts the others.
func Targets(events []*Event) string {
	first := quote.Words(filepath.Base(cmp.Or(events[0].Target, events[0].Step)))
	if len(events) == 1 {
		return first
	}
	return fmt.Sprintf("%s and %d more", first, len(events)-1)
}

func repairsOf(e *Event) []engine.Finding {
	return lists.Without(e.Repairs, engine.Finding.IsRequested)
}
func problemsOf(e *Event) []engine.Finding { return e.Problems }

func (w *writer) repairs(label string, events []*Event) {
	for _, g := range GroupByRule(events, repairsOf) {
		w.line("  %s, %s (%s): %s: %s", label, Count(len(g.Events), "time"), Targets(g.Events), g.Rule, g.Why)
		caveats := lists.Map(g.Events, func(e *Event) string { return e.OnlyFor(g.Rule).Repairs[0].Caveat })
		w.part("    note: ", "", lists.Without(lists.Distinct(caveats), func(caveat string) bool { return caveat == "" }), 2)
	}
	// A diff that the build tool has swallowed must still reach the user.
	shown := map[string]bool{}
	for _, e := range events {
		shown[e.Signature()] = shown[e.Signature()] || e.WasSeen || e.Probe
	}
	hidden := 0
	for _, e := range events {
		if hidden < maxGroups && !shown[e.Signature()] {
			shown[e.Signature()], hidden = true, hidden+1
			w.line("  the change to %s:", e.Subject())
			w.WriteString(e.NetChange().Diff("    ", w.colour))
		}
	}
}

func (w *writer) problems(label string, events []*Event) {
	for _, g := range lists.AtMost(maxGroups, GroupByRule(events, problemsOf)) {
		w.line("  %s (%s): %s: %s", label, Targets(g.Events), g.Rule, g.Why)
		if !slices.ContainsFunc(g.Events, func(e *Event) bool { return e.WasSeen }) && g.Fix != "" {
			w.line("    fix: %s", g.Fix)
		}
	}
	if unexplained := lists.Filter(events, func(e *Event) bool { return len(e.Problems) == 0 }); len(unexplained) > 0 {
		w.line("  %s (%s): the repairs were not enough, and no rule knows the rest", label, Targets(unexplained))
	}
}
