package device

import (
	"fmt"
	"slices"

	"github.com/linkshim/linkshim/internal/evidence"
	"github.com/linkshim/linkshim/internal/gpu"
	"github.com/linkshim/linkshim/internal/rule"
	"github.com/linkshim/linkshim/internal/toolchain"
)

// NoKernelImage is the rule no-kernel-image.
var NoKernelImage = rule.Rule{
	Name:     "no-kernel-image",
	Summary:  "Notes a program or library that has device code, and none that a GPU of this machine can run.",
	Symptoms: []string{"no kernel image is available for execution on the device"},
	CMake:    "add this GPU's number to CMAKE_CUDA_ARCHITECTURES",
	Make:     "compile and link with -arch=native, or add a -gencode option for this GPU",

	Stages: evidence.AfterSuccess,
	Scope:  evidence.AnyLink,
	Check:  checkNoKernelImage,
}

func checkNoKernelImage(e *evidence.Command) []rule.Finding {
	output := e.Output.Imports()
	if output == nil || output.DeviceBytes == 0 || e.Output.IsStale() || toolchain.Target(output.Machine) != toolchain.HostTarget() || len(e.GPUs()) == 0 {
		return nil
	}
	codes := evidence.CodesIn(output)
	if len(codes) == 0 || slices.ContainsFunc(e.LocalArchs(), func(arch gpu.Arch) bool { return gpu.Serve(codes, arch) }) {
		return nil
	}
	local := e.LocalArchs()[0]
	return rule.One(rule.Note(local.String(),
		fmt.Sprintf("its device code is for %s, and cannot run on this machine's %s", gpu.CodeNames(codes), gpu.Names(e.LocalArchs())),
		fmt.Sprintf("to run it here, compile and link with -gencode arch=compute_%s,code=sm_%[1]s", local)))
}
