package rewrite

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/linkshim/linkshim/internal/link"
	"github.com/linkshim/linkshim/internal/toolchain"
)

var cudaMajor = Rule{
	Name:     "cuda-major",
	Summary:  "Explains an input that was built for another CUDA release than the link has. One major cannot stand in for another.",
	Symptoms: []string{"libcudart.so.10.2, needed by libvision.so, not found", "undefined reference to `cudaFree@libcudart.so.11.0'"},
	CMake:    "set CUDAToolkit_ROOT to the release that the prebuilt libraries use, or rebuild them",
	Make:     "point -L at the release that the prebuilt libraries use, or rebuild them",
	looks:    AfterFailure,
	scope:    cudaLink,
	check:    checkCUDAMajor,
}

func checkCUDAMajor(p *pass) (findings []Finding) {
	for _, d := range p.dependencies() {
		library := toolchain.LibraryAt(d.Soname)
		if d.Library == nil && toolchain.IsCUDA(library.Name) && !toolchain.IsDriver(library.Name) && p.said(d.Soname) && p.installedAs(d.Soname) == "" {
			findings = append(findings, Finding{
				Why: fmt.Sprintf("%s needs %s, which no toolkit here has, and no other version can stand in for it", d.Of.Name, d.Soname),
				Fix: fmt.Sprintf("install the CUDA release that has %s, or rebuild %s with this one", d.Soname, filepath.Base(d.Of.Name)),
			})
		}
	}
	const fix = "compile and link with one toolkit: rebuild the object, or point -L at the toolkit that compiled it"
	for _, m := range p.mismatches() {
		findings = append(findings, Finding{Why: fmt.Sprintf("%s needs %s, which %s has and %s lacks", m.From.Name, m.Name, m.toolkit, m.named.Path), Fix: fix})
	}
	if len(findings) > 0 {
		return findings
	}
	runtime := p.namesake(&toolchain.Library{Name: toolchain.Runtime})
	lacking := slices.ContainsFunc(p.required(), func(ref link.Reference) bool { return isRuntimeOrDriver(ref.Name) && !isRegistration(ref.Name) })
	if runtime == nil || runtime.Path == "" || !lacking {
		return nil
	}
	if t, made := toolchain.ToolkitNear(filepath.Dir(runtime.Path), p.link().Target), p.origin(); t != nil && !made.Allows(t.Version.Major) {
		return one(Finding{Why: fmt.Sprintf("%s was built with %s, and %s is of CUDA %s", made.witness, made.Release, runtime.Path, t.Version), Fix: fix})
	}
	return nil
}
