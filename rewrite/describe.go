package rewrite

import (
	"slices"

	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/internal/rule"
	"github.com/linkshim/linkshim/rewrite/rules"
)

// Rule describes one kind of fault. It is a copy, so changing it changes nothing else.
type Rule struct {
	Name     string   `json:"name"`
	Summary  string   `json:"summary"`
	Symptoms []string `json:"symptoms"`       // what the tools print
	Cost     string   `json:"cost,omitempty"` // if set, the repair is made only when it is allowed
	Fix      string   `json:"fix"`            // the permanent fix
}

func describe(r *rule.Rule) Rule {
	return Rule{Name: r.Name, Summary: r.Summary, Symptoms: slices.Clone(r.Symptoms), Cost: r.Cost, Fix: r.Fix}
}

// Rules returns every rule, in the order that they are tried.
func Rules() []Rule { return lists.Map(rules.Ordered[:], describe) }

// Lookup returns the rule with that name.
func Lookup(name string) (Rule, bool) {
	r := rules.Lookup(name)
	if r == nil {
		return Rule{}, false
	}
	return describe(r), true
}
