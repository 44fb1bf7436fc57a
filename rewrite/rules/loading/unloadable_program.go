package loading

import (
	"cmp"
	"slices"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/evidence"
	"github.com/linkshim/linkshim/internal/link"
	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/internal/repair"
	"github.com/linkshim/linkshim/internal/rule"
)

// UnloadableProgram is the rule unloadable-program.
var UnloadableProgram = rule.Rule{
	Name: "unloadable-program",
	Summary: "Adds what a program's shared libraries need and lack, where the linker lets that pass and the loader then refuses the program. " +
		"A symbol that is only looked up when it is called gets a note.",
	Symptoms: []string{"symbol lookup error: libgpu.so: undefined symbol: __cudaRegisterFatBinary"},
	CMake:    "link the shared library itself with the CUDA libraries that it uses",
	Make:     "link the shared library itself with the CUDA libraries that it uses; -Wl,-z,defs there shows which",

	Stages: evidence.AfterSuccess,
	Scope:  evidence.AnyLink,
	Needs:  evidence.WasStatic,
	Check:  checkUnloadableProgram,
}

func checkUnloadableProgram(e *evidence.Command) []rule.Finding {
	if e.IsShared() || e.Output.IsStale() || len(e.Output.UnmetNeeds()) == 0 {
		return nil
	}
	needs := lists.Without(e.Output.UnmetNeeds(), func(need link.Reference) bool { return evidence.IsDeviceRuntime(need.Name) })
	cannotStart := slices.ContainsFunc(needs, func(need link.Reference) bool { return evidence.IsRegistration(need.Name) || need.From.BindNow })
	// conda gives everyone such an option, so it can only excuse a program that starts.
	if !cannotStart && e.Line.Option(command.LD, "-allow-shlib-undefined", "-unresolved-symbols", "-warn-unresolved-symbols") != nil {
		return nil
	}
	var repairs, advice []rule.Finding
	seen := map[string]bool{}
	for _, need := range needs {
		if evidence.IsFromDeviceLink(need.Name) {
			advice = append(advice, repair.MissingDeviceLink(e, need))
			continue
		}
		f := repair.ShareRuntime(e, need)
		if f == nil {
			f = repair.Supply(e, need, e.Knows(evidence.WasStatic))
		}
		if f == nil || seen[f.Subject] {
			continue
		}
		seen[f.Subject] = true
		switch {
		case f.IsRepair() && cannotStart:
			repairs = append(repairs, *f)
		case f.IsRepair():
			advice = append(advice, rule.Note(f.Subject, f.Why+"; the program stops if it comes to that call", cmp.Or(f.Fix, "link -l"+f.Subject)))
		default:
			f.Suspect = !cannotStart
			advice = append(advice, *f)
		}
	}
	return append(rule.Merged(repairs), advice...)
}
