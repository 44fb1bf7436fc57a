package rewrite

import (
	"fmt"
	"slices"
	"strings"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/link"
	"github.com/linkshim/linkshim/internal/toolchain"
)

var retiredLibrary = Rule{
	Name: "retired-library",
	Summary: "Drops a library that CUDA no longer ships, or a build system's placeholder, if the link can do without it. " +
		"Explains one that is really used.",
	Symptoms: []string{"cannot find -lnvToolsExt", "cannot find -lopencv_dep_cudart", "cannot find -lCUDA_cublas_device_LIBRARY-NOTFOUND"},
	CMake:    "remove the name from target_link_libraries, and link find_package(CUDAToolkit)'s targets; CUDA::nvtx3 replaces nvToolsExt",
	Make:     "remove the name from the link line",
	looks:    AfterFailure | AfterSuccess,
	scope:    anyLink,
	check:    checkRetiredLibrary,
}

type retirement struct {
	library, symbols string // symbols is how the names that it defined begin
	when, instead    string
}

var retirements = [...]retirement{
	{"nvToolsExt", "nvtx", "CUDA 12.9", "include <nvtx3/nvToolsExt.h>: NVTX 3 is header-only and needs no library"},
	{"cublas_device", "", "CUDA 10.0", "call cuBLAS from the host"},
	{"nppi", "nppi", "CUDA 9.0", "link its parts, such as nppig and nppicc"},
	{"nppicom", "nppi", "CUDA 11.0", "use nvJPEG for JPEG coding"},
	{"nvgraph", "nvgraph", "CUDA 11.0", "use cuGraph"},
}

func retirementOf(name string) *retirement {
	for i := range retirements {
		if retirements[i].library == toolchain.Family(name) {
			return &retirements[i]
		}
	}
	return nil
}

// isCUDAPlaceholder knows the names that CMake leaves behind for a CUDA library that it did not find.
func isCUDAPlaceholder(name string) bool {
	_, library, isOpenCV := strings.Cut(name, "dep_")
	return isOpenCV && isCUDAName(library) || strings.HasPrefix(name, "CUDA::") ||
		strings.HasPrefix(name, "CUDA") && strings.HasSuffix(name, "-NOTFOUND")
}

func checkRetiredLibrary(p *pass) (findings []Finding) {
	if p.look == AfterSuccess {
		return p.checkNothingLost()
	}
	if !p.inScope(cudaLink) {
		return nil
	}
	var drops []Finding
	drop := func(in *link.Input, why string, leaves fact) {
		drops = append(drops, Finding{Why: why, edits: []command.Edit{command.Remove(in.Arg)}, leaves: leaves})
	}
	for _, in := range p.notFound() {
		retired := retirementOf(in.Name())
		switch {
		// Only in a program does the linker prove that an unknown library was not needed.
		case isCUDAPlaceholder(in.Library), strings.HasSuffix(in.Library, "-NOTFOUND") && !p.isShared():
			drop(in, in.Library+" is a build system's placeholder, and no library", droppedPlaceholder)
		case retired == nil || p.stillShipped(in):
		default:
			if at := slices.IndexFunc(p.resolved().Undefined, func(ref link.Reference) bool { return p.needsRetired(retired, ref.Name) }); at >= 0 {
				findings = append(findings, retired.used(p.resolved().Undefined[at]))
			} else {
				drop(in, retired.String()+", and no object on the line needs it", droppedLibrary)
			}
		}
	}
	if p.knows(droppedLibrary) && !p.edited { // a source's needs show only in the next run
		for _, ref := range p.undefined() {
			if retired := p.retirementWith(ref.Name); retired != nil {
				return append(findings, retired.used(ref))
			}
		}
	}
	return append(findings, merged(drops)...)
}

func (r *retirement) String() string {
	return fmt.Sprintf("lib%s was removed in %s", r.library, r.when)
}

func (r *retirement) used(by link.Reference) Finding {
	return Finding{Why: fmt.Sprintf("%s calls %s, and %s", by.From.Name, by.Name, r), Fix: r.instead}
}

// retirementWith returns the latest retired library that had such a symbol, or nil.
func (p *pass) retirementWith(symbol string) (retired *retirement) {
	for i := range retirements {
		if p.needsRetired(&retirements[i], symbol) {
			retired = &retirements[i]
		}
	}
	return retired
}

func (p *pass) needsRetired(retired *retirement, symbol string) bool {
	return retired.symbols != "" && strings.HasPrefix(symbol, retired.symbols) && !p.someToolkitExports(symbol)
}

func (p *pass) stillShipped(in *link.Input) bool {
	library, problem := p.fromToolkit(func(t *toolchain.Toolkit) *toolchain.Library { return standInFor(t, in) })
	return library != nil || problem != nil || p.versionedOnly(in) != nil
}

// isOwed reports whether a name that was dropped from the line would have defined the symbol.
func (p *pass) isOwed(symbol string) bool {
	return p.knows(droppedPlaceholder) || p.knows(droppedLibrary) &&
		slices.ContainsFunc(retirements[:], func(r retirement) bool { return r.symbols != "" && strings.HasPrefix(symbol, r.symbols) })
}

// checkNothingLost guards a shared library, which links whatever it lacks.
func (p *pass) checkNothingLost() []Finding {
	if !p.knows(droppedLibrary|droppedPlaceholder) || !p.isShared() || p.edited {
		return nil
	}
	for _, need := range p.unmetNeeds() {
		// A library may leave its device link to the program.
		if !p.isOwed(need.Name) || strings.HasPrefix(need.Name, registerPrefix) || isDeviceRuntime(need.Name) {
			continue
		}
		if retired := p.retirementWith(need.Name); retired != nil {
			return one(retired.used(need))
		}
		return one(Finding{Why: fmt.Sprintf("%s needs %s, which the missing library would have defined", need.From.Name, need.Name), Fix: "link a library that defines it"})
	}
	return nil
}
