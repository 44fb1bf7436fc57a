package rewrite

import (
	"fmt"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/link"
	"github.com/linkshim/linkshim/internal/toolchain"
)

var hostCompiler = Rule{
	Name:     "host-compiler",
	Summary:  "Picks the newest installed host compiler that the toolkit supports, if the default is too new and the user has not chosen one.",
	Symptoms: []string{"#error -- unsupported GNU version! gcc versions later than 12 are not supported!"},
	CMake:    "set CMAKE_CUDA_HOST_COMPILER, in a fresh build folder",
	Make:     "add -ccbin g++-N to nvcc's flags",
	looks:    AfterFailure,
	scope:    nvccStep,
	once:     true,
	check:    checkHostCompiler,
}

func checkHostCompiler(p *pass) []Finding {
	newest := toolchain.NewestGCCIn(p.messages)
	if newest == 0 {
		return nil
	}
	f := Finding{
		Why: fmt.Sprintf("%s is too new for this toolkit, which supports gcc up to %d", link.HostCompiler(p.cmd), newest),
		Fix: fmt.Sprintf("install g++-%d and pass it with -ccbin; -allow-unsupported-compiler rarely gets further", newest),
	}
	if installed := toolchain.SupportedGXX(newest, p.cmd.Getenv("PATH")); installed != "" {
		f.Fix = "pass -ccbin " + installed
		if link.ChosenHostCompiler(p.cmd) == "" {
			f.edits = []command.Edit{command.Append(command.ForNvcc("-ccbin", installed))}
		}
	}
	return one(f)
}
