package report

import (
	"slices"
	"time"

	"github.com/linkshim/linkshim/rewrite"
)

// Summary is the journal, grouped by rule and target.
type Summary struct {
	Project  string         `json:"project,omitempty"`
	Commands int            `json:"commands"`
	Skipped  int            `json:"skipped"`
	Rules    []*RuleSummary `json:"rules"`
	Events   []*Event       `json:"-"`
}

// RuleSummary is what one rule found, and the permanent fix.
type RuleSummary struct {
	Name    string           `json:"name"`
	Fix     string           `json:"fix"`
	Targets []*TargetSummary `json:"targets"`
	Latest  *Event           `json:"-"`
}

// TargetSummary counts the commands for one output that ended the same way, and keeps the last finding.
type TargetSummary struct {
	Path    string          `json:"path"`
	Outcome Outcome         `json:"outcome"`
	Times   int             `json:"times"`
	Last    time.Time       `json:"last"`
	Finding rewrite.Finding `json:"finding"`
}

// Summarise reads the events that ran in or below the project's folder; all of them if it is empty.
func Summarise(journal, project string) (*Summary, error) {
	s := &Summary{Project: project, Rules: []*RuleSummary{}}
	type key struct {
		rule, path string
		outcome    Outcome
	}
	targets := map[key]*TargetSummary{}
	var err error
	s.Skipped, err = Read(journal, func(e *Event) {
		if !e.IsIn(project) {
			return
		}
		s.Commands, s.Events = s.Commands+1, append(s.Events, e)
		path := e.TargetPath()
		inEvent := map[key]bool{}
		for i, f := range e.Findings() {
			s.rule(f.Rule).Latest = e
			k := key{f.Rule, path, e.Outcome}
			if i >= len(e.Repairs) && e.Outcome == Repaired {
				k.outcome = Noted
			}
			if targets[k] == nil {
				targets[k] = &TargetSummary{Path: path, Outcome: k.outcome}
				rule := s.rule(f.Rule)
				rule.Targets = append(rule.Targets, targets[k])
			}
			if t := targets[k]; inEvent[k] {
				t.Finding.Why += "; " + f.Why
				t.Finding.Removed, t.Finding.Added = append(t.Finding.Removed, f.Removed...), append(t.Finding.Added, f.Added...)
			} else {
				inEvent[k], t.Times, t.Last, t.Finding = true, t.Times+1, e.Time, f
			}
		}
	})
	slices.SortStableFunc(s.Rules, func(a, b *RuleSummary) int { return len(b.Targets) - len(a.Targets) })
	return s, err
}

func (s *Summary) rule(name string) *RuleSummary {
	if i := slices.IndexFunc(s.Rules, func(r *RuleSummary) bool { return r.Name == name }); i >= 0 {
		return s.Rules[i]
	}
	summary := &RuleSummary{Name: name}
	if rule, found := rewrite.Lookup(name); found {
		summary.Fix = rule.Fix
	}
	s.Rules = append(s.Rules, summary)
	return summary
}
