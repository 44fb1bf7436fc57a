package libraries

import (
	"fmt"
	"slices"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/evidence"
	"github.com/linkshim/linkshim/internal/link"
	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/internal/objfile"
	"github.com/linkshim/linkshim/internal/repair"
	"github.com/linkshim/linkshim/internal/rule"
	"github.com/linkshim/linkshim/internal/toolchain"
)

var StaticCUDA = rule.Rule{
	Name: "static-cuda",
	Summary: "Takes -static or -static-pie out of a link that uses CUDA, because a static program cannot load the GPU driver. " +
		"The compiler's runtimes and the user's archives stay static. If the program uses no CUDA, the shared CUDA library goes instead.",
	Symptoms: []string{"cannot find -lcuda", "attempted static link of dynamic object", "(no message: the program links, and crashes on a GPU)"},
	Fix:      "replace -static by -static-libgcc -static-libstdc++ (for nvcc, behind -Xcompiler), and name archives by their paths",

	Stages: evidence.BeforeRun | evidence.AfterFailure | evidence.AfterSuccess,
	Scope:  evidence.AnyLink,
	Check:  checkStaticCUDA,
}

const cannotLoadDriver = "a static program cannot load the GPU driver"

func checkStaticCUDA(e *evidence.Command) []rule.Finding {
	flags := staticFlags(e)
	if len(flags) == 0 || (e.Stage == evidence.BeforeRun && !e.NamesCUDA()) {
		return nil
	}
	makeDynamic := func(why string) []rule.Finding { return rule.One(repair.MakeDynamic(e, flags, why)) }
	if e.Stage == evidence.AfterSuccess {
		if holdsRuntimeInUse(e) {
			return makeDynamic("the program holds the CUDA runtime, and " + cannotLoadDriver)
		}
		return nil
	}
	sharedOnly := sharedOnlyLibraries(e)
	if len(sharedOnly) == 0 {
		linkFails := e.Stage == evidence.AfterFailure && e.LinkerFailed()
		if linkFails && !e.IsShared() && calls(e, evidence.IsRuntimeOrDriver) && e.HoldsCUDA() {
			return makeDynamic("the program uses the CUDA runtime or driver, and " + cannotLoadDriver)
		}
		return nil
	}
	// Before the run, only a library that is at hand proves that the link must fail.
	first := sharedOnly[0]
	if shared, _ := e.Link().Find(first.SearchName, false); e.Stage == evidence.BeforeRun && first.Path == "" && shared == "" {
		return nil
	}
	why := fmt.Sprintf("lib%s exists only as a shared library, and ", first.Name())
	if _, isUsedIfPresent := e.WeakReference(toolchain.LooksLikeCUDA); isUsedIfPresent || calls(e, toolchain.LooksLikeCUDA) || e.Resolved().Partial {
		return makeDynamic(why + cannotLoadDriver)
	}
	removals := lists.Map(sharedOnly, func(in *link.Input) command.Edit { return command.Remove(in.Arg) })
	return rule.One(rule.Repair(first.Name(), why+"this static program uses none of it", removals...))
}

// staticFlags returns the words that make the whole link static.
func staticFlags(e *evidence.Command) []*command.Arg {
	flags := e.Line.With(command.Static, command.StaticPIE)
	if !e.Line.Has(command.BStatic) || e.Line.Has(command.BDynamic, command.PopState) {
		return flags
	}
	if e.IsLinker() && e.Line.Option(command.LD, "-dynamic-linker") == nil {
		return e.Line.With(command.BStatic)
	}
	return append(flags, e.Line.Options(command.LD, "-static")...)
}

func holdsRuntimeInUse(e *evidence.Command) bool {
	// The runtime's own strings show that it is in the program, under any archive's name.
	output := e.OutputLocation()
	if e.IsShared() || objfile.InterpreterOf(output.Path) != "" || !output.HasConstants(toolchain.DriverSoname, "cudaErrorInsufficientDriver") {
		return false
	}
	// nvcc's own start-up code brings the runtime in, and never calls it.
	if calls(e, evidence.IsRuntimeOrDriver) {
		return true
	}
	isRuntime := func(in *link.Input) bool { return e.Exports(in.Path, evidence.RuntimeMark) }
	return e.Resolved().Partial && slices.ContainsFunc(e.Link().Inputs, isRuntime)
}

// sharedOnlyLibraries returns the CUDA libraries that the link must take as archives, and cannot.
func sharedOnlyLibraries(e *evidence.Command) []*link.Input {
	// A library can stand before -Bstatic. A static program's start files leave it no such place.
	isStaticProgram := !e.IsShared() && e.Line.Has(command.Static, command.StaticPIE)
	return lists.Filter(e.Link().Named(), func(in *link.Input) bool {
		hasNoArchive := in.Kind == objfile.Shared || (in.Path == "" && toolchain.Family(in.Name()) == in.Name())
		return in.IsCUDA() && hasNoArchive && (in.Static || isStaticProgram)
	})
}

// calls reports whether the user's code needs such a symbol from outside itself.
func calls(e *evidence.Command, wanted func(symbol string) bool) bool {
	// A kernel settles it, without the cost of resolving symbols.
	for _, in := range e.Link().Named() {
		if in.Kind == objfile.Relocatable && slices.ContainsFunc(e.ObjectsIn(in.Path), evidence.UsesCUDA) {
			return true
		}
	}
	r := e.Resolved()
	if slices.ContainsFunc(r.Undefined, func(ref link.Reference) bool { return wanted(ref.Name) }) {
		return true
	}
	isMetByCUDA := func(s objfile.Symbol) bool {
		if s.Weak || !wanted(s.Name) {
			return false
		}
		definer := r.Definer(s.Name)
		return definer != nil && (definer.Input.IsCUDA() || definer == r.Definer(evidence.RuntimeMark))
	}
	return slices.ContainsFunc(r.Units, func(u *link.Unit) bool {
		return u.Input.Arg != nil && u.Kind == objfile.Relocatable && slices.ContainsFunc(u.Undefined, isMetByCUDA)
	})
}
