package evidence

import (
	"slices"
	"strings"

	"github.com/linkshim/linkshim/internal/dotted"
	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/internal/gpu"
	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/internal/objfile"
	"github.com/linkshim/linkshim/internal/toolchain"
)

// GPU is one kind of GPU in this machine.
type GPU struct {
	gpu.Arch
	Driver dotted.Version
}

// GPUs returns the machine's kinds of GPU, oldest first, as nvidia-smi lists them.
func (m *Machine) GPUs() []GPU {
	return m.gpus.get(func() (gpus []GPU) {
		smi := fspath.FirstOnPath("nvidia-smi", m.Getenv("PATH"))
		if smi == "" {
			return nil
		}
		answer := m.host.AskAboutGPUs(smi, "--query-gpu=compute_cap,driver_version", "--format=csv,noheader")
		for _, line := range lists.Distinct(strings.Split(answer, "\n")) {
			capability, driver, _ := strings.Cut(line, ", ")
			if number := dotted.Parse(capability); len(number) == 2 {
				gpus = append(gpus, GPU{gpu.Arch{Number: 10*number[0] + number[1]}, dotted.Parse(driver)})
			}
		}
		slices.SortFunc(gpus, func(a, b GPU) int { return a.Compare(b.Arch) })
		return gpus
	})
}

// LocalArchs returns the architectures of the machine's GPUs.
func (m *Machine) LocalArchs() []gpu.Arch {
	return lists.Distinct(lists.Map(m.GPUs(), func(g GPU) gpu.Arch { return g.Arch }))
}

// DriverVersion returns that of the driver library that programs load, which a compatibility
// package can make newer than the kernel's. It is unknown on a machine with no GPU.
func (m *Machine) DriverVersion() dotted.Version {
	if len(m.GPUs()) == 0 {
		return nil
	}
	version := m.GPUs()[0].Driver
	if named := dotted.Parse(toolchain.LibraryAt(fspath.Resolved(m.InstalledDriver())).Version); version.Before(named) {
		return named
	}
	return version
}

// CodesIn returns the kinds of device code in a file, in order.
func CodesIn(file *objfile.Object) []gpu.Code {
	images, _ := file.Images()
	return lists.SortedDistinct(lists.Map(images, objfile.Image.Code), gpu.Code.Compare)
}

// KernelCodesIn is CodesIn without the code that has no kernel. nvcc links an empty image for its
// default architecture into every program.
func KernelCodesIn(file *objfile.Object) (codes []gpu.Code) {
	images, _ := file.Images()
	for _, image := range images {
		if !slices.Contains(codes, image.Code()) && image.MayHaveKernel() {
			codes = append(codes, image.Code())
		}
	}
	slices.SortFunc(codes, gpu.Code.Compare)
	return codes
}

// DriverNeeded returns the oldest driver that runs the file on this machine's GPUs, and whether
// that is for the sake of PTX. It is 0 if there is no GPU, or the file's release is unknown.
func (f *File) DriverNeeded() (driver int, forPTX bool) {
	if !UsesCUDA(f.Object) || !f.DriverVersion().IsKnown() {
		return 0, false
	}
	codes := KernelCodesIn(f.Object)
	machineCode := lists.Without(codes, func(c gpu.Code) bool { return c.IsPTX })
	needsPTX := slices.ContainsFunc(f.LocalArchs(), func(a gpu.Arch) bool { return gpu.Serve(codes, a) && !gpu.Serve(machineCode, a) })
	release := f.CUDARelease().Oldest
	return toolchain.DriverFor(release, needsPTX), needsPTX
}
