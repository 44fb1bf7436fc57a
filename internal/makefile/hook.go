package makefile

import (
	_ "embed" // for hook.mk
	"strings"

	"github.com/linkshim/linkshim/internal/process"
)

// hookVariable carries the hook. make expands it once, when it has read all makefiles, so the
// hook sees their final settings. MAKEFILES and --eval come before those, and would show in
// MAKEFILE_LIST and MAKEFLAGS, which makefiles inspect.
const hookVariable = "GPATH"

//go:embed hook.mk
var hookText string

// Hook is the paths that the hook hands to make.
type Hook struct {
	Runner  string // a shell script that runs a line of a recipe
	Linkers string // a folder of linkers' shims
}

// Add returns the environment with as much of the hook as is needed, which is often none.
func (h Hook) Add(needs Needs, env process.Environment) process.Environment {
	if _, set := env.Lookup(hookVariable); set || !needs.Nvcc && !needs.HostCompiler || !isPlain(h.Runner+h.Linkers) {
		return env
	}
	if !needs.Nvcc {
		h.Runner = ""
	}
	if !needs.HostCompiler {
		h.Linkers = ""
	}
	text := ".linkshim-runner := " + h.Runner + "\n.linkshim-linkers := " + h.Linkers +
		"\n.linkshim-inputs := %" + strings.Join(inputTypes[:], " %") + "\n.linkshim-targets := " + strings.Join(needs.Targets, " ") + "\n" + hookText
	var value strings.Builder
	for line := range strings.SplitSeq(text, "\n") {
		if line != "" && line[0] != '#' {
			value.WriteString("$(eval " + strings.ReplaceAll(line, "$", "$$") + ")")
		}
	}
	return env.With(hookVariable, value.String())
}

// IsHook reports whether an entry of the environment is the hook.
func IsHook(entry string) bool { return strings.HasPrefix(entry, hookVariable+"=$(eval .linkshim-") }

// isPlain reports whether neither make nor a shell would find syntax in the text.
func isPlain(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || strings.ContainsRune("!\"#$%&'()*,:;<=>?[\\]^`{|}~", r) })
}
