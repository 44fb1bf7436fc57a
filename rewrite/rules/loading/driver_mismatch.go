package loading

import (
	"fmt"
	"strings"

	"github.com/linkshim/linkshim/internal/evidence"
	"github.com/linkshim/linkshim/internal/repair"
	"github.com/linkshim/linkshim/internal/rule"
)

var DriverMismatch = rule.Rule{
	Name: "driver-mismatch",
	Summary: "Explains a libcuda that does not fit the kernel's module: it is older, or it is a compatibility library on a GeForce. " +
		"Such a library only lets a data-centre GPU with an older module run a newer CUDA.",
	Symptoms: []string{
		"system has unsupported display driver / cuda driver combination", "forward compatibility was attempted on non supported HW",
	},
	Fix: "take the compat folder off LD_LIBRARY_PATH and ld.so.conf, or remove the package cuda-compat; after a driver's upgrade, reboot",

	Stages:    evidence.OnExistingFile,
	CheckFile: checkDriverMismatch,
}

func checkDriverMismatch(f *evidence.File) []rule.Finding {
	if !evidence.UsesCUDA(f.Object) || !f.DriverVersion().IsKnown() {
		return nil
	}
	var outcome string
	switch local := f.GPUs()[0]; {
	case f.DriverVersion().Before(local.Driver):
		outcome = "CUDA fails with error 803"
	case local.Driver.Before(f.DriverVersion()) && strings.Contains(local.Model, "GeForce"):
		outcome = "a GeForce takes no compatibility library, and CUDA fails with error 804"
	default:
		return nil
	}
	why := fmt.Sprintf("the loader takes %s, which is of driver %s, and the kernel's module is of %s: %s",
		repair.DescribeLoaded(f, f.DriverLibrary()), f.DriverVersion(), f.GPUs()[0].Driver, outcome)
	return rule.One(rule.Note("driver", why, "remove that library from the loader's path; if the driver has just been upgraded, reboot"))
}
