package rewrite

import (
	"fmt"
	"slices"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/link"
	"github.com/linkshim/linkshim/internal/objfile"
	"github.com/linkshim/linkshim/internal/toolchain"
)

var staticCUDA = Rule{
	Name: "static-cuda",
	Summary: "Takes -static or -static-pie out of a link that uses CUDA, because a static program cannot load the GPU driver. " +
		"The compiler's runtimes and the user's archives stay static. If the program uses no CUDA, the shared CUDA library goes instead.",
	Symptoms: []string{"cannot find -lcuda", "attempted static link of dynamic object", "(no message: the program links, and crashes on a GPU)"},
	CMake:    "replace -static by -static-libgcc -static-libstdc++ in target_link_options, and link CUDA::cudart_static",
	Make:     "replace -static by -static-libgcc -static-libstdc++, and name archives as -l:libname.a",
	looks:    BeforeRun | AfterFailure | AfterSuccess,
	scope:    anyLink,
	check:    checkStaticCUDA,
}

func checkStaticCUDA(p *pass) []Finding {
	const cannotLoad = "a static program cannot load the GPU driver"
	flags := p.staticFlags()
	if len(flags) == 0 {
		return nil
	}
	if p.look == AfterSuccess {
		// The runtime's own strings show that it is in the program, under any archive's name.
		output := Location{Path: p.outputPath()}
		if p.isShared() || output.Interpreter() != "" || !output.HasConstants("libcuda.so.1", "cudaErrorInsufficientDriver") {
			return nil
		}
		// nvcc's own start-up code brings the runtime in, and never calls it.
		hasRuntime := slices.ContainsFunc(p.link().Inputs, func(in *link.Input) bool { return p.exports(in.Path, runtimeMark) })
		if !p.calls(isRuntimeOrDriver) && (!p.resolved().Partial || !hasRuntime) {
			return nil
		}
		return p.makeDynamic(flags, "the program holds the CUDA runtime, and "+cannotLoad)
	}
	if p.look == BeforeRun && !p.namesCUDA() {
		return nil
	}
	var sharedOnly []*link.Input
	for _, in := range p.link().Named() {
		// A library can stand before -Bstatic. A static program's start files leave it no such place.
		affected := in.Static || !p.isShared() && p.cmd.Has(command.Static, command.StaticPIE)
		if affected && toolchain.IsCUDA(in.Name()) && (in.Kind == objfile.Shared || in.Path == "" && toolchain.Family(in.Name()) == in.Name()) {
			sharedOnly = append(sharedOnly, in)
		}
	}
	if len(sharedOnly) == 0 {
		if p.look == AfterFailure && !p.isShared() && (p.linkerFailed() || p.edited) && p.calls(isRuntimeOrDriver) && p.isCUDA() {
			return p.makeDynamic(flags, "the program uses the CUDA runtime or driver, and "+cannotLoad)
		}
		return nil
	}
	// Before the run, only a library that is at hand proves that the link must fail.
	first := sharedOnly[0]
	if shared, _ := p.link().Find(first.Library, false); p.look == BeforeRun && first.Path == "" && shared == "" {
		return nil
	}
	why := fmt.Sprintf("lib%s exists only as a shared library, and ", first.Name())
	if p.calls(toolchain.LooksLikeCUDA) || p.resolved().Partial {
		return p.makeDynamic(flags, why+cannotLoad)
	}
	unused := repair(why + "this static program uses none of it")
	for _, in := range sharedOnly {
		unused.edits = append(unused.edits, command.Remove(in.Arg))
	}
	return one(unused)
}

// staticFlags returns the words that make the whole link static.
func (p *pass) staticFlags() []*command.Arg {
	flags := p.cmd.With(command.Static, command.StaticPIE)
	if !p.cmd.Has(command.BStatic) || p.cmd.Has(command.BDynamic, command.PopState) {
		return flags
	}
	if p.cmd.Tool.Grammar == command.LD && p.cmd.Option(command.LD, "-dynamic-linker") == nil {
		return p.cmd.With(command.BStatic)
	}
	return append(flags, p.cmd.Options(command.LD, "-static")...)
}

// calls reports whether the user's code needs such a symbol from outside itself.
func (p *pass) calls(wanted func(symbol string) bool) bool {
	// A kernel settles it, without the cost of resolving symbols.
	if slices.ContainsFunc(p.link().Named(), func(in *link.Input) bool {
		return in.Kind == objfile.Relocatable && slices.ContainsFunc(p.objectsOf(in), usesCUDA)
	}) {
		return true
	}
	r := p.resolved()
	return slices.ContainsFunc(r.Undefined, func(ref link.Reference) bool { return wanted(ref.Name) }) ||
		slices.ContainsFunc(r.Units, func(u *link.Unit) bool {
			return (toolchain.IsCUDA(u.Input.Name()) || r.Definer(runtimeMark) == u) && p.isUsed(u, wanted)
		})
}

// isUsed reports whether a unit of NVIDIA's defines such a symbol for some other unit.
func (p *pass) isUsed(library *link.Unit, wanted func(symbol string) bool) bool {
	return slices.ContainsFunc(p.resolved().Units, func(u *link.Unit) bool {
		return u.Input.Arg != nil && u.Kind == objfile.Relocatable && slices.ContainsFunc(u.Undefined, func(s objfile.Symbol) bool {
			return !s.Weak && wanted(s.Name) && p.resolved().Definer(s.Name) == library
		})
	})
}
