package probe

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/internal/proc"
)

// isAskedByBuildSystem reports whether the command was started while the build is being planned:
// by a CMake or a meson that configures, or by make's $(shell).
func isAskedByBuildSystem() bool {
	child := proc.Self()
	for isShellCommand(child.Parent()) {
		child = child.Parent()
	}
	words := child.Parent().Words()
	switch child.Parent().Name() {
	case "cmake", "ccmake", "cmake-gui":
		// -E and -P run the steps of a build, as FindCUDA's do.
		return !slices.ContainsFunc(words, func(word string) bool { return word == "-E" || strings.HasPrefix(word, "-P") })
	case "make", "gmake":
		return readsOutputOf(child.Parent(), child)
	}
	return len(words) > 1 && filepath.Base(words[1]) == "meson" && !slices.Contains(words, "--internal")
}

func isShellCommand(p proc.ID) bool {
	words := p.Words()
	return len(words) > 2 && strings.HasSuffix(words[0], "sh") && strings.HasPrefix(words[1], "-") && strings.HasSuffix(words[1], "c")
}

// readsOutputOf reports whether make has a pipe of its own to a child. A recipe writes where make does.
func readsOutputOf(parent, child proc.ID) bool {
	output := fspath.LinkTarget(child.Descriptor(1))
	leadsThere := func(number int) bool { return fspath.LinkTarget(parent.Descriptor(number)) == output }
	return strings.HasPrefix(output, "pipe:") && !leadsThere(1) && !leadsThere(2) && slices.ContainsFunc(parent.Descriptors(), leadsThere)
}

// writesToConfigureLog knows the file in which hand-written configure scripts keep their tests' messages.
func writesToConfigureLog() bool {
	name := filepath.Base(fspath.LinkTarget(proc.Self().Descriptor(2)))
	return name == "config.log" || name == "configure.log"
}
