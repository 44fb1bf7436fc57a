package rewrite

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/internal/link"
	"github.com/linkshim/linkshim/internal/objfile"
	"github.com/linkshim/linkshim/internal/toolchain"
)

// The evidence about a link that succeeded. Every healthy link pays for this, so it opens the
// output and the user's own shared libraries at most.

func (p *pass) outputPath() string { return cmp.Or(p.options.Output, p.cmd.Output()) }

// output is what the link made, or nil.
func (p *pass) output() *objfile.Object {
	return p.built.get(func() *objfile.Object {
		o, _ := objfile.ReadObject(Location{Path: p.outputPath()}, p.cmd.Output()) // each run changes it
		return o
	})
}

// sharedInputs returns the shared libraries on the line, or needed by those, that are neither NVIDIA's nor the
// system's, and that deserve a closer look.
func (p *pass) sharedInputs() []*objfile.Object {
	return p.shared.get(func() (libraries []*objfile.Object) {
		wanted := func(name string) bool {
			return !toolchain.IsCUDA(name) && !toolchain.IsGlibc(name) && name != "stdc++" && !strings.HasPrefix(name, "gcc")
		}
		l := link.Libraries(p.cmd, p.files, wanted)
		var queue []string
		for _, in := range l.Inputs {
			if in.Kind == objfile.Shared {
				queue = append(queue, in.Path)
			}
		}
		for seen := map[string]bool{}; len(queue) > 0; queue = queue[1:] {
			path := queue[0]
			if path == "" || isSystemPath(path) {
				continue
			}
			imports, err := objfile.ReadImports(path)
			if err != nil || seen[cmp.Or(imports.Soname, filepath.Base(path))] {
				continue
			}
			if seen[cmp.Or(imports.Soname, filepath.Base(path))] = true; mayLackCUDA(imports) && p.files.Object(path) != nil {
				libraries = append(libraries, p.files.Object(path))
			}
			for _, soname := range imports.Needed {
				if !seen[soname] && wanted(toolchain.LibraryAt(soname).Name) {
					queue = append(queue, l.FindIn(slices.Concat(toolchain.ExpandOrigin(imports.RunPath, path), l.RPathLink(), l.UserDirs), soname))
				}
			}
		}
		return libraries
	})
}

// mayLackCUDA is the quick look at a shared library's imports that settles nearly all of them.
func mayLackCUDA(o *objfile.Object) bool {
	return o != nil && (len(unboundCUDA(o)) > 0 || o.NeedsDeviceLink)
}

func isSystemPath(path string) bool {
	return strings.HasPrefix(path, "/usr/lib") || strings.HasPrefix(path, "/lib")
}

// unboundCUDA returns the CUDA-like symbols that a linked file needs from no library in particular.
func unboundCUDA(o *objfile.Object) (symbols []objfile.Symbol) {
	for _, s := range o.Undefined {
		if s.Weak || s.Versioned || !toolchain.LooksLikeCUDA(s.Name) {
			continue
		}
		// The driver's symbols have no versions.
		if !toolchain.LooksLikeDriver(s.Name) || !slices.ContainsFunc(o.Needed, isDriverSoname) {
			symbols = append(symbols, s)
		}
	}
	return symbols
}

// unmetNeeds returns the CUDA symbols that the loader will not find: those of a shared library
// that was just made, or those of the libraries that a program was linked with.
func (p *pass) unmetNeeds() []link.Reference {
	return p.unmet.get(func() (needs []link.Reference) {
		var users []*objfile.Object
		if !p.isShared() {
			users = p.sharedInputs()
		} else if imports, _ := objfile.ReadImports(p.outputPath()); mayLackCUDA(imports) && p.output() != nil {
			users = []*objfile.Object{p.output()}
		}
		for _, user := range users {
			for _, s := range unboundCUDA(user) {
				needs = append(needs, link.Reference{Symbol: s, From: &link.Unit{Object: user}})
			}
		}
		if len(needs) == 0 || p.output() == nil {
			return nil
		}
		loaded := link.Libraries(p.cmd, p.files, func(string) bool { return true }).Dependencies([]*objfile.Object{p.output()})
		return slices.DeleteFunc(needs, func(need link.Reference) bool {
			isLoaded := need.From.Object == p.output() ||
				slices.ContainsFunc(loaded, func(d link.Dependency) bool {
					return d.Library != nil && fspath.SameFile(d.Library.Path, need.From.Path)
				})
			return !isLoaded || p.output().Exports(need.Name) || link.MayProvide(loaded, need.Name)
		})
	})
}

func isDriverSoname(soname string) bool {
	return toolchain.IsDriver(toolchain.LibraryAt(soname).Name)
}

// isPythonModule reports whether the output is a Python extension, which no program links.
func (p *pass) isPythonModule() bool {
	stem, _, _ := strings.Cut(filepath.Base(p.cmd.Output()), ".")
	if p.look == AfterSuccess && p.output() != nil && len(objfile.Suffixes(p.output().Defined, "PyInit_")) > 0 {
		return true
	}
	return p.isShared() && p.resolved().Definer("PyInit_"+stem) != nil
}
