package rewrite

import (
	"fmt"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/objfile"
)

var largeDeviceCode = Rule{
	Name:     "large-device-code",
	Summary:  "Moves embedded device code behind the host's data when it pushes the two more than 2 GiB apart. This needs bfd or lld.",
	Symptoms: []string{"relocation truncated to fit: R_X86_64_PC32", "relocation R_X86_64_PC32 out of range"},
	CMake:    "build for fewer CUDA_ARCHITECTURES, or keep the linker script in the project and pass it with LINKER:-T",
	Make:     "build for fewer architectures, or keep the linker script in the project and pass it with -Wl,-T",
	looks:    AfterFailure,
	scope:    cudaLink,
	check:    checkLargeDeviceCode,
}

func checkLargeDeviceCode(p *pass) []Finding {
	var total uint64
	for _, u := range p.resolved().Units {
		if u.Kind == objfile.Relocatable {
			total += u.DeviceBytes
		}
	}
	// Host code and data make up the rest of the 2 GiB.
	if total < 1<<30 || !p.said("R_X86_64_", "R_AARCH64_") || p.said("-fPIC", "-fPIE") {
		return nil
	}
	f := Finding{
		Why: fmt.Sprintf("%.1f GiB of device code lies between the host's code and its data, beyond the reach of 32-bit relocations", float64(total)/(1<<30)),
		Fix: "build for fewer GPU architectures, or link with bfd or lld, which can move the device code",
	}
	if linker := p.link().Linker; linker != "gold" && linker != "mold" {
		script := p.scratch("device-code-last.ld")
		f.work = []Work{WriteFile{script, "SECTIONS { .nv_fatbin : { *(.nv_fatbin) } __nv_relfatbin : { *(__nv_relfatbin) } } INSERT AFTER .bss;\n"}}
		f.edits = []command.Edit{command.Append(command.ForLinker("-T", script))}
	}
	return one(f)
}
