package rewrite

import "github.com/linkshim/linkshim/command"

var nvccGroup = Rule{
	Name:     "nvcc-group",
	Summary:  "Drops --start-group and --end-group from nvcc's line, since nvcc puts all inputs into one group already.",
	Symptoms: []string{"nvcc fatal   : Unknown option '-Wl,--start-group'", "may not nest groups", "nested --start-group"},
	CMake:    "keep group options off targets that nvcc links",
	Make:     "remove the group options from nvcc's line",
	looks:    AfterFailure,
	scope:    nvccLinks,
	check:    checkNvccGroup,
}

func checkNvccGroup(p *pass) []Finding {
	if !p.cmd.Has(command.StartGroup, command.EndGroup) || !p.knows(translatedFlags) && (!p.linkerFailed() || !p.said("group")) {
		return nil
	}
	groups := p.cmd.With(command.StartGroup, command.EndGroup)
	return one(repair("nvcc puts all inputs into one group, and gold and lld allow none inside it", command.RemoveAll(groups)...))
}
