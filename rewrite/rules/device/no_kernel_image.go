package device

import (
	"fmt"
	"slices"

	"github.com/linkshim/linkshim/internal/evidence"
	"github.com/linkshim/linkshim/internal/gpu"
	"github.com/linkshim/linkshim/internal/objfile"
	"github.com/linkshim/linkshim/internal/rule"
	"github.com/linkshim/linkshim/internal/toolchain"
)

var NoKernelImage = rule.Rule{
	Name:     "no-kernel-image",
	Summary:  "Notes a program or library that has device code, and none that a GPU of this machine can run.",
	Symptoms: []string{"no kernel image is available for execution on the device"},
	Fix:      "build for this GPU's architecture too",

	Stages:    evidence.AfterSuccess | evidence.OnFile,
	Scope:     evidence.AnyLink,
	Check:     checkNoKernelImage,
	CheckFile: func(f *evidence.File) []rule.Finding { return lacksCodeForGPUs(f.Machine, f.Object) },
}

func checkNoKernelImage(e *evidence.Command) []rule.Finding {
	if e.OutputImports() == nil {
		return nil
	}
	return lacksCodeForGPUs(e.Machine, e.OutputImports())
}

func lacksCodeForGPUs(m *evidence.Machine, file *objfile.Object) []rule.Finding {
	if file.DeviceBytes == 0 || toolchain.Target(file.Machine) != toolchain.HostTarget() || len(m.GPUs()) == 0 {
		return nil
	}
	codes := evidence.KernelCodesIn(file)
	if len(codes) == 0 || slices.ContainsFunc(m.LocalArchs(), func(arch gpu.Arch) bool { return gpu.Serve(codes, arch) }) {
		return nil
	}
	local := m.LocalArchs()[0]
	fix := fmt.Sprintf("to run it here, compile and link with -gencode arch=compute_%s,code=sm_%[1]s", local)
	if slices.Contains(file.Needed, "libc10.so") { // given one -gencode, PyTorch adds no architecture of its own
		fix = fmt.Sprintf("to run it here, add %s to TORCH_CUDA_ARCH_LIST, and build it again from clean", local.Capability())
	}
	if isRetired := local.Number < 75 && m.ReleaseOf(file).Oldest.Major() > local.LastMajor(); isRetired {
		fix += fmt.Sprintf(", using CUDA %d, the last that builds for this GPU", local.LastMajor())
	}
	return rule.One(rule.Note(local.String(),
		fmt.Sprintf("its device code is for %s, and cannot run on this machine's %s: a launch finds no kernel image", gpu.CodeNames(codes),
			gpu.Names(m.LocalArchs())), fix))
}
