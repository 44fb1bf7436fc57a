package report

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/internal/quote"
	"github.com/linkshim/linkshim/rewrite"
)

// maxGroups bounds each part of a run's summary.
const maxGroups = 6

// Closing is the summary that ends a run. It is empty if there is nothing to tell.
func Closing(events, failedProbes []*Event, hasFailed, quiet bool) string {
	events = Latest(events)
	withOutcome := func(outcomes ...Outcome) []*Event {
		return lists.Filter(events, func(e *Event) bool { return slices.Contains(outcomes, e.Outcome) })
	}
	repaired := lists.Filter(withOutcome(Repaired), func(e *Event) bool { return !quiet && !lists.All(e.Repairs, rewrite.Finding.IsRequested) })
	withheld, failed := withOutcome(Warned, Refused), withOutcome(Unrepaired)
	noted := lists.Filter(withOutcome(Repaired, Noted), func(e *Event) bool { return len(e.Problems) > 0 })

	w := writer{colour: UseColour(2)}
	var counts []string
	part := func(events []*Event, count string, write func([]*Event)) {
		if len(events) > 0 {
			counts = append(counts, fmt.Sprintf(count, Count(len(events), "command")))
			write(events)
		}
	}
	part(repaired, "%s repaired", func(events []*Event) { w.repairs("repaired", events) })
	part(withheld, "%s in need of a repair", func(events []*Event) { w.repairs("not repaired, by LINKSHIM_MODE", events) })
	part(noted, "%s with a note", func(events []*Event) { w.problems("note", events) })
	part(failed, "%s not repaired", func(events []*Event) { w.problems("still fails", events) })
	if len(counts) > 0 {
		w.WriteString("  To see each command, and how to fix it for good: linkshim log --last\n")
	}
	text := ""
	if len(counts) > 0 {
		text = Line("summary: %s", strings.Join(counts, ", ")) + w.String()
	}
	if hasFailed && len(failed) == 0 && len(failedProbes) > 0 {
		text += probeCauses(failedProbes)
	}
	return text
}

// Latest keeps the last event of each target, in the order of those.
func Latest(events []*Event) []*Event {
	last := map[string]*Event{}
	for _, e := range events {
		last[e.TargetPath()] = e
	}
	return lists.Filter(events, func(e *Event) bool { return e.Target == "" || last[e.TargetPath()] == e })
}

// group is the commands that had one rule's finding, and the first such finding.
type group struct {
	finding rewrite.Finding
	events  []*Event
}

func groupByRule(events []*Event, findings func(*Event) []rewrite.Finding) (groups []*group) {
	for _, e := range events {
		for _, f := range lists.Without(findings(e), rewrite.Finding.IsRequested) {
			g, found := lists.Find(groups, func(g *group) bool { return g.finding.Rule == f.Rule })
			if !found {
				g = &group{finding: f}
				groups = append(groups, g)
			}
			if len(g.events) == 0 || g.events[len(g.events)-1] != e {
				g.events = append(g.events, e)
			}
		}
	}
	return groups
}

func (g *group) where() string {
	first := quote.Words(filepath.Base(cmp.Or(g.events[0].Target, g.events[0].Step)))
	if len(g.events) == 1 {
		return first
	}
	return fmt.Sprintf("%s and %d more", first, len(g.events)-1)
}

func (w *writer) repairs(verb string, events []*Event) {
	groups := groupByRule(events, func(e *Event) []rewrite.Finding { return e.Repairs })
	for _, g := range groups {
		w.part("  ", "", []string{fmt.Sprintf("%s, %s (%s): %s", verb, Count(len(g.events), "time"), g.where(), g.finding.Rule+": "+g.finding.Why)}, 1)
		caveats := lists.Map(g.events, func(e *Event) string {
			f, _ := lists.Find(e.Repairs, func(f rewrite.Finding) bool { return f.Rule == g.finding.Rule })
			return f.Caveat
		})
		w.part("    note: ", "", lists.Without(lists.Distinct(caveats), func(caveat string) bool { return caveat == "" }), 2)
	}
	// A diff that the build tool has swallowed must still reach the user.
	shown := map[string]bool{}
	for _, e := range events {
		shown[e.Signature()] = shown[e.Signature()] || e.WasSeen || e.Probe
	}
	hidden := 0
	for _, e := range events {
		if !shown[e.Signature()] && hidden < maxGroups {
			shown[e.Signature()], hidden = true, hidden+1
			w.part("  ", "", []string{"the change to " + e.Subject() + ":"}, 1)
			w.change("    ", e.NetChange())
		}
	}
}

func (w *writer) problems(label string, events []*Event) {
	groups := groupByRule(events, func(e *Event) []rewrite.Finding { return e.Problems })
	for _, g := range groups[:min(len(groups), maxGroups)] {
		w.part("  ", "", []string{fmt.Sprintf("%s (%s): %s: %s", label, g.where(), g.finding.Rule, g.finding.Why)}, 1)
		if !slices.ContainsFunc(g.events, func(e *Event) bool { return e.WasSeen }) && g.finding.Fix != "" {
			w.part("    fix: ", "", []string{g.finding.Fix}, 1)
		}
	}
	if unexplained := lists.Filter(events, func(e *Event) bool { return len(e.Problems) == 0 }); len(unexplained) > 0 {
		w.part("  ", "", []string{fmt.Sprintf("%s (%s): the repairs were not enough, and no rule knows the rest", label, (&group{events: unexplained}).where())}, 1)
	}
}

// probeCauses gives the latest findings of configure tests, since the last is the likeliest to have ended the run.
func probeCauses(probes []*Event) string {
	const most = 3
	probes = slices.Clone(probes)
	slices.Reverse(probes)
	groups := groupByRule(probes, func(e *Event) []rewrite.Finding { return e.Problems })
	if len(groups) == 0 {
		return ""
	}
	var findings []rewrite.Finding
	for _, g := range groups[:min(len(groups), most)] {
		rule, _ := rewrite.Lookup(g.finding.Rule)
		g.finding.Fix = cmp.Or(g.finding.Fix, rule.Fix)
		findings = append(findings, g.finding)
	}
	return Line("the command failed, and the build's own tests of the toolchain had met this:") + Advice(findings) +
		"  A test keeps its answer, so it was not repaired. To check the whole set-up: linkshim doctor\n"
}

// Annotations are the findings as commands for GitHub Actions. It shows at most ten of each level.
func Annotations(events []*Event) (text string) {
	message := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A").Replace
	for _, level := range []string{"error", "warning"} {
		ofLevel := lists.Filter(Latest(events), func(e *Event) bool { return (e.Status != 0) == (level == "error") })
		for _, g := range groupByRule(ofLevel, (*Event).Findings) {
			body := fmt.Sprintf("%s (%s): %s", g.where(), g.events[0].Outcome, g.finding.Why)
			if g.finding.Fix != "" {
				body += "; fix: " + g.finding.Fix
			}
			text += fmt.Sprintf("::%s title=linkshim %s::%s\n", level, strings.Join(strings.FieldsFunc(g.finding.Rule, isNotInName), ""), quote.Printable(message(body)))
		}
	}
	return text
}

func isNotInName(r rune) bool { return r != '-' && !unicode.IsLower(r) }
