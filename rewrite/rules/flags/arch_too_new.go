package flags

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/linkshim/linkshim/internal/evidence"
	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/internal/rule"
)

// ArchTooNew is the rule arch-too-new.
var ArchTooNew = rule.Rule{
	Name:     "arch-too-new",
	Summary:  "Explains a GPU architecture that is newer than the toolkit, and names the first release that has it.",
	Symptoms: []string{"nvcc fatal   : Unsupported gpu architecture 'compute_120'"},
	CMake:    "use a newer toolkit, or list this one's newest architecture in CMAKE_CUDA_ARCHITECTURES",
	Make:     "use a newer toolkit, or build PTX for this one's newest architecture",

	Stages: evidence.AfterFailure,
	Scope:  evidence.NvccStep,
	Check:  checkArchTooNew,
}

func checkArchTooNew(e *evidence.Command) []rule.Finding {
	supported := e.Device.SupportedArchs()
	firstRelease := map[int]string{80: "11.0", 86: "11.1", 87: "11.4", 88: "13.0", 89: "11.8", 90: "11.8", 100: "12.8", 101: "12.8", 103: "12.9", 110: "13.0", 120: "12.8", 121: "12.9"}
	for _, a := range e.Device.ArchOptions() {
		for _, n := range evidence.ArchsIn(a.Value()) {
			if len(supported) == 0 || n < supported[0] || slices.Contains(supported, n) {
				continue
			}
			older := slices.Max(lists.Filter(supported, func(arch int) bool { return arch < n }))
			toolkit := "a newer toolkit"
			if release := firstRelease[n]; release != "" {
				toolkit = "CUDA " + release + ", the first to have it"
			}
			return rule.One(rule.Advice(strconv.Itoa(n),
				fmt.Sprintf("%s does not know compute_%d", e.Toolkits.NvccName(), n),
				fmt.Sprintf("use %s; or build PTX that the driver compiles for newer GPUs, with -gencode arch=compute_%d,code=compute_%d", toolkit, older, older)))
		}
	}
	return nil
}
