package rewrite

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/internal/link"
	"github.com/linkshim/linkshim/internal/objfile"
	"github.com/linkshim/linkshim/internal/toolchain"
)

var libraryPath = Rule{
	Name: "library-path",
	Summary: "Finds a CUDA library that the linker does not: in the toolkit that the link points to, among the driver's stubs, " +
		"or under a versioned name only, as in pip's wheels.",
	Symptoms: []string{"cannot find -lcudart: No such file or directory", "unable to find library -lcuda", "library not found: nvidia-ml"},
	CMake:    "find_package(CUDAToolkit), and link targets such as CUDA::cudart and CUDA::cuda_driver instead of bare names",
	Make:     "add -L$(CUDA_HOME)/lib64, and -L$(CUDA_HOME)/lib64/stubs last for the driver; write -l:libname.so.N for a wheel",
	looks:    AfterFailure,
	scope:    cudaLink,
	check:    checkLibraryPath,
}

func checkLibraryPath(p *pass) (findings []Finding) {
	for _, in := range p.notFound() {
		if !toolchain.IsCUDA(in.Name()) {
			continue
		}
		library, problem := p.versionedOnly(in), (*Finding)(nil)
		if library == nil {
			library, problem = p.fromToolkit(func(t *toolchain.Toolkit) *toolchain.Library { return standInFor(t, in) })
		}
		switch {
		case library != nil:
			findings = append(findings, p.pointTo(in, library))
		case problem != nil:
			findings = append(findings, *problem)
		case in.Skipped == "" && retirementOf(in.Name()) == nil:
			findings = append(findings, Finding{
				Why: fmt.Sprintf("lib%s is neither on the search path nor in a CUDA toolkit that fits this link", in.Name()),
				Fix: "install it and add its folder with -L, or set LINKSHIM_CUDA to the root of a toolkit that has it",
			})
		}
	}
	return findings
}

// notFound returns the libraries that do not exist, if the linker agrees about one of them.
// The driver's come last, so that the stubs folder does too.
func (p *pass) notFound() []*link.Input {
	absent := slices.DeleteFunc(p.link().Named(), func(in *link.Input) bool { return in.Source || in.Kind != objfile.Absent })
	if !p.edited && !slices.ContainsFunc(absent, func(in *link.Input) bool { return p.said(in.Arg.Value) }) {
		return nil
	}
	var others, drivers []*link.Input
	for _, in := range absent {
		if toolchain.IsDriver(in.Name()) {
			drivers = append(drivers, in)
		} else {
			others = append(others, in)
		}
	}
	return append(others, drivers...)
}

// standInFor returns the toolkit's file for a library that was not found.
func standInFor(t *toolchain.Toolkit, in *link.Input) *toolchain.Library {
	file, exact := strings.CutPrefix(in.Library, ":")
	if in.Library == "" {
		// A full path names its toolkit, so only a slip within that one is ours to mend.
		if file, exact = filepath.Base(in.Path), true; !strings.HasPrefix(in.Path, t.Root+"/") && !toolchain.IsDriver(in.Name()) {
			return nil
		}
	}
	if exact {
		return t.File(file)
	}
	if static := t.Library(in.Library + "_static"); in.Static && static != nil {
		return static
	}
	return t.Library(in.Library)
}

// versionedOnly returns libname.so.N from the search path, if there is just one N.
func (p *pass) versionedOnly(in *link.Input) *toolchain.Library {
	dirs := p.link().UserDirs
	if toolchain.IsDriver(in.Library) || toolchain.IsSeparate(in.Library) { // others may be an old toolkit's leftovers
		dirs = p.link().Dirs
	}
	for _, dir := range dirs {
		found := slices.DeleteFunc(toolchain.LibrariesIn(dir), func(l toolchain.Library) bool {
			return l.Name != in.Library || l.Version == "" || !p.link().Fits(l.Path) || !p.fitsOrigin(l.Path)
		})
		if len(found) > 0 && !slices.ContainsFunc(found, func(l toolchain.Library) bool { return !fspath.SameFile(l.Path, found[0].Path) }) {
			return &found[0]
		}
	}
	return nil
}

func (p *pass) pointTo(in *link.Input, library *toolchain.Library) Finding {
	dir := filepath.Dir(library.Path)
	f := repair(fmt.Sprintf("lib%s is in %s, and the linker does not look there", in.Name(), dir))
	switch {
	case in.Static && !library.Static:
		f.Why = fmt.Sprintf("lib%s exists only as a shared library, in %s, and stands under -Bstatic", in.Name(), dir)
	case library.Name != in.Name():
		f.Why = fmt.Sprintf("lib%s stands under -Bstatic, and its static form is %s", in.Name(), library.Path)
	case library.Version != "" && !strings.HasPrefix(in.Library, ":") && in.Library != "":
		f.Why = fmt.Sprintf("%s has only its versioned name, which -l%s does not find", library.Path, in.Library)
	}
	state := in.State
	state.WholeArchive = false // that was meant for this library
	pieces := p.reach(library.Path, state, false)
	if f.edits = []command.Edit{command.Replace(in.Arg, pieces...)}; len(pieces) == 2 && in.Library == library.Name {
		f.edits = []command.Edit{command.Append(pieces[0])}
	} else {
		for _, again := range p.notFound() {
			if again != in && again.Arg.Value == in.Arg.Value && again.State == in.State {
				f.edits = append(f.edits, command.Replace(again.Arg, pieces...))
			}
		}
	}
	f.Caveat = p.loaderCaveat(library.Path)
	return f
}
