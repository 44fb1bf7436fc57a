package rewrite

import (
	"fmt"

	"github.com/linkshim/linkshim/internal/toolchain"
)

var newerObjects = Rule{
	Name:     "newer-objects",
	Summary:  "Explains objects that a newer toolkit compiled than the one that device-links them.",
	Symptoms: []string{"nvlink fatal   : Input file 'x.o' size does not match target '-m64'", "nvlink fatal   : Input file 'x.o' newer than toolkit"},
	CMake:    "set CMAKE_CUDA_COMPILER to the newer nvcc, in a fresh build folder",
	Make:     "compile and link with the same nvcc, and rebuild after changing it",
	looks:    AfterFailure,
	scope:    nvccLinks,
	check:    checkNewerObjects,
}

func checkNewerObjects(p *pass) []Finding {
	if !p.nvlinkFailed() || p.nvccToolkit() == nil {
		return nil
	}
	own := p.nvccToolkit().Version
	for _, o := range p.deviceObjects(p.nvlinkInputs()) {
		made := releaseOf(o)
		version := toolchain.Version{Major: made.MinMajor, Minor: made.Minor}
		if version.Compare(own) > 0 && awaitsDeviceLink(o) && !p.said("Undefined reference to", "Multiple definition of") {
			return one(Finding{
				Why: fmt.Sprintf("%s was compiled by CUDA %s or later, and the nvlink of CUDA %s cannot read the objects of a newer toolkit", o.Name, version, own),
				Fix: "link with the nvcc that compiled it, or compile it again with this one",
			})
		}
	}
	return nil
}
