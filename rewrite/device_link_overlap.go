package rewrite

import (
	"fmt"
	"slices"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/link"
	"github.com/linkshim/linkshim/internal/objfile"
)

var deviceLinkOverlap = Rule{
	Name: "device-link-overlap",
	Summary: "Resolves device links that cover the same code: drops one that another contains, or makes one new link of all. " +
		"Allowing multiple definitions would link too, and lose kernels.",
	Symptoms: []string{"multiple definition of `__cudaRegisterLinkedBinary_...'", "duplicate symbol: __cudaRegisterLinkedBinary_..."},
	CMake:    "set CUDA_RESOLVE_DEVICE_SYMBOLS ON for the final target only",
	Make:     "run one nvcc -dlink over all objects",
	looks:    AfterFailure | AfterSuccess,
	scope:    anyLink,
	check:    checkDeviceLinkOverlap,
}

func checkDeviceLinkOverlap(p *pass) []Finding {
	if p.look == AfterFailure && !p.said(registerPrefix) ||
		p.look == AfterSuccess && (!p.namesCUDA() || !p.cmd.Keyword("muldefs") && p.cmd.Option(command.LD, "-allow-multiple-definition") == nil) {
		return nil
	}
	links := slices.DeleteFunc(p.userObjects(), func(u *link.Unit) bool { return !isDeviceLink(u.Object) })
	loose := p.deviceLinks()
	for i, later := range links {
		for _, earlier := range links[:i] {
			shares := slices.ContainsFunc(objfile.Suffixes(later.Defined, registerPrefix), func(id string) bool { return earlier.Exports(registerPrefix + id) })
			// Where the first definition wins, a first link that has everything works.
			if !shares || p.look == AfterSuccess && contains(earlier, later) {
				continue
			}
			for _, pair := range [][2]*link.Unit{{earlier, later}, {later, earlier}} {
				if whole, part := pair[0], pair[1]; contains(whole, part) && slices.Contains(loose, part) {
					return one(repair(fmt.Sprintf("%s device-links all that %s does", whole.Name, part.Name), command.Remove(part.Input.Arg)))
				}
			}
			why := fmt.Sprintf("%s and %s device-link some of the same code", earlier.Name, later.Name)
			if slices.Contains(loose, earlier) && slices.Contains(loose, later) {
				return p.relink(why, loose)
			}
			return one(Finding{Why: why, Fix: "keep device links out of the archives, and run one nvcc -dlink over everything"})
		}
	}
	return nil
}

// contains reports whether a device link has every module and every architecture of another.
func contains(whole, part *link.Unit) bool {
	have, _ := architectures(whole.Object)
	want, _ := architectures(part.Object)
	return !slices.ContainsFunc(want, func(arch string) bool { return !slices.Contains(have, arch) }) &&
		!slices.ContainsFunc(objfile.Suffixes(part.Defined, registerPrefix), func(id string) bool { return !whole.Exports(registerPrefix + id) })
}
