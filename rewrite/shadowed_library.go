package rewrite

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/internal/link"
	"github.com/linkshim/linkshim/internal/objfile"
	"github.com/linkshim/linkshim/internal/toolchain"
)

var shadowedLibrary = Rule{
	Name: "shadowed-library",
	Summary: "Names a CUDA library by its path when an older one, earlier on the search path, hides it and lacks a symbol. " +
		"The order of -L stays as it is.",
	Symptoms: []string{"undefined reference to `cudaGetDeviceProperties_v2'", "undefined reference to `__cudaPopCallConfiguration'"},
	CMake:    "link CUDA::cudart and its like, which are full paths, instead of bare names",
	Make:     "name the library by its full path, or remove the old toolkit",
	looks:    AfterFailure,
	scope:    cudaLink,
	check:    checkShadowedLibrary,
}

// mismatch is a library on the line that lacks a symbol which another version of it has.
type mismatch struct {
	link.Reference
	named   *link.Input
	toolkit *toolchain.Toolkit
	better  *toolchain.Library
}

func (p *pass) mismatches() (found []mismatch) {
	for _, ref := range p.required() {
		if !toolchain.LooksLikeCUDA(ref.Name) || isDeviceRuntime(ref.Name) || ref.HiddenIn != nil {
			continue
		}
		for _, t := range p.allToolkits() {
			library := p.exporter(t.Libraries, ref.Name, false)
			if library == nil {
				continue
			}
			in := p.namesake(library)
			if in != nil && in.Kind != objfile.Absent && !p.exports(in.Path, ref.Name) &&
				!slices.ContainsFunc(found, func(m mismatch) bool { return m.named == in }) && p.origin().Allows(t.Version.Major) {
				found = append(found, mismatch{ref, in, t, cmp.Or(t.Library(in.Name()), library)})
			}
		}
	}
	return found
}

func checkShadowedLibrary(p *pass) (findings []Finding) {
	for _, m := range p.mismatches() {
		// A folder on the line is the user's word. A toolkit elsewhere overrules only the system's leftovers.
		dir := filepath.Dir(m.named.Path)
		chosen := slices.ContainsFunc(p.link().UserDirs, func(d string) bool { return fspath.SameFile(d, dir) }) && !isSystemPath(dir)
		if m.named.Arg == nil || m.named.Library == "" && m.toolkit.Source != forcedSource ||
			chosen && !slices.Contains(p.ownToolkits(), m.toolkit) || p.distrust(m.toolkit, m.better.Path) != nil {
			continue
		}
		f := repair(fmt.Sprintf("%s needs %s, which %s has and %s, found first, lacks", m.From.Name, m.Name, m.better.Path, m.named.Path))
		for _, in := range p.link().Named() {
			if in.Path == m.named.Path {
				f.edits = append(f.edits, command.Replace(in.Arg, command.File(m.better.Path)))
			}
		}
		f.Caveat = p.loaderCaveat(m.better.Path)
		findings = append(findings, f)
	}
	return findings
}
