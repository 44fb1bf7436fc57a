package loading

import (
	"github.com/linkshim/linkshim/internal/evidence"
	"github.com/linkshim/linkshim/internal/rule"
	"github.com/linkshim/linkshim/internal/toolchain"
)

// OldDriver is the rule old-driver.
var OldDriver = rule.Rule{
	Name: "old-driver",
	Summary: "Explains a function that the toolkit's headers have and the installed driver lacks. " +
		"The toolkit's stub would link, and the program could not load with that driver.",
	Symptoms: []string{"undefined reference to `cuCtxCreate_v4'"},
	CMake:    "upgrade the driver, or set CUDAToolkit_ROOT to an older toolkit, in a fresh build folder; with the CUDA language enabled, set CMAKE_CUDA_COMPILER to its nvcc instead",
	Make:     "upgrade the driver, or build with an older toolkit",

	Stages: evidence.AfterFailure,
	Scope:  evidence.BrokenCUDALink,
	Check:  checkOldDriver,
}

func checkOldDriver(e *evidence.Command) []rule.Finding {
	driver := e.Libraries.Namesake(toolchain.Driver)
	if driver == nil || !e.IsRealDriver(driver.Path) {
		return nil
	}
	for _, ref := range e.Required() {
		isLacking := toolchain.LibraryFor(ref.Name) == toolchain.Driver && !e.Exports(driver.Path, ref.Name)
		if isLacking && e.Libraries.SomeCUDALibraryExports(ref.Name) {
			return rule.One(rule.Blocked(evidence.OldDriver(driver.Path, ref)))
		}
	}
	return nil
}
