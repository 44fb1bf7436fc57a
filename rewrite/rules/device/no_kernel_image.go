package device

import (
	"fmt"
	"slices"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/evidence"
	"github.com/linkshim/linkshim/internal/gpu"
	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/internal/objfile"
	"github.com/linkshim/linkshim/internal/rule"
	"github.com/linkshim/linkshim/internal/toolchain"
)

const noKernelImageName = "no-kernel-image"

var NoKernelImage = rule.Rule{
	Name: noKernelImageName,
	Summary: "Notes a program or library that has device code, and none that a GPU of this machine can run. " +
		"If it is allowed to, it adds that GPU to each nvcc command.",
	Symptoms: []string{"no kernel image is available for execution on the device"},
	Cost:     "the build depends on this machine's GPU, and its compiles take longer",
	Fix:      "build for this GPU's architecture too",

	Stages:    evidence.BeforeRun | evidence.AfterSuccess | evidence.OnFile,
	Scope:     evidence.NvccStepOrLink,
	Check:     checkNoKernelImage,
	CheckFile: func(f *evidence.File) []rule.Finding { return lacksCodeForGPUs(f.Machine, f.Object) },
}

func checkNoKernelImage(e *evidence.Command) []rule.Finding {
	if e.Stage == evidence.BeforeRun && slices.Contains(e.Settings.Allow, noKernelImageName) {
		return addLocalGPU(e)
	}
	if e.Stage == evidence.BeforeRun || e.Step != command.Link || e.OutputFile() == nil {
		return nil
	}
	return lacksCodeForGPUs(e.Machine, e.OutputFile())
}

func addLocalGPU(e *evidence.Command) []rule.Finding {
	requests := evidence.ArchRequests(e.Line)
	takesOneArch := e.Line.Option(command.Nvcc, "-ptx", "-optix-ir", "-ltoir", "-E", "-M", "-MM", "-cubin", "-dlto") != nil
	if len(requests) == 0 || takesOneArch || slices.ContainsFunc(requests, func(r evidence.ArchRequest) bool { return len(r.LTO) > 0 }) {
		return nil
	}
	// All commands of a build must agree, whichever GPUs they see.
	gpus, isDecided := e.Decided(noKernelImageName)
	if !isDecided {
		gpus = gpu.Names(e.LocalArchs())
	}
	local, codes := gpu.ArchsIn(gpus), lists.FlatMap(requests, func(r evidence.ArchRequest) []gpu.Code { return r.Codes })
	if len(local) == 0 || slices.ContainsFunc(local, func(arch gpu.Arch) bool { return gpu.Serve(codes, arch) }) {
		return nil
	}
	supported, listed := e.ArchsOf(e.Line.Tool().Path), lists.Map(requests, func(r evidence.ArchRequest) gpu.Arch { return r.Virtual })
	isSupported := func(arch gpu.Arch) bool { return slices.Contains(supported, arch) }
	if !isSupported(local[0]) || !lists.All(listed, isSupported) { // retired-arch adds this GPU itself
		return nil
	}
	// The code comes from an architecture that the project lists, whose branches it has built.
	virtual := local[0]
	if usable := lists.Filter(listed, func(a gpu.Arch) bool { return a.Suffix == "" && a.Number < virtual.Number }); len(usable) > 0 {
		virtual = slices.MaxFunc(usable, gpu.Arch.Compare)
	}
	option := command.ForNvcc(fmt.Sprintf("-gencode=arch=compute_%s,code=sm_%s", virtual, local[0]))
	f := rule.Repair(local[0].String(), "the command has no code for this machine's "+local[0].Name(), command.Append(option))
	f.Cause, f.Choice = lists.Map(evidence.ArchOptions(e.Line), (*command.Arg).Value), gpus
	return rule.One(f)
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
	} else if !slices.Contains(m.Settings.Allow, noKernelImageName) {
		fix += "; or build from clean with LINKSHIM_ALLOW=" + noKernelImageName + ", which adds that GPU to each compile"
	}
	return rule.One(rule.Note(local.String(),
		fmt.Sprintf("its device code is for %s, and cannot run on this machine's %s: a launch finds no kernel image", gpu.CodeNames(codes),
			gpu.Names(m.LocalArchs())), fix))
}
