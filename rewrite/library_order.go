package rewrite

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/linkshim/linkshim/internal/link"
	"github.com/linkshim/linkshim/internal/objfile"
	"github.com/linkshim/linkshim/internal/toolchain"
)

var libraryOrder = Rule{
	Name: "library-order",
	Summary: "Names a library again after the objects that need it. This includes a shared library that links without complaint " +
		"and has lost the runtime to --as-needed.",
	Symptoms: []string{"undefined reference to `cudaMalloc'", "undefined symbol: __cudaRegisterFatBinary (when the library is loaded)"},
	CMake:    "name libraries in target_link_libraries, not in the linker flags",
	Make:     "move -l options from LDFLAGS to LDLIBS, which comes after the objects",
	looks:    AfterFailure | AfterSuccess,
	scope:    cudaLink,
	check:    checkLibraryOrder,
}

func checkLibraryOrder(p *pass) (findings []Finding) {
	if p.look == AfterSuccess && (!p.isShared() || p.output() == nil) {
		return nil
	}
	// A library of the user's own counts only where the link cannot do without it.
	findings = p.repeatFor(p.required(), p.isCUDALibrary)
	wanted := slices.DeleteFunc(slices.Clone(p.undefined()), func(ref link.Reference) bool { return p.isShared() && ref.FromShared() })
	return append(findings, p.repeatFor(wanted, func(in *link.Input) bool { return toolchain.IsCUDA(in.Name()) })...)
}

func (p *pass) repeatFor(references []link.Reference, mayRepeat func(*link.Input) bool) (findings []Finding) {
	references = slices.DeleteFunc(references, func(ref link.Reference) bool { return ref.HiddenIn != nil || isDeviceRuntime(ref.Name) })
	for _, in := range p.link().Named() {
		if in.Kind != objfile.Shared && !in.Kind.IsArchive() {
			continue
		}
		at := slices.IndexFunc(references, func(ref link.Reference) bool { return p.exports(in.Path, ref.Name) })
		if at < 0 || !mayRepeat(in) {
			continue
		}
		ref := references[at]
		if in.Name() == toolchain.StaticRuntime && ref.FromShared() {
			continue
		}
		why := fmt.Sprintf("%s needs %s, and %s stands before it, where the linker has no use for it yet", ref.From.Name, demangled(ref.Name), filepath.Base(in.Path))
		f := repair(why, p.add(in.Path, ref.FromShared()))
		f.Caveat = p.loaderCaveat(in.Path)
		// A library that loads without the driver today may rely on that.
		if p.look == AfterSuccess && toolchain.IsDriver(in.Name()) && !p.output().BindNow && !p.isPythonModule() {
			f = Finding{Why: why, Fix: "if the library is to load the driver by itself, name that after the objects", Suspect: true}
		}
		findings = append(findings, f)
	}
	return findings
}
