package rewrite

import (
	"path/filepath"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/internal/link"
	"github.com/linkshim/linkshim/internal/objfile"
)

var unreadableArchive = Rule{
	Name:     "unreadable-archive",
	Summary:  "Gives nvcc a full copy of a thin archive, and passes a linker script named .a to the host linker only.",
	Symptoms: []string{"nvlink fatal   : Could not open input file 'libgpu.a'", "nvlink fatal   : elfLink internal error"},
	CMake:    "build ordinary archives: take T out of CMAKE_CXX_ARCHIVE_CREATE; link the archives that a script names",
	Make:     "take T out of ARFLAGS; name the archives that a script names",
	looks:    AfterFailure,
	scope:    nvccLinks,
	check:    checkUnreadableArchive,
}

func checkUnreadableArchive(p *pass) []Finding {
	if !p.said("nvlink fatal") || p.said("Undefined reference to", "Multiple definition of") {
		return nil
	}
	var thin, scripts []Finding
	for _, in := range p.nvlinkInputs() {
		// Where -l means a shared library to the host linker, that has to stay so.
		if host, _ := p.link().Find(in.Library, in.Static); in.Library != "" && !fspath.SameFile(host, in.Path) {
			continue
		}
		switch {
		case in.Kind == objfile.ThinArchive:
			paths, work := p.forNvlink([]*link.Input{in})
			f := repair(in.Path+" is a thin archive, and nvlink cannot follow its members' paths", command.Replace(in.Arg, command.File(paths[0])))
			f.work = work
			thin = append(thin, f)
		case in.Kind == objfile.Text && filepath.Ext(in.Path) == ".a":
			scripts = append(scripts, repair(in.Path+" is a linker script, which nvlink cannot read", command.Replace(in.Arg, command.ForLinker(in.Path))))
		}
	}
	return append(merged(thin), merged(scripts)...)
}
