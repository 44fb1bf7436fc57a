package evidence

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/linkshim/linkshim/internal/dotted"
	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/internal/toolchain"
)

// HostCompiler is a compiler that nvcc can be told to use.
type HostCompiler struct {
	Name   string // as -ccbin takes it
	Family toolchain.CompilerFamily
	Major  int // 0 if it does not run
}

// HostCompilerNamed asks a compiler what it is.
func (m *Machine) HostCompilerNamed(name string) HostCompiler {
	macros := m.Ask(name, "-dM", "-E", "-xc++", os.DevNull)
	if major := MacroValue(macros, "__clang_major__"); major > 0 {
		return HostCompiler{name, toolchain.Clang, major}
	}
	return HostCompiler{name, toolchain.GCC, MacroValue(macros, "__GNUC__")}
}

// MacroValue reads a number from a compiler's list of its macros.
func MacroValue(macros, name string) int {
	_, rest, _ := strings.Cut(macros, "#define "+name+" ")
	return dotted.Parse(rest).Major()
}

// NewestHostCompiler returns the newest installed compiler of a family whose major is within the bounds.
func (m *Machine) NewestHostCompiler(family toolchain.CompilerFamily, oldest, newest int) (best HostCompiler, found bool) {
	versionIn := func(name string) int { return dotted.After(filepath.Base(name), string(family)+"-").Major() }
	// A version in the name stays right when the default changes, so such a name is preferred.
	installed := family.Installed(m.Getenv("PATH"))
	slices.SortStableFunc(installed, func(a, b string) int { return versionIn(b) - versionIn(a) })
	for _, c := range lists.Map(installed, m.HostCompilerNamed) {
		if c.Family == family && c.Major >= oldest && c.Major <= newest && c.Major > best.Major {
			best, found = c, true
		}
	}
	return best, found
}

// UsesTorch reports whether the command compiles with PyTorch's headers.
func (e *Command) UsesTorch() bool {
	hasTorch := func(dir string) bool { return fspath.Exists(filepath.Join(dir, "ATen", "ATen.h")) }
	return toolchain.IsForTorch(e.Line.Expanded()) || slices.ContainsFunc(e.Line.IncludeDirs(), hasTorch)
}
