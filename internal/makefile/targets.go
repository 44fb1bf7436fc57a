package makefile

import (
	"path/filepath"
	"slices"
	"strings"
)

// maxListBytes keeps the hook far below the size that a variable may have.
const maxListBytes = 8 << 10

// unspellable stands for targets that could be any.
const unspellable = "%"

// Targets is a set of targets. Its words are in make's syntax, and may hold patterns and the values of variables.
type Targets struct {
	Chosen, Spared []string
	// Guess adds any other target that is made from sources or objects, for rules that Go has not seen.
	Guess bool
}

func (t Targets) isEmpty() bool { return len(t.Chosen) == 0 && !t.Guess }

// spell returns a rule's targets for the hook, with one pattern for all objects.
func (v *variables) spell(r *rule) (targets []string) {
	for name := range strings.FieldsSeq(r.targets) {
		if isObject(name) { // suffix rules too
			targets = append(targets, "%"+filepath.Ext(name))
			continue
		}
		switch spelled, sure := v.spellName(name, 0); {
		case spelled == "" || spelled != name && r.inTemplate || name == filepath.Ext(name):
			return []string{unspellable}
		case sure:
			targets = append(targets, spelled)
		default:
			targets = append(targets, spelled, unspellable)
		}
	}
	return targets
}

// spellName returns text and uses of $(value), or "". The hook must expand none of the makefile's
// variables: in a branch that make does not take, one could run a command or raise an error.
// The result is not sure if a variable may have had another value where the rule was read.
func (v *variables) spellName(name string, depth int) (spelled string, sure bool) {
	sure = true
	for name != "" {
		before, variable, after := reference(name)
		if !isPlain(strings.ReplaceAll(before, "%", "")+variable) || depth > 8 || len(spelled) > maxWord {
			return "", false
		}
		if variable == "" {
			return spelled + before, sure
		}
		value, isSure := v.spellVariable(variable, depth)
		if value == "" {
			return "", false
		}
		spelled, sure, name = spelled+before+value, sure && isSure, after
	}
	return spelled, sure
}

func (v *variables) spellVariable(name string, depth int) (spelled string, sure bool) {
	values := v.possible(name)
	if v.simple[name] || !slices.ContainsFunc(values, func(value string) bool { return strings.Contains(value, "$") }) {
		return "$(value " + name + ")", len(values) == 1
	}
	spelled, sure = v.spellName(values[0], depth+1)
	return spelled, sure && len(values) == 1
}

// choice gathers Targets.
type choice struct {
	Targets
	seen                     map[string]bool // whether chosen
	chosenBytes, sparedBytes int
	incomplete               bool // some that must be spared are not listed
}

func newChoice(guess bool) *choice {
	return &choice{Targets: Targets{Guess: guess}, seen: map[string]bool{}}
}

func (c *choice) add(targets []string, chosen bool) {
	list, bytes := &c.Spared, &c.sparedBytes
	if chosen {
		list, bytes = &c.Chosen, &c.chosenBytes
	}
	for _, target := range targets {
		wasChosen, seen := c.seen[target]
		switch {
		case seen && (wasChosen || !chosen):
		case target == unspellable || *bytes+len(target) > maxListBytes:
			c.Guess = c.Guess || chosen
			c.incomplete = c.incomplete || !chosen && target != unspellable
		default:
			*list, *bytes, c.seen[target] = append(*list, target), *bytes+len(target)+1, chosen
		}
	}
}

func (c *choice) result() Targets {
	// A guess is safe only with all that must be spared.
	if c.Guess = c.Guess && !c.incomplete; c.isEmpty() {
		return Targets{}
	}
	c.Spared = slices.DeleteFunc(c.Spared, func(target string) bool { return c.seen[target] })
	return c.Targets
}
