// Package makefile leads GNU make to the shims where a makefile names a tool by its path.
//
// Go cannot evaluate a makefile, so the text only decides whether the hook is worth adding.
// The hook, in hook.mk, then runs inside make and chooses the targets.
package makefile

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/process"
)

// maxTargets keeps the hook far below the size that a variable may have.
const maxTargets = 128

// inputTypes are the endings of prerequisites that show that a target compiles or links.
var inputTypes = [...]string{".cu", ".c", ".cc", ".cpp", ".cxx", ".C", ".f", ".f90", ".F90", ".o", ".lo", ".obj"}

// Needs is what a make would run without meeting a shim on PATH.
type Needs struct {
	Nvcc         bool
	HostCompiler bool
	// Targets have a compiler in their recipe, and no prerequisite that shows it. They are in make's syntax.
	Targets []string
}

// Survey reads the makefiles, the arguments, and the variables that they use.
func (call Invocation) Survey(env process.Environment) Needs {
	lines := call.lines()
	text := strings.Join(slices.Concat(lines, call.args), "\n")
	text += "\n" + strings.Join(usedValues(text, env), "\n")
	lower := strings.ToLower(text)
	// A makefile with a GPATH of its own could take the hook for that value.
	if !containsAny(lower, "cuda", "nvcc") || assigns(lines, hookVariable) {
		return Needs{}
	}
	return Needs{
		// A makefile that sets PATH may put a toolkit ahead of the shims.
		Nvcc: containsAny(lower, "/nvcc", ")nvcc", "/$(nvcc") || strings.Contains(lower, "nvcc") && assigns(lines, "PATH"),
		// A makefile that asks a compiler for its linker must not be given a shim.
		HostCompiler: namesCompilerPath(text) && !strings.Contains(text, "-print-prog-name"),
		Targets:      compilingTargets(lines),
	}
}

// usedValues returns the values of the variables that the text or make's own rules refer to.
func usedValues(text string, env process.Environment) (values []string) {
	used := map[string]bool{"CC": true, "CXX": true, "FC": true, "CFLAGS": true, "CXXFLAGS": true, "CPPFLAGS": true, "LDFLAGS": true, "LDLIBS": true}
	for reference := range strings.SplitSeq(text, "$") {
		if name := strings.TrimLeft(reference, "({"); len(name) < len(reference) {
			used[name[:max(0, strings.IndexAny(name, ")}"))]] = true
		}
	}
	for _, entry := range env {
		if name, value, _ := strings.Cut(entry, "="); used[name] && name != "PATH" {
			values = append(values, value)
		}
	}
	return values
}

func assigns(lines []string, variable string) bool {
	return slices.ContainsFunc(lines, func(line string) bool {
		name, _, found := strings.Cut(strings.TrimPrefix(strings.TrimSpace(line), "export "), "=")
		return found && strings.Trim(name, " \t:?+") == variable
	})
}

func compilingTargets(lines []string) (targets []string) {
	var pending string
	for _, line := range lines {
		recipe, inRecipe := strings.CutPrefix(line, "\t")
		if names, rest, isRule := strings.Cut(line, ":"); !inRecipe && isRule && !strings.Contains(names, "=") {
			pending = names
			if rest, recipe, inRecipe = strings.Cut(rest, ";"); hasInput(rest) {
				pending = "" // the hook needs no telling
			}
		}
		if inRecipe && pending != "" && runsCompiler(recipe) {
			for name := range strings.FieldsSeq(pending) {
				if expression := targetExpression(name); expression != "" && len(targets) < maxTargets {
					targets = append(targets, expression)
				}
			}
			pending = ""
		}
	}
	return targets
}

func hasInput(prerequisites string) bool {
	for name := range strings.FieldsSeq(prerequisites) {
		if slices.Contains(inputTypes[:], filepath.Ext(name)) {
			return true
		}
	}
	return false
}

// targetExpression spells a target for the hook, or returns "" if it is more than text and variables.
// It takes a variable's text, since expanding that again could run a command.
func targetExpression(name string) string {
	for i, part := range strings.Split(name, "$(") {
		variable, rest, closed := strings.Cut(part, ")")
		if closed != (i > 0) || !isPlain(variable+strings.ReplaceAll(rest, "%", "")) {
			return ""
		}
	}
	return strings.ReplaceAll(name, "$(", "$(value ")
}

func runsCompiler(recipe string) bool {
	// A configure step would remember a shim as the compiler's linker, and find has an -o of its own.
	if containsAny(strings.ToLower(recipe), "configure", "cmake", "meson", "find ") {
		return false
	}
	return slices.ContainsFunc(strings.Fields(strings.TrimLeft(recipe, "@-+ \t")), func(word string) bool {
		name := strings.ToLower(strings.Trim(word, `$(){}"`))
		return word == "-o" || name == "cxx" || command.GrammarOf(name) != 0 && !strings.Contains(word, "=")
	})
}

func namesCompilerPath(text string) bool {
	for {
		_, rest, found := strings.Cut(text, "/")
		if !found {
			return false
		}
		end := strings.IndexAny(rest, "/ \t\n\"'(),;=")
		if end < 0 {
			end = len(rest)
		}
		if text = rest[end:]; !strings.HasPrefix(text, "/") && command.GrammarOf(rest[:end]) == command.GCC {
			return true
		}
	}
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
