package evidence

import (
	"slices"
	"strings"

	"github.com/linkshim/linkshim/internal/dotted"
	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/internal/gpu"
	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/internal/objfile"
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

// CodesIn returns the kinds of device code in a file, in order.
func CodesIn(file *objfile.Object) []gpu.Code {
	images, _ := file.Images()
	return slices.SortedFunc(slices.Values(lists.Distinct(lists.Map(images, objfile.Image.Code))), gpu.Code.Compare)
}
