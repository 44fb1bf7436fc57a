package makefile

import (
	_ "embed" // for hook.mk
	"fmt"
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
func (h Hook) Add(call Invocation, env process.Environment) process.Environment {
	if _, set := env.Lookup(hookVariable); set || !isPlain(h.Runner+h.Linkers) {
		return env
	}
	needs := call.Survey(env)
	if needs.Nvcc.isEmpty() && needs.Links.isEmpty() {
		return env
	}
	text := needs.Nvcc.define("nvcc", h.Runner) + needs.Links.define("links", h.Linkers) + hookText
	var value strings.Builder
	for line := range strings.SplitSeq(text, "\n") {
		if line != "" && line[0] != '#' {
			value.WriteString("$(eval " + strings.ReplaceAll(line, "$", "$$") + ")")
		}
	}
	return env.With(hookVariable, value.String())
}

// define returns the lines of make that tell the hook of these targets.
func (t Targets) define(name, path string) string {
	var guess string
	if t.Guess {
		guess = "yes"
	} else if t.isEmpty() {
		path = ""
	}
	// make drops ./ from the start of a target. Each line of a recipe searches the lists, so they
	// are bounded, and a guess is safe only with all that must be spared.
	return fmt.Sprintf(`.linkshim-%s := %s
.linkshim-%[1]s-chosen := $(wordlist 1,500,$(patsubst ./%%,%%,%[4]s))
.linkshim-%[1]s-spared := $(wordlist 1,500,$(patsubst ./%%,%%,%[5]s))
.linkshim-%[1]s-guess := $(if $(word 500,$(.linkshim-%[1]s-spared)),,%[3]s)
`, name, path, guess, strings.Join(t.Chosen, " "), strings.Join(t.Spared, " "))
}

// IsHook reports whether an entry of the environment is the hook.
func IsHook(entry string) bool { return strings.HasPrefix(entry, hookVariable+"=$(eval .linkshim-") }

// isPlain reports whether neither make nor a shell would find syntax in the text.
func isPlain(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || strings.ContainsRune("!\"#$%&'()*,:;<=>?[\\]^`{|}~", r) })
}
