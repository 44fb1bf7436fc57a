package sources

import (
	"fmt"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/evidence"
	"github.com/linkshim/linkshim/internal/link"
	"github.com/linkshim/linkshim/internal/rule"
	"github.com/linkshim/linkshim/internal/toolchain"
)

// HostCompiler is the rule host-compiler.
var HostCompiler = rule.Rule{
	Name:     "host-compiler",
	Summary:  "Picks the newest installed host compiler that the toolkit supports, if the default is too new and the user has not chosen one.",
	Symptoms: []string{"#error -- unsupported GNU version! gcc versions later than 12 are not supported!"},
	CMake:    "set CMAKE_CUDA_HOST_COMPILER, in a fresh build folder",
	Make:     "add -ccbin g++-N to nvcc's flags",

	Stages: evidence.AfterFailure,
	Scope:  evidence.NvccStep,
	Once:   true,
	Check:  checkHostCompiler,
}

func checkHostCompiler(e *evidence.Command) []rule.Finding {
	newest := toolchain.NewestGCCIn(e.Messages.Text)
	if newest == 0 {
		return nil
	}
	compiler := link.HostCompiler(e.Line)
	f := rule.Advice(compiler,
		fmt.Sprintf("%s is too new for this toolkit, which supports gcc up to %d", compiler, newest),
		fmt.Sprintf("install g++-%d and pass it with -ccbin; -allow-unsupported-compiler rarely gets further", newest))
	if installed := toolchain.SupportedGXX(newest, e.Getenv("PATH")); installed != "" {
		f.Fix = "pass -ccbin " + installed
		if link.ChosenHostCompiler(e.Line) == "" {
			f.Edits = []command.Edit{command.Append(command.ForNvcc("-ccbin", installed))}
		}
	}
	return rule.One(f)
}
