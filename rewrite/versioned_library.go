package rewrite

import (
	"path/filepath"
	"slices"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/objfile"
)

var versionedLibrary = Rule{
	Name:     "versioned-library",
	Summary:  "Passes a library or object whose name nvcc does not recognise, such as libx.so.1.2, straight to the linker.",
	Symptoms: []string{"nvcc fatal   : Don't know what to do with 'libx.so.1.2'"},
	CMake:    "link the library's unversioned name, or let the C++ compiler drive the link",
	Make:     "write -Xlinker libx.so.1.2, or -l:libx.so.1.2",
	looks:    AfterFailure,
	scope:    nvccStep,
	check:    checkVersionedLibrary,
}

func checkVersionedLibrary(p *pass) (findings []Finding) {
	if !p.said("Don't know what to do with") && !p.edited {
		return nil
	}
	for _, a := range p.binaryInputs() {
		if !command.NvccLinks(a.Value) && filepath.Ext(a.Value) != ".cubin" {
			findings = append(findings, repair("nvcc goes by the ending of a name, and does not know that of "+a.Value, toLinker(a)))
		}
	}
	return merged(findings)
}

// binaryInputs returns nvcc's own inputs that are objects or libraries by their content.
func (p *pass) binaryInputs() []*command.Arg {
	return slices.DeleteFunc(p.cmd.With(command.Input), func(a *command.Arg) bool {
		kind := p.files.Header(a.Value).Kind
		return a.Reader != command.Nvcc || kind != objfile.Relocatable && kind != objfile.Shared && !kind.IsArchive()
	})
}

func toLinker(a *command.Arg) command.Edit {
	return command.Replace(a, command.ForLinker(command.File(a.Value).LinkerWords()...))
}
