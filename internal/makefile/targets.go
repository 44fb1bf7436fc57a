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

// Targets is a set of targets. Its words are in make's syntax, and may hold variables and patterns.
type Targets struct {
	Chosen, Spared []string
	// Guess adds any other target that is made from sources or objects, for rules that Go has not seen.
	Guess bool
}

func (t Targets) isEmpty() bool { return len(t.Chosen) == 0 && !t.Guess }

// spell returns a rule's targets for the hook, with one pattern for all objects.
func (j judge) spell(r *rule) (targets []string) {
	for name := range strings.FieldsSeq(r.targets) {
		if isObject(name) { // suffix rules too
			targets = append(targets, "%"+filepath.Ext(name))
			continue
		}
		var literal, spelled string
		before, variable, after := reference(name)
		for ; variable != ""; before, variable, after = reference(after) {
			// The variable may be undefined in the branches that make takes, and must not warn.
			literal, spelled = literal+before+variable, spelled+before+"$(if $(value "+variable+"),$("+variable+"))"
		}
		literal, spelled = strings.ReplaceAll(literal+before, "%", ""), spelled+before
		if !isPlain(literal) || spelled != name && (r.inTemplate || j.ofText(name).has(sideEffect)) || name == filepath.Ext(name) {
			return []string{unspellable}
		}
		targets = append(targets, spelled)
	}
	return targets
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
