package permanent

import (
	"fmt"
	"slices"
	"strings"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/gpu"
	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/internal/quote"
	"github.com/linkshim/linkshim/internal/report"
	"github.com/linkshim/linkshim/rewrite"
	"github.com/linkshim/linkshim/rewrite/rules/device"
	"github.com/linkshim/linkshim/rewrite/rules/sources"
)

// setting is for the edits that a build system makes through a setting of its own, and not through
// plain flags. It returns "" for any other.
func (b build) setting(f rewrite.Finding) string {
	removed, added := strings.Join(slices.Concat(f.Removed...), " "), slices.Concat(f.Added...)
	isCMake := b.system == report.CMake
	switch {
	case f.Fix != "":
	// Each writes these options in a form of its own. In any other form they are the project's flags.
	case isCMake && strings.HasPrefix(removed, "--generate-code=arch="):
		return "name these architectures in place of the old list: set(CMAKE_CUDA_ARCHITECTURES " + cmakeArchs(b.After) + ")"
	case b.isPyTorch() && strings.HasPrefix(removed, "-gencode=arch="):
		return "leave no -gencode or -arch in nvcc's flags, since one makes PyTorch drop its own, and set TORCH_CUDA_ARCH_LIST=" +
			torchArchs(b.After)
	case b.isPyTorch() && len(added) == 2 && added[0] == "-ccbin":
		return "leave no -ccbin in nvcc's flags, since PyTorch writes that from CC, and set CC=" + quote.Words(added[1])
	case len(added) == 1 && strings.HasPrefix(added[0], "-std=") && strings.Contains(added[0], "++"):
		return b.standard(added[0])
	case isCMake && changesTool(f):
		return b.cmakeProgram("CMAKE_CUDA_COMPILER", "CUDA_NVCC_EXECUTABLE", added[0])
	case isCMake && len(added) == 2 && added[0] == "-ccbin":
		return b.cmakeProgram("CMAKE_CUDA_HOST_COMPILER", "CUDA_HOST_COMPILER", added[1])
	case f.Rule == device.DeviceLink.Name || f.Rule == device.SharedDeviceLink.Name:
		return b.deviceLink(strings.Join(f.Steps, " "))
	case b.isFindCUDA() && f.Rule == sources.NotPIC.Name:
		return "add before the targets: list(APPEND CUDA_NVCC_FLAGS -Xcompiler -fPIC)"
	case isCMake && f.Rule == sources.NotPIC.Name:
		return "add before the targets: set(CMAKE_POSITION_INDEPENDENT_CODE ON)"
	}
	return ""
}

func (b build) cmakeProgram(variable, inFindCUDA, path string) string {
	if b.isFindCUDA() {
		return "add after find_package(CUDA): set(" + inFindCUDA + " " + cmakeString(path) + ")"
	}
	return "add before project(), for a fresh build folder: set(" + variable + " " + cmakeString(path) + ")"
}

func (b build) standard(option string) string {
	text := "give every C++ and CUDA source the same standard: write " + option + " in place of any other -std"
	if b.system == report.CMake {
		_, year, _ := strings.Cut(option, "++")
		text += fmt.Sprintf(", and in place of older settings: set(CMAKE_CXX_STANDARD %s) set(CMAKE_CUDA_STANDARD %[1]s)", year)
	}
	return text
}

func (b build) deviceLink(steps string) string {
	switch {
	case b.isFindCUDA():
		return "add before the targets: set(CUDA_SEPARABLE_COMPILATION ON)"
	case b.system == report.CMake:
		archs := join(lists.Distinct(gpu.ArchsIn(steps)), ";", gpu.Arch.String)
		return "add enable_language(CUDA) set_target_properties(" + b.cmakeTarget() +
			` PROPERTIES CUDA_RESOLVE_DEVICE_SYMBOLS ON CUDA_ARCHITECTURES "` + archs + `")`
	case b.system == report.Setuptools:
		return "for a CUDAExtension, pass dlink=True; otherwise add the output of nvcc -dlink -Xcompiler -fPIC to extra_objects"
	}
	return ""
}

// archList names each architecture that nvcc's words build for, with the suffix for its kinds of code.
func archList(words []string, name func(arch gpu.Arch, hasMachineCode, hasPTX bool) string) []string {
	var archs []gpu.Arch
	machineCode, ptx := map[gpu.Arch]bool{}, map[gpu.Arch]bool{}
	cmd, err := command.Parse(command.Tool{Grammar: command.Nvcc}, words, func(string) string { return "" })
	if err != nil {
		return nil
	}
	for _, option := range cmd.Options(command.Nvcc, "-gencode") {
		_, codes, _ := strings.Cut(option.Value(), "code=")
		for _, code := range gpu.Words(codes) {
			arch, isPTX := gpu.ParseArch(code), strings.HasPrefix(code, "compute_")
			archs, machineCode[arch], ptx[arch] = append(archs, arch), machineCode[arch] || !isPTX, ptx[arch] || isPTX
		}
	}
	return lists.Map(lists.SortedDistinct(archs, gpu.Arch.Compare), func(a gpu.Arch) string { return name(a, machineCode[a], ptx[a]) })
}

func cmakeArchs(words []string) string {
	return strings.Join(archList(words, func(arch gpu.Arch, hasMachineCode, hasPTX bool) string {
		switch {
		case !hasPTX:
			return arch.String() + "-real"
		case !hasMachineCode:
			return arch.String() + "-virtual"
		}
		return arch.String()
	}), " ")
}

func torchArchs(words []string) string {
	return `"` + strings.Join(archList(words, func(arch gpu.Arch, _, hasPTX bool) string {
		name := fmt.Sprintf("%d.%d%s", arch.Number/10, arch.Number%10, arch.Suffix)
		if hasPTX {
			name += "+PTX"
		}
		return name
	}), ";") + `"`
}
