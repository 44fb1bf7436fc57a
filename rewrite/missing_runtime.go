package rewrite

import (
	"fmt"
	"slices"
	"strings"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/link"
	"github.com/linkshim/linkshim/internal/toolchain"
)

var missingRuntime = Rule{
	Name:    "missing-runtime",
	Summary: "Adds the host library that CUDA code needs and this driver does not link: the C++ or OpenMP runtime, libm, or the parts of a glibc before 2.34.",
	Symptoms: []string{
		"undefined reference to `__gxx_personality_v0'", "undefined reference to `GOMP_parallel'", "undefined reference to `dlopen'",
	},
	CMake: "enable CXX in project(); link OpenMP::OpenMP_CXX, Threads::Threads or ${CMAKE_DL_LIBS}",
	Make:  "add the -l option to LDLIBS, after the CUDA libraries",
	looks: AfterFailure,
	scope: cudaLink,
	check: checkMissingRuntime,
}

func checkMissingRuntime(p *pass) []Finding {
	if p.cmd.Option(command.GCC, "-nostdlib", "-nodefaultlibs", "-nostdlib++") != nil {
		return nil
	}
	references := slices.DeleteFunc(p.required(), func(ref link.Reference) bool { return toolchain.LooksLikeCUDA(ref.Name) })
	openMP := "gomp"
	if slices.ContainsFunc(references, func(ref link.Reference) bool { return strings.HasPrefix(ref.Name, "__kmpc_") }) {
		openMP = "omp" // LLVM's, which also serves code that gcc compiled
	}
	for _, name := range []string{openMP, "stdc++", "c++", "m", "dl", "rt", "pthread"} {
		if len(references) == 0 {
			break
		}
		static := !toolchain.IsGlibc(name) && (p.knows(wasStatic) || name == "stdc++" && p.cmd.Option(command.GCC, "-static-libstdc++") != nil)
		path, _ := p.link().Find(name, static)
		if path == "" && name == "omp" {
			return p.openMPOption(references)
		}
		files := p.link().Behind(path)
		for _, ref := range references {
			if slices.ContainsFunc(files, func(file string) bool { return p.exports(file, ref.Name) }) {
				why := fmt.Sprintf("%s needs %s, which is in lib%s", ref.From.Name, demangled(ref.Name), name)
				return one(repair(why, p.add(path, ref.FromShared())))
			}
		}
	}
	return nil
}

// openMPOption leaves it to clang to find its runtime, which lies outside the search path.
func (p *pass) openMPOption(references []link.Reference) []Finding {
	if !p.cmd.Tool.IsClang() {
		return nil
	}
	return one(repair(references[0].From.Name+" was compiled with OpenMP", command.Append(command.ForCompiler("-fopenmp"))))
}
