// Package makefile leads GNU make to the shims where a makefile names a tool by its path.
//
// Go does not evaluate the makefiles. It reads them roughly, to choose the targets that may run
// such a tool. The hook, in hook.mk, acts on those from inside make. One that turns out to run
// none still has its lines passed through a shell, so the choice must be narrow.
package makefile

import (
	"slices"
	"strings"

	"github.com/linkshim/linkshim/internal/process"
)

// Needs is the targets that would run a tool without meeting a shim on PATH.
type Needs struct {
	Nvcc  Targets
	Links Targets // by a host compiler
}

// Survey reads the makefiles, the arguments, and the variables that they use.
func (call Invocation) Survey(env process.Environment) (needs Needs) {
	c := call.read(env)
	for _, name := range []string{"CC", "CXX", "CFLAGS", "CXXFLAGS", "CPPFLAGS", "LDFLAGS", "LDLIBS"} {
		c.texts = append(c.texts, env.Get(name))
	}
	// A makefile that lists its variables would see the hook's.
	if !c.mentions("cuda", "CUDA", "nvcc", "NVCC") || c.assigned(hookVariable) || c.mentions(".VARIABLES") {
		return needs
	}
	j := judge{&c.variables, map[string]traits{}}
	implicit := j.ofText("$(CC) $(CXX) $(FC) $(LINK.o)")
	definesNvcc := j.ofVariable("NVCC").has(nvccByPath)
	nvcc, links := newChoice(implicit.has(nvccByPath)), newChoice(implicit.has(compilerByPath))
	for _, r := range c.rules {
		if len(r.recipe) > 0 {
			targets, does := j.spell(r), j.ofRecipe(r.recipe)
			nvcc.add(targets, does.has(nvccByPath) || does.has(computedCall) && definesNvcc)
			links.add(targets, does.links && !does.isSensitive && !slices.ContainsFunc(targets, isObject))
			links.incomplete = links.incomplete || does.isSensitive && slices.Equal(targets, []string{unspellable})
		}
	}
	// The rules are then in a file that was not found.
	nvcc.Guess = nvcc.Guess || len(nvcc.Chosen) == 0 && definesNvcc
	// A tracer such as bear goes blind in a static program, as the runner is.
	if env.Get("LD_PRELOAD") == "" && !c.mentions("(.SHELLFLAGS)", "{.SHELLFLAGS}") {
		needs.Nvcc = nvcc.result()
	}
	// A makefile that asks a compiler for its linker must not be given a shim.
	if !c.mentions("-print-prog-name", "COMPILER_PATH") {
		needs.Links = links.result()
	}
	return needs
}

type behaviour struct {
	traits
	links bool
	// isSensitive is set if COMPILER_PATH would show: ccache hashes it, and a configure step would
	// remember the shim as a linker.
	isSensitive bool
}

func (j judge) ofRecipe(recipe []string) (does behaviour) {
	for _, line := range recipe {
		t := j.ofText(line) | j.ofVariable("PATH")&ccacheByPath
		does.traits |= t
		does.links = does.links || t.has(compilerByPath) && !t.has(compileOnly)
		does.isSensitive = does.isSensitive || t.has(ccacheByPath|compileOnly) || t.has(configureStep)
	}
	return does
}

func isObject(target string) bool {
	return strings.HasSuffix(target, ".o") || strings.HasSuffix(target, ".lo")
}
