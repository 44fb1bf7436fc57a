package rewrite

import (
	"fmt"
	"path/filepath"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/objfile"
	"github.com/linkshim/linkshim/internal/toolchain"
)

var wrongProcessor = Rule{
	Name:     "wrong-processor",
	Summary:  "Explains a library that is for another processor. If it only hides the right one from lld, names that one by its path.",
	Symptoms: []string{"skipping incompatible libcudart.so when searching for -lcudart", "is incompatible with elf64-x86-64", "file in wrong format"},
	CMake:    "set CUDAToolkit_ROOT to a toolkit that has the target's libraries, in the toolchain file",
	Make:     "use the target's folder, such as -L$(CUDA_HOME)/targets/sbsa-linux/lib",
	looks:    AfterFailure,
	scope:    cudaLink,
	check:    checkWrongProcessor,
}

func checkWrongProcessor(p *pass) (findings []Finding) {
	l := p.link()
	for _, in := range l.Named() {
		wrong := in.Skipped
		if in.Library == "" && in.Kind != objfile.Absent && !l.Fits(in.Path) {
			wrong = in.Path
		}
		if wrong == "" {
			continue
		}
		why := fmt.Sprintf("%s is for %s, and this link is for %s", wrong, toolchain.Target(l.MachineOf(wrong)), l.Target)
		switch found := in.Library != "" && in.Path != ""; {
		case !found:
			findings = append(findings, Finding{Why: why, Fix: fmt.Sprintf("link a build of it for %s; a toolkit keeps each processor's under targets/", l.Target)})
		case l.Linker == "lld" && p.said(filepath.Base(wrong)):
			findings = append(findings, repair(why, command.Replace(in.Arg, command.File(in.Path))))
		}
	}
	return findings
}
