package rewrite

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/link"
	"github.com/linkshim/linkshim/internal/toolchain"
)

var hiddenRuntime = Rule{
	Name:     "hidden-runtime",
	Summary:  "Swaps the static runtime for the shared one when a shared library expects the program to supply it. The static one's symbols are hidden.",
	Symptoms: []string{"hidden symbol `cudaMalloc' in libcudart_static.a(cudart_static.o) is referenced by DSO"},
	CMake:    "link CUDA::cudart instead of CUDA::cudart_static, and set CUDA_RUNTIME_LIBRARY to Shared",
	Make:     "link -lcudart instead of -lcudart_static, or give nvcc -cudart shared",
	looks:    AfterFailure,
	scope:    cudaLink,
	check:    checkHiddenRuntime,
}

func checkHiddenRuntime(p *pass) []Finding {
	for _, ref := range p.required() {
		if f := p.shareRuntime(ref); f != nil {
			return one(*f)
		}
	}
	return nil
}

// shareRuntime returns the repair for a symbol that a shared library needs and that only the
// static runtime on the line has. It is nil for any other.
func (p *pass) shareRuntime(ref link.Reference) *Finding {
	if !ref.FromShared() {
		return nil
	}
	static := slices.DeleteFunc(slices.Clone(p.link().Inputs), func(in *link.Input) bool { return in.Name() != toolchain.StaticRuntime })
	if len(static) == 0 || !p.exports(static[0].Path, ref.Name) {
		return nil
	}
	f := &Finding{
		Why: fmt.Sprintf("%s expects the program to supply %s, and the static runtime hides its symbols", ref.From.Name, ref.Name),
		Fix: "link the shared runtime instead, or link the library with a runtime of its own",
	}
	toolkit := toolchain.ToolkitNear(filepath.Dir(static[0].Path), p.link().Target)
	if toolkit == nil || toolkit.Library(toolchain.Runtime) == nil {
		return f
	}
	shared := toolkit.Library(toolchain.Runtime).Path
	for _, in := range static {
		if in.Arg != nil {
			f.edits = append(f.edits, command.Remove(in.Arg))
		} else {
			f.edits = append(f.edits, command.RemoveAll(p.cmd.Options(command.Nvcc, "-cudart"))...)
			f.edits = append(f.edits, command.Append(command.ForNvcc("-cudart", "shared")))
		}
	}
	f.edits, f.Caveat = append(f.edits, p.add(shared, true)), p.loaderCaveat(shared)
	return f
}
