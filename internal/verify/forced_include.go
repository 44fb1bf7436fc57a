package verify

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/lists"
)

// forcedIncludes makes sure that the headers which the repairs force in take no setting from the project's
// #define lines, such as NDEBUG. They are read before those, so the setting would be lost.
func (v *verifier) forcedIncludes() *Problem {
	forced := v.addedOptions("-include ")
	if len(forced) == 0 {
		return nil
	}
	given, _, err := v.final.Apply(command.RemoveAll(lists.Filter(slices.Collect(v.final.All()), func(a *command.Arg) bool {
		return a.Name() == "-include" && slices.Contains(forced, a.Value())
	})), "")
	if err != nil {
		return nil
	}
	includes := "#include <" + strings.Join(forced, ">\n#include <") + ">\n"
	for _, repaired := range lists.Filter(v.finalPasses(), func(p pass) bool { return p.arch == 0 }) {
		settings := ownDefinitions(v.preprocess(repaired).byPath[repaired.source])
		if settings == "" {
			continue
		}
		p := lists.First(v.passesOf(given), func(p pass) bool { return p.source == repaired.source && p.arch == 0 })
		first, last := p, p
		first.source = v.scratchFile(filepath.Ext(p.source), includes)
		last.source = v.scratchFile(filepath.Ext(p.source), settings+includes)
		units := v.preprocessAll(first, last)
		for _, f := range slices.Concat(units[0].files, units[1].files) {
			if f.parent != nil && !maps.Equal(activeLines(units[0].byPath[f.path]), activeLines(units[1].byPath[f.path])) {
				why := fmt.Sprintf("a #define of %s changes %s, which a forced include would read first", p.source, f.path)
				return &Problem{Repair: v.firstRepairThatChanges(0, forcedWords), Why: why}
			}
		}
	}
	return nil
}

func forcedWords(cmd *command.Command) []string {
	return lists.Filter(cmd.PreprocessorOptions(), func(option string) bool { return strings.HasPrefix(option, "-include ") })
}

// ownDefinitions returns the #define and #undef lines of a source and of the project's headers that it includes.
func ownDefinitions(f *file) (text string) {
	if f == nil || f.isSystem || f.isPlatform() || (f.isInstalled() && f.parent != nil) {
		return ""
	}
	for _, d := range f.directives {
		text += d.text + ownDefinitions(d.included)
	}
	return text
}
