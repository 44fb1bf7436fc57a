package rewrite

import (
	"path/filepath"
	"slices"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/link"
	"github.com/linkshim/linkshim/internal/objfile"
)

var notPIC = Rule{
	Name: "not-pic",
	Summary: "Compiles an nvcc object or device link again with -fPIC, into a private place, when the output needs position-independent code. " +
		"That takes a compile that nvcc-shim has seen, and no change to its sources since; otherwise it explains.",
	Symptoms: []string{"relocation R_X86_64_PC32 against symbol `x' can not be used when making a shared object; recompile with -fPIC"},
	CMake:    "set POSITION_INDEPENDENT_CODE ON for the target that holds the object",
	Make:     "add -Xcompiler -fPIC to nvcc's flags, for the device link too",
	looks:    AfterFailure,
	scope:    cudaLink,
	check:    checkNotPIC,
}

// misplaced returns the objects whose code cannot go into this output: those that can be compiled
// again, and those that cannot and that the linker has named.
func (p *pass) misplaced() (noted, stuck []*link.Unit) {
	if !p.said("-fPIC", "-fPIE") {
		return nil, nil
	}
	allowed := objfile.InPrograms
	if p.isShared() {
		allowed = objfile.Anywhere
	}
	for _, u := range p.userObjects() {
		switch {
		case u.Placement() <= allowed:
		case p.canRecompile(u):
			noted = append(noted, u)
		// A version script can make a suspect relocation harmless, so the linker has the last word.
		case p.said(filepath.Base(u.Name)):
			stuck = append(stuck, u)
		}
	}
	return noted, stuck
}

func checkNotPIC(p *pass) []Finding {
	const fix = "compile it with -Xcompiler -fPIC (with gcc, -fPIC), or get a position-independent build of it"
	noted, stuck := p.misplaced()
	notLinks := slices.DeleteFunc(slices.Clone(stuck), func(u *link.Unit) bool { return isDeviceLink(u.Object) && !u.InArchive() })
	switch {
	case len(notLinks) > 0 && p.isShared():
		return one(Finding{Why: andOthers(notLinks) + " was compiled without -fPIC, and nvcc-shim has not seen the compile of this very file", Fix: fix})
	case len(notLinks) > 0:
		return nil
	case len(noted) > 0:
		f := Finding{Why: andOthers(noted) + " was compiled without -fPIC", Fix: fix}
		f.edits, f.work = p.recompile(noted, "-fPIC")
		return one(f)
	case len(stuck) > 0:
		return p.relink(stuck[0].Name+" is a device link that was made without -fPIC", stuck)
	// What this command compiles itself, nvcc's own device link included, only needs the option.
	case p.said("-fPIC", "-fPIE") && (len(p.cmd.Sources()) > 0 || p.isNvcc() && p.said("_dlink.o")):
		return one(repair("this command compiles code for the output without -fPIC", command.Append(command.ForCompiler("-fPIC"))))
	}
	return nil
}
