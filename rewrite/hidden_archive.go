package rewrite

import (
	"slices"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/internal/link"
)

var hiddenArchive = Rule{
	Name:     "hidden-archive",
	Summary:  "Shows nvlink the relocatable device code that only the host linker is given: behind -Xlinker, -l: or a linker script.",
	Symptoms: []string{"undefined reference to `__cudaRegisterLinkedBinary_...'", "nvlink error   : Undefined reference to '...'"},
	CMake:    "name the archive in target_link_libraries, not in the link options",
	Make:     "give nvcc the archive as a plain input",
	looks:    AfterFailure | AfterSuccess,
	scope:    nvccLinks,
	once:     true,
	check:    checkHiddenArchive,
}

func checkHiddenArchive(p *pass) []Finding {
	failed := p.said(registerPrefix, "Undefined reference to")
	unloadable := p.look == AfterSuccess && p.isShared() && len(p.unmetNeeds()) > 0 && p.isPythonModule()
	if !p.linksDeviceCode() || !failed && !p.edited && !unloadable {
		return nil
	}
	seen := p.nvlinkInputs()
	hidden := slices.DeleteFunc(p.modulesIn(slices.DeleteFunc(slices.Clone(p.link().Inputs), seenByNvlink)), func(in *link.Input) bool {
		return slices.ContainsFunc(seen, func(other *link.Input) bool { return fspath.SameFile(other.Path, in.Path) }) ||
			slices.ContainsFunc(p.moduleIDs(in), func(id string) bool { return p.resolved().Definer(registerPrefix+id) != nil })
	})
	if len(hidden) == 0 {
		return nil
	}
	// As a plain input too, an archive under --whole-archive would define its symbols twice.
	paths, work := p.forNvlink(hidden)
	f := repair(hidden[0].Path+" holds relocatable device code, and only the host linker is given it", command.Append(command.ForNvlink(paths...)))
	f.work = work
	return one(f)
}
