package rewrite

import (
	"cmp"
	"slices"
	"strings"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/link"
	"github.com/linkshim/linkshim/internal/toolchain"
)

var unloadableProgram = Rule{
	Name: "unloadable-program",
	Summary: "Adds what a program's shared libraries need and lack, where gold, lld or mold link without it and the loader then refuses the program. " +
		"A symbol that is only looked up when it is called gets a note.",
	Symptoms: []string{"symbol lookup error: libgpu.so: undefined symbol: __cudaRegisterFatBinary"},
	CMake:    "link the shared library itself with the CUDA libraries that it uses",
	Make:     "link the shared library itself with the CUDA libraries that it uses; -Wl,-z,defs there shows which",
	looks:    AfterSuccess,
	scope:    anyLink,
	check:    checkUnloadableProgram,
}

func checkUnloadableProgram(p *pass) (findings []Finding) {
	if p.isShared() || p.edited || len(p.unmetNeeds()) == 0 ||
		p.cmd.Option(command.LD, "-allow-shlib-undefined", "-unresolved-symbols", "-warn-unresolved-symbols") != nil {
		return nil
	}
	needs := slices.DeleteFunc(slices.Clone(p.unmetNeeds()), func(need link.Reference) bool { return isDeviceRuntime(need.Name) })
	certain := slices.ContainsFunc(needs, func(need link.Reference) bool { return isRegistration(need.Name) || need.From.BindNow })
	var repairs []Finding
	var added []string
	for _, need := range needs {
		f, name := p.shareRuntime(need), toolchain.Runtime
		if f == nil {
			var library *toolchain.Library
			if f, library = p.supply(need); library != nil {
				name = library.Name
			}
		}
		switch {
		case strings.HasPrefix(need.Name, registerPrefix):
			findings = append(findings, lacksDeviceLink(need.From.Name))
		case f == nil || slices.Contains(added, name):
		case len(f.edits) > 0 && certain:
			repairs, added = append(repairs, *f), append(added, name)
		case len(f.edits) > 0:
			added = append(added, name)
			findings = append(findings, Finding{Why: f.Why + "; the program stops if it comes to that call", Fix: cmp.Or(f.Fix, "link -l"+name), Suspect: true})
		default:
			f.Suspect = !certain
			findings = append(findings, *f)
		}
	}
	return append(merged(repairs), findings...)
}
